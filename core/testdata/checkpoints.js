// Argument "freeze" wrote testdata/checkpoint1.safetensors, which every later release must load.
const sample = "testdata/checkpoint1.safetensors"
const same = (what, got, want) => {
  if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error(`${what}: got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`)
}

function declare() {
  fr.reset({tiles: 2, ipus: 2, seed: 1})
  return {
    w: fr.variable("w", {shape: [2, 2]}),
    count: fr.variable("count", {shape: [], dtype: "uint32"}),
    table: fr.buffer("table", {shape: [2, 1], dtype: "float16"}),
    sparse: fr.sparse.weights("sparse", {shape: [2, 2], dense: [[1, 0], [0, 1]]}),
  }
}

let {w, count, table, sparse} = declare()
w.write([[1, 2], [3, 4]])
count.write(7, {replica: 1})
table.load([[0.5], [-2]])
sparse.setPattern({dense: [[0, 5], [6, 0]]})
fr.rng.setSeed(42)
if (fr.args[0] === "freeze") fr.checkpoint.save(sample);

({w, count, table, sparse} = declare())
fr.checkpoint.load(sample)
same("w", w.toArray(), [[1, 2], [3, 4]])
same("count", [count.item(), count.item({replica: 1})], [0, 7])
same("table", table.toArray({replica: 1}), [[0.5], [-2]])
same("sparse", sparse.toDense(), [[0, 5], [6, 0]])
same("seed", [...fr.rng.seed()], [42, 0])
same("random state", fr.rng.save().state.flat(4), [...fr.io.load(sample)["rng/state"].data])
