// One judge for each puzzle. It gives the variables unseen values, runs a pass, and throws Wrong unless the result is right.

/** @type {Record<string, () => void>} */
const judges = {
  centre() {
    const x = fill("x", {shape: [16, 64]})
    const y = result("y", [16, 64])
    pass()
    same("y", y, x.sub(x.sum(1, {keepDims: true}).div(64)))
  },

  spread() {
    const x = fill("x", {shape: [256, 256]})
    const y = result("y", [256, 256], "float32")
    pass()
    same("y", y, x.mul(2).sin().div(2))
  },

  neighbours() {
    const [a, b] = ["a", "b"].map((name) => fill(name, {shape: [64, 64]}))
    const y = result("y", [64, 64])
    pass()
    same("y", y, a.add(b.transpose()))
  },

  total() {
    const parts = ["a", "b", "c"].map((name) => fill(name, {shape: [512], low: 0}))
    const y = result("y", [])
    pass()
    same("y", y, fr.concat(parts, 0).sum())
  },

  energy() {
    const [items, size] = [200, 128]
    const data = unseen({shape: [items, size]})
    const total = variable("total", [size])
    let reads = 0
    total.write(new Float32Array(size))
    fr.drain("x")
    fr.connect("x", () => data.subarray((reads % items) * size, ((reads++ % items) + 1) * size))
    pass()
    if (reads !== items) throw new Wrong(`the program read ${reads} of the stream's items, but it should read ${items}`)
    same("total", total, fr.constant(data, {shape: [items, size]}).square().sum(0))
  },

  learn() {
    const xs = unseen({shape: [128, 4]})
    const secrets = unseen({shape: [4], low: 1, high: 3})
    variable("x", [128, 4]).write(xs)
    variable("y", [128, 1]).write(Array.from({length: 128}, (_, row) => secrets.reduce((sum, w, i) => sum + w * xs[4 * row + i], 0)))
    const w = variable("w", [4, 1])
    w.write([0, 0, 0, 0])
    pass()
    same("w", w, fr.constant(secrets, {shape: [4, 1]}), 0.01)
  },

  waves() {
    const x = fill("x", {shape: [256, 256]})
    const y = result("y", [256, 256], "float32")
    pass()
    same("y", y, [1, 2, 3, 4, 5, 6, 7, 8].map((k) => x.mul(k).sin()).reduce((sum, wave) => sum.add(wave)))
  },

  deep() {
    let h = fill("x", {shape: [192, 256]})
    const g = result("g", h.shape, "float32")
    pass()
    let slope = fr.ones(h.shape)
    for (let layer = 0; layer < 16; layer++) [slope, h] = [slope.mul(h.cos()), h.sin()]
    same("g", g, slope)
  },

  brackets() {
    const [a, b, c] = [fill("a", {shape: [256, 16]}), fill("b", {shape: [16, 256]}), fill("c", {shape: [256, 16]})]
    const y = result("y", [256, 16])
    pass()
    same("y", y, a.matMul(b).matMul(c))
  },

  halo() {
    const [image, w] = [fill("image", {shape: [1, 8, 64, 64]}), fill("w", {shape: [8, 8, 3, 3]})]
    const y = result("y", [1, 8, 64, 64])
    pass()
    same("y", y, fr.nn.conv(image.div(4), w, {padding: 1}))
  },

  corner() {
    if (!variable("other", [16, 110000], "float32").valid) throw new Wrong("other has lost its layout, so it takes no memory, but it has to stay on the tiles")
    const [x, w] = [fill("x", {shape: [256, 512]}), fill("w", {shape: [512, 256]})]
    const y = result("y", [256, 256], "float32")
    pass()
    same("y", y, x.matMul(w))
  },

  logSumExp() {
    const [rows, size] = [8, 64]
    const x = variable("x", [rows, size], "float16")
    x.write(unseen({shape: x.shape, low: 0, high: 4}).map((score, i) => score + 100 + 30 * Math.floor(i / size)))
    const y = result("y", [rows, 1])
    pass()
    const scores = x.data()
    const want = Array.from({length: rows}, (_, row) => Math.log(Array.from(scores.subarray(row * size, (row + 1) * size), Math.exp).reduce((a, b) => a + b)))
    same("y", y, fr.constant(want, {shape: y.shape}), 0.001)
  },

  running() {
    const want = Array.from(fill("x", {shape: [8, 64]}).data())
    const y = result("y", [8, 64])
    pass()
    for (let i = 0; i < want.length; i++) if (i % 64 > 0) want[i] += want[i - 1]
    same("y", y, fr.constant(want, {shape: y.shape}))
  },

  everyone() {
    const x = fill("x", {shape: [256, 32]})
    const y = result("y", [32])
    pass()
    same("y", y, x.allGather().mean([0, 1]))
  },

  drift() {
    const w = variable("w", [2048])
    const step = variable("step", [])
    w.write(new Float32Array(2048).fill(1))
    step.write(0.0001 + 0.0003 * random())
    pass()
    const [ours, theirs] = [0, 1].map((replica) => Array.from(w.data({replica})))
    same("the mean growth of w", w.astype("float32").mean().sub(1), step.astype("float32").mul(200), 0.05)
    const apart = ours.filter((weight, i) => weight !== theirs[i]).length
    if (apart > 0) throw new Wrong(`the weights grow as they should, but ${apart} of the ${ours.length} differ between the two replicas`)
  },

  pruned() {
    const x = fill("x", {shape: [256, 64]})
    const y = result("y", [256, 64])
    pass()
    const [row, column] = [fr.arange(256).reshape([256, 1]), fr.arange(256)]
    const kept = fr.eq(row.div(16).sub(column.div(16)).rem(8), 0)
    same("y", y, fr.select(kept, row.rem(7).add(1), 0).astype("float32").matMul(x))
  },

  distances() {
    const [a, b] = ["a", "b"].map((name) => fill(name, {shape: [128, 64]}))
    const y = result("y", [128, 128], "float32")
    pass()
    same("y", y, a.l2distance(b).square())
  },

  fit() {
    let h = fill("x", {shape: [512, 64]})
    const w = fill("w", {shape: [64, 64], low: -0.1, high: 0.1})
    const g = result("g", [64, 64], "float32")
    pass()
    for (let layer = 0; layer < 8; layer++) h = h.add(h.matMul(w).tanh().mul(h.sigmoid()))
    h.square().mean().backward()
    same("g", g, w.grad(), 0.001)
  },
}
