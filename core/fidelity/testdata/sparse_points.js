// Dynamic sparse products of 4096 × 4096, on uniformly random patterns as in the published benchmarks.

const {cyclesOf, operand, compare} = require("./point.js")

const size = 4096

/** One element of each stored block. The gaps between them are drawn, so that the time goes with their number. */
function randomPattern(blockSize, density) {
  const side = size / blockSize, rows = [], cols = [], scale = 1 / Math.log(1 - density)
  for (let at = -1, state = 1; ;) {
    state = state * 48271 % 2147483647
    at += 1 + Math.floor(Math.log(state / 2147483647) * scale)
    if (at >= side * side) return {rows: Uint32Array.from(rows), cols: Uint32Array.from(cols), values: new Float32Array(rows.length).fill(1)}
    rows.push(Math.floor(at / side) * blockSize)
    cols.push(at % side * blockSize)
  }
}

/** The cycles for each column of the batch, or Infinity if the product does not fit. */
function perColumn(n, dtype, multiply) {
  fr.reset({target: "bow"})
  const x = operand("x", [size, n], dtype)
  let result = x
  const cycles = cyclesOf(() => { result = multiply(x, n) })
  for (const t of [x, result]) (dtype === "float32" ? t : t.astype("float32")).hostAccess()
  return fr.profile().memory.fits ? cycles / n : Infinity
}

const dense = (dtype) => (x) => fr.matMul(operand("w", [size, size], dtype), x, {partials: dtype})
const sparse = (coo, blockSize) => (x, batch) => fr.sparse.matMul(fr.sparse.weights("W", {shape: [size, size], coo, blockSize, dtype: x.dtype, batch}), x)

/** The same at the best batch, which doubles for as long as it fits beside the host's float32 copies of x and the result. */
function atBestBatch(dtype, multiply) {
  for (let n = 1024, best = Infinity; ; n *= 2) {
    const cycles = perColumn(n, dtype, multiply)
    if (cycles === Infinity) return best
    best = Math.min(best, cycles)
  }
}

const elements = randomPattern(1, 1 / 16), fewerElements = randomPattern(1, 1 / 64)

// That benchmark's dynamic products always have float32 partials. The dense ones' are not recorded, so they get the quicker kind.
for (const [blockSize, dtype, coo, dynamic, fixed] of [[1, "float32", elements, 0.9, 1.4], [16, "float16", randomPattern(16, 1 / 16), 1.9, 4.9]]) {
  const ours = atBestBatch(dtype, dense(dtype)) / atBestBatch(dtype, sparse(coo, blockSize))
  const point = {workload: `4096², density 1/16, ${blockSize} × ${blockSize} ${dtype}, times as fast as dense`, ours, source: "PopSparse"}
  compare({...point, kind: "speed-up", published: dynamic})
  compare({...point, kind: "ceiling", published: fixed})
}

{
  // The published loop feeds each result back in, so that copy is part of both figures.
  const looped = (multiply) => perColumn(512, "float32", (x, batch) => {
    x.assign(multiply(x, batch))
    return x
  })
  const ours = looped(dense("float32")) / looped(sparse(fewerElements, 1))
  const workload = "4096², density 1/64, 1 × 1 float32, batch 512, times as fast as dense"
  compare({kind: "speed-up", workload, published: 1.59, ours, source: "SpMM"})
}

for (const [oneIn, coo, published] of [[64, fewerElements, 6.16], [16, elements, 10.23]]) {
  const ours = 2 * coo.values.length / perColumn(1024, "float16", sparse(coo, 1)) * fr.target.clockHz / 1e12
  compare({kind: "ceiling", workload: `4096, 4096, 1024, density 1/${oneIn}, 1 × 1 float16, TFLOP/s`, published, ours, source: "SpMM"})
}
