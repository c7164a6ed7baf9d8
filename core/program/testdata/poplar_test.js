// Programs as values, hand-made compute sets and buffers.

const {equal, refused, range} = require("../../../internal/enginetest/js/expect.js")

const v = ipu.addVariable("int16", [4], "v")
ipu.setTileMapping(v.slice(0, 0, 3), 0)
refused(() => v + 1, /v is only partly mapped/)
range(4).forEach((tile) => ipu.setTileMapping(v[tile], tile))
equal("the later mapping wins", v.tileMapping(), range(4).map((tile) => [[tile, tile + 1]]))
v.write([1, -2, 3, -4])

const Pull = ipu.codelet("Pull", {
  fields: {from: "input", to: "inout"},
  compute({from, to}, params) { to[0] += from[0] },
  cycles: () => 100,
})
const pull = (cs, tile, from, to) => cs.addVertex(Pull, {tile, fields: {from: v[from], to: v[to]}})
const cs = ipu.computeSet("pull"), execute = ipu.Execute(cs), twice = ipu.Repeat(2, execute)
pull(cs, 1, 0, 1)
pull(cs, 0, 1, 0)
pull(cs, 1, 3, 2)
execute.run()
equal("vertices added before the first run count, and read the old values", v.toArray(), [-1, -1, -1, -4])
const phases = fr.profile().steps.map(({kind, bytes, cycles}) => (kind === "compute" ? cycles : kind === "exchange" ? bytes : kind))
equal("three inputs and an inout come in, six workers share a tile, and one result goes out", phases, ["sync", 8, 600, "sync", 2])
twice.run()
equal("in every program that has the set", v.toArray(), [-4, -4, -9, -4])
refused(() => pull(cs, 3, 3, 3), /has run/)

const clash = ipu.computeSet("clash")
pull(clash, 0, 0, 2)
pull(clash, 3, 1, 2)
refused(() => ipu.Execute(clash), /element 2 of v: Pull on tile 0.*Pull on tile 3/)
refused(() => clash.addVertex(Pull, {tile: 4, fields: {from: v, to: v}}), /no tile 4/)
refused(() => clash.addVertex(Pull, {tile: 0, fields: {form: v, to: v}}), /no field form[^]*did you mean from/)
const Builder = ipu.codelet("Builder", {fields: {x: "input"}, compute() { fr.ones([1]) }}), builds = ipu.computeSet()
builds.addVertex(Builder, {tile: 2, fields: {x: v}})
const building = ipu.Execute(builds)
refused(() => building.run(), /Builder on tile 2.*cannot make ops/)

const copy = () => ipu.Copy(v[0], v[1])
equal("equality", [
  copy().equals(copy()), copy().equals(ipu.Copy(v[1], v[0])), ipu.Execute(cs).equals(execute),
  ipu.Block("a", copy()).equals(ipu.Block("b", copy())), ipu.Sync().equals(ipu.Sync("external")),
], [true, false, true, true, false])
const choice = ipu.Switch(v[0], [[1, copy()]], ipu.Abort("no")).add(2, twice)
equal("dump", choice.dump().split("\n"), ["Switch", "  case 1: Copy", "  case 2: Repeat ×2", "    Execute pull", "  default: Abort no"])
const {type, cases, children} = JSON.parse(JSON.stringify(choice))
equal("toJSON", [type, cases, children.map((child) => child.type), children[1].count], ["Switch", [1, 2], ["Copy", "Repeat", "Abort"], 2])

const timer = fr.variable("timer", {shape: [2], dtype: "uint32"}), before = fr.profile().cycles.total
ipu.CycleCount(twice, timer).run()
equal("CycleCount agrees with the profile", timer.toArray(), [fr.profile().cycles.total - before, 0])

