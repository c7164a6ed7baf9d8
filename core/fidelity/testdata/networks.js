// The networks of the published set-ups. Each function returns a pipeline's stages.

const {attention, batchNorm, conv, dropout, gelu, layerNorm, linear, maxPool, relu, softmaxCrossEntropy} = fr.nn

const indices = (name, ...shape) => fr.input(name, {shape, dtype: "uint32"})
const meanLoss = (logits, name) => softmaxCrossEntropy(logits, indices(name, logits.shape[0])).mean()

/** Makers of weights and of dropout for one set-up. */
function partsFor({dtype = "float16", optimizer, width}) {
  const weight = (name, ...shape) => fr.variable(name, {shape, dtype})
  const dense = (name, from, to) => [weight(`${name}/weight`, to, from), weight(`${name}/bias`, to)]
  const norm = (name) => [weight(`${name}/gamma`, width), weight(`${name}/beta`, width)]
  const layerWeights = (name) => ({
    qkv: dense(`${name}/qkv`, width, 3 * width), mix: dense(`${name}/mix`, width, width), norm1: norm(`${name}/norm1`),
    up: dense(`${name}/up`, width, 4 * width), down: dense(`${name}/down`, 4 * width, width), norm2: norm(`${name}/norm2`),
  })
  return {dtype, weight, dense, norm, layerWeights, drop: (x) => (optimizer ? dropout(x, 0.1) : x)}
}

function selfAttention(x, w, options) {
  const [batch, tokens] = x.shape
  const qkv = linear(x, ...w.qkv).reshape([batch, tokens, 3, -1, 64]).permute([2, 0, 3, 1, 4])
  return linear(attention(qkv[0], qkv[1], qkv[2], options).permute([0, 2, 1, 3]).reshape(x.shape), ...w.mix)
}

const feedForward = (x, w, approximate) => linear(gelu(linear(x, ...w.up), {approximate}), ...w.down)

/** The first and the last stage are on IPU 0, since they share the table of words. */
const stagesOf = (embed, layersOnIpu, layer, head) => [
  {ipu: 0, run: embed},
  ...layersOnIpu.flatMap((count, ipu) => Array(count).fill(ipu)).map((ipu, i) => ({ipu, run: (x) => layer(x, `layer${i}`)})),
  {ipu: 0, run: head},
]

/** Pre-training if there is an optimizer, and otherwise finding an answer's span. */
exports.bert = (setUp) => {
  const {batch, width, layersOnIpu, optimizer, vocabulary = 30522, sharesCode = true} = setUp
  const {dtype, weight, dense, norm, layerWeights, drop} = partsFor(setUp), [tokens, masked] = [128, 20]
  const words = weight("words", vocabulary, width)
  const embed = () => ({
    x: drop(layerNorm(
      words.gather(indices("tokens", batch, tokens)) +
      weight("positions", 512, width).gather(indices("positions", batch, tokens)) +
      weight("segments", 2, width).gather(indices("segments", batch, tokens)), ...norm("embedding"))),
    mask: fr.input("mask", {shape: [batch, 1, 1, tokens], dtype}),
  })
  const body = (x, mask, w) => {
    const y = layerNorm(x + drop(selfAttention(x, w, {mask})), ...w.norm1)
    return layerNorm(y + drop(feedForward(y, w, "tanh")), ...w.norm2)
  }
  const encoder = sharesCode ? fr.fn("encoder", body) : body
  const span = ({x}) => fr.output("span", linear(x, ...dense("span", width, 2)))
  const loss = ({x}) => {
    const hidden = gelu(linear(x.slice(1, 0, masked).reshape([-1, width]), ...dense("guess", width, width)), {approximate: "tanh"})
    const pooled = linear(x.slice(1, masked, masked + 1).squeeze(1), ...dense("pooler", width, width)).tanh()
    return meanLoss(linear(layerNorm(hidden, ...norm("guess")), words), "answers") +
      meanLoss(linear(pooled, ...dense("follows", width, 2)), "follows")
  }
  return stagesOf(embed, layersOnIpu, ({x, mask}, name) => ({x: encoder(x, mask, layerWeights(name)), mask}), optimizer ? loss : span)
}

/**
 * Attention is whole, with dropout. It is the loss that the published script takes in stretches of the sequence.
 * It also counts the right guesses, on a copy of the logits that is spread over all the tiles.
 */
exports.gpt2 = (setUp) => {
  const {batch, width, layersOnIpu} = setUp, {weight, norm, layerWeights, drop} = partsFor(setUp), [tokens, stretch] = [1024, 128]
  const words = weight("words", 50272, width)
  const embed = () => drop(words.gather(indices("tokens", batch, tokens)) + weight("positions", tokens, width))
  const decoder = fr.fn("decoder", (x, w) => {
    const y = x + drop(selfAttention(layerNorm(x, ...w.norm1), w, {causal: true, dropout: 0.1}))
    return y + drop(feedForward(layerNorm(y, ...w.norm2), w, "tanh"))
  })
  const loss = (x) => {
    const logits = linear(layerNorm(x, ...norm("last")).reshape([-1, width]), words), next = indices("next", batch * tokens)
    const losses = [], hits = []
    for (let at = 0; at < batch * tokens; at += stretch) {
      const [some, answers] = [logits, next].map((t) => t.slice(0, at, at + stretch))
      hits.push(fr.copyToLinearTensor(some.stopGrad()).argMax().eq(answers).astype("float32").sum())
      losses.push(softmaxCrossEntropy(some, answers).mean())
    }
    fr.output("hits", hits.reduce((a, b) => a + b))
    return losses.reduce((a, b) => a + b)
  }
  return stagesOf(embed, layersOnIpu, (x, name) => decoder(x, layerWeights(name)), loss)
}

