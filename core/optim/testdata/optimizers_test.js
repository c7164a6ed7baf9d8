// fr.optim against the papers' formulas in float64, wherever the state lies.

const {equal, near, range, refused} = require("../../../internal/enginetest/js/expect.js")

const norm = (xs) => Math.sqrt(xs.reduce((sum, x) => sum + x * x, 0))

// Each takes a variable's weights and gradients, and its state, and returns the next weights.
function sgd({lr, momentum = 0, weightDecay = 0}, ws, gs, state) {
  state.m = gs.map((g, i) => momentum * (state.m?.[i] ?? 0) + g + weightDecay * ws[i])
  return ws.map((w, i) => w - lr * state.m[i])
}
function steps({beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8, weightDecay = 0.01}, ws, gs, state) {
  state.t = (state.t ?? 0) + 1
  state.m = gs.map((g, i) => beta1 * (state.m?.[i] ?? 0) + (1 - beta1) * g)
  state.v = gs.map((g, i) => beta2 * (state.v?.[i] ?? 0) + (1 - beta2) * g * g)
  const [first, second] = [1 - beta1 ** state.t, 1 - beta2 ** state.t]
  return ws.map((w, i) => state.m[i] / first / (Math.sqrt(state.v[i] / second) + epsilon) + weightDecay * w)
}
const adamW = (o, ws, gs, state) => steps(o, ws, gs, state).map((step, i) => ws[i] - o.lr * step)
function lamb(o, ws, gs, state) {
  const all = steps(o, ws, gs, state), ratio = norm(ws) / norm(all) || 1
  return ws.map((w, i) => w - o.lr * ratio * all[i])
}

const rules = [
  ["sgd", sgd, {lr: 0.1, weightDecay: 0.1}],
  ["sgd", sgd, {lr: 0.1, momentum: 0.9, weightDecay: 0.1}],
  ["adamW", adamW, {lr: 0.1, epsilon: 1e-3}],
  ["lamb", lamb, {lr: 0.1, beta1: 0.5, beta2: 0.9, weightDecay: 0.2}],
]

// On one tile the last variable takes two parts, and the first two share one. Replica r's gradient is (r + 1) · w + 1.
const SHAPES = [[3], [2, 2], [11, 190]]
const starts = SHAPES.map(([rows, cols = 1], k) => range(rows * cols).map((i) => (k === 1 ? 0 : Math.sin(i + k) / 4)))

function train(name, options, replicas, dtype = "float32") {
  fr.reset({tiles: 1, ipus: replicas})
  const variables = SHAPES.map((shape, k) => fr.variable(`w${k}`, {shape, dtype, init: starts[k]}))
  const optimizer = fr.optim[name](options)
  fr.forN(3, () => {
    const factor = fr.replicaIndex().astype(dtype) + 1
    variables.map((w) => (w.square() * factor / 2 + w).sum()).reduce((a, b) => a + b).backward(optimizer.lossScale)
    optimizer.step(variables)
  })
  return variables.map((w) => Array.from(w.data({replica: replicas - 1})))
}

for (const [name, reference, options] of rules) {
  const expected = (replicas) => starts.map((start) => {
    const state = {}
    return range(3).reduce((ws) => reference(options, ws, ws.map((w) => w * (replicas + 1) / 2 + 1), state), start)
  })
  const [alone, together] = [expected(1), expected(3)]
  for (const place of [{}, {state: "remote", lossScale: 64}]) near(`${name} alone`, train(name, {...options, ...place}, 1), alone, 1e-5)
  for (const place of [{}, {sharded: true}, {state: "remote", sharded: true}]) {
    near(`${name} ${JSON.stringify(place)}`, train(name, {...options, ...place}, 3), together, 1e-5)
  }
  near(`${name} in float16`, train(name, {...options, stateDtype: "float16"}, 1, "float16"), alone, 2e-3)
}

fr.reset({tiles: 4, ipus: 1})
const w = fr.variable("w", {shape: [2], init: 1}), other = fr.variable("other", {shape: [2], init: 1})
const lr = fr.variable("lr", {shape: [], init: 0.5, requiresGrad: false})
const scheduled = fr.optim.sgd({lr})
fr.forN(2, () => { w.sum().backward(); scheduled.step({w, lr}); lr *= 0.5 })
equal("a rate on the device", w.toArray(), [0.25, 0.25])

const narrow = fr.optim.adamW({lr: 0.01, weightDecay: 0, stateDtype: "float16"})
fr.forN(100, () => { (other * 1e-3).sum().backward(); narrow.step([other]) })
near("float16 state does not round small squares to 0: each step is lr", other.toArray(), [0, 0], 0.03)

// Each gradient holds for 1,000 updates: it stays, falls a hundredfold, is near float16's least, and stops.
const phases = [[1, 1, 5e-7, 1e-4], [1, 0.01, 5e-7, 0], [1, 0.01, 5e-7, 0], [1, 0.01, 5e-7, 0]]
const slow = fr.variable("slow", {shape: [4]}), slope = fr.variable("slope", {shape: [4], requiresGrad: false})
const long = {lr: 0.001, weightDecay: 0}, longRun = fr.optim.adamW({...long, stateDtype: "float16"}), longState = {}
const thousand = fr.program(() => { fr.forN(1000, () => { (slow * slope).sum().backward(); longRun.step([slow]) }) })
let exact = [0, 0, 0, 0]
for (const grads of phases) {
  slope.write(grads)
  thousand.run()
  exact = range(1000).reduce((ws) => adamW(long, ws, grads, longState), exact)
}
const shares = slow.toArray().map((moved, i) => moved / exact[i])
near("float16 moments do not stall", [shares[0], shares[1], shares[3]], [1, 1, 1], 0.03)
equal(`a root that float16 hardly holds makes no step too large: ${shares[2]}`, shares[2] > 0.7 && shares[2] < 1.05, true)

;(w + other).sum().backward()
refused(() => narrow.step([w, other]), /together with other variables/)
refused(() => narrow.step([w, w]), /twice/)
refused(() => fr.optim.adamW({lr: 1, state: "disk"}), /"chip" or "remote"/)
refused(() => fr.optim.sgd({lr: 1, momentum: 1}), /less than 1/)

function bytes(options) {
  fr.reset({tiles: 4, ipus: 2})
  const large = fr.variable("large", {shape: [256, 512]})
  fr.program(() => { large.sum().backward(); fr.optim.adamW({lr: 1, ...options}).step([large]) })
  const {variables, temporaries} = fr.profile().memory.categories
  return [Math.round(variables[0] / (128 * 1024)), temporaries[0] < 1.5 * 128 * 1024]
}
equal("the weights and two moments, in units of the weights; and an update that needs little more than the gradient",
  [{}, {sharded: true}, {state: "remote"}, {stateDtype: "float16"}].map(bytes), [[3, true], [2, true], [1, true], [2, true]])

function momentumOf(dtype, options) {
  fr.reset({tiles: 4, ipus: 1})
  const v = fr.variable("v", {shape: [2], dtype})
  v.sum().backward()
  fr.optim.sgd({lr: 1, momentum: 0.9, ...options}).step([v])
  return fr.variables()["v/momentum"].dtype
}
equal("momentum has its variable's dtype, unless it is given one",
  [momentumOf("float32"), momentumOf("float16"), momentumOf("float16", {stateDtype: "float32"})], ["float32", "float16", "float32"])
