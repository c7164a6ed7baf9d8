// Ops that read or write at indices.

const {test, picks, indices, inPlace} = require("../../../../internal/enginetest/js/cases.js")
const {make, get} = require("../../../../internal/enginetest/js/reference.js")

for (const [rows, cols, n] of [[11, 7, 23], [601, 3, 9], [3, 131, 5]]) {
  const at = picks(n, rows)
  test("gather", [[rows, cols]], (a) => make([n, cols], ([i, j]) => get(a, [at[i], j])),
    {call: (t) => t.gather(indices(n, rows))})
}
test("takeAlong", [[7, 13]], (a) => make([7, 5], ([i, j]) => get(a, [i, picks(35, 13)[5 * i + j]])),
  {call: (t) => t.takeAlong(indices(35, 13, [7, 5]))})
test("oneHot", [], () => make([9, 13], ([i, j]) => Number(picks(9, 13)[i] === j)),
  {call: () => indices(9, 13).oneHot(13), noGradient: "its operand is indices"})
function addRows(table, rows) {
  const [n, cols] = rows.shape, data = [...table.data]
  picks(n, table.shape[0]).forEach((at, k) => {
    for (let j = 0; j < cols; j++) data[at * cols + j] += rows.data[k * cols + j]
  })
  return {shape: table.shape, data}
}
test("scatterAdd", [[11, 7], [23, 7]], addRows, inPlace((t, rows) => t.scatterAdd(indices(23, 11), rows)))
test("dynamicUpdate", [[5, 3, 7], [3, 7]], (a, b) => make([5, 3, 7], (index) => get(index[0] === 3 ? b : a, index)),
  inPlace((t, row) => t.dynamicUpdate(fr.constant(3, "int32"), row)))

test("gather", [[3, 5, 2]], (a) => make([3, 2, 4, 2], ([i, j, k, l]) => get(a, [i, picks(8, 5)[4 * j + k], l])),
  {call: (t) => t.gather(indices(8, 5, [2, 4]), {dim: 1})})
test("gather", [[11]], (a) => make([], () => a.data[3]), {call: (t) => t.gather(indices(1, 11, []))})
test("indexAdd", [[11, 7], [23, 7]], addRows, {call: (t, rows) => t.indexAdd(indices(23, 11), rows)})
