// Prints the figures of sparse passes, spilled and not, which must not depend on how they are run.

const {witnessFigures} = require("../../../internal/enginetest/js/expect.js")
const {matrix} = require("./sparse_reference.js")

for (const options of [{}, {sharedBuckets: false}, {blockSize: 4, dtype: "float16", partials: "float16"}]) {
  fr.reset({tiles: 48})
  const shape = [64, 64], side = options.blockSize ?? 1
  const W = fr.sparse.weights("W", {shape, dense: matrix(shape, side, (i, j) => (i + j) % 4 === 0), ...options})
  const twice = fr.program(() => fr.forN(2, () => fr.sparse.matMul(W, fr.full([64, 11], 0.01, options.dtype).startGrad()).backward()))
  twice.run()
  W.setPattern({dense: matrix(shape, side, (i, j) => Math.min(i, j) * side >= 32)})
  twice.run()
  console.log(JSON.stringify(fr.profile().steps.map((s) => [s.name, s.count, s.cycles, s.flops])))
  witnessFigures()
}
