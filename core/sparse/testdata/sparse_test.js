// Sparse layers: bad input, training, and how they mix with the rest.

const {equal, near, refused, range, witness, witnessFigures} = require("../../../internal/enginetest/js/expect.js")
const {matrix, full, recordLayer, runsOf} = require("./sparse_reference.js")

const ones = (rows, cols) => ({coo: {rows, cols, values: rows.map(() => 1)}})
const cyclesOf = (f) => { const before = fr.profile().cycles.total; f(); return fr.profile().cycles.total - before }

{ // Bad input changes nothing.
  const dense = [[1, 0, 0, 0], [0, 0, 2, 0]], W = fr.sparse.weights("W", {shape: [2, 4], dense})
  const make = (options) => () => fr.sparse.weights("V", {shape: [2, 4], dense, ...options})
  for (const [f, message] of [
    [() => W.setPattern(ones([0, 0, 1], [0, 1, 1])), /density of 0.375.*maxDensity of 0.25/],
    [() => W.setPattern(ones([1, 1], [3, 3])), /repeats the position \(1, 3\)/],
    [() => W.setPattern(ones([2], [0])), /rows\[0\] is 2.*has 2 rows/],
    [() => W.setPattern(ones([0], [-1])), /cols\[0\] is -1/],
    [() => W.setPattern(ones([0.5], [0])), /rows\[0\] is 0.5/],
    [() => W.setPattern(ones([NaN], [0])), /rows\[0\] is NaN/],
    [() => W.setPattern(ones([0], [0, 1])), /one length/],
    [() => W.setPattern({dense: [[1]]}), /shape \[2, 4\]/],
    [() => W.setPattern({}), /either dense or coo/],
    [make(ones([0], [0])), /not both/],
    [make({blockSize: 4}), /4 does not divide the shape \[2, 4\]/],
    [make({blockSize: 2}), /1, 4, 8 or 16/],
    [make({shape: [8]}), /\[rows, columns\]/],
    [make({maxDensity: 0}), /above 0/],
    [make({maxDensity: 0.1}), /maxDensity of 0.1/],
    [make({dtype: "int32"}), /float32 or float16/],
    [make({dtype: "float16", partials: "float16"}), /float16 blocks/],
    [() => fr.sparse.weights("V", {shape: [1, 4 * 65536 + 1], ...ones([0], [0])}), /16-bit offset/],
  ]) refused(f, message)
  const [x, wrong, half] = [fr.ones([4, 1]), fr.ones([2, 3]), fr.ones([4, 1], "float16")]
  refused(() => fr.sparse.matMul(W, wrong), /must be \[4, batch\]/)
  refused(() => fr.sparse.matMul(W, half), /dtypes must be equal/)
  refused(() => fr.sparse.matMul(W, x, {gradW: "amp"}), /is for blocks/)
  const B = fr.sparse.weights("B", {shape: [4, 4], blockSize: 4, ...ones([1], [2])})
  refused(() => fr.sparse.matMul(B, x, {gradW: "amp"}), /multiple of 8, not 1/)
  const C = fr.sparse.weights("C", {shape: [4, 16], blockSize: 4, maxDensity: 0.6, ...ones([0], [0])})
  refused(() => C.setPattern(ones([0, 0, 0], [0, 4, 8])), /stored whole[^]*at most 2 of its 3 blocks/)
  equal("a block is stored whole", B.toCoo().values.length, 16)
  equal("the old pattern", [W.toDense(), fr.sparse.matMul(W, x).toArray()], [dense, [[1], [2]]])
  equal("an empty batch", fr.sparse.matMul(W, fr.ones([4, 0])).shape, [2, 0])

  const y = fr.sparse.matMul(W, x)
  W.setPattern(ones([0], [1]))
  refused(() => y.backward(), /overwritten/)
}

{ // The last offset that 16 bits hold, and more blocks in a bucket than one subgroup takes.
  fr.reset({tiles: 1})
  const n = 65536, W = fr.sparse.weights("W", {shape: [1, n], dense: new Float32Array(n).fill(1)})
  equal("a row of 65,536", fr.sparse.matMul(W, fr.eq(fr.arange(n), n - 1).astype("float32").reshape([n, 1]) + 1).item(), n + 1)
}

{ // Headers take room too, so a pattern within maxDensity can overflow. So tall a matrix has a part on every tile.
  fr.reset({tiles: 13})
  const partRows = 65536, withCounts = (counts) => {
    const rows = counts.flatMap((count, part) => range(count).map((i) => part * partRows + i))
    return ones(rows, rows.map(() => 0))
  }
  const W = fr.sparse.weights("W", {shape: [13 * partRows, 1], batch: 1, ...withCounts(Array(13).fill(29))}), before = W.toCoo()
  // A bucket has room for 38 values. After a 6 of its own and a 6 from its neighbour, it has words for only 5 more.
  const uneven = withCounts([77, ...range(6).flatMap(() => [44, 6])])
  refused(() => W.setPattern(uneven), /overflows the buckets of W.* 9 of its 377 elements/)
  equal("the old pattern", W.toCoo(), before)
  const roomier = fr.sparse.weights("roomier", {shape: W.shape, batch: 1, maxDensity: 0.0006, ...uneven})
  equal("a larger maxDensity holds it", roomier.toCoo().rows, uneven.coo.rows)
}

