// What the layers cost on a whole chip.

const {equal} = require("../../../internal/enginetest/js/expect.js")

const sum = (xs) => xs.reduce((a, b) => a + b)
let dtype = "float16", names = 0
const variable = (...shape) => fr.variable(`v${names++}`, {shape, dtype})

function measure(build) {
  fr.reset()
  build()
  const {cycles, memory, exchange} = fr.profile(), {code, exchangeCode, vertexState} = memory.categories
  return {cycles: cycles.total, peak: Math.max(...memory.peak), code: sum([code, exchangeCode, vertexState].map(sum)), exchange}
}

function atMost(what, got, bound) {
  if (!(got <= bound)) throw new Error(`${what}: ${got} is more than ${bound}`)
}

for (dtype of ["float32", "float16"]) {
  const ofLarge = (f) => measure(() => f(variable(1024, 4096))).cycles
  const nineOps = ofLarge((x) => x * 0.5 * (((x + x * x * x * 0.044715) * 0.7979).tanh() + 1))
  atMost(`gelu of ${dtype}`, ofLarge((x) => fr.nn.gelu(x)), nineOps)
  atMost(`tanh gelu of ${dtype}`, ofLarge((x) => fr.nn.gelu(x, {approximate: "tanh"})), nineOps / 2)
  for (const [name, f] of Object.entries({
    layerNorm: (x) => fr.nn.layerNorm(x, variable(x.shape[1]), variable(x.shape[1])),
    softmax: (x) => x.softmax(),
  })) {
    for (const width of [16, 100, 1024, 50000]) {
      const ofRows = (rows) => measure(() => f(variable(rows, width))).cycles
      atMost(`${name} of one row of ${width} ${dtype}`, ofRows(1), ofRows(16))
    }
  }
}

dtype = "float32"
const [asPlanned, linear] = [false, true].map((mapped) => measure(() => {
  const x = variable(9000, 6000)
  if (mapped) fr.mapping.setDefault(fr.mapping.linear(), [x])
  x.matMul(variable(6000, 300))
}).peak)
atMost("a sliced operand that lies otherwise is copied", asPlanned + 0.8 * 9000 * 6000 * 4 / 1472, linear)

dtype = "float16"
const flat = measure(() => variable(256, 128).matMul(variable(128, 192)))
equal("a batch of rows is one product", measure(() => variable(4, 64, 128).matMul(variable(128, 192))), flat)
equal("linear lays its weights out", measure(() => fr.nn.linear(variable(4, 64, 128), variable(192, 128))).cycles, flat.cycles)

const attention = (chunk) =>
  measure(() => fr.nn.attention(variable(4, 2048, 32), variable(4, 2048, 32), variable(4, 2048, 32), {chunk}).backward())
const [whole, chunked] = [attention(), attention(128)]
atMost("memory with chunks", chunked.peak, whole.peak / 3)

const gru = (steps) =>
  measure(() => fr.nn.gru(variable(steps, 8, 64), {weightIh: variable(192, 64), weightHh: variable(192, 64)}).h.backward())
atMost("code for a longer sequence", gru(1000).code, 1.05 * gru(10).code)

fr.reset()
dtype = "float16"
for (let side = 1; side <= 20; side++) {
  fr.nn.batchNorm(fr.ones([2, 64, side], dtype), ...[0, 1, 2, 3].map(() => variable(64)))
}
atMost("the 128-byte vectors of 20 norms on one tile", Math.max(...fr.profile().memory.categories.variables), 4 * 128)
