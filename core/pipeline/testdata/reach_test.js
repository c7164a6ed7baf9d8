// Which variables a loss depends on: fr.fn and forN give no gradient where the same ops, written out, give none.

const {equal, refused} = require("../../../internal/enginetest/js/expect.js")

const scalar = (name, init) => fr.variable(name, {shape: [], init})
const decaying = () => fr.optim.sgd({lr: 1, weightDecay: 0.5})

// Each has the derivative 1 for a, and does not depend on b.
const losses = {
  "a frozen argument": fr.fn((a, b) => a * b.stopGrad()),
  "an argument that is not used": fr.fn((a) => a * 1),
  "a result that is dropped": (a, b) => fr.fn((x, y) => [x * 1, y * 1])(a, b)[0],
  "a captured variable": (a, b) => fr.fn(() => [a * 1, b * 1])()[0],
  "a function in a function": fr.fn((a, b) => fr.fn((x, y) => [x * 1, y * 1])(a, b)[0]),
  "a carry that is dropped": (a, b) => fr.forN(2, (i, [x, y]) => [x + a / 2, y * b], [fr.ones([]), b])[0],
  "a first carry that is not read": (a, b) => fr.forN(2, () => a * 1, b),
  "a loop of no turns": (a, b) => fr.forN(0, (i, x) => x * b, a),
}
for (const [name, loss] of Object.entries(losses)) {
  fr.reset({tiles: 2, ipus: 2, replicas: 1})
  const [a, b] = [scalar("a", 1), scalar("b", 1)]
  fr.pipeline([() => loss(a, b), (y) => y * 1], {microBatches: 2, optimizer: decaying()}).run()
  equal(`${name} is not decayed`, [a.item(), b.item()], [-0.5, 1])
  loss(a, b).backward()
  equal(`${name} has no gradient`, [a.grad().item(), b.hasGrad], [1, false])
}

fr.reset()
const zero = scalar("zero", 0), one = scalar("one", 1)
const withRoot = (x) => [x * 2, x.sqrt()], stored = fr.fn(withRoot)
;(stored(zero)[0] + stored(one)[1]).backward()
equal("an infinite slope in a result that is dropped makes no NaN", [zero.grad().item(), one.grad().item()], [2, 0.5])
fr.forN(3, (i, [x]) => withRoot(x), [zero, zero])[0].backward()
equal("nor does one in a carry", zero.grad().item(), 8)
fr.forN(3, (i, [x, y, z]) => [y * 2, z * 3, z * 5], [zero, zero, one])[0].backward()
equal("a gradient goes from carry to carry", one.grad().item(), 30)
equal("a stopped result requires no grad", fr.fn((x) => [x * x, x.stopGrad()])(one).map((t) => t.requiresGrad), [true, false])

const step = fr.pipeline([() => one * 5], {microBatches: 2, optimizer: decaying()})
equal("building a pipeline leaves grad() as it was", one.grad().item(), 30)
step.run()
refused(() => one.grad(), /a later backward/)
