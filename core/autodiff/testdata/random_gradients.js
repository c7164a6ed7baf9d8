// Draws a smooth function of some weights, with views made outside its body, writes in place, loops and functions.
// Its gradient must match a central difference along a random direction, unless a write made backward refuse.

const {range, generator, near} = require("../../../internal/enginetest/js/expect.js")

const seed = Number(fr.args[0])
const SHAPE = [3, 3], STEP = 1 / 128

function build(shift, wantsGradient) {
  const {below, pick, unit} = generator(seed)
  fr.reset({tiles: pick([1, 3, 8])})
  const numbers = () => range(9).map(() => 2 * unit() - 1)
  const directions = range(2).map(numbers)
  const weights = directions.map((along, i) => fr.variable(`w${i}`, {shape: SHAPE, init: numbers().map((x, k) => x + shift * along[k])}))
  const hoisted = [...weights, weights[0].transpose(), fr.concat([weights[1].slice(0, 1, 3), weights[0].slice(0, 0, 1)], 0)]
  const yes = fr.constant(true), rows = fr.constant([2, 0, 2], "uint32")
  const mayWrite = below(2) === 0
  let variables = 0, wrote = false
  const variable = () => fr.variable(`v${variables++}`, {shape: SHAPE, requiresGrad: below(2) === 0})

  const plain = [
    (t) => t.matMul(pick(hoisted)).tanh(),
    (t) => (t * pick(hoisted)).sin(),
    (t) => t.transpose() + pick(hoisted),
    (t) => t.softmax() + t.gather(rows) / 2,
    (t) => fr.nn.dropout(t, 0.25),
  ]
  const nested = [
    (t, depth) => fr.forN(below(3), (i, c) => chain(c, depth) / (1 + i.astype("float32")), t),
    (t, depth) => fr.forN(2, (i, [a, b]) => [b + t / 2, chain(a, depth)], [fr.ones(SHAPE), t])[1],
    (t, depth) => { const f = fr.fn((x, w) => chain(x + w, depth)); return f(f(t, weights[0]), pick(hoisted)) },
    (t, depth) => fr.recompute(() => chain(t, depth)),
  ]
  const writing = [
    (t) => { const y = t.cos() + 1; y[below(3)].assign(0); return y },
    (t) => { const z = fr.zeros(SHAPE); z[below(3)].assign(t[0]); return z + t },
    (t) => { const z = fr.zeros(SHAPE); z.scatterAdd(rows, t); return z * t },
    (t) => { const v = variable(); v.assign(0); v += t; return v * t },
    (t) => { const v = variable(); fr.if(yes, () => v.assign(t.sin())); return v + t },
    (t) => { const y = t + 1, used = y.sin(); fr.emit(ipu.Copy(fr.zeros(SHAPE), y)); return used },
    (t) => { const unused = t * 2; unused.assign(0); variable().assign(t); return t },
  ]
  function chain(t, depth) {
    for (let i = 0; i < 2; i++) {
      const kind = pick([plain, plain, depth < 2 ? nested : plain, mayWrite && below(2) === 0 ? writing : plain])
      wrote ||= kind === writing
      t = pick(kind)(t, depth + 1)
    }
    return t
  }

  const inBody = pick([(f) => f(), (f) => fr.forN(1, f), (f) => fr.if(yes, f), (f) => fr.emit(f)])
  let refusal
  inBody(() => {
    const loss = (chain(chain(pick(hoisted) * 1, 0), 0) * weights[0] + weights[1]).sum()
    fr.output("loss", loss)
    if (!wantsGradient) return
    try {
      loss.backward()
    } catch (error) {
      if (!wrote || !/random_gradients.js:\d+/.test(error.message)) throw error
      refusal = error
      return
    }
    fr.output("slope", weights.map((w, i) => (w.grad() * fr.constant(directions[i], {shape: SHAPE})).sum()).reduce((a, b) => a + b))
  })
  return {loss: fr.drain("loss")[0], slope: wantsGradient && !refusal ? fr.drain("slope")[0] : undefined}
}

const {slope} = build(0, true)
if (slope !== undefined) {
  const difference = (step) => (build(step).loss - build(-step).loss) / (2 * step)
  near(`the slope of program ${seed}`, slope, (4 * difference(STEP / 2) - difference(STEP)) / 3, 0.01)
}
console.log(slope === undefined ? "refused" : `right ${slope}`)
