// What would silently do nothing, or happen only once, is refused.

const {equal, refused} = require("../../../internal/enginetest/js/expect.js")

const count = fr.variable("count", {shape: []})
const limit = fr.variable("limit", {shape: [], init: 2})
const table = fr.variable("table", {shape: [3, 2], init: [1, 2, 3, 4, 5, 6]})
const buffer = fr.buffer("buffer", {shape: [3, 2]})
const first = fr.constant([0], "uint32")
const sparse = fr.sparse.weights("sparse", {shape: [2, 2], dense: [[1, 0], [0, 1]]})
const state = fr.rng.save()

for (const action of [
  () => count.write(5),
  () => buffer.load(new Float32Array(6)),
  () => buffer.toArray(),
  () => sparse.setPattern({dense: [[0, 1], [1, 0]]}),
  () => fr.rng.setSeed(1),
  () => fr.rng.save(),
  () => fr.rng.restore(state),
  () => fr.feed("x", 1),
  () => fr.drain("x"),
  () => fr.checkpoint.save("never.safetensors"),
  () => fr.checkpoint.load("never.safetensors"),
]) refused(() => fr.forN(3, () => { action() }), /act once, while the body/)
equal("nothing was written", count.item(), 0)

const stale = /the body changes count, but this reads it only once/
refused(() => fr.forN(3, () => { count += 1; count.item() }), stale)
refused(() => fr.forN(3, () => { count += count.data()[0] }), stale)
refused(() => fr.forN(3, () => { fr.if(limit > 0, () => { count.item() }); count += 1 }), stale)
refused(() => fr.program(() => { count.toArray(); fr.forN(2, () => { count += 1 }) }), stale)
refused(() => fr.program(() => { while (count.item() < 5) count += 1 }), stale)

fr.forN(3, () => { count += limit.item() })
equal("a body may read what it leaves alone", count.item(), 6)

const row = fr.ones([1, 2])
for (const copy of [table.gather(first), table.gather(first).transpose().transpose(), buffer.read(first)]) {
  refused(() => copy.assign(0), /gives a copy/)
  refused(() => fr.scatterAdd(copy, first, row), /gives a copy/)
  refused(() => ipu.Copy(row, copy), /gives a copy/)
}
const along = table.takeAlong(fr.zeros([3, 1], "uint32"))
refused(() => along.assign(0), /takeAlong gives a copy/)

const rows = buffer.read(first)
rows.assign(rows + 7)
buffer.write(rows, first)
equal("rows of a buffer are read, changed and written back", buffer.toArray()[0], [7, 7])

table.gather(first).sum().backward()
table.grad().assign(table.grad() * 2)
equal("a lookup's gradient can be changed", table.grad().toArray()[0], [2, 2])
