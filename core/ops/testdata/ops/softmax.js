// Softmax and its logarithm.

const {test, inPlace} = require("../../../../internal/enginetest/js/cases.js")
const {map, logSoftmax, permute} = require("../../../../internal/enginetest/js/reference.js")

for (const shape of [[7, 13], [2, 3, 131]]) {
  test("logSoftmax", [shape], logSoftmax, {slack: 2})
  test("softmax", [shape], (a) => map(Math.exp)(logSoftmax(a)))
}
const alongMiddle = (a) => permute(logSoftmax(permute(a, [0, 2, 1])), [0, 2, 1])
test("logSoftmax", [[2, 9, 5]], alongMiddle, {call: (t) => t.logSoftmax(1), slack: 2})
test("softmax", [[2, 9, 5]], (a) => map(Math.exp)(alongMiddle(a)), {call: (t) => t.softmax(-2)})
test("logSoftmaxInPlace", [[7, 13]], logSoftmax, {...inPlace((t) => t.logSoftmaxInPlace()), slack: 2})
