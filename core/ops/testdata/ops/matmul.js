// Matrix products.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {matMul} = require("../../../../internal/enginetest/js/reference.js")

test("matMul", [[13, 37], [37, 19]], matMul)
test("matMul", [[1, 531], [531, 3]], matMul)
test("matMul", [[2, 3, 5, 17], [2, 3, 17, 3]], matMul)
test("matMul", [[2, 5, 7], [7, 3]], matMul)
test("matMul", [[2, 1, 3, 2, 5], [4, 3, 5, 2]], matMul)
test("matMul", [[7], [2, 7, 3]], matMul)
test("matMul", [[2, 3, 7], [7]], matMul)
test("matMul", [[19], [19]], matMul)
test("matMul", [[21, 45], [45, 35]], matMul, {call: (a, b) => fr.matMul(a, b, {availableMemoryProportion: 0.001})})
test("matMul", [[5, 83], [83, 19]], matMul, {call: (a, b) => fr.matMul(a, b, {partials: a.dtype}), slack: 8})
