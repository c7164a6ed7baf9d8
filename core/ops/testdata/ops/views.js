// Views.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {make, get, map, permute, slice} = require("../../../../internal/enginetest/js/reference.js")

const reshaped = (shape) => (a) => ({shape, data: a.data})
test("transpose", [[3, 5, 7]], (a) => permute(a, [0, 2, 1]))
test("permute", [[3, 5, 7]], (a) => permute(a, [2, 0, 1]), {call: (t) => t.permute([-1, 0, 1])})
test("reshape", [[3, 5, 7]], reshaped([7, 15]), {call: (t) => t.reshape([7, -1])})
test("flatten", [[3, 5, 7]], reshaped([105]))
test("squeeze", [[3, 1, 7]], reshaped([3, 7]), {call: (t) => t.squeeze(1)})
test("expandDims", [[3, 7]], reshaped([3, 7, 1]), {call: (t) => t.expandDims(-1)})
test("slice", [[3, 5, 7]], (a) => slice(a, 1, 1, 4), {call: (t) => t.slice(1, 1, 4)})
test("slice", [[5, 7]], (a) => map((x, y) => x * y)(slice(a, 0, 0, 3), slice(a, 0, 1, 4)),
  {call: (t) => t.slice(0, 0, 3) * t.slice(0, 1, 4)})
test("split", [[5, 7]], (a) => map((x, y) => x * y)(slice(a, 1, 0, 3), slice(a, 1, 4, 7)),
  {call: (t) => { const [a, , b] = t.split(1, [3, 1, 3]); return a * b }})
test("broadcastTo", [[5, 1]], (a) => make([3, 5, 7], (index) => get(a, index)), {call: (t) => t.broadcastTo([3, 5, 7])})
test("concat", [[3, 5], [3, 2]], (a, b) => make([3, 7], ([i, j]) => (j < 5 ? get(a, [i, j]) : get(b, [i, j - 5]))),
  {call: (a, b) => fr.concat([a, b], 1)})
