// A pipeline against the same micro batches taken one after another, by a plain loop.

const {equal, near, range, refused} = require("../../../internal/enginetest/js/expect.js")

const wave = (n, phase) => range(n).map((i) => Math.sin(i * i + phase) / 2)
const ROWS = 15, WIDTH = 20
const input = (name) => fr.input(name, {shape: [ROWS, WIDTH]})
const loss = (y) => (y - input("y")).square().mean()

// Each takes some weights, and returns stages.
const models = {
  "one stage": ([a]) => [() => loss(input("x").matMul(a).tanh())],
  "tied weights on one IPU": ([a, b, c]) => {
    const aT = a.transpose()
    return [() => input("x").matMul(a).tanh(), (h) => h.matMul(b).tanh(), (h) => h.matMul(c).sin(), {ipu: 0, run: (h) => loss(h.matMul(aT))}]
  },
  "a weight on two IPUs, and neighbours on one": ([a, b]) => [
    () => input("x").matMul(a), {ipu: 0, run: (h) => h.sin().matMul(b)}, {ipu: 2, run: (h) => loss(h.matMul(a) + b[3])},
  ],
  "objects, a skipped stage and a result that is not used": ([a, b, c]) => [
    () => { const x = input("x"); return {h: x.matMul(a), skip: x, mask: x > 0, unused: x.matMul(c), scale: 2} },
    ({h, skip, mask, unused, scale}) => [h.matMul(b).tanh() * scale, skip, mask, unused],
    ([h, skip, mask]) => loss(fr.select(mask, h, skip)),
  ],
  "a frozen first stage, and a lookup": ([a, b]) => [
    () => input("x").abs().astype("uint32").slice(1, 0, 1).squeeze(1) + fr.arange(ROWS) / 2,
    (rows) => a.gather(rows).tanh(), (h) => loss(h.matMul(b)),
  ],
  "functions, checkpoints and a loop": ([a, b, c]) => {
    const layer = fr.fn((h, w) => h + h.matMul(w).tanh())
    return [
      () => [a, b].reduce((h, w) => fr.recompute(() => layer(h, w)), input("x").sin()),
      (h) => fr.forN(2, (i, x) => x.matMul(c).sin(), layer(h, b.stopGrad())),
      (h) => loss(layer(h, c)),
    ]
  },
}

function start() {
  fr.reset({tiles: 2, ipus: 6, replicas: 2})
  const next = (phase) => () => wave(2 * ROWS * WIDTH, phase++)
  fr.connect("x", next(0))
  fr.connect("y", next(100))
  return range(3).map((i) => fr.variable(`w${i}`, {shape: [WIDTH, WIDTH], init: wave(WIDTH * WIDTH, i)}))
}

function inTurn(model, microBatches) {
  const weights = start(), stages = model(weights)
  const sums = weights.map((w, i) => fr.variable(`sum${i}`, {...w.spec, requiresGrad: false}))
  const step = fr.program(() => {
    const trained = []
    fr.forN(microBatches, () => {
      stages.reduce((x, stage) => (stage.run ?? stage)(x), undefined).backward()
      weights.forEach((w, i) => { try { sums[i] += w.grad(); trained.push(i) } catch { /* the loss does not depend on it */ } })
    })
    for (const i of trained) {
      weights[i].assign(weights[i] * 0.95 - sums[i].allReduce() / (4 * microBatches))
      sums[i].assign(0)
    }
  })
  step.run()
  step.run()
  return weights.map((w) => w.toArray())
}

function pipelined(model, options) {
  const weights = start()
  const step = fr.pipeline(model(weights), {...options, optimizer: fr.optim.sgd({lr: 0.5, weightDecay: 0.1, lossScale: 8})})
  step.run()
  step.run()
  return weights.map((w) => w.toArray({replica: 1}))
}

for (const [name, model] of Object.entries(models)) {
  for (const options of [{microBatches: 8}, {microBatches: 2, recompute: true, overlapIo: true}]) {
    near(`${name}, ${JSON.stringify(options)}`, pipelined(model, options), inTurn(model, options.microBatches), 1e-5)
  }
}

fr.reset({tiles: 2, ipus: 3, replicas: 1})
for (const overlapIo of [false, true]) {
  fr.connect("n", range(5))
  fr.pipeline([() => fr.input("n", {shape: []}) + 1, (n) => n * 10, (n) => fr.output("out", n)], {microBatches: 5, overlapIo}).run()
  equal("streams keep their order", fr.drain("out"), [10, 20, 30, 40, 50])
}

const half = fr.variable("half", {shape: [256], dtype: "float16"})
fr.pipeline([() => half.sum()], {microBatches: 4096, optimizer: fr.optim.sgd({lr: 1})}).run()
near("float16 sums do not stall over many micro batches", half.astype("float32").mean().item(), -1, 0.01)

const w = fr.variable("w", {shape: [2], init: 1}), seen = fr.variable("seen", {shape: [2]}), doubled = w * 2
const train = (...stages) => () => fr.pipeline(stages, {microBatches: 4, optimizer: fr.optim.sgd({lr: 1})})
const x = () => fr.input("pair", {shape: [2]})
refused(train(...range(4).map(() => () => w.sum())), /stage 3 is on IPU 3, but a replica has 3/)
refused(train(() => w * 2), /must be a scalar.*\[2\]/)
refused(train(() => { w.sum() }), /must return the loss/)
refused(train(() => x().sum()), /no variable/)
refused(train(() => (doubled * w).sum()), /made from variables before the pipeline/)
refused(train(() => x() * w, (h) => (h * x()).sum()), /stage 0 and stage 1 both use "pair"/)
refused(train(() => { seen += 1; return w * 1 }, (h) => (h + seen).sum()), /both use seen/)
refused(train(() => { seen += 1; return w * seen }, (h) => h.sum()), /needs the value of seen/)
refused(train(() => { seen.assign(w * 2); return seen * 1 }, (h) => (h + w).sum()), /would miss what goes through assign/)

// Four stages of one product each. A stash holds the product's input, for 7, 5 and 3 micro batches, as in PopART.
function stashed(recompute, layer) {
  fr.reset({tiles: 1, ipus: 4, replicas: 1})
  const stages = range(4).map((i) => (h = fr.input("first", {shape: [64, 64]})) => {
    const y = layer(h.matMul(fr.variable(`w${i}`, {shape: [64, 64]})))
    return i < 3 ? y : y.sum()
  })
  fr.pipeline(stages, {microBatches: 16, recompute, optimizer: fr.optim.sgd({lr: 1})})
  return fr.profile().memory.categories.temporaries.map((bytes) => bytes / (64 * 64 * 4))
}
const [plain, deep, recomputed] = [stashed(false, (y) => y), stashed(false, (y) => y.sin()), stashed(true, (y) => y.sin())]
// The value being worked on, and its gradient, may add up to two more.
;[7, 5, 3].forEach((depth, i) => {
  const [more, withRecompute] = [deep, recomputed].map((sizes) => Math.round(sizes[i] - plain[i]))
  equal(`stage ${i} stashes a second value ${depth} times, not ${more}`, depth <= more && more <= depth + 2, true)
  equal(`recomputing, stage ${i} stashes only its input`, withRecompute <= 2, true)
})
