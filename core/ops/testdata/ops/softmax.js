// Softmax and its logarithm.

const {test, inPlace} = require("../../../../internal/enginetest/js/cases.js")
const {map, logSoftmax} = require("../../../../internal/enginetest/js/reference.js")

for (const shape of [[7, 13], [2, 3, 131]]) {
  test("logSoftmax", [shape], logSoftmax, {slack: 2})
  test("softmax", [shape], (a) => map(Math.exp)(logSoftmax(a)))
}
test("logSoftmaxInPlace", [[7, 13]], logSoftmax, {...inPlace((t) => t.logSoftmaxInPlace()), slack: 2})
