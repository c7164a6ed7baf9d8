// Prints a random body of element-wise ops, reductions and updates, on tensors large enough to go a piece
// at a time. The default mode fuses such steps, and must print what checked mode does.

let state = Number(fr.args[0]) + 1
const below = (n) => (state = state * 48271 % 2147483647) % n
const pick = (list) => list[below(list.length)]

const [rows, cols] = pick([[70, 130], [3, 7000], [900, 11], [96, 96], [4, 6], [2, 40000]])
const dtype = pick(["float32", "float32", "float16"])
const variable = (name, shape) =>
  fr.variable(name, {shape, dtype, init: fr.randomUniform(-1, 1, shape, {seed: below(1000), dtype}), requiresGrad: false})
const [a, b, flipped, wide] = [[rows, cols], [rows, cols], [cols, rows], [rows, cols + 2]].map((shape, i) => variable(`v${i}`, shape))
const [row, column, scalar] = [[cols], [rows, 1], []].map((shape, i) => variable(`s${i}`, shape))
const places = [a, b, flipped.transpose(), wide.slice(1, 0, cols), wide.slice(1, 2, cols + 2)]
const small = [row, column, scalar, a.slice(1, 0, 1), b[0]]

fr.forN(pick([1, 2, 5]), () => {
  const values = [...places]
  const recent = () => below(3) ? values[values.length - 1] : pick(values)
  const operand = () => pick([recent, recent, () => pick(small), () => 0.5])()
  const makers = [
    (x) => (x + operand()) / 2,
    (x) => x * operand(),
    (x) => fr.max(x, operand()),
    (x) => x.tanh(),
    (x) => (x + operand()).relu(),
    (x) => (operand() + (x + operand())).relu(),
    (x) => fr.clamp(x + operand(), pick([0, -0.5, scalar, row]), pick([0.5, scalar])),
    (x) => x.softmax(),
    (x) => x.logSoftmax().tanh(),
    (x) => fr.nn.layerNorm(x, row, row).tanh(),
    (x) => (x - x.mean(pick([0, 1, [0, 1]]), {keepDims: true})) / 2,
    (x) => x * x.reduceMin(pick([0, 1]), {keepDims: true}),
    (x) => fr.select(x > operand(), x, 0.25),
    (x) => x.clone(),
    (x) => (pick([a, b]).assign(x.gather(fr.arange(rows))), x),
    (x) => (pick(places).assign(x), x),
    (x) => (pick(values).assign(x), pick(values)),
    (x) => (column.assign(x.reduceMax(1, {keepDims: true})), x),
    (x) => { let place = pick(places); place *= operand(); return x },
  ]
  for (let left = pick([2, 3, 14]); left > 0; left--) values.push(pick(makers)(recent()))
  pick(places).assign(recent())
})

for (const [name, v] of Object.entries(fr.variables())) {
  const words = new Uint32Array(v.data().buffer)
  console.log(name, words.reduce((hash, word) => Math.imul(hash, 31) + word | 0, 0))
}
console.log(JSON.stringify(fr.profile().cycles))
