// Collectives and their gradients, against sums worked in JavaScript, and the random state.

const {equal, near, refused, range} = require("../../../internal/enginetest/js/expect.js")

const R = 3
fr.reset({ipus: R, seed: 5})
const each = (t) => range(R).map((replica) => t.toArray({replica}))
const given = (name, shape, at) => {
  const v = fr.variable(name, {shape}), n = v.numElements
  range(R).forEach((replica) => v.write(range(n).map((i) => at(replica, i)), {replica}))
  return v
}
const value = (r, i) => 10 * r + i, weight = (r, i) => (r + 1) * (i + 2)
const overReplicas = (f) => range(R).reduce((sum, r) => sum + f(r), 0)
const table = (n, at) => range(R).map((r) => range(n).map((i) => at(r, i)))

for (const [op, n, m, forward, backward] of [
  ["allReduce", 4, 4, (_, i) => overReplicas((s) => value(s, i)), (_, i) => overReplicas((s) => weight(s, i))],
  ["allGather", 2, 6, (_, i) => value(i >> 1, i % 2), (r, i) => overReplicas((s) => weight(s, 2 * r + i))],
  ["allToAll", 3, 3, (r, i) => value(i, r), (r, i) => weight(i, r)],
  ["reduceScatter", 5, 2, (r, i) => (2 * r + i < 5 ? overReplicas((s) => value(s, 2 * r + i)) : 0), (_, i) => weight(i >> 1, i % 2)],
]) {
  const x = given(op, [n], value), y = fr[op](x).flatten()
  equal(op, each(y), table(m, forward))
  y.backward(given(`${op} weights`, [m], weight))
  equal(`${op}'s gradient`, each(x.grad()), table(n, backward))
}

const turns = fr.variable("turns", {shape: [], dtype: "uint32"})
fr.while(() => turns < 2 * fr.replicaIndex(), () => { turns += 1 })
equal("replicas leave a loop alone", each(turns), [0, 2, 4])
refused(() => fr.if(turns, () => fr.emit(ipu.Sync("external"))), /replica 0 does not reach/)
const abort = ipu.AbortOnCondition(turns, "stop")
refused(() => fr.emit(abort), /on replica 1: stop/)

const others = fr.replicaIndex() > 0, f = ipu.function(ipu.Sync()), call = ipu.Call(f), set = ipu.computeSet()
fr.if(others, ipu.Sequence(ipu.Copy(ipu.functionBuffer(f), f), call, ipu.Execute(set)))
refused(() => fr.emit(call), /has not been loaded/)
refused(() => set.addVertex(ipu.codelet("Idle", {fields: {}, compute() {}}), {tile: 0}), /has run/)

const spent = (program) => {
  const before = fr.profile()
  program.run()
  const after = fr.profile(), added = (kind) => after.cycles[kind] - before.cycles[kind]
  return {total: added("total"), sync: added("sync"), link: added("link"), bytes: after.exchange.bytes - before.exchange.bytes}
}
const timer = fr.variable("timer", {shape: [2], dtype: "uint32"}), detour = ipu.Repeat(100, ipu.Sync()), meet = ipu.Sync("external")
const detourCycles = spent(detour).total, direct = spent(ipu.Sequence(ipu.If(others, ipu.Program()), meet))
const waiting = spent(ipu.CycleCount(ipu.Sequence(ipu.If(others, detour), meet), timer))
equal("replica 0 waits at a collective for the slowest", [waiting.sync - direct.sync, each(timer)], [detourCycles, range(R).map(() => [waiting.total, 0])])
ipu.If(others, detour).run()
equal("but not for an earlier run", spent(ipu.Sequence(ipu.If(others, ipu.Program()), meet)), direct)

const sent = ipu.addVariable("float32", [1], "sent"), got = given("got", [1], () => 0), send = (map) => spent(ipu.CrossReplicaCopy(sent, got, map))
ipu.setTileMapping(sent, 0)
sent.write([7], {replica: 1})
equal("only links that are crossed count, and two take longer than one", [send({}).link, send({1: 1}).link, send({1: 2}).link > send({1: 0}).link], [0, 0, true])
equal("only the sender's source need be defined", each(got), [[7], [7], [7]])

// The generator and its seeding, from their published description.
const MASK = 2n ** 64n - 1n, rotate = (x, by) => (x << by | x >> 64n - by) & MASK
function seeded(low, high, tile, worker) {
  let [a, b] = [BigInt(high) << 32n | BigInt(low), 0x55555555n << 32n | BigInt((16 * tile ^ 0xAAAAAAA0 | worker) >>> 0)]
  for (const _ of range(15)) [a, b] = [rotate(a, 55n) ^ a ^ b ^ (a ^ b) << 14n & MASK, rotate(a ^ b, 36n)]
  return [a, a >> 32n, b, b >> 32n].map((word) => Number(word & 0xFFFFFFFFn))
}
const {state} = fr.rng.save()
equal("the identical state", state[2][0][3][5], seeded(5, 0, 3, 5))
equal("the differing state", state[2][1][1][0], seeded(7, 2, 1, 0))
fr.rng.with("differing", () => fr.randomNormal(0, 1, [999]))
equal("a draw from one state leaves the other", fr.rng.save().state[0][0], state[0][0])
equal("switching is steps", fr.profile().steps.filter((s) => /HwSeeds/.test(s.name)).length, 4)

fr.rng.stochasticRounding(true)
const mean = (t) => t.astype("float16").astype("float32").mean().item()
near("stochastic rounding is right on average", mean(fr.full([40000], -(1 + 2 ** -13))) * 2 ** 10, -(2 ** 10 + 1 / 8), 1e-5)
near("among subnormals too", mean(fr.full([40000], 0.3 * 2 ** -24)) * 2 ** 24, 0.3, 0.01)
const dice = fr.randomUniform(-2, 4, [600], {dtype: "int8"}).toArray()
equal("whole numbers leave out the top", [...new Set(dice)].sort(), [-1, -2, 0, 1, 2, 3])

fr.reset({ipus: 1})
const [from, to] = [0, 3].map((tile) => { const v = fr.variable(`on ${tile}`, {shape: [128]}); ipu.setTileMapping(v, tile); return v })
equal("a lone replica's collectives are copies between its tiles", [spent(ipu.CrossReplicaCopy(from, to, {0: 0})).bytes, spent(fr.program(() => { from.allGather() })).bytes], [512, 384])
