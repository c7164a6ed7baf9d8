// Prints what products, convolutions and broadcasts give when a program is run again and again. The default mode keeps
// weights packed, fuses a product with the steps after it, and takes a layerNorm in one pass.
// It must print what checked mode does.

let seed = 0
const variable = (...shape) =>
  fr.variable(`v${++seed}`, {shape, init: fr.randomUniform(-1, 1, shape, {seed}), requiresGrad: false})
const hash = (array) => new Uint32Array(array.buffer).reduce((sum, word) => Math.imul(sum, 31) + word | 0, 0)

/** The second run packs the weights, and the third uses that. The fourth must notice that they have changed. */
function check(name, weights, body) {
  const program = fr.program(() => fr.output(name, body()))
  const run = () => hash(program.run({}, {typed: true})[name])
  const before = [run(), run(), run()]
  weights[0].assign(weights[0] + weights[1])
  const after = run()
  if (before.some((h) => h !== before[0]) || after === before[0]) throw new Error(`${name}: ${before} then ${after}`)
  console.log(name, before[0], after)
}

const [x, w, bias, rest] = [variable(150, 130), variable(130, 90), variable(90), variable(150, 90)]
check("dense", w, () => (fr.matMul(x, w) + bias).relu() + rest)
check("residual", w, () => (rest + (fr.matMul(x, w) + bias)).relu())
check("keptResult", w, () => {
  const product = fr.matMul(x, w)
  return fr.concat([(product + bias).tanh(), product], 0)
})
check("norm", w, () => fr.nn.layerNorm(fr.matMul(x, w) + rest, bias, bias) * 2)
const square = variable(130, 130)
check("overItsInput", square, () => {
  const y = x.clone()
  y.assign(fr.matMul(y, square) + y)
  return y
})
const layer = fr.fn((t, weights) => fr.matMul(t, weights).tanh())
const other = variable(130, 130)
check("shared", other, () => layer(layer(x, square), other))
const column = variable(130, 1)
check("column", x, () => fr.matMul(x, column) * 2)
const [short, deep] = [variable(3, 1500), variable(70, 1500)]
check("deep", deep, () => fr.matMul(short, deep.transpose()).relu())

const [images, filters, each, shift] = [variable(2, 40, 9, 11), variable(40, 40, 3, 3), variable(40, 1, 7, 5), variable(40)]
check("conv", filters, () => {
  const y = fr.nn.conv(images, filters, {padding: 1, bias: shift}).clamp(0, 6)
  return (fr.nn.conv(y, each, {padding: "same", groups: 40}) + y).maxPool(2)
})

const [cube, rows, planes, tall] = [variable(3, 300, 33), variable(3, 1, 33), variable(300, 1), variable(2, 300, 130)]
check("stretches", rows, () => cube * rows + rows)
check("repeats", planes, () => planes * (tall + planes))
const long = variable(3, 2500)
check("longRows", long, () => fr.nn.layerNorm(long, long[2], long[1]))
console.log(JSON.stringify(fr.profile().cycles))
