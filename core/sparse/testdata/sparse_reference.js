// Sparse patterns, and dense float64 answers to compare a sparse layer with.

const {near, range, generator, witness} = require("../../../internal/enginetest/js/expect.js")

// W·x or Wᵀ·x, the gradient of x, and that of W, each flat.
function answers(dense, x, up, transpose) {
  const batch = x[0].length, cols = dense[0].length
  const [y, dx, dW] = [up.length * batch, x.length * batch, dense.length * cols].map((n) => new Float64Array(n))
  dense.forEach((values, row) => values.forEach((w, col) => {
    const out = transpose ? col : row, from = transpose ? row : col
    for (let z = 0; w !== 0 && z < batch; z++) {
      y[out * batch + z] += w * x[from][z]
      dx[from * batch + z] += w * up[out][z]
      dW[row * cols + col] += up[out][z] * x[from][z]
    }
  }))
  return [y, dx, dW]
}

// Values are never zero, and float16 holds them. Their sums do round, so that their order shows in the bits.
const valueFrom = (random) => (1025 + random.below(1000)) / 2 ** (10 + random.below(6)) * random.pick([-1, 1])

// keep(blockRow, blockCol, random) says which blocks are stored.
exports.matrix = ([rows, cols], side, keep, seed = 1) => {
  const random = generator(seed), kept = range(rows / side).map((i) => range(cols / side).map((j) => keep(i, j, random)))
  return range(rows).map((row) => range(cols).map((col) => (kept[Math.floor(row / side)][Math.floor(col / side)] ? valueFrom(random) : 0)))
}

exports.full = (shape, seed) => exports.matrix(shape, 1, () => true, seed)

// Records a product and both gradients. The function that it returns runs them, and compares them for the matrix that W should now be.
exports.recordLayer = (W, batch, {tolerance, ...options}) => {
  const [outs, ins] = options.transpose ? [...W.shape].reverse() : W.shape, dtype = W.values.dtype
  const [x, up] = [exports.full([ins, batch], 2), exports.full([outs, batch], 3)]
  const [input, rootGrad] = [fr.constant(x, dtype).startGrad(), fr.constant(up, dtype)]
  const name = W.values.name, gradient = fr.variable(`${name}/gradient`, W.values.spec)
  const program = fr.program(() => {
    const y = fr.sparse.matMul(W, input, options)
    y.backward(rootGrad)
    fr.output(`${name}/y`, y)
    fr.output(`${name}/dx`, input.grad())
    gradient.assign(W.values.grad())
  })
  return (what, dense) => {
    const results = program.run()
    // The gradient is read by making it the values for a moment.
    const values = W.values.data()
    W.values.write(gradient.data())
    const got = [results[`${name}/y`], results[`${name}/dx`], W.toDense()]
    W.values.write(values)
    answers(dense, x, up, options.transpose).forEach((want, i) => near(`${what}: ${["W·x", "the gradient of x", "the gradient of W"][i]}`, got[i], want, tolerance))
    witness(what, got.flat(2))
  }
}

// The runs so far of the compute steps whose name has some text.
exports.runsOf = (text) => fr.profile().steps.filter((s) => s.kind === "compute" && s.name.includes(text)).reduce((sum, s) => sum + s.count, 0)
