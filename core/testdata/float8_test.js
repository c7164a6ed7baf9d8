// FP8 tensors in ops. Small whole numbers are exact in every dtype, so float32 is the reference.

const {equal, range, refused, witness, witnessFigures} = require("../../internal/enginetest/js/expect.js")

fr.reset({target: "c600", tiles: 6})
const numbers = (shape, step) => range(shape.reduce((a, b) => a * b)).map((i) => i * i * step % 7 % 3 - 1)
let count = 0
const variable = (shape, step, dtype) => fr.variable("v" + count++, {shape, dtype, init: numbers(shape, step)})
const narrow = [(t) => t.astype("float8_143", {scale: -3}), (t) => t.astype("float8_152", {scale: 2})]

const t = narrow[0](variable([2, 3], 1)), rows = fr.constant([1, 1, 0], "uint32")
const moves = [
  (x) => x.transpose(), (x) => x.reshape([6]).slice(0, 1, 5, 2), (x) => fr.concat([x, x], 1), (x) => x.clone(),
  (x) => fr.pad(x, [[1, 0], [0, 1]]), (x) => fr.gather(x, rows), (x) => fr.fn((y) => y[1])(x),
]
for (const move of moves) {
  const moved = move(t)
  equal(`${move}`, [moved.dtype, moved.scale, moved.data()], ["float8_143", -3, move(t.astype("float32")).data()])
}
equal("init gives its scale", fr.variable("copy", {shape: [2, 3], dtype: t.dtype, init: t}).scale, -3)
const first = fr.fn((x) => x[0])
equal("a function is recorded for each scale", [first(t).scale, first(t.astype(t.dtype)).scale], [-3, 0])

const inLoop = (a, b) => fr.forN(2, (i, carry) => carry + a.matMul(b), a.matMul(b))
const products = [
  [[5, 70], [70, 9], (a, b) => a.matMul(b)],
  [[2, 1, 3, 40], [3, 40, 4], (a, b) => a.matMul(b)],
  [[4, 0], [0, 3], (a, b) => a.matMul(b)],
  [[2, 3, 40], [5, 40], (a, b) => fr.nn.linear(a, b)],
  [[3, 4], [8, 4], (a, b) => fr.gather(a, rows).matMul(b.slice(0, 1, 8, 2))],
  [[3, 4], [4, 4], fr.fn((a, b) => a.matMul(b))],
  [[3, 4], [4, 4], inLoop],
  [[1, 40, 5, 5], [6, 40, 3, 3], (a, b) => fr.nn.conv(a, b, {padding: 1})],
  [[2, 8, 6, 6], [8, 1, 3, 3], (a, b) => fr.nn.conv(a, b, {groups: 8})],
  [[1, 3, 6, 6], [4, 3, 1, 1], (a, b) => fr.nn.conv(a, b, {stride: 2})],
  [[1, 4, 5], [4, 3, 2], (a, b) => fr.nn.convTranspose(a, b, {stride: 2})],
]
for (const [left, right, product] of products) {
  const run = (convert) => {
    const operands = [variable(left, 1), variable(right, 3)]
    const y = product(...operands.map((x, i) => convert[i](x * (i ? 4 : 1))))
    y.astype("float32").sum().backward()
    return [y.dtype, y.data(), ...operands.map((x) => x.grad().data())]
  }
  equal(`${product} of ${left}`, run(narrow), ["float16", ...run([(x) => x, (x) => x]).slice(1)])
}
const noise = (shape) => narrow[0](fr.randomNormal(0, 1, shape, {seed: 1}))
witness("a product that rounds", noise([9, 300]).matMul(noise([300, 20])).data())
witness("a convolution that rounds", fr.nn.conv(noise([1, 48, 6, 6]), noise([8, 48, 3, 3])).data())
witnessFigures()

const arithmetic = [
  () => t + t, () => t * 2, () => -t, () => t.exp(), () => t.sum(), () => t.mean(), () => t < 1, () => t.max(t),
  () => t.softmax(), () => t.argMax(), () => t.reduceMax(), () => t.topK(1), () => t.sort(), () => t.cumSum(0),
  () => fr.nn.relu(t), () => fr.nn.maxPool(t.expandDims(0), 2), () => fr.randomNormal(0, 1, [2], {dtype: t.dtype}),
]
for (const f of arithmetic) refused(f, /no arithmetic in float8_143/)
const [half, other] = [t.astype("float16"), narrow[1](t)]
refused(() => t.matMul(half), /dtypes must be equal/)
refused(() => fr.concat([t, other], 0), /float8_143\*2\^-3 and .* float8_152\*2\^2/)
refused(() => fr.nn.linear(t, other, t[0].slice(0, 0, 2)), /a product of FP8 is float16/)
refused(() => t.matMul(t.transpose(), {partials: "float32"}), /has float16 partials/)
refused(() => t.astype("float16", {scale: 1}), /only float8_143 and float8_152 have a scale/)
refused(() => t.astype("float8_143", {scale: 32}), /from -32 to 31/)
refused(() => fr.constant(248, "float8_143"), /does not fit float8_143, which holds -240 to 240/)

// By hand, from poplin's estimator: 64 inner elements are two passes of 32, each with two rows for a worker.
fr.reset({target: "c600", tiles: 1})
fr.variable("a", {shape: [12, 64], dtype: "float8_143"}).matMul(fr.variable("b", {shape: [64, 16], dtype: "float8_152"}))
equal("the cycles", fr.profile().cycles.compute, 40 + 71 + 12 + 2 * (33 + 25 + 6 * 44 + 4 * 16))
equal("the bytes", fr.profile().variables.map((v) => v.bytes).slice(0, 2), [12 * 64, 64 * 16])

fr.reset({target: "bow", tiles: 1})
const stored = fr.ones([1, 1, 1], "float8_152")
refused(() => stored.matMul(stored), /only a c600 multiplies FP8, and the target is bow/)
refused(() => fr.nn.conv(stored, stored), /only a c600/)
