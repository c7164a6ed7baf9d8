// Ops that read or write at indices.

const {test, picks, indices, inPlace} = require("../../../../internal/enginetest/js/cases.js")
const {make, get, sum} = require("../../../../internal/enginetest/js/reference.js")

for (const [rows, cols, n] of [[11, 7, 23], [601, 3, 9], [3, 131, 5]]) {
  const at = picks(n, rows)
  test("gather", [[rows, cols]], (a) => make([n, cols], ([i, j]) => get(a, [at[i], j])),
    {call: (t) => t.gather(indices(n, rows))})
}
test("takeAlong", [[7, 13]], (a) => make([7, 5], ([i, j]) => get(a, [i, picks(35, 13)[5 * i + j]])),
  {call: (t) => t.takeAlong(indices(35, 13, [7, 5]))})
test("oneHot", [], () => make([9, 13], ([i, j]) => Number(picks(9, 13)[i] === j)),
  {call: () => indices(9, 13).oneHot(13), noGradient: "its operand is indices"})
test("scatterAdd", [[11, 7], [23, 7]],
  (a, b) => make([11, 7], ([i, j]) => get(a, [i, j]) + sum(picks(23, 11).map((at, k) => (at === i ? get(b, [k, j]) : 0)))),
  inPlace((t, rows) => t.scatterAdd(indices(23, 11), rows)))
test("dynamicUpdate", [[5, 3, 7], [3, 7]], (a, b) => make([5, 3, 7], (index) => get(index[0] === 3 ? b : a, index)),
  inPlace((t, row) => t.dynamicUpdate(fr.constant(3, "int32"), row)))