const buffer = fr.buffer("buffer", {shape: [3, 1, 3], dtype: "int16"}), rows = (...list) => fr.constant(list, "int32")
buffer.load(range(9))
buffer.write(buffer.read(rows(2, 1)) * 2, rows(0, 0))
equal("a buffer", [buffer.toArray().flat(2), buffer.totalBytes], [[6, 8, 10, 3, 4, 5, 6, 7, 8], 3 * 4 * 2])
const past = rows(3)
refused(() => buffer.read(past), /index 3.*less than 3/)
const throws = ipu.Call(ipu.hostFunction("moody", () => { throw new Error("not today") }))
refused(() => throws.run(), /"moody" failed: .*not today/)
const forgetsBrackets = ipu.Call(ipu.hostFunction("bare", () => 5), [], [v[0]])
refused(() => forgetsBrackets.run(), /must return an array[^]*return \[value\]/)
const declares = ipu.Call(ipu.hostFunction("declares", () => { fr.constant(1) }))
refused(() => declares.run(), /cannot make ops/)
equal("a function stands for its program in equals too", ipu.Sequence(copy()).equals(() => fr.emit(copy())), true)

v.write([1, 2, 3, 4])
const late = ipu.computeSet("late"), lateExecute = ipu.Execute(late)
pull(late, 0, 1, 0)
fr.if(v[3], lateExecute)
equal("a vertex that is added late runs in a branch of main", v.toArray(), [3, 2, 3, 4])
const spoilt = ipu.computeSet("spoilt"), spoiltExecute = ipu.Execute(spoilt)
pull(spoilt, 0, 0, 2)
pull(spoilt, 1, 1, 2)
refused(() => spoiltExecute.run(), /two vertices/)
refused(() => fr.if(v[3], spoiltExecute), /two vertices/)
copy().run()
equal("an unsound set stops only the programs that have it", (v + 0).toArray(), [3, 3, 3, 4])

const flags = fr.variable("flags", {shape: [3], dtype: "bool"})
const Both = ipu.codelet("Both", {fields: {a: "output", b: "output"}, compute() {}})
const both = (a, b) => { const set = ipu.computeSet(); set.addVertex(Both, {tile: 0, fields: {a: flags[a], b: flags[b]}}); return set }
const [sameField, sound] = [both(1, 1), both(0, 1)]
refused(() => ipu.Execute(sameField), /two fields of one vertex write element 1 of flags/)
refused(() => ipu.Execute(sound, flags[1]), /element 1 of flags is the status/)

// A body's tensor cannot leave it inside a program, a function or a compute set either.
const made = {set: ipu.computeSet(), sequence: ipu.Sequence()}
v.write([0, 0, 0, 0])
fr.forN(2, () => {
  const ones = fr.ones([4], "int16")
  Object.assign(made, {copy: ipu.Copy(ones, v), f: ipu.function(() => { v += ones }), free: fr.program(() => { v += fr.ones([4], "int16") })})
  made.sequence.add(made.copy).add(ipu.Sync())
  made.set.addVertex(Pull, {tile: 0, fields: {from: ones, to: v}})
  fr.forN(3, () => fr.emit(ipu.Call(made.f)))
})
for (const use of [() => made.copy.run(), () => fr.emit(made.sequence), () => ipu.Call(made.f), () => ipu.Execute(made.set)]) refused(use, /stays there/)
made.free.run()
equal("they work in the body, and a program with only its own tensors works anywhere", v.toArray(), [7, 7, 7, 7])

// Rows that no index picks may be undefined, even to --checked.
const stack = ipu.addVariable("uint32", [4, 40], "stack")
ipu.mapLinearly(stack)
fr.emit(ipu.WriteUndef(stack))
fr.forN(3, (i) => { fr.dynamicUpdate(stack, i, (i + 1).broadcastTo([40])) })
fr.scatterAdd(stack, rows(1), fr.ones([1, 40], "uint32"))
equal("a loop fills a tensor row by row", [stack.slice(0, 0, 3).sum(1).toArray(), stack.gather(rows(2, 1)).sum(1).toArray()], [[40, 120, 120], [120, 120]])

fr.reset()
const kept = fr.variable("kept", {shape: [2]}), fed = fr.input("fed", {shape: [2]})
const keep = ipu.Copy(fed + 1, kept), own = fr.program(() => { kept += fr.ones([2]) })
fr.emit(own)
refused(() => keep.run(), /result of add.*pending[^]*fr.feed\("fed"/)
own.run()
equal("while main waits, a program can make its own results", kept.toArray(), [1, 1])
fr.feed("fed", [3, 4])
keep.run()
equal("and use main's once they are made", kept.toArray(), [4, 5])
