// What convolutions and pools do on the tiles, and the cases that finite differences cannot see.

const {equal, near, range, generator, witness, witnessFigures} = require("../../../internal/enginetest/js/expect.js")
const reference = require("./windows.js")

const random = generator(1)
const holds = (what, truth) => equal(what, truth, true)
const variable = (name, shape, dtype = "float32") =>
  fr.variable(name, {shape, dtype, init: range(shape.reduce((a, b) => a * b)).map(() => random.below(33) / 16 - 1)})
const stages = () => fr.profile().steps.map((step) => step.name).join(" ")

{
  // Four tiles take a quarter of a line each. Two pixels of 8 channels cross each of 3 borders,
  // and each weight goes to the three tiles that do not hold it.
  fr.reset({tiles: 4})
  const x = fr.variable("x", {shape: [1, 8, 4096]}), w = fr.variable("w", {shape: [8, 8, 3]})
  x.conv(w, {padding: 1})
  equal("only halos and weights move", fr.profile().exchange.bytes, 4 * (3 * 2 * 8 + 3 * w.numElements))
  equal("padding is not multiplied", fr.profile().steps.reduce((flops, step) => flops + step.flops, 0), 2 * 8 * 8 * (3 * 4096 - 2))
}

{
  // With little room the three passes run in slices, and with many tiles their sums are split.
  const options = {stride: [1, 2], padding: 1}, [input, weights] = [[2, 40, 3, 4], [9, 40, 2, 2]]
  const expected = reference.conv(options)
  for (const [tiles, availableMemoryProportion, dtype, partials, step] of [
    [2, 0, "float32", "float32", / 2 of /],
    [3, 0, "float16", "float16", / 2 of /],
    [1472, 0.6, "float16", "float16", /reduce/],
  ]) {
    fr.reset({tiles})
    const x = variable("x", input, dtype), w = variable("w", weights, dtype)
    const y = x.conv(w, {...options, availableMemoryProportion, partials})
    y.backward(y)
    holds(`${stages()} has ${step}`, step.test(stages()))
    const host = (t) => ({shape: t.shape, data: t.data()})
    near(`${dtype} on ${tiles} tiles`, y.data(), expected(host(x), host(w)).data, dtype === "float16" ? 0.03 : 1e-5)
    // y is linear in each operand, so each gradient's product with its operand is the sum of the squares of y.
    const squares = y.astype("float32").square().sum().item()
    for (const t of [x, w]) {
      near("a gradient", (t.astype("float32") * t.grad().astype("float32")).sum().item() / squares, 1, 0.005)
      witness("a gradient", t.grad().data())
    }
    witness("y", y.data())
    witnessFigures()
  }
}

{
  fr.reset({tiles: 64})
  const x = variable("x", [1, 1, 16384]), w = variable("w", [1, 1, 16383]), y = x.conv(w)
  holds(`${stages()} has two stages`, /reduce again/.test(stages()))
  const [xs, ws] = [x.data(), w.data()]
  near("a long sum", y.data(), [0, 1].map((shift) => ws.reduce((sum, weight, i) => sum + weight * xs[i + shift], 0)), 1e-5)
}

{
  // Layers on different IPUs share a plan, and each stays on its own tiles.
  fr.reset({tiles: 8, ipus: 2, replicas: 1})
  const results = [0, 1].map((ipu) => fr.onIpu(ipu, () => {
    const x = fr.variable(`x${ipu}`, {shape: [1, 4, 8, 8], init: 1}), w = fr.variable(`w${ipu}`, {shape: [4, 4, 3, 3], init: 1})
    return x.conv(w).maxPool(2)
  }))
  results.forEach((y) => equal("a window of ones", y.toArray()[0][3][2], [36, 36, 36]))
  const {peak} = fr.profile().memory
  equal("the IPUs' memory", peak.slice(8), peak.slice(0, 8))
}

fr.reset({tiles: 4})
{
  const x = fr.variable("ties", {shape: [1, 1, 6], init: [1, 1, 1, 0, -Infinity, -Infinity]})
  x.maxPool(2, {stride: 1}).backward()
  equal("the first of equal elements gets the gradient", x.grad().data(), [1, 1, 1, 1, 1, 0])
  equal("a NaN is the largest", fr.constant([[[1, NaN, 3, 2]]]).maxPool(2).data(), [NaN, 3])
  equal("padding is not a zero in a maximum", fr.constant([[[-1, -2]]]).maxPool(3, {stride: 1, padding: 1}).data(), [-1, -1])
}

{
  const x = fr.variable("none", {shape: [0, 2, 4, 4]}), w = variable("kernel", [3, 2, 3, 3]), y = x.conv(w).avgPool(2)
  y.sum().backward()
  equal("an empty batch", [y.shape, x.grad().shape, w.grad().abs().sum().item()], [[0, 3, 1, 1], [0, 2, 4, 4], 0])
  const repeated = fr.constant(2).broadcastTo([1, 2, 3, 3])
  equal("a broadcast", repeated.conv(repeated).data(), [4 * 18])
  equal("a window that is all padding", fr.ones([1, 1, 1]).conv(fr.ones([1, 1, 1]), {padding: 2}).data(), [0, 0, 1, 0, 0])
}
