// The tape's rules, the optimisers' state, and recomputation.

const {equal, near, refused} = require("../../../internal/enginetest/js/expect.js")

const [a, b] = ["a", "b"].map((name) => fr.variable(name, {shape: [2], init: [1, 2]}))
;(a + b).sum().backward()
a.grad().assign(5)
equal("a variable's gradient is its own", b.grad().toArray(), [1, 1])
fr.max(a, b).backward()
equal("a tie shares the gradient", [a.grad().toArray(), b.grad().toArray()], [[0.5, 0.5], [0.5, 0.5]])
;((a - 1) ** 0).backward()
equal("a power of 0, at 0", a.grad().toArray(), [0, 0])
refused(() => b.grad(), /does not depend on it/)

const product = a * b, sum = a + b
fr.program(() => { a += 1 })
product.backward()
const increment = fr.program(() => { a += 1 })
increment.run()
refused(() => product.backward(), /value of a, which has been overwritten/)
sum.backward()
const square = b * b
b.write([3, 4])
refused(() => square.backward(), /value of b/)

const outer = a * 3
fr.forN(1, () => {
  (outer * outer).sum().backward()
  fr.output("outer", outer.grad())
  refused(() => a.grad(), /does not depend/)
})
equal("a body's backward stops at tensors from outside", fr.drain("outer"), [[12, 18]])

const step = fr.variable("step", {shape: [], dtype: "uint32", init: 2})
near("Adam's step size", fr.nn.adamStepSizeAutoIncrement(step, 0.1).item(), 0.1 * Math.sqrt(1 - 0.999 ** 3) / (1 - 0.9 ** 3), 1e-6)
equal("and its count", step.item(), 3)
for (const _ of [1, 2]) fr.nn.adamUpdate([b], {lr: 0.5, grads: [fr.constant([1, -1])]})
near("with a steady gradient, each Adam step is lr", b.toArray(), [2, 5], 1e-4)
equal("its state is made once", Object.keys(fr.variables()), ["a", "b", "step", "b/adamM", "b/adamV", "b/adamStep"])

function gradient(wrap) {
  fr.reset()
  const w = fr.variable("w", {shape: [600], init: fr.randomNormal(0, 1, [600], 1)}), scale = fr.variable("scale", {shape: [], init: 2, requiresGrad: false})
  const loss = wrap(() => fr.nn.dropout((w + scale).sin(), 0.5).logSoftmax().sin() * fr.randomUniform(0, 1, [600])).sum()
  scale += 1
  loss.backward()
  return [w.grad().data(), fr.randomNormal(0, 1, [4]).data()]
}
equal("recompute keeps random draws, and values whose inputs are gone", gradient(fr.recompute), gradient((f) => f()))

const kept = fr.nn.dropout(fr.ones([20000]), 0.2).toArray()
near("dropout", [kept.filter((x) => x === 0).length / 20000, Math.max(...kept)], [0.2, 1.25], 0.01)

const logits = fr.variable("logits", {shape: [2], init: [1, 2]}), scaled = logits * 2, usedBefore = scaled + 1
scaled.logSoftmaxInPlace()
for (const root of [scaled, scaled.sum(), scaled[0]]) refused(() => root.backward(), /do not pass through logSoftmaxInPlace/)
usedBefore.backward()
equal("what used a result before it was overwritten keeps its gradient", logits.grad().toArray(), [2, 2])

const halves = fr.variable("halves", {shape: [128], dtype: "float16"})
halves.logSoftmax().backward(1024)
near("logSoftmax's gradient sums in float32, past float16's range", halves.grad().toArray().map((x) => x / 1024), Array(128).fill(0), 0.01)
