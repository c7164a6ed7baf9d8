// Element-wise ops of several operands.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {map} = require("../../../../internal/enginetest/js/reference.js")

for (const [op, f] of Object.entries({
  add: (a, b) => a + b, sub: (a, b) => a - b, mul: (a, b) => a * b, div: (a, b) => a / b, rem: (a, b) => a % b,
  max: Math.max, min: Math.min, pow: Math.pow,
  lt: (a, b) => a < b, le: (a, b) => a <= b, gt: (a, b) => a > b, ge: (a, b) => a >= b,
  eq: (a, b) => a === b, ne: (a, b) => a !== b,
})) {
  const options = {positive: op === "pow"}
  test(op, [[7, 13], [7, 13]], map(f), options)
  test(op, [[3, 5, 1], [5, 7]], map(f), options)
  test(op, [[7, 13]], map((a) => f(a, 1.5)), {...options, call: (t) => fr[op](t, 1.5)})
  test(op, [[7, 13]], map((b) => f(1.5, b)), {...options, call: (t) => fr[op](1.5, t)})
}
test("pow", [[7, 13]], map((x) => x ** 3), {call: (t) => t ** 3})
test("not", [[7, 13]], map((x) => !(x > 0)), {call: (t) => ~(t > 0)})
test("and", [[7, 13], [13]], map((a, b) => a > 0 && b > 0), {call: (a, b) => (a > 0) & (b > 0)})
test("or", [[7, 13], [13]], map((a, b) => a > 0 || b > 0), {call: (a, b) => (a > 0) | (b > 0)})
test("select", [[7, 13], [13]], map((a, b) => (a > 0 ? a : b)), {call: (a, b) => fr.select(a > 0, a, b)})
test("clamp", [[7, 13]], map((x) => Math.min(Math.max(x, -0.5), 1)), {call: (t) => t.clamp(-0.5, 1)})
