// Ops in which each element depends on all its row. A long row is cut into blocks.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {byRows, permute} = require("../../../../internal/enginetest/js/reference.js")

const byColumns = (f) => (a) => permute(byRows(f)(permute(a, [1, 0])), [1, 0])
function running(row) {
  let total = 0
  return row.map((x) => (total += x))
}
const ascending = (row) => row.map((_, i) => i).sort((i, j) => row[i] - row[j] || i - j)
const sorted = (row) => row.toSorted((a, b) => a - b)

test("cumSum", [[13, 7]], byColumns(running), {call: (t) => t.cumSum(0)})
test("cumSum", [[2, 391]], byRows(running), {call: (t) => t.cumSum(-1)})
test("sort", [[13, 7]], byColumns(sorted), {call: (t) => t.sort(0).values})
test("sort", [[701]], byRows(sorted), {call: (t) => t.sort().values})
test("sort", [[2, 389]], (a) => byRows(ascending)({...a, data: a.data.map(Math.floor)}),
  {call: (t) => t.floor().sort().indices})
