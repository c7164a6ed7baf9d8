// ResNet-50 in float16, for benchmarks.

exports.trainingStep = (batch) => {
  const weights = []
  const half = (name, shape, requiresGrad) => fr.variable(name, {shape, dtype: "float16", requiresGrad})
  const trained = (name, shape) => weights[weights.push(half(name, shape, true)) - 1]
  const unit = (x, name, channels, size, stride = 1) => {
    const y = fr.nn.conv(x, trained(name, [channels, x.shape[1], size, size]), {stride, padding: size >> 1})
    const [gamma, beta] = ["gamma", "beta"].map((part) => trained(`${name}/${part}`, [channels]))
    const [mean, variance] = ["mean", "variance"].map((part) => half(`${name}/${part}`, [channels], false))
    return fr.nn.batchNorm(y, gamma, beta, mean, variance, {training: true})
  }

  const images = fr.input("images", {shape: [batch, 3, 224, 224], dtype: "float16"})
  let x = unit(images, "stem", 64, 7, 2).relu().maxPool(3, {stride: 2, padding: 1})
  for (const [level, blocks] of [3, 4, 6, 3].entries()) {
    for (let block = 0; block < blocks; block++) {
      const name = `level${level}/block${block}`, width = 64 << level, stride = level > 0 && block === 0 ? 2 : 1
      const narrowed = unit(x, `${name}/in`, width, 1).relu()
      const branch = unit(unit(narrowed, `${name}/middle`, width, 3, stride).relu(), `${name}/out`, 4 * width, 1)
      x = (branch + (block === 0 ? unit(x, `${name}/skip`, 4 * width, 1, stride) : x)).relu()
    }
  }
  const logits = fr.matMul(x.mean([2, 3]), trained("classes", [2048, 1000]))
  fr.nn.softmaxCrossEntropy(logits, fr.input("labels", {shape: [batch], dtype: "uint32"})).mean().backward()
  for (const w of weights) fr.nn.sgd(w, 0.1)
  fr.run()
}
