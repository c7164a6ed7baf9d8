// fr.fn against the same function called in the ordinary way.

const {equal, near, range, refused} = require("../../../internal/enginetest/js/expect.js")

const wave = (n, phase) => range(n).map((i) => Math.sin(i * i + phase) / 2)
const plain = (f) => f

// Each takes fr.fn or a stand-in, an input and some weights, and returns a tensor.
const models = {
  layers: (fn, x, ws) => ws.reduce(((f) => (h, w) => f(h, w))(fn((h, w) => h + h.matMul(w).tanh())), x),
  "objects in and out": (fn, x, [a, b]) => {
    const f = fn(({h, more: [w]}, scale) => ({y: h.matMul(w) * scale, rest: [h.sin(), h.argMax()], note: "kept"}))
    const first = f({h: x, more: [a]}, 2)
    return f({h: first.y, more: [b]}, 2).rest[0] + f({h: first.rest[0], more: [b]}, first.note.length).y
  },
  "captured tensors": (fn, x, [a, b]) => {
    const mixed = a * b, f = fn((h) => h.matMul(mixed).sin().matMul(a.transpose()))
    return f(f(x))
  },
  "one tensor twice": (fn, x, [a, b]) => fn((u, v) => [u * v, u])(x.matMul(a), x.matMul(a).matMul(b)).reduce((u, v) => u + v),
  "a constant first": (fn, x, [a, b]) => { const f = fn((h, w) => h.matMul(w).sin()); return f(f(fr.ones(x.shape), a) + x, b) },
  dropout: (fn, x, [a, b]) => { const f = fn((h, w) => fr.nn.dropout(h.matMul(w).sin(), 0.5).sin()); return f(f(x, a), b) },
  nested: (fn, x, [a, b]) => {
    const inner = fn((h, w) => fr.nn.dropout(h.matMul(w), 0.5).tanh()), outer = fn((h, w) => inner(inner(h, w), a).sin())
    return outer(inner(outer(x, b), a), a)
  },
  "recompute inside": (fn, x, [a, b]) => { const f = fn((h, w) => fr.recompute(() => h.matMul(w).sin().sin()).cos()); return f(f(x, a), b) },
  "a loop inside": (fn, x, [a, b]) => { const f = fn((h, w) => fr.forN(2, (i, c) => c.matMul(w).tanh(), h)); return f(f(x, a), b) },
  "a moving average": (fn, x, [a, b]) => {
    const mean = fr.variable("mean", {shape: [20], requiresGrad: false})
    const f = fn((h, w, m) => { const y = h.matMul(w).sin(); m += 0.5 * (y.mean(0) - m); return y })
    return f(f(x, a, mean), b, mean) + mean
  },
}

function gradients(model, fn, place, around) {
  fr.reset()
  const ws = range(2).map((i) => fr.variable(`w${i}`, {shape: [20, 20], init: wave(400, i)}))
  const x = fr.variable("x", {shape: [15, 20], init: wave(300, 2)})
  // A draw depends on its layout, so give both ways the same.
  fr.mapping.setDefault(fr.mapping.linear(), [x, ...ws])
  place(() => {
    const out = around(() => model(fn, x, ws)), loss = out.square().sum()
    loss.backward()
    loss.backward()
    fr.output("all", fr.concat([out, x.grad(), ...ws.map((w) => w.grad())], 0))
  })
  return fr.drain("all")
}

for (const [name, model] of Object.entries(models)) {
  for (const place of [(f) => f(), (f) => fr.forN(2, f)]) {
    const want = gradients(model, plain, place, (f) => f())
    near(name, gradients(model, fr.fn, place, (f) => f()), want, 1e-4)
    near(`${name}, recomputed`, gradients(model, fr.fn, place, fr.recompute), want, 1e-4)
  }
}

