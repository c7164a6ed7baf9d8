// Linear layers, activations and losses.

const {test, picks, indices} = require("../../../../internal/enginetest/js/cases.js")
const {make, get, map, erf, logSoftmax, matMul, permute} = require("../../../../internal/enginetest/js/reference.js")

const product = (x, w) => matMul(x, permute(w, [1, 0]))
test("linear", [[2, 5, 17], [9, 17], [9]], (x, w, bias) => map((a, b) => a + b)(product(x, w), bias), {slack: 2})
test("linear", [[7], [3, 7]], product)

// The operands lie within ±2, so they are stretched to reach past the bends.
const activation = (op, f, ...options) =>
  test(op, [[67]], map((x) => f(2 * x)), {call: (t) => fr.nn[op](t.mul(2), ...options)})
activation("gelu", (x) => x * (1 + erf(x / Math.SQRT2)) / 2)
activation("gelu", (x) => x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3))) / 2, {approximate: "tanh"})
activation("silu", (x) => x / (1 + Math.exp(-x)))
activation("leakyRelu", (x) => (x > 0 ? x : 0.01 * x))
activation("leakyRelu", (x) => (x > 0 ? x : 1.5 * x), 1.5)
activation("softplus", (x) => Math.log1p(Math.exp(x)))
activation("hardSwish", (x) => x * Math.min(Math.max(x + 3, 0), 6) / 6)

const crossEntropy = (labels) => (logits) =>
  make([labels.length], ([i]) => (labels[i] < 0 ? 0 : -get(logSoftmax(logits), [i, labels[i]])))
test("softmaxCrossEntropy", [[7, 13]], crossEntropy(picks(7, 13)),
  {call: (t) => t.softmaxCrossEntropy(indices(7, 13)), slack: 2})
test("softmaxCrossEntropy", [[3, 5]], crossEntropy([4, -100, 0]),
  {call: (t) => t.softmaxCrossEntropy(fr.constant([4, -100, 0], "int32"), {ignoreIndex: -100}), slack: 2})