/** ViT-B/16, for inference. */
exports.vit = (setUp) => {
  const {batch, width, classes} = setUp, {dtype, weight, dense, norm, layerWeights} = partsFor(setUp)
  const embed = () => {
    const patches = conv(fr.input("images", {shape: [batch, 3, 224, 224], dtype}), weight("patch", width, 3, 16, 16), {stride: 16})
    return weight("positions", 197, width) + patches.reshape([batch, width, 196]).transpose().pad([[0, 0], [1, 0], [0, 0]])
  }
  const encoder = fr.fn("encoder", (x, w) => {
    const y = x + selfAttention(layerNorm(x, ...w.norm1), w, {})
    return y + feedForward(layerNorm(y, ...w.norm2), w, "none")
  })
  const head = (x) => fr.output("classes", linear(layerNorm(x, ...norm("last")).slice(1, 0, 1).squeeze(1), ...dense("classes", width, classes)))
  return stagesOf(embed, [12], (x, name) => encoder(x, layerWeights(name)), head)
}

/** ResNet-50, or with 32 groups ResNeXt-50. A stage ends after each block whose number is in `cuts`. */
exports.resnet = (setUp) => {
  const {batch, optimizer, groups = 1, cuts = [], foldsNorms, float8} = setUp, {dtype, weight, dense} = partsFor(setUp)
  const statistic = (name, size) => fr.variable(name, {shape: [size], dtype, requiresGrad: false})
  const unit = (name, x, channels, size, stride = 1, groups = 1) => {
    const factors = float8 && name !== "block1/shortcut" ? "float8_143" : dtype
    const w = fr.variable(name, {shape: [channels, x.shape[1] / groups, size, size], dtype: factors})
    const y = conv(factors === dtype ? x : x.astype(factors), w, {stride, groups, padding: size >> 1})
    if (foldsNorms) return y + weight(`${name}/bias`, channels, 1, 1)
    return batchNorm(y, weight(`${name}/gamma`, channels), weight(`${name}/beta`, channels),
      statistic(`${name}/mean`, channels), statistic(`${name}/variance`, channels), {training: Boolean(optimizer)})
  }
  const stem = () => {
    const pixels = fr.input("images", {shape: [batch, 3, 224, 224], dtype: dtype === "float32" ? dtype : "uint8"})
    return maxPool(relu(unit("stem", pixels.astype(dtype), 64, 7, 2)), 3, {stride: 2, padding: 1})
  }
  const block = (name, level, stride) => (x) => {
    const inner = (groups > 1 ? 128 : 64) << level, outer = 256 << level
    const middle = relu(unit(`${name}/middle`, relu(unit(`${name}/narrow`, x, inner, 1)), inner, 3, stride, groups))
    return relu(unit(`${name}/widen`, middle, outer, 1) + (x.shape[1] === outer ? x : unit(`${name}/shortcut`, x, outer, 1, stride)))
  }
  const head = (x) => {
    const logits = linear(x.mean([2, 3]), ...dense("classes", 2048, 1000))
    return optimizer ? meanLoss(logits, "labels") : fr.output("classes", logits)
  }
  const layers = [stem]
  for (const [level, blocks] of [3, 4, 6, 3].entries()) {
    for (let i = 0; i < blocks; i++) layers.push(block(`block${layers.length}`, level, level > 0 && i === 0 ? 2 : 1))
  }
  layers.push(head)
  const starts = [0, ...cuts.map((cut) => cut + 1)]
  return starts.map((start, i) => ({ipu: 0, run: (x) => layers.slice(start, starts[i + 1]).reduce((y, layer) => layer(y), x)}))
}

/** Builds a set-up's pipeline, runs it once, and returns the profile. */
exports.profileOf = (setUp) => {
  const {network, target, batch, ipus = 1, replicas = 1, proportions = [0.6], dtype = "float16"} = setUp
  const {optimizer, microBatches = 64, overlapIo = false} = setUp
  fr.reset({target, ipus: ipus * replicas, replicas})
  const stages = network(setUp).map(({ipu, run}, i) => ({ipu, run(x) {
    if (i === 0) fr.countSamples(batch)
    return fr.planning({partials: dtype, availableMemoryProportion: proportions[ipu] ?? proportions.at(-1)}, () => run(x))
  }}))
  fr.pipeline(stages, optimizer ? {microBatches, optimizer: optimizer(), recompute: true} : {microBatches, overlapIo}).run()
  return fr.profile()
}
