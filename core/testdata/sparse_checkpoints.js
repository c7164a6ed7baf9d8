// Loads the frozen sample, then saves and loads in the folder that is given.

const {equal, near, refused} = require("../../internal/enginetest/js/expect.js")
const {matrix} = require("../sparse/testdata/sparse_reference.js")

const sample = `${__dirname}/checkpoint1_training.safetensors`, path = `${fr.args[0]}/run.safetensors`
{
  const {v, half, buffer, W, B, x} = require("./checkpoint_model.js")
  fr.checkpoint.load(sample)
  equal("variables", [v.toArray(), v.toArray({replica: 1}), half.toArray()], [[1, 2, 3], [4, 5, 6], [0.5, -2]])
  equal("the buffer", [buffer.toArray(), buffer.toArray({replica: 1})], [[[0, 0], [0, 0]], [[7, 8], [9, -10]]])
  // The sample had 2, 4 and 8, and then one step of Adam, which moves each by the learning rate.
  near("the pattern", W.toDense({replica: 1}), [[0, 0, 0, 1.5], [0, 0, 0, 0], [3.5, 7.5, 0, 0]], 1e-5)
  near("its product", fr.sparse.matMul(W, x).toArray(), [6, 0, 18.5], 1e-5)
  equal("the block", [B.toCoo().values.length, B.toDense()[1]], [16, [0, 0, 0, 0, 0, 0, 3, 0]])
  W.values.assign(fr.variables()["W/adamM"])
  equal("the momentum is half the gradient", W.toCoo().values, [2, 0.5, 1])
  equal("the random state", [fr.rng.seed(), fr.rng.save().state[1][0][0][0]], [[77, 0], [2720266372, 3473541573, 996760, 3310745278]])
}

const shape = [32, 32], scattered = matrix(shape, 1, (i, j) => (i + j) % 4 === 0), corner = matrix(shape, 1, (i, j) => i < 16 && j < 16)
function model(dense, options) {
  fr.reset({tiles: 8, ipus: 1})
  const W = fr.sparse.weights("W", {shape, dense, ...options})
  const step = fr.program(() => {
    fr.sparse.matMul(W, fr.randomNormal(0, 1, [32, 8])).square().mean().backward()
    fr.nn.adamUpdate([W.values], {lr: 0.1})
  })
  return {W, step}
}

const saved = model(corner)
saved.step.run()
fr.checkpoint.save(path)
saved.step.run()
const later = saved.W.toDense()

const resumed = model(scattered)
fr.checkpoint.load(path)
resumed.step.run()
equal("a run goes on bit for bit", resumed.W.toDense(), later)

const replanned = model(scattered, {maxDensity: 0.9, batch: 1})
fr.checkpoint.load(path)
replanned.step.run()
near("also in other buckets", replanned.W.toDense(), later, 1e-5)

const thin = matrix(shape, 1, (i, j) => i === j), small = model(thin)
refused(() => fr.checkpoint.load(path), /maxDensity/)
equal("a refused checkpoint leaves the pattern", small.W.toDense(), thin)
model(scattered, {blockSize: 4})
refused(() => fr.checkpoint.load(path), /in blocks of 1, and here it is \[32, 32\] in blocks of 4/)
