// Pools and resizes.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const reference = require("../windows.js")

const pooling = (op) => (shape, size, ...options) =>
  test(op, [shape], reference[op](size, ...options), {call: (x) => x[op](size, ...options), slack: 2})

const maxPool = pooling("maxPool")
maxPool([2, 1, 7, 6], 3, {stride: 2, padding: 1})
maxPool([1, 5, 13], 2, {dilation: 3, ceilMode: true})
maxPool([1, 1, 2, 5, 4], [1, 2, 2])

const avgPool = pooling("avgPool")
avgPool([2, 1, 6, 7], 3, {stride: 2, padding: 1, ceilMode: true})
avgPool([1, 5, 9], 4, {stride: 1, padding: [[2, 1]], countIncludePad: false})

const adaptiveAvgPool = pooling("adaptiveAvgPool")
adaptiveAvgPool([2, 1, 7, 3], [3, 4])
adaptiveAvgPool([2, 1, 4, 5], [1, 1])

const resize = pooling("resize")
resize([1, 2, 4, 7], [7, 3], {})
resize([2, 1, 4, 7], [7, 3], {mode: "linear"})
resize([1, 5, 4], [9], {mode: "linear", alignCorners: true})
