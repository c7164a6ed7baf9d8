// What the norms do besides their values: running statistics, extreme numbers, and errors.

const {equal, near, refused} = require("../../../internal/enginetest/js/expect.js")

const [ones, zeros] = [fr.ones([2]), fr.zeros([2])]
const batch = fr.constant([[1, 10], [3, 10], [8, 10]])

// The first channel has the mean 4 and the unbiased variance 13.
const mean = fr.variable("mean", {shape: [2], init: [2, 2]}), variance = fr.variable("variance", {shape: [2], init: 1})
const gamma = fr.variable("gamma", {shape: [2], init: 1})
const step = fr.program(() => {
  const y = fr.recompute(() => fr.nn.batchNorm(batch, gamma, zeros, mean, variance, {training: true, momentum: 0.5}).sin())
  y.backward()
})
step.run()
near("one update, though backward recomputes", [mean.toArray(), variance.toArray()], [3, 6, 7, 0.5], 1e-6)
step.run()
fr.nn.batchNorm(batch, ones, zeros, mean, variance)
near("a second, and none without training", [mean.toArray(), variance.toArray()], [3.5, 8, 10, 0.25], 1e-6)

const half = (t) => t.astype("float16")
fr.nn.batchNorm(half(batch * 1000), half(ones), half(zeros), mean, variance, {training: true, momentum: 1})
near("float32 statistics of float16", variance.toArray(), [13e6, 0], 1e-3)

// Squares and differences of these are too large for float16.
const extreme = fr.constant([6e4, -6e4, -6e4], "float16"), one = fr.ones([3], "float16")
near("layerNorm of large halves", fr.nn.layerNorm(extreme, one, one * 0).toArray(), [2, -1, -1].map((x) => x / Math.SQRT2), 1e-3)
near("rmsNorm of large halves", fr.nn.rmsNorm(extreme, one).toArray(), [1, -1, -1], 1e-3)
near("a large mean", fr.nn.layerNorm(fr.constant([1e6 - 1, 1e6 + 1]), ones, zeros).toArray(), [-1, 1], 1e-4)
equal("no rows", fr.nn.layerNorm(fr.zeros([0, 2]), ones, zeros).shape, [0, 2])

const image = fr.ones([1, 6, 5, 2]), six = fr.ones([6]), row = fr.ones([1, 2])
refused(() => fr.nn.groupNorm(image, 4, six, six), /\[1, 6, 5, 2\], and its 6 channels do not divide into 4 groups/)
refused(() => fr.nn.groupNorm(image, 0, six, six), /groups must be at least 1/)
refused(() => fr.nn.batchNorm(image, ones, ones, ones, ones), /gamma must have the shape \[6\], not \[2\].*Channels come second/)
refused(() => fr.nn.batchNorm(ones, ones, ones, ones, ones), /must be \[N, C, …\]/)
refused(() => fr.nn.batchNorm(row, ones, ones, mean, variance, {training: true}), /more than one value in each channel/)
refused(() => fr.nn.batchNorm(batch, ones, ones, mean, ones, {training: true}), /training updates mean and variance/)
refused(() => fr.nn.batchNorm(batch, ones, ones, mean, variance, {momentum: 9}), /from 0 to 1, not 9/)
refused(() => fr.nn.rmsNorm(batch, six), /gamma must have the shape \[2\], not \[6\]/)
refused(() => fr.nn.rmsNorm(batch, ones, -1), /eps must not be negative/)
