// Convolutions, with every option.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const reference = require("../windows.js")

const convolving = (op) => (shapes, options = {}) =>
  test(op, shapes, reference[op](options), {call: (x, w, bias) => x[op](w, {...options, bias}), slack: 4})

const conv = convolving("conv")
conv([[2, 2, 5, 6], [3, 2, 3, 3], [3]], {stride: 2, padding: 1})
conv([[1, 5, 5, 3], [5, 1, 3, 2]], {groups: 5, dilation: [2, 1], padding: [[0, 2], 1]})
conv([[1, 4, 7], [6, 2, 4]], {groups: 2, padding: "same"})
conv([[1, 2, 2, 5, 2], [1, 2, 2, 3, 1]], {stride: [1, 2, 1], padding: [1, 0, 1]})
conv([[1, 18, 3, 2], [3, 18, 1, 1]])
conv([[2, 2, 5, 3], [3, 2, 1, 2]], {stride: [2, 1]})

const convTranspose = convolving("convTranspose")
convTranspose([[2, 2, 2, 3], [2, 3, 3, 3], [3]], {stride: 2, padding: 1, outputPadding: [1, 0]})
convTranspose([[1, 4, 5], [4, 2, 2]], {groups: 2, stride: 3, dilation: 2})
convTranspose([[1, 3, 3, 2], [3, 2, 1, 1]], {stride: 2, outputPadding: 1})
