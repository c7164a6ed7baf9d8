// Integers, casts and empty tensors.

const {equal} = require("../../../internal/enginetest/js/expect.js")

for (const [dtype, Type] of Object.entries({int32: Int32Array, uint32: Uint32Array, int16: Int16Array, uint16: Uint16Array, int8: Int8Array, uint8: Uint8Array})) {
  const [a, b] = [Type.from([2 ** 31 - 1, -128, 77, -3, 0]), Type.from([3, -1, 100, 2, 9])], [x, y] = [fr.constant(a), fr.constant(b)]
  const wrapped = (f) => a.map((value, i) => Number(BigInt.asIntN(32, f(BigInt(value), BigInt(b[i])))))
  equal(`${dtype} arithmetic`, [x + y, x - y, x * y, x / y, x % y, -x, x ** 3, fr.max(x, y)].map((t) => t.data()),
    [(p, q) => p + q, (p, q) => p - q, (p, q) => p * q, (p, q) => p / q, (p, q) => p % q, (p) => -p, (p) => p ** 3n, (p, q) => (p > q ? p : q)].map(wrapped))
  equal(`${dtype} reductions`, [x.sum(), x.reduceMin(), x.argMax()].map((t) => t.item()), [(dtype[0] === "u" ? Uint32Array : Int32Array).of(a.reduce((p, q) => p + q))[0], Math.min(...a), a.indexOf(Math.max(...a))])
}
const floats = fr.constant([-1.9, 1.9, 1e10, -1e10, NaN, 0])
equal("to int16", floats.astype("int16").toArray(), [-1, 1, 32767, -32768, 0, 0])
equal("to uint32", floats.astype("uint32").toArray(), [0, 1, 4294967295, 0, 0, 0])
equal("to bool", floats.astype("bool").toArray(), [true, true, true, true, true, false])
equal("bools add up as integers", fr.ones([300], "bool").sum().item(), 300)
equal("a constant is rounded once, not through float32", fr.constant(1 + 2 ** -11 + 2 ** -30, "half").item(), 1 + 2 ** -10)
equal("ties go to the lower index, and −0 equals 0", fr.constant([-0, 0, -1, 0]).topK(3).indices.toArray(), [0, 1, 3])

const empty = fr.variable("empty", {shape: [0, 3]}), none = fr.zeros([0], "uint32"), table = fr.variable("table", {shape: [2, 3]})
const results = [empty.exp(), empty.sum(0), empty.logSoftmax(), fr.matMul(empty.transpose(), empty), fr.matMul(empty, table.transpose()),
  table.gather(none), empty.topK(2).values, fr.l1distance(empty, table), fr.concat([empty, table], 0), empty.clone(), empty.allReduce()]
equal("empty shapes", results.map((t) => t.shape), [[0, 3], [3], [0, 3], [3, 3], [0, 2], [0, 3], [0, 2], [0, 2], [2, 3], [0, 3], [0, 3]])
for (const t of results) {
  equal("are zeros or nothing", t.data().some((x) => x !== 0), false)
  t.backward()
}
fr.output("empty", empty)
equal("through a stream", fr.drain("empty"), [[]])

const updated = fr.variable("updated", {shape: [2, 2]})
updated.dynamicUpdate(1, fr.constant([3, 4]))
equal("a number is an index for dynamicUpdate", updated.toArray(), [[0, 0], [3, 4]])

for (const [dtype, value, wide] of [["uint8", 200, "uint32"], ["int8", -100, "int32"], ["uint16", 6e4, "uint32"], ["int16", -3e4, "int32"]]) {
  const small = fr.full([300, 2], value, dtype)
  equal(`a sum of ${dtype} does not wrap`, [small.sum().dtype, small.sum().item()], [wide, 600 * value])
  equal(`nor do its columns`, small.sum(0).toArray(), [300 * value, 300 * value])
}
