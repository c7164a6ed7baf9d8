// Reductions.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {count, reduce, byRows, sum, order} = require("../../../../internal/enginetest/js/reference.js")

for (const [op, f] of Object.entries({
  sum, mean: (xs) => sum(xs) / xs.length, reduceMax: (xs) => Math.max(...xs), reduceMin: (xs) => Math.min(...xs),
})) {
  for (const [shape, dims] of [[[3, 5, 7], [0, 2]], [[3, 37, 5], [1]], [[9, 131], [1]], [[131, 9], [0]], [[17, 67], [0, 1]]]) {
    // Ties share their gradient whole, which differences cannot see.
    test(op, [shape], (a) => reduce(f)(a, dims),
      {call: (t) => fr[op](t, dims), kinks: op.startsWith("reduce") && count(shape) > 200})
  }
}
test("argMax", [[9, 131]], (a) => reduce((row) => order(row)[0])(a, [1]))
test("argMax", [[131, 9]], (a) => reduce((row) => order(row)[0])(a, [0]), {call: (t) => t.argMax(0)})
test("topK", [[3, 701]], byRows((row) => order(row).slice(0, 5)), {call: (t) => t.topK(5).indices})
test("topK", [[7, 13]], byRows((row) => order(row).slice(0, 3).map((i) => row[i])), {call: (t) => t.topK(3).values})

test("argMin", [[131, 9]], (a) => reduce((row) => row.indexOf(Math.min(...row)))(a, [0]), {call: (t) => t.argMin(0)})
const product = (xs) => xs.reduce((a, b) => a * b)
test("prod", [[3, 5, 2]], (a) => reduce(product)(a, [0, 2]), {call: (t) => t.prod([0, 2])})
test("prod", [[9, 5]], (a) => reduce(product)(a, [0]), {call: (t) => t.prod(0)})
