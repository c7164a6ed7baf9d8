// Liveness, worked by hand on one tile, where nothing is exchanged. A tensor of N floats takes 4N bytes.

const {equal, refused, range} = require("../../internal/enginetest/js/expect.js")

const N = 1000, BYTES = 4 * N
function figures(build) {
  fr.reset({tiles: 1})
  build()
  const {categories} = fr.profile().memory
  return {variables: categories.variables[0] / BYTES, temporaries: categories.temporaries[0] / BYTES}
}
const expect = (what, variables, temporaries, build) => equal(what, figures(build), {variables, temporaries})
const placed = (name) => { const t = ipu.addVariable("float32", [N], name); ipu.setTileMapping(t, 0); return t }
const pred = () => fr.constant(true)

expect("a variable counts once it has a layout", 0, 0, () => fr.variable("v", {shape: [N]}))
expect("a chain holds an input and an output", 0, 2, () => fr.ones([N]).exp().exp().exp())
expect("a later use revives an old result", 0, 3, () => { const a = fr.ones([N]); a.exp().exp(); fr.profile(); a.exp() })
expect("across many blocks of steps", 0, 3, () => { const a = fr.ones([N]); range(300).reduce((t) => t.tanh(), a); fr.profile(); a.exp() })
expect("host access makes it always live", 1, 2, () => { fr.ones([N]).hostAccess(); fr.ones([N]).exp() })
expect("what enters a loop lives through it", 0, 3, () => { const a = fr.ones([N]); fr.forN(2, () => { a.tanh().tanh() }) })
expect("a carry is not counted twice", 0, 2, () => { fr.forN(2, (_, c) => c.tanh(), fr.ones([N])) })
expect("what another program reads is always live", 1, 1, () => { const a = fr.ones([N]); fr.program(() => { a.exp() }) })
expect("but not if that is only emitted", 0, 2, () => { const a = fr.ones([N]), p = fr.program(() => { a.exp() }); fr.profile(); fr.emit(p) })
expect("programs share their temporaries", 0, 2, () => range(3).map(() => fr.program(() => { fr.ones([N]).exp() })))
expect("a whole write starts a new life", 0, 2, () => { const t = placed("t"); t.assign(1); t.exp(); fr.ones([N]).exp(); t.assign(2); t.exp() })
expect("a part written is not enough", 1, 0.5, () => { const t = placed("t").slice(0, 0, N / 2); t.assign(1); t.exp() })
expect("unless WriteUndef comes first", 0, 1.5, () => { const t = placed("t"); fr.emit(ipu.WriteUndef(t)); t.slice(0, 0, N / 2).assign(1); t.slice(0, 0, N / 2).exp() })
expect("one branch may not write it", 1, 1, () => { const t = placed("t"); fr.if(pred(), () => t.assign(1)); t.exp() })
expect("but one of two will", 0, 2, () => { const t = placed("t"); fr.if(pred(), () => t.assign(1), () => t.assign(2)); t.exp() })
expect("a write before the branch lives on", 0, 3, () => { const t = placed("t"); t.assign(0); fr.ones([N]).exp(); fr.if(pred(), () => t.assign(1)); t.exp() })
expect("backward keeps what it needs", 0, 6, () => { fr.ones([N]).startGrad().exp().exp().exp().exp().backward() })

function code(use) {
  fr.reset({tiles: 4})
  const v = fr.variable("v", {shape: [N]})
  use(fr.program(() => range(20).forEach(() => { v += v.tanh() })))
  const {alwaysLive, categories} = fr.profile().memory
  return {always: alwaysLive[0], code: categories.code[0]}
}
const calls = (f, n) => range(n).map(() => ipu.Call(f))
const once = code((p) => fr.emit(p)), inlined = code((p) => range(5).forEach(() => fr.emit(p)))
const called = code((p) => fr.emit(ipu.Sequence(...calls(ipu.function(p), 5))))
equal("five calls cost less than a second copy", called.code - once.code < (inlined.code - once.code) / 4, true)
equal("a Repeat stores its body once", code((p) => ipu.Repeat(1e6, p)), code((p) => ipu.Repeat(1, p)))
const buffered = code((p) => { const f = ipu.function(p); fr.emit(ipu.Sequence(ipu.Copy(ipu.functionBuffer(f), f), ...calls(f, 5))) })
equal("a function buffer takes its code out of always-live memory", buffered.always < called.always - 40 * 12, true)
const apart = code((p) => { const f = ipu.function(p); ipu.Copy(ipu.functionBuffer(f), f).run(); ipu.Sequence(...calls(f, 5)).run() })
equal("also when one program loads it and another calls it", apart, buffered)
const codeBytes = fr.profile().steps.find((s) => s.kind === "host").bytes / 4
equal("which holds it beside its temporaries", fr.profile().memory.categories.temporaries[0], codeBytes + BYTES / 4)
const nested = code((p) => { const f = ipu.function(ipu.Call(ipu.function(p))); fr.emit(ipu.Sequence(ipu.Copy(ipu.functionBuffer(f), f), ipu.Call(f))) })
equal("but not that of a function that it calls", [nested.code >= once.code, fr.profile().steps.find((s) => s.kind === "host").bytes], [true, 4 * 8])

// What a second and a third equal copy add to tile 0: a call of 8 bytes each, or else more.
function repeatedCopy(ends, options) {
  fr.reset({tiles: 4})
  const [a, b] = ["a", "b"].map((name) => fr.variable(name, {shape: [N]}))
  const add = () => { fr.emit(ipu.Copy(...ends(a, b), options)); return fr.profile().memory.alwaysLive[0] }
  const [first, , third] = range(3).map(add)
  return third - first === 2 * 8 ? "shared" : third - first > 2 * 8 && "inline"
}
const shift = (a, b) => [a.slice(0, 0, 500), b.slice(0, 500, N)], send = (a) => [a, fr.outputStream("out", a.spec)]
equal("dontOutline", [repeatedCopy(shift), repeatedCopy(shift, {dontOutline: true})], ["shared", "inline"])
equal("optimiseMemory", [repeatedCopy(send), repeatedCopy(send, {optimiseMemory: true})], ["inline", "shared"])

// Traffic: a row of 64 floats on tile 0, added to a row on each of four tiles.
fr.reset({tiles: 4})
const rows = fr.variable("rows", {shape: [4, 64]}), bias = fr.variable("bias", {shape: [64]})
fr.mapping.setDefault(fr.mapping.oneTile(0), [bias])
rows += bias
equal("three tiles receive the row", [fr.profile().exchange.bytes, fr.profile().memory.categories.temporaries], [3 * 256, [0, 256, 256, 256]])
rows.sum(1)
equal("rows that lie on one tile are summed there", fr.profile().exchange.bytes, 3 * 256)
refused(() => ipu.setTileMapping(rows, 1), /cannot change/)
