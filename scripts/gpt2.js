// GPT-2's training at its real size, as a pipeline, with the settings that Graphcore uses.
// It has no data, and is for looking at memory and time:
//
//   frepl -i --no-run --target bow --ipus 16 --replicas 4 scripts/gpt2.js
//   frepl -i --no-run --target bow --ipus 16 --replicas 2 scripts/gpt2.js medium

const SIZES = {
  small: {width: 768, heads: 12, layersOnIpu: [0, 4, 4, 4]},
  medium: {width: 1024, heads: 16, layersOnIpu: [0, 3, 3, 3, 3, 4, 4, 4]},
}
const [name = "small"] = fr.args
if (!Object.hasOwn(SIZES, name)) throw new Error(`the size is small or medium, not ${name}`)
const {width, heads, layersOnIpu} = SIZES[name]
if (fr.target.ipus / fr.target.replicas < layersOnIpu.length) {
  throw new Error(`it needs ${layersOnIpu.length} IPUs: use --no-run --ipus ${layersOnIpu.length} --replicas 1`)
}
const [WORDS, TOKENS] = [50257, 1024]

const weight = (name, ...shape) => fr.variable(name, {shape, dtype: "float16"})
/** @type {(name: string, from: number, to: number) => [Tensor, Tensor]} */
const dense = (name, from, to) => [weight(`${name}/weight`, to, from), weight(`${name}/bias`, to)]
/** @type {(name: string) => [Tensor, Tensor]} */
const norm = (name) => [weight(`${name}/gamma`, width), weight(`${name}/beta`, width)]
const sequence = (name) => fr.input(name, {shape: [TOKENS], dtype: "uint32"})
const {attention, dropout, gelu, layerNorm, linear, softmaxCrossEntropy} = fr.nn

const words = weight("words", WORDS, width)

// A micro batch is one sequence.
function embed() {
  fr.countSamples(1)
  return dropout(words.gather(sequence("tokens")) + weight("positions", TOKENS, width), 0.1)
}

// With fr.fn, the layers on one IPU share their code. Attention takes 256 queries at a time, to keep its scores small.
const decoder = fr.fn("decoder", (x, /** @type {Record<string, [Tensor, Tensor]>} */ w) => {
  const qkv = linear(layerNorm(x, ...w.norm1), ...w.qkv).reshape([TOKENS, 3, heads, -1]).permute([1, 2, 0, 3])
  const attended = attention(qkv[0], qkv[1], qkv[2], {causal: true, chunk: 256}).permute([1, 0, 2]).reshape(x.shape)
  const y = x + dropout(linear(attended, ...w.mix), 0.1)
  const hidden = gelu(linear(layerNorm(y, ...w.norm2), ...w.up), {approximate: "tanh"})
  return y + dropout(linear(hidden, ...w.down), 0.1)
})

const layer = (name) => (x) => decoder(x, {
  norm1: norm(`${name}/norm1`),
  qkv: dense(`${name}/qkv`, width, 3 * width),
  mix: dense(`${name}/mix`, width, width),
  norm2: norm(`${name}/norm2`),
  up: dense(`${name}/up`, width, 4 * width),
  down: dense(`${name}/down`, 4 * width, width),
})

const loss = (x) => softmaxCrossEntropy(linear(layerNorm(x, ...norm("last")), words), sequence("next")).mean()

// The loss goes back to IPU 0, because it uses the table of words too.
const ipuOfLayer = layersOnIpu.flatMap((layers, ipu) => Array(layers).fill(ipu))
const stages = [
  {ipu: 0, run: embed},
  ...ipuOfLayer.map((ipu, i) => ({ipu, run: layer(`layer${i}`)})),
  {ipu: 0, run: loss},
]
const step = fr.planning({partials: "float16", availableMemoryProportion: 0.15}, () => fr.pipeline(stages, {
  microBatches: 2048,
  recompute: true,
  optimizer: fr.optim.adamW({lr: 0.00015, state: "remote", sharded: true}),
}))
step.run()

const weights = Object.values(fr.variables()).filter((v) => v.requiresGrad)
const parameters = weights.reduce((sum, v) => sum + v.shape.reduce((a, b) => a * b), 0)
console.log(`GPT-2 ${name}: ${parameters} parameters`)
fr.command(":cycles")
