// One update of each optimiser.

const {test, inPlace} = require("../../../../internal/enginetest/js/cases.js")
const {map} = require("../../../../internal/enginetest/js/reference.js")

test("sgd", [[7, 13], [7, 13]], map((t, g) => t - 0.3 * g), inPlace((t, grad) => t.sgd(0.3, {grad})))
test("adam", [[7, 13], [7, 13], [7, 13], [7, 13]],
  map((t, m, v, g) => t - 0.1 * ((0.9 * m + 0.1 * g) / (Math.sqrt(0.999 * v + 0.001 * g * g) + 1e-8) + 0.2 * t)),
  {positive: true, ...inPlace((t, m, v, grad) => t.adam(m.stopGrad().clone(), v.stopGrad().clone(), 0.1, {grad, weightDecay: 0.2}))})
