// Views that rearrange or repeat elements, and triangles.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {make, get, permute} = require("../../../../internal/enginetest/js/reference.js")

// The array whose element i along a dimension is element from(i) of a, or the filling if that is outside a.
const along = (a, dim, size, from, filling) => make(a.shape.with(dim, size), (index) => {
  const i = from(index[dim])
  return i >= 0 && i < a.shape[dim] ? get(a, index.with(dim, i)) : filling
})
const modulo = (i, n) => (i % n + n) % n

test("transpose", [[3, 5, 7]], (a) => permute(a, [2, 1, 0]), {call: (t) => t.transpose(0, -1)})
test("slice", [[3, 8, 5]], (a) => along(a, 1, 3, (i) => 1 + 3 * i), {call: (t) => t.slice(1, 1, 8, 3)})
test("slice", [[5, 7]], (a) => along(a, 1, 4, (i) => 2 * i), {call: (t) => t.slice(-1, 0, 7, 2).clone()})
test("stack", [[3, 5], [3, 5]], (a, b) => make([3, 2, 5], ([i, j, k]) => get([a, b][j], [i, k])),
  {call: (a, b) => fr.stack([a, b], -2)})
for (const [dim, size] of [[0, 3], [1, 5], [2, 7]]) {
  test("flip", [[3, 5, 7]], (a) => along(a, dim, size, (i) => size - 1 - i), {call: (t) => t.flip(dim).clone()})
  test("roll", [[3, 5, 7]], (a) => along(a, dim, size, (i) => modulo(i + 10, size)), {call: (t) => t.roll(-10, dim)})
}

const sources = {
  constant: (i) => i,
  reflect: (i, n) => n - 1 - Math.abs(n - 1 - Math.abs(i)),
  edge: (i, n) => Math.min(Math.max(i, 0), n - 1),
  wrap: modulo,
}
for (const [mode, source] of Object.entries(sources)) {
  const widths = [[2, 1], [0, 0], mode === "wrap" ? [4, 4] : [-2, 3]]
  const padDim = (a, [before, after], dim) =>
    along(a, dim, a.shape[dim] + before + after, (i) => source(i - before, a.shape[dim]), 2.5)
  test("pad", [[3, 2, 4]], (a) => widths.reduce(padDim, a),
    {call: (t) => t.pad(widths, mode === "constant" ? {value: 2.5} : {mode}).clone()})
}

for (const k of [undefined, -2]) {
  const keep = (holds) => (a) => make(a.shape, ([b, i, j]) => (holds(j - i, k ?? 0) ? get(a, [b, i, j]) : 0))
  test("tril", [[2, 5, 7]], keep((diagonal, k) => diagonal <= k), {call: (t) => t.tril(k)})
  test("triu", [[2, 7, 5]], keep((diagonal, k) => diagonal >= k), {call: (t) => t.triu(k)})
}
