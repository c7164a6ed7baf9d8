// A loop's gradient against that of the same turns written out, and against closed forms.

const {equal, near, range, refused} = require("../../../internal/enginetest/js/expect.js")

const wave = (n, phase) => range(n).map((i) => Math.sin(i * i + phase) / 2)
const unrolled = (n, body, init) => range(n).reduce((carry, i) => body(fr.constant(i, "uint32"), carry), init)

// Each takes a kind of loop and two weights, and returns a tensor.
const models = {
  "a recurrence": (loop, w, x) => loop(4, (i, h) => h.matMul(w).tanh(), x),
  "a carry that needs no gradient at first": (loop, w, x) => loop(3, (i, h) => (h.matMul(w) + x).tanh(), fr.zeros(x.shape)),
  "carries that swap": (loop, w, x) => loop(3, (i, [a, b]) => [b * a.sin(), a.matMul(w)], [x, fr.ones(x.shape)])[0],
  "a count in the carry": (loop, w, x) => loop(3, (i, [h, n]) => [h.matMul(w) * n.astype("float32"), n + 1], [x, fr.constant(1, "int32")])[0],
  "the counter": (loop, w, x) => loop(3, (i, h) => h.sin() * w.gather(i.reshape([1])), x),
  "a stopGrad of the carry": (loop, w, x) => loop(3, (i, h) => (h.stopGrad() + h).tanh() + x.matMul(w), fr.zeros(x.shape)),
  "a view from outside": (loop, w, x) => { const wT = w.transpose(); return loop(2, (i, h) => h.matMul(wT).matMul(w), x) },
  "nested loops": (loop, w, x) => loop(2, (i, a) => loop(3, (j, b) => (b.matMul(w) + a).tanh(), a.sin()), x),
  dropout: (loop, w, x) => loop(3, (i, h) => fr.nn.dropout(h.matMul(w), 0.5) * fr.randomUniform(0, 1, x.shape) + x, x),
  "recomputed turns": (loop, w, x) => loop(3, (i, h) => fr.recompute(() => h.matMul(w).sin().sin()), x),
  "a recomputed loop": (loop, w, x) => fr.recompute(() => loop(3, (i, h) => h.matMul(w).sin(), x.cos()).exp()),
  "a function": (loop, w, x) => { const f = fr.fn((h) => h.matMul(w).tanh()); return f(loop(3, (i, h) => f(f(h)), x)) },
  "a sum on the side": (loop, w, x) => {
    const seen = fr.variable("seen", {shape: []})
    return loop(3, (i, h) => { seen += h.sum(); return h.matMul(w).tanh() }, x)
  },
  "no turns": (loop, w, x) => loop(0, (i, h) => h.matMul(w), x * 2) + w.sum(),
}

function gradients(model, loop, place) {
  fr.reset()
  const w = fr.variable("w", {shape: [20, 20], init: wave(400, 1)}), x = fr.variable("x", {shape: [15, 20], init: wave(300, 2)})
  place(() => {
    const out = model(loop, w, x), loss = out.square().sum()
    loss.backward()
    fr.output("first", w.grad())
    loss.backward()
    fr.output("all", fr.concat([out, w.grad(), x.grad(), fr.randomUniform(0, 1, [1, 20])], 0))
  })
  return [fr.drain("first"), fr.drain("all")]
}

for (const [name, model] of Object.entries(models)) {
  for (const place of [(f) => f(), (f) => fr.forN(2, f)]) {
    near(name, gradients(model, fr.forN, place), gradients(model, unrolled, place), 1e-4)
  }
}

fr.reset()
const a = fr.variable("a", {shape: [], init: 2})
const power = fr.forN(10, (i, p) => p * a, fr.constant(1))
power.backward()
equal("the slope of a¹⁰ is 10·a⁹, and the result is still there", [a.grad().item(), power.item()], [5120, 1024])

fr.forN(2, (i, rows) => rows * a + rows[i], fr.ones([2]))[0].backward()
equal("a carry's row by the counter: (a + 1)² has the slope 2a + 2", a.grad().item(), 6)

fr.connect("x", [3, 5, 3, 5])
const fromStream = () => fr.forN(2, (i, p) => p * a * fr.input("x", {shape: []}), fr.constant(1))
fr.forN(1, () => { fromStream().backward(); fr.output("slope", a.grad()) })
equal("a body keeps what its loop reads from a stream", fr.drain("slope"), [60])
const streamed = fromStream()
refused(() => streamed.backward(), /cannot repeat input at .*gradients_test.js:\d+/)

const changing = fr.forN(2, (i, p) => { a += 1; return p * a }, fr.constant(1))
refused(() => changing.backward(), /changes a, whose value the gradient needs/)
const written = fr.forN(2, (i, p) => { p[0].assign(0); return p + a }, fr.ones([2]))
refused(() => written.backward(), /in place at/)
const updated = fr.forN(2, (i, p) => p * a, fr.constant(1))
a += 1
refused(() => updated.backward(), /needs the value of a/)

const state = fr.variable("state", {shape: []})
const throughState = fr.forN(2, (i, p) => { const next = p + state + a; state.assign(p); return next }, a * 1)
refused(() => throughState.backward(), /would miss what goes through assign/)
const afterwards = state + a
refused(() => afterwards.backward(), /would miss what goes through assign/)

function figures(turns, around) {
  fr.reset()
  const w = fr.variable("w", {shape: [64, 64]})
  fr.program(() => fr.forN(turns, (i, h) => around(() => h.matMul(w).sin().sin().sin()), fr.ones([64, 64])).backward()).run()
  const {memory, steps} = fr.profile()
  const products = steps.filter((s) => s.op === "matMul" && s.flops > 0).reduce((sum, s) => sum + s.flops, 0) / (2 * 64 ** 3)
  return {code: memory.categories.code[0], temporaries: memory.categories.temporaries[0], products: Math.round(products / turns)}
}
const [short, long, lean] = [figures(4, (f) => f()), figures(16, (f) => f()), figures(16, fr.recompute)]
equal("the code does not grow with the turns", long.code, short.code)
equal("in a body, a turn's product is made once, and has two gradients", [long.products, lean.products], [3, 4])
equal("recomputed turns stash only the carry", lean.temporaries < long.temporaries / 2, true)
