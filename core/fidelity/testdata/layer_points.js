// Single layers, built as poplibs' benchmarks build them.

const {compare} = require("./point.js")
const published = require("./layers.js")

let dtype // of the row in hand

function variable(name, shape, mapping) {
  const t = fr.variable(name, {shape, dtype})
  if (mapping) fr.mapping.setDefault(mapping, [t])
  return t
}
const backward = (y) => y.backward(variable("up", y.shape, fr.mapping.copy(y)))
const list = (sizes) => `[${sizes.join(", ")}]`

// Each of these builds a row, and returns its description.

function matMul(m, k, n) {
  const product = fr.matMul(variable("a", [m, k]), variable("b", [k, n]))
  const c = variable("c", [m, n], fr.mapping.copy(product))
  c += product
  return `C += A · B, ${m}, ${k}, ${n}`
}

function denseLayer(groups, batch, inputs, outputs) {
  const stack = groups > 1 ? [groups] : [], w = variable("w", [...stack, inputs, outputs])
  backward(fr.matMul(variable("x", [...stack, batch, inputs]), w))
  fr.nn.sgd(w, 0.1)
  return `${list([...stack, batch, inputs])} · ${list(w.shape)}`
}

function convolution(input, weights, stride, padding) {
  const w = variable("w", weights)
  backward(fr.nn.conv(variable("x", input), w, {stride, padding, groups: input[1] / weights[1]}))
  fr.nn.sgd(w, 0.1)
  return `${list(input)} with ${list(weights)}, stride ${stride}`
}

function pool(input, kernel, stride, padding) {
  backward(fr.nn.maxPool(variable("x", input), kernel, {stride, padding}))
  return `${list(input)} by ${kernel}, stride ${stride}`
}

function reduction(op, shape, dims, tiles) {
  fr.reset({target: fr.target.name, tiles})
  const x = variable("x", shape, fr.mapping.linear())
  if (op === "max") x.reduceMax(dims)
  else (op === "sum" ? x : x.square()).sum(dims)
  return `${op} of ${list(shape)} over ${list(dims)}`
}

function lookup(rows, columns, count) {
  const table = variable("table", [rows, columns]), indices = fr.variable("indices", {shape: [count], dtype: "uint32"})
  const found = table.gather(indices)
  fr.scatterAdd(table, indices, variable("changes", found.shape, fr.mapping.copy(found)))
  return `${count} rows of ${list(table.shape)}`
}

function recurrent(op, steps, batch, inputs, state, trains) {
  const units = (op === "lstm" ? 4 : 3) * state
  const weights = {weightIh: variable("ih", [units, inputs]), weightHh: variable("hh", [units, state]), biasIh: variable("b", [units])}
  const {output} = fr.nn[op](variable("x", [steps, batch, inputs]), weights)
  if (trains) backward(output)
  return `${trains ? "training " : ""}${op} ${list([steps, batch, inputs])}`
}

for (const [group, rows, build] of [
  ["Matmuls", published.matMuls, matMul],
  ["Dense layers in training", published.denseLayers, denseLayer],
  ["Convolutions in training", published.convolutions, convolution],
  ["Max pools in training", published.pools, pool],
  ["Reductions", published.reductions, reduction],
  ["Lookups and their updates", published.lookups, lookup],
  ["Recurrent layers", published.recurrent, recurrent],
]) {
  for (const [target, type, cycles, bytes, ...sizes] of rows) {
    fr.reset({target, tiles: target === "mk1" ? 1216 : 1472})
    dtype = type
    const point = {group, workload: `${build(...sizes)}, ${dtype}`, source: "IPUModel"}, profile = fr.profile()
    compare({...point, kind: "layer cycles", published: cycles, ours: profile.cycles.total})
    if (bytes) compare({...point, kind: "layer bytes", published: bytes, ours: profile.memory.peak.reduce((a, b) => a + b)})
  }
}
