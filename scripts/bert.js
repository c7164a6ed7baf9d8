// BERT's pre-training at its real size, as a pipeline over four IPUs, with the settings that Graphcore uses.
// It has no data, and is for looking at memory and time:
//
//   frepl -i --no-run --target bow --ipus 16 --replicas 4 scripts/bert.js [base|large] [MICRO_BATCHES]

const SIZES = {
  base: {width: 768, heads: 12, layersOnIpu: [0, 4, 4, 4], batch: 32, microBatches: 512, room: 0.25},
  large: {width: 1024, heads: 16, layersOnIpu: [3, 7, 7, 7], batch: 8, microBatches: 2048, room: 0.15},
}
const [name = "base", count] = fr.args
if (!Object.hasOwn(SIZES, name)) throw new Error(`the size is base or large, not ${name}`)
if (fr.target.ipus / fr.target.replicas < 4) throw new Error("it needs four IPUs: use --no-run --ipus 4 --replicas 1")
const {width, heads, layersOnIpu, batch, microBatches, room} = SIZES[name]
const [WORDS, POSITIONS, TOKENS, MASKED] = [30522, 512, 128, 20]

const weight = (name, ...shape) => fr.variable(name, {shape, dtype: "float16"})
/** @type {(name: string, from: number, to: number) => [Tensor, Tensor]} */
const dense = (name, from, to) => [weight(`${name}/weight`, to, from), weight(`${name}/bias`, to)]
/** @type {(name: string) => [Tensor, Tensor]} */
const norm = (name) => [weight(`${name}/gamma`, width), weight(`${name}/beta`, width)]
const indices = (name, ...shape) => fr.input(name, {shape, dtype: "uint32"})
const {attention, dropout, gelu, layerNorm, linear, softmaxCrossEntropy} = fr.nn

const words = weight("words", WORDS, width)

function embed() {
  fr.countSamples(batch)
  const sum = words.gather(indices("tokens", batch, TOKENS)) +
    weight("positions", POSITIONS, width).gather(indices("positions", batch, TOKENS)) +
    weight("segments", 2, width).gather(indices("segments", batch, TOKENS))
  return dropout(layerNorm(sum, ...norm("embedding")), 0.1)
}

// With fr.fn, the layers on one IPU share their code.
const encoder = fr.fn("encoder", (x, /** @type {Record<string, [Tensor, Tensor]>} */ w) => {
  const qkv = linear(x, ...w.qkv).reshape([batch, TOKENS, 3, heads, -1]).permute([2, 0, 3, 1, 4])
  const attended = attention(qkv[0], qkv[1], qkv[2]).permute([0, 2, 1, 3]).reshape(x.shape)
  const y = layerNorm(x + dropout(linear(attended, ...w.mix), 0.1), ...w.norm1)
  const hidden = gelu(linear(y, ...w.up), {approximate: "tanh"})
  return layerNorm(y + dropout(linear(hidden, ...w.down), 0.1), ...w.norm2)
})

const layer = (name) => (x) => encoder(x, {
  qkv: dense(`${name}/qkv`, width, 3 * width),
  mix: dense(`${name}/mix`, width, width),
  norm1: norm(`${name}/norm1`),
  up: dense(`${name}/up`, width, 4 * width),
  down: dense(`${name}/down`, 4 * width, width),
  norm2: norm(`${name}/norm2`),
})

// The two tasks: guess the masked words, and whether one sentence follows the other.
function loss(x) {
  const masked = x.reshape([-1, width]).gather(indices("masked", batch * MASKED))
  const hidden = gelu(linear(masked, ...dense("guess", width, width)), {approximate: "tanh"})
  const guesses = linear(layerNorm(hidden, ...norm("guess")), words, weight("words/bias", WORDS))
  const pooled = linear(x.slice(1, 0, 1).squeeze(1), ...dense("pooler", width, width)).tanh()
  const follows = linear(pooled, ...dense("follows", width, 2))
  return softmaxCrossEntropy(guesses, indices("answers", batch * MASKED)).mean() +
    softmaxCrossEntropy(follows, indices("follows", batch)).mean()
}

// The loss goes back to IPU 0, because it uses the table of words too.
const ipuOfLayer = layersOnIpu.flatMap((layers, ipu) => Array(layers).fill(ipu))
const stages = [
  {ipu: 0, run: embed},
  ...ipuOfLayer.map((ipu, i) => ({ipu, run: layer(`layer${i}`)})),
  {ipu: 0, run: loss},
]
const step = fr.planning({partials: "float16", availableMemoryProportion: room}, () => fr.pipeline(stages, {
  microBatches: Number(count ?? microBatches),
  recompute: true,
  optimizer: fr.optim.lamb({lr: 0.006, weightDecay: 0.01, state: "remote", sharded: true}),
}))
step.run()

const weights = Object.values(fr.variables()).filter((v) => v.requiresGrad)
const parameters = weights.reduce((sum, v) => sum + v.shape.reduce((a, b) => a * b), 0)
console.log(`BERT ${name}: ${parameters} parameters`)
fr.command(":cycles")
