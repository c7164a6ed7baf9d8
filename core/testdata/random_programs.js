// Builds a random program of ops, views, layouts and control flow from a seed, and prints what it gives.
// With a second argument, it also looks at the figures after every op, which must change nothing.

const {range, generator, witness, witnessFigures} = require("../../internal/enginetest/js/expect.js")

const {below, pick, unit} = generator(Number(fr.args[0]))
const looking = fr.args[1] === "looking"
const [ipus, replicas] = pick([[1, 1], [1, 1], [2, 1], [2, 2], [4, 2]])
fr.reset({tiles: pick([1, 2, 3, 7, 16, 61, 1472]), ipus, replicas, target: pick(["mk1", "mk2"]), seed: below(100)})
const dtype = pick(["float32", "float32", "float16"])
fr.rng.stochasticRounding(below(3) === 0)
const size = () => pick([1, 2, 3, 5, 8, 17, 33, 70])

const variables = []
function variable(shape) {
  const v = fr.variable(`v${variables.length}`, {shape, dtype, init: range(shape[0] * shape[1]).map(() => 2 * unit() - 1)})
  const stride = 1 + below(9)
  const method = pick([null, null, fr.mapping.linear({minElementsPerTile: 0, grainSize: 1}), fr.mapping.oneTile(below(99)),
    fr.mapping.custom((i) => Math.floor(i / stride) % Math.min(fr.target.tiles, 23))])
  if (method !== null) fr.mapping.setDefault(method, [v])
  variables.push(v)
  return v
}

const indices = (n, bound) => fr.constant(range(n).map(() => below(bound)), "uint32")
const part = (t, dim) => { const begin = below(t.shape[dim]); return t.slice(dim, begin, begin + 1 + below(t.shape[dim] - begin)) }
const holds = (t) => t.stopGrad().mean() + fr.replicaIndex().astype(dtype) / 4 > 0.1

// Each takes a matrix to a matrix whose values stay small.
const ops = [
  (t) => t.transpose(),
  (t) => part(t, below(2)),
  (t) => t.reshape([t.shape[1], t.shape[0]]),
  (t) => (t.numElements > 3000 ? t : fr.concat([t, pick([t, t.neg()])], below(2))),
  (t) => t[below(t.shape[0])].broadcastTo([size(), t.shape[1]]),
  (t) => (t + variable(t.shape)).tanh(),
  (t) => (t * variable([1, t.shape[1]]) - variable([t.shape[0], 1])).sin(),
  (t) => fr.matMul(t, variable([t.shape[1], size()]), {partials: pick(["float32", dtype]), availableMemoryProportion: pick([0.6, 0.002])}).tanh(),
  (t) => fr.matMul(t.transpose(), t).tanh(),
  (t) => t - t.mean(below(2), {keepDims: true}),
  (t) => t * t.reduceMax([0, 1]).sigmoid(),
  (t) => t.softmax(),
  (t) => t.logSoftmax().tanh(),
  (t) => t.gather(indices(size(), t.shape[0])),
  (t) => t.topK(1 + below(t.shape[1])).values,
  (t) => fr.l2distance(t, variable([size(), t.shape[1]])).cos(),
  (t) => t.copyToLinearTensor(below(40), 1 + below(4)),
  (t) => fr.nn.dropout(t, 0.25).tanh(),
  (t) => fr.rng.with("differing", () => t + fr.randomUniform(-1, 1, t.shape, {dtype})).tanh(),
  (t) => t.allReduce().tanh(),
  (t) => fr.recompute(() => chain(t, 2, ops.slice(0, -2))),
  (t) => { const begin = below(fr.target.tiles); return fr.onTiles(begin, begin + 1 + below(fr.target.tiles - begin), () => chain(t, 2, ops.slice(0, -2))) },
]

function chain(t, length, choices = ops) {
  for (let i = 0; i < length; i++) {
    t = pick(choices)(t)
    if (looking) fr.profile()
  }
  return t
}

// Each leaves its results in variables and streams.
const statements = [
  (t) => { const out = chain(t, 3); variable(out.shape).assign(out) },
  (t) => { const v = variable(t.shape); v += t; v.transpose().assign(v.reshape([t.shape[1], t.shape[0]])) },
  (t) => { variable([9, t.shape[1]]).scatterAdd(indices(t.shape[0], 9), t) },
  (t) => {
    const w = variable(t.shape)
    chain(w * t.stopGrad(), 3).mean().backward()
    pick([() => fr.nn.sgd(w, 0.01), () => fr.nn.adamUpdate([w], {lr: 0.01})])()
  },
  (t) => { const last = fr.forN(below(4), (i, c) => (c + t.stopGrad() * i.astype(dtype)).tanh(), t.stopGrad()); variable(t.shape).assign(last) },
  (t, depth) => fr.forN(below(3), () => statement(t, depth + 1)),
  (t, depth) => { const p = fr.program(() => statement(t, depth + 1)); fr.emit(p); fr.emit(ipu.Call(ipu.function(p))) },
  (t) => { const v = variable(t.shape); fr.if(holds(t), () => { v += t }, () => { v *= t.tanh() }) },
  (t) => { const v = variable(t.shape); fr.switch(t.flatten().argMax() % 3, {0: () => v.assign(t), 2: () => { v -= 1 }}) },
  (t) => { const v = variable([1, 1]); fr.while(() => v.stopGrad().sum() < 2, () => { v += t.mean().abs() + 0.75 }) },
]

function statement(t, depth) {
  pick(depth < 2 ? statements : statements.slice(0, 5))(chain(t, 1), depth)
}

const results = []
for (let i = 0; i < 4; i++) {
  results.push(chain(variable([size(), size()]), 3))
  statement(results[i], 0)
}
if (below(2) === 0) fr.run()
for (const t of [...results, ...variables]) for (const replica of range(replicas)) witness(`${t.name} ${t.shape}`, t.data({replica}))
witnessFigures()
