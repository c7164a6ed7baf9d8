// A small transformer, trained through a pipeline on two replicas, against the losses that transformer.py got from
// PyTorch with whole batches.

const {near, range} = require("../../../internal/enginetest/js/expect.js")
const want = require("./transformer-losses.json")

const [WORDS, TOKENS, WIDTH, HEADS, LAYERS] = [13, 6, 8, 2, 2]
const [BATCH, MICRO_BATCHES, REPLICAS] = [2, 4, 2]
fr.reset({tiles: 2, ipus: 3 * REPLICAS, replicas: REPLICAS})

let made = 0
function weight(shape, centre = 0) {
  const init = range(shape.reduce((a, b) => a * b)).map((i) => centre + Math.sin(i * i + made) / 4)
  return fr.variable(`w${made++}`, {shape, init})
}
const dense = (inputs, outputs) => [weight([outputs, inputs]), weight([outputs])]
const norm = () => [weight([WIDTH], 1), weight([WIDTH])]
const words = weight([WORDS, WIDTH]), positions = weight([TOKENS, WIDTH]), last = norm()
const layers = range(LAYERS).map(() => ({
  norm1: norm(), qkv: weight([3 * WIDTH, WIDTH]), mix: dense(WIDTH, WIDTH),
  norm2: norm(), up: dense(WIDTH, 2 * WIDTH), down: dense(2 * WIDTH, WIDTH),
}))

const {attention, gelu, layerNorm, linear, softmaxCrossEntropy} = fr.nn
const layer = (w) => (x) => {
  const qkv = linear(layerNorm(x, ...w.norm1), w.qkv).reshape([BATCH, TOKENS, 3, HEADS, -1]).permute([2, 0, 3, 1, 4])
  const y = x + linear(attention(qkv[0], qkv[1], qkv[2], {causal: true}).transpose(1, 2).reshape(x.shape), ...w.mix)
  return y + linear(gelu(linear(layerNorm(y, ...w.norm2), ...w.up)), ...w.down)
}

// Sequence n counts up from n, in strides of 1 or 2.
function text(name, offset) {
  let next = 0
  const sequence = (n) => range(TOKENS).map((i) => (n + (i + offset) * (1 + n % 2)) % WORDS)
  fr.connect(name, () => range(REPLICAS * BATCH).flatMap(() => sequence(next++)))
  return () => fr.input(name, {shape: [BATCH, TOKENS], dtype: "uint32"})
}
const [tokens, following] = [text("tokens", 0), text("following", 1)]

function lossOf(x) {
  const logits = linear(layerNorm(x, ...last), words).reshape([-1, WORDS])
  const loss = softmaxCrossEntropy(logits, following().reshape([-1])).mean()
  fr.output("loss", loss)
  return loss
}
const step = fr.pipeline([() => words.gather(tokens()) + positions, ...layers.map(layer), {ipu: 0, run: lossOf}], {
  microBatches: MICRO_BATCHES, recompute: true,
  optimizer: fr.optim.adamW({lr: 0.02, weightDecay: 0.1, state: "remote", sharded: true, lossScale: 64}),
})

let sum = 0
fr.connect("loss", (losses) => { sum += losses[0] + losses[1] })
const losses = want.map(() => {
  sum = 0
  step.run()
  return sum / (MICRO_BATCHES * REPLICAS)
})
near("the loss of each of 20 steps", losses, want, 1e-4)
