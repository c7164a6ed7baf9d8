// Large float16 and FP8 variables, which the host holds as codes. Checked mode holds words, and must get the same bits.

const {equal, witness} = require("../../internal/enginetest/js/expect.js")

const [ROWS, COLS] = [131, 127]
const noise = (seed, dtype, shape = [ROWS, COLS]) => fr.randomNormal(0, 1, shape, {seed}).astype(dtype)
let count = 0
const variable = (init) => fr.variable("v" + count++, {shape: init.shape, dtype: init.dtype, init, requiresGrad: false})
const show = (what, t) => witness(what, [t.astype("float32").square().sum().item(), ...t.reshape([-1]).slice(0, 0, t.numElements, 61).data()])
const rows = fr.constant([130, 5, 0, 5], "uint32")

const windows = [
  (x) => x, (x) => x.transpose(), (x) => x.slice(0, 3, 130), (x) => x.slice(1, 2, 21), (x) => x.slice(1, 0, COLS, 5),
  (x) => x.slice(1, 2, 21).transpose(), (x) => x.slice(0, 1, ROWS, 2), (x) => fr.concat([x[9], x[3]], 0), (x) => fr.flip(x, 1),
]
for (const dtype of ["float16", "float8_143*2^-3", "float8_152"]) {
  const values = noise(1, dtype), x = variable(values), wide = variable(values.astype("float32"))
  for (const window of windows) {
    const [narrowPart, widePart] = [window(x), window(wide)]
    equal(`reading ${window} of ${dtype}`, fr.allClose(narrowPart, widePart, {rtol: 0, atol: 0}), true)
    const next = noise(count++, dtype, narrowPart.shape)
    narrowPart.assign(next)
    widePart.assign(next.astype("float32"))
    equal(`writing ${window} of ${dtype}`, fr.allClose(x.astype("float32"), wide, {rtol: 0, atol: 0}), true)
  }
  equal(`rows of ${dtype}`, x.gather(rows).data(), wide.gather(rows).data())
  equal(`one ${dtype} for all`, fr.variable("v" + count++, {shape: [ROWS, COLS], dtype: values.dtype, init: 1.5})[130].data().at(-1), 1.5)
}

const [a, b] = [2, 3].map((seed) => variable(noise(seed, "float16")))
const results = [
  () => a + b, () => a * b[7], () => a * b.slice(1, 4, 5), () => ((a * b + 1).tanh() * a).softmax(), () => a.sum(0),
  () => a.matMul(b.transpose()), () => a.transpose().matMul(b), () => a[0].matMul(b.transpose()), () => a.matMul(b[0]),
  () => fr.forN(3, (i, x) => x * 0.7 + b, a), () => fr.fn((x) => x * 3)(a), () => fr.indexAdd(a, rows, b.slice(0, 0, 4)),
  () => a - 3, () => a - b.transpose().reshape([ROWS, COLS]), () => a.reshape([COLS, ROWS]) * b[0].expandDims(1), () => a.sum(1),
  () => a.gather(fr.arange(ROWS).flip(0)), () => fr.concat([a, a], 1).gather(fr.arange(ROWS)),
]
for (const f of results) {
  show(`${f}`, f())
  const kept = variable(f())
  fr.program(() => kept.assign(f() * 3)).run()
  show(`${f} in a program`, kept)
}

// Fused steps hand codes to each other, and words to a step that has no form for codes.
const [long, spare] = [[ROWS, 131], [ROWS, COLS]].map((shape) => variable(noise(5, "float16", shape)))
const chains = [
  () => a.logSoftmax(), () => a.softmax(0), () => long.softmax(), () => (a * 4 - 9).exp() * 3, () => (a + b).reduceMin(1) * a.reduceMax(1),
  () => fr.nn.layerNorm(a, b[0], b[1]), () => fr.nn.layerNorm(long, long[0], long[1]), () => fr.nn.rmsNorm(a + b, b[0]),
  () => { const sum = a + b; return sum.tanh() * sum }, () => long[0] * a.slice(1, 4, 5), () => b[0].expandDims(1) - long[0],
  () => { let sum = spare; sum.assign(a + b); sum /= 3; return sum * b },
]
for (const f of chains) {
  show(`${f} in a program`, variable(fr.fn(() => f())()))
}
a.slice(0, 1, ROWS).assign(a.slice(0, 0, ROWS - 1) + b.slice(0, 1, ROWS))
let updated = a
updated *= b
updated -= b[2]
show("updates in place", a)

// Products whose factors are converted a band at a time.
const [tall, batch] = [[700, 200], [40, 3, 700]].map((shape) => variable(noise(4, "float16", shape)))
show("bands of columns", batch[0].matMul(tall))
show("bands of rows", tall.matMul(tall[0]))
show("bands of a batch", batch.matMul(batch.transpose()))
show("boxes of a transposed copy", tall.transpose().copyToLinearTensor())
show("an even row", tall.gather(fr.arange(90).flip(0)))

fr.forN(3, () => {
  a.assign(a * 0.9 + b)
  b.assign(b - a * 0.3)
})
show("updates in a loop", a + b)

// Each replica has its own codes, and a checkpoint brings back them all.
const path = `${fr.args[0]}/narrow.safetensors`
const buffer = fr.buffer("buffer", {shape: [ROWS, COLS], dtype: "float16"})
const before = a[5].data({replica: 1})
a.write(b.data(), {replica: 0})
buffer.write(b.slice(0, 0, 3), rows.slice(0, 0, 3))
fr.checkpoint.save(path)
a.assign(a * 2)
buffer.write(a.slice(0, 0, 3), rows.slice(0, 0, 3))
fr.checkpoint.load(path)
equal("the replicas", [0, 1].map((replica) => a[5].data({replica})), [b[5].data(), before])
equal("the buffer", buffer.read(rows)[3].data(), b[1].data())