{ // A skewed pattern is slower, in the same graph, and a gradient goes round the batch.
  fr.reset({tiles: 64})
  const shape = [64, 64], even = matrix(shape, 1, (i, j) => (i + 3 * j) % 4 === 0), corner = matrix(shape, 1, (i, j) => i < 32 && j < 32)
  const W = fr.sparse.weights("W", {shape, dense: even}), check = recordLayer(W, 20, {tolerance: 1e-5})
  const quick = cyclesOf(() => check("even", even)), graph = () => [fr.profile().memory, fr.profile().steps.length], before = graph()
  equal("an even pattern needs no loop", runsOf("spill loop"), 0)
  equal("the batch went round", runsOf("shift batch") > 0, true)
  equal("flops count the stored values", fr.profile().steps.find((s) => s.codelets.includes("sparse.Forward")).flops, 2 * 1024 * 20)
  W.setPattern({dense: corner})
  equal("skew is slower", cyclesOf(() => check("corner", corner)) > 2 * quick, true)
  equal("both rings turned", [runsOf("shift rows") > 0, runsOf("shift columns") > 0], [true, true])
  equal("nothing is rebuilt", graph(), before)
  witnessFigures()
}

{ // The gradient and Adam's moments follow their positions.
  fr.reset({tiles: 4})
  const W = fr.sparse.weights("W", {shape: [2, 3], coo: {rows: [0, 1], cols: [1, 2], values: [1, 1]}})
  fr.sparse.matMul(W, fr.constant([[1], [2], [3]])).backward()
  fr.nn.adamUpdate([W.values], {lr: 0.5, betaM: 0.5})
  near("Adam moves the stored values", W.toDense(), [[0, 0.5, 0], [0, 0, 0.5]], 1e-5)
  W.setPattern({coo: {rows: [1, 1], cols: [0, 2], values: [0, 7]}})
  equal("the gradient", W.gradDense(), [[0, 0, 0], [0, 0, 3]])
  W.values.assign(fr.variables()["W/adamM"])
  equal("the momentum", W.toCoo(), {rows: [1, 1], cols: [0, 2], values: [0, 1.5]})
}

{ // Replicas have one pattern, and values of their own.
  fr.reset({tiles: 4, ipus: 2})
  const W = fr.sparse.weights("W", {shape: [2, 2], dense: [[0, 2], [3, 0]]})
  W.values *= fr.replicaIndex().astype("float32") + 1
  equal("replica 1", [W.toDense({replica: 1}), fr.sparse.matMul(W, fr.ones([2, 1])).toArray({replica: 1})], [[[0, 4], [6, 0]], [[4], [6]]])
}

{ // fr.onTiles holds the buckets, or the compute alone.
  fr.reset({tiles: 16, ipus: 1})
  const dense = matrix([32, 32], 1, (i, j) => i < 16 && j < 20), tilesOf = (t) => range(16).filter((tile) => t.tileMapping()[tile].length > 0)
  const held = fr.onTiles(4, 8, () => fr.sparse.weights("held", {shape: [32, 32], dense}))
  equal("the buckets' tiles", tilesOf(held.values), [4, 5, 6, 7])
  const W = fr.sparse.weights("W", {shape: [32, 32], dense}), x = fr.constant(full([32, 6], 4))
  const y = fr.onTiles(13, 16, () => fr.sparse.matMul(W, x))
  equal("the result's tiles", [tilesOf(y), y.data()], [[13, 14, 15], fr.sparse.matMul(W, x).data()])
  fr.onTiles(13, 16, () => recordLayer(W, 9, {tolerance: 1e-5}))("on three tiles", dense)
  witnessFigures()

  // fr.recompute makes a product again, and stochastic rounding draws in its reduction.
  const gradient = (wrap) => { wrap(() => fr.sparse.matMul(W, x).sin().sin()).backward(); return W.gradDense() }
  const plain = gradient((f) => f()), before = runsOf("matMul/reduce")
  equal("recomputed", [gradient(fr.recompute), runsOf("matMul/reduce") - before], [plain, 2])
  fr.rng.stochasticRounding(true)
  witness("stochastic", fr.sparse.matMul(fr.sparse.weights("H", {shape: [32, 32], dense, dtype: "float16"}), x.astype("float16")).data())
  witnessFigures()
}
