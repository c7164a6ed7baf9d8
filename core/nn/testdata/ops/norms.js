// The norms.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {make, get, map, sum} = require("../../../../internal/enginetest/js/reference.js")

const mean = (xs) => sum(xs) / xs.length

// Normalises each set of elements for which groupOf(index) is the same.
function whiten(x, groupOf, {centres = true, eps = 1e-5} = {}) {
  const groups = new Map()
  make(x.shape, (index) => groups.set(groupOf(index), [...groups.get(groupOf(index)) ?? [], get(x, index)]))
  for (const [key, values] of groups) {
    const centre = centres ? mean(values) : 0
    groups.set(key, {centre, deviation: Math.sqrt(mean(values.map((value) => (value - centre) ** 2)) + eps)})
  }
  return make(x.shape, (index) => {
    const {centre, deviation} = groups.get(groupOf(index))
    return (get(x, index) - centre) / deviation
  })
}

const row = (index) => String(index.slice(0, -1))
const affine = map((x, gamma, beta) => x * gamma + beta)
const byChannel = (x, gamma, beta) => make(x.shape, (index) => get(x, index) * gamma.data[index[1]] + beta.data[index[1]])

for (const shape of [[7, 13], [131]]) {
  const width = shape.slice(-1)
  test("layerNorm", [shape, width, width], (x, gamma, beta) => affine(whiten(x, row), gamma, beta), {slack: 4})
}
test("rmsNorm", [[2, 3, 21], [21]], (x, gamma) => map((a, b) => a * b)(whiten(x, row, {centres: false, eps: 0.5}), gamma),
  {call: (x, gamma) => fr.nn.rmsNorm(x, gamma, 0.5), slack: 2})

// A convolution leaves its result so.
const channelsLast = (x) => x.permute([0, 2, 3, 1]).copyToLinearTensor().permute([0, 3, 1, 2])

const inGroups = (x, gamma, beta) => byChannel(whiten(x, ([n, c]) => `${n} ${Math.floor(c / 2)}`), gamma, beta)
for (const arrange of [(x) => x, channelsLast]) {
  test("groupNorm", [[2, 6, 3, 3], [6], [6]], inGroups,
    {call: (x, gamma, beta) => fr.nn.groupNorm(arrange(x), 3, gamma, beta), slack: 4})
}

let names = 0
const running = (init, dtype) => fr.variable(`running${names++}`, {shape: [3], dtype, init})
const [means, variances] = [[0.5, -1, 0], [0.25, 1, 3]]
const batchNorm = (arrange, options) => (x, gamma, beta) =>
  fr.nn.batchNorm(arrange(x), gamma, beta, running(means, x.dtype), running(variances, "float32"), options)
const overBatch = (x, gamma, beta) => byChannel(whiten(x, ([, c]) => c), gamma, beta)
const byRunning = (x) => make(x.shape, (index) => (get(x, index) - means[index[1]]) / Math.sqrt(variances[index[1]] + 0.5))

test("batchNorm", [[9, 3], [3], [3]], overBatch, {call: batchNorm((x) => x, {training: true}), slack: 4})
test("batchNorm", [[2, 3, 4, 3], [3], [3]], overBatch, {call: batchNorm(channelsLast, {training: true}), slack: 4})
test("batchNorm", [[2, 3, 5], [3], [3]], (x, gamma, beta) => byChannel(byRunning(x), gamma, beta),
  {call: batchNorm((x) => x, {eps: 0.5}), slack: 2})
