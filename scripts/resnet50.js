// ResNet-50's training at its real size, with a replica on each IPU, and the settings that Graphcore uses.
// It has no data, and is for looking at memory and time:
//
//   frepl -i --no-run --target bow --ipus 4 scripts/resnet50.js [MICRO_BATCH]

const batch = Number(fr.args[0] ?? 18)
const BLOCKS = [3, 4, 6, 3] // at each size of image

const weight = (name, ...shape) => fr.variable(name, {shape, dtype: "float16"})
const statistic = (name, size) => fr.variable(name, {shape: [size], dtype: "float16", requiresGrad: false})
const {batchNorm, conv, linear, maxPool, relu, softmaxCrossEntropy} = fr.nn

function convAndNorm(name, x, channels, size, stride = 1) {
  const y = conv(x, weight(`${name}/weight`, channels, x.shape[1], size, size), {stride, padding: (size - 1) / 2})
  return batchNorm(y, weight(`${name}/gamma`, channels), weight(`${name}/beta`, channels),
    statistic(`${name}/mean`, channels), statistic(`${name}/variance`, channels), {training: true})
}

// A block narrows its input to so many channels, and then widens it to four times that.
function bottleneck(name, x, channels, stride) {
  const narrow = relu(convAndNorm(`${name}/narrow`, x, channels, 1))
  const middle = relu(convAndNorm(`${name}/middle`, narrow, channels, 3, stride))
  const wide = convAndNorm(`${name}/widen`, middle, 4 * channels, 1)
  const shortcut = x.shape[1] === 4 * channels ? x : convAndNorm(`${name}/shortcut`, x, 4 * channels, 1, stride)
  return relu(wide + shortcut)
}

// Only each block's input is kept for the backward pass.
function loss() {
  fr.countSamples(batch)
  const pixels = fr.input("images", {shape: [batch, 3, 224, 224], dtype: "uint8"}).astype("float16")
  let x = fr.recompute(() => maxPool(relu(convAndNorm("stem", pixels, 64, 7, 2)), 3, {stride: 2, padding: 1}))
  for (const [level, blocks] of BLOCKS.entries()) {
    for (let i = 0; i < blocks; i++) {
      const stride = level > 0 && i === 0 ? 2 : 1
      x = fr.recompute(() => bottleneck(`level${level}/block${i}`, x, 64 * 2 ** level, stride))
    }
  }
  const logits = linear(x.mean([2, 3]), weight("classes/weight", 1000, 2048), weight("classes/bias", 1000))
  return softmaxCrossEntropy(logits, fr.input("labels", {shape: [batch], dtype: "uint32"})).mean()
}

// A pipeline of one stage adds up the gradients of its micro batches.
const step = fr.planning({partials: "float16", availableMemoryProportion: 0.16}, () => fr.pipeline([loss], {
  microBatches: 228,
  optimizer: fr.optim.sgd({lr: 0.1, momentum: 0.9, weightDecay: 0.0001}),
}))
step.run()

const weights = Object.values(fr.variables()).filter((v) => v.requiresGrad)
const parameters = weights.reduce((sum, v) => sum + v.shape.reduce((a, b) => a * b), 0)
console.log(`ResNet-50: ${parameters} parameters`)
fr.command(":cycles")
