// Element-wise ops of one operand.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {map, erf} = require("../../../../internal/enginetest/js/reference.js")

const sigmoid = (x) => 1 / (1 + Math.exp(-x))
for (const [op, f] of Object.entries({
  neg: (x) => -x, abs: Math.abs, square: (x) => x * x, exp: Math.exp, sin: Math.sin, cos: Math.cos, tanh: Math.tanh,
  erf, floor: Math.floor, ceil: Math.ceil, isNaN: Number.isNaN,
  relu: (x) => Math.max(x, 0),
  sigmoid, logSigmoid: (x) => Math.log(sigmoid(x)),
  clone: (x) => x, copyToLinearTensor: (x) => x, startGrad: (x) => x,
})) test(op, [[7, 13]], map(f))
for (const [op, f] of Object.entries({sqrt: Math.sqrt, rsqrt: (x) => x ** -0.5, cbrt: Math.cbrt, log: Math.log})) {
  test(op, [[7, 13]], map(f), {positive: true})
}
test("stopGrad", [[7, 13]], map((x) => x), {noGradient: "that is its purpose"})
test("astype", [[7, 13]], map(Math.trunc), {call: (t) => t.astype("int8")})
test("astype", [[7, 13]], map((x) => x), {call: (t) => t.astype("float32")})

const roundToEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))
test("round", [[7, 13]], map(roundToEven))
test("sign", [[7, 13]], map(Math.sign))
test("log1p", [[7, 13]], map(Math.log1p), {positive: true})
test("expm1", [[7, 13]], map(Math.expm1))
test("isInf", [[7, 13]], map((x) => x < 0), {call: (t) => fr.select(t < 0, -Infinity, t).isInf()})
