// Attention's dropout, and its errors.

const {equal, near, range, refused} = require("../../../internal/enginetest/js/expect.js")

const wave = (shape, phase) =>
  fr.constant(range(shape.reduce((a, b) => a * b)).map((i) => Math.sin(i * i + phase)), {shape}).startGrad()
const [q, k, v] = [wave([2, 21, 4], 0), wave([2, 24, 4], 1), wave([2, 24, 3], 2)]
const identity = fr.arange(24).oneHot(24)
const seeded = (values, options) => {
  fr.rng.setSeed(5)
  return fr.nn.attention(q, k, values, {dropout: 0.25, ...options})
}

// With the identity for v, the result is the weights, and shows which were dropped.
const kept = seeded(identity).ne(0).astype("float32")
near("the share that is kept", kept.mean().item(), 0.75, 0.025)
equal("a second call drops the same", fr.nn.attention(q, k, identity, {dropout: 0.25}).ne(0).allClose(kept.ne(0)), false)

function valueAndGradients(out) {
  out.sin().backward()
  return [out, q.grad(), k.grad(), v.grad()].map((t) => t.toArray())
}
const byHand = valueAndGradients(((q.matMul(k.transpose()) / 2).softmax() * kept / 0.75).matMul(v))
near("dropout", valueAndGradients(seeded(v)), byHand, 1e-5)
near("dropout in chunks", valueAndGradients(seeded(v, {chunk: 8})), byHand, 1e-5)
near("dropout, recomputed", valueAndGradients(fr.recompute(() => seeded(v, {chunk: 8}))), byHand, 1e-5)
equal("all dropped", seeded(v, {dropout: 1}).abs().sum().item(), 0)
equal("no keys", fr.nn.attention(fr.ones([1, 2]), fr.ones([0, 2]), fr.ones([0, 3])).toArray(), [[0, 0, 0]])

const [three, two, padding, counts] = [fr.ones([3, 5, 4]), fr.ones([2, 5, 4]), fr.ones([2, 24], "bool"), fr.arange(24)]
refused(() => fr.nn.attention(q, v, v), /q is \[2, 21, 4\], k is \[2, 24, 3\] and v is .*the same length/)
refused(() => fr.nn.attention(q, k, q), /one value for each key/)
refused(() => fr.nn.attention(three, two, two), /equal or 1[^]*divisor/)
refused(() => fr.nn.attention(q, k, v, {mask: padding}), /\[2, 24\].*\[2, 21, 24\][^]*reshape\(\[2, 1, 24\]\)/)
refused(() => fr.nn.attention(q, k, v, {mask: counts}), /bool or float32, not uint32/)
refused(() => fr.nn.attention(q, k, v, {chunk: 0}), /chunk must be at least 1/)
refused(() => fr.nn.attention(q, k, v, {dropout: 2}), /from 0 to 1, not 2/)
