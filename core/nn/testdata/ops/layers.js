// Layers and losses.

const {test, picks, indices} = require("../../../../internal/enginetest/js/cases.js")
const {make, get, map, byRows, sum, logSoftmax} = require("../../../../internal/enginetest/js/reference.js")

test("softmaxCrossEntropy", [[7, 13]], (a) => make([7], ([i]) => -get(logSoftmax(a), [i, picks(7, 13)[i]])),
  {call: (t) => t.softmaxCrossEntropy(indices(7, 13)), slack: 2})
const normalise = byRows((row) => {
  const mean = sum(row) / row.length, variance = sum(row.map((x) => (x - mean) ** 2)) / row.length
  return row.map((x) => (x - mean) / Math.sqrt(variance + 1e-5))
})
test("layerNorm", [[7, 13], [13], [13]],
  (x, gamma, beta) => map((n, g, b) => n * g + b)(normalise(x), gamma, beta), {slack: 4})