fr.reset()
let recorded = 0
const scale = fr.fn("scale", (x, by) => { recorded++; return x * by.factor })
const v = fr.variable("v", {shape: [2], init: [1, 2]})
const recordings = (call) => { const before = recorded; call(); return recorded - before }
equal("a variable, a result and a constant share code", recordings(() => {
  equal("values", scale(scale(v, {factor: 2}), {factor: 2}).toArray(), [4, 8])
  fr.forN(2, () => { scale(fr.ones([2]), {factor: 2}) })
}), 1)
for (const call of [
  () => scale(v, {factor: 3}), () => scale(fr.ones([3]), {factor: 2}), () => scale(v.astype("float16"), {factor: 2}),
  () => fr.onTiles(0, 1, () => scale(v, {factor: 2})), () => scale(v, {factor: 2, table: new Float32Array([1])}),
  () => scale(v, {factor: 2, table: new Float32Array([2])}),
]) equal(`${call} is recorded once more`, recordings(() => { call(); call() }), 1)
refused(() => fr.forN(1, () => { scale(v, {factor: 7}); throw new Error("undone") }), /undone/)
equal("a recording that was undone is made again", scale(v, {factor: 7}).toArray(), [7, 14])

const draw = fr.fn(() => fr.randomUniform(0, 1, [4]))
equal("each call draws anew", String(draw().toArray()) === String(draw().toArray()), false)

const step = fr.fn((w) => { w.square().sum().backward(); w -= 0.25 * w.grad() })
step(v)
step(v)
equal("a whole training step", v.toArray(), [0.25, 0.5])
const result = v * 2
refused(() => fr.fn((w) => { w += 1 })(result), /for variables/)
refused(() => fr.fn((a, b) => { a += 1; return b })(v, v), /also gets it in another way/)
refused(() => fr.fn((a) => { v += 1; return a })(v), /also gets it in another way/)
const endless = fr.fn((x) => endless(x))
refused(() => endless(v), /cannot call itself/)
const cycle = []
cycle.push(cycle)
refused(() => scale(v, cycle), /contains itself/)
refused(() => scale(v, new Map()), /plain object/)

let inner
const addInner = fr.fn((x) => x + inner)
for (const by of [1, 2]) fr.forN(1, () => { inner = v * by; fr.output("sum", addInner(v)) })
equal("a function that captured a closed body's tensor is recorded again", fr.drain("sum"), [[0.5, 1], [0.75, 1.5]])

fr.reset()
equal("a function outlives a reset", scale(fr.ones([2]), {factor: 2}).toArray(), [2, 2])

// The gradient of the last product needs only its operands, so written out it is not run again.
function recomputedFlops(fn) {
  fr.reset()
  const layer = fn((x, w) => x.sin().matMul(w))
  const [x, w] = ["x", "w"].map((name) => fr.variable(name, {shape: [64, 64]}))
  fr.recompute(() => layer(x, w)).backward()
  return fr.profile().steps.reduce((sum, step) => sum + step.flops, 0)
}
equal("a function is recomputed whole", Math.round((recomputedFlops(fr.fn) - recomputedFlops(plain)) / (2 * 64 ** 3)), 1)

function figures(depth, fn, trains) {
  fr.reset()
  const layer = fn((x, w) => x + x.matMul(w).tanh().sin().exp())
  const ws = range(depth).map((i) => fr.variable(`w${i}`, {shape: [64, 64]}))
  fr.program(() => {
    const out = ws.reduce((x, w) => layer(x, w), fr.ones([64, 64]))
    if (trains) out.backward()
  }).run()
  const {memory: {categories}, cycles} = fr.profile()
  return {code: categories.code[0], temporaries: categories.temporaries[0], cycles: cycles.total, mappings: ws.map((w) => w.tileMapping())}
}
const growth = (fn) => figures(8, fn, true).code - figures(2, fn, true).code
equal("more calls add little code", growth(fr.fn) < growth(plain) / 2, true)
const [stored, inline] = [fr.fn, plain].map((fn) => figures(4, fn, true))
equal("an argument gets the layout that its use prefers", stored.mappings, inline.mappings)
equal("the copies cost a little", inline.cycles < stored.cycles && stored.cycles < 1.2 * inline.cycles, true)
equal("without a backward nothing is saved", figures(4, fr.fn, false).temporaries, figures(1, fr.fn, false).temporaries)
