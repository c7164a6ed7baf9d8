// Workers, their time and their random numbers, and params.

const {equal, fails, range, witness, witnessFigures} = require("../../../internal/enginetest/js/expect.js")

const x = fr.variable("x", {shape: [4, 12]})
fr.mapping.setDefault(fr.mapping.blocks([4]), [x])
const map = (literal, params) => {
  fr.tileMap(ipu.codelet("K", {fields: {x: "output"}, ...literal}), {x}, {params})
  const {cycles, flops} = fr.profile().steps.at(-1)
  return [cycles, flops]
}

// A turn is the branch, a store and a multiply: 2 cycles. Workers take turns, so each cycle lasts 6.
function compute({x}, params, {worker, workers}) { for (let i = worker; i < x.length; i += workers) x[i] = 0.5 * worker }
equal("one worker does it all", [map({compute}), x[3].toArray()], [[6 * (10 + 12 * 2), 48], Array(12).fill(0)])
equal("six share it", [map({compute, multi: true}), x[3].toArray()], [[6 * (10 + 2 * 2), 48], range(12).map((i) => i % 6 / 2)])
equal("declared cycles, counted FLOPs", map({compute, multi: true, cycles: ({x}) => x.length}), [6 * 12, 48])
equal("counted cycles, declared FLOPs", map({compute, flops: ({x}, {k}) => k * x.length}, {k: 3}), [6 * (10 + 12 * 2), 4 * 36])

const Wait = ipu.codelet("Wait", {fields: {turns: "input"}, compute({turns}) { for (let i = 0; i < turns[0]; i++); }})
const Fixed = ipu.codelet("Fixed", {fields: {}, compute() {}, cycles: () => 50})
const turns = fr.variable("turns", {shape: [1], dtype: "int32"}), mixed = ipu.computeSet()
fr.mapping.setDefault(fr.mapping.oneTile(0), [turns])
mixed.addVertex(Wait, {tile: 0, fields: {turns}})
mixed.addVertex(Fixed, {tile: 0})
const waiting = ipu.Execute(mixed), timeOf = (n) => {
  turns.write([n])
  const before = fr.profile().cycles.compute
  waiting.run()
  return fr.profile().cycles.compute - before
}
equal("time follows the data, and the slowest worker", [timeOf(3), timeOf(1000)], [6 * 50, 6 * (10 + 2 * 1000)])

// A vertex that starts again, after a wrong guess or in the interpreter, draws the same numbers.
const draws = (detour) => {
  fr.rng.setSeed(5)
  map({multi: true, compute({x}, {detour}, {worker, random}) {
    x[worker] = random()
    let n = worker
    if (detour === "guess") n -= 9
    if (detour === "interpreter" && worker === 4) new Map()
    x[worker + 6] = random()
  }}, {detour})
  return x.data()
}
equal("draws", [draws("guess"), draws("interpreter"), new Set(draws()).size], [draws(), draws(), 48])
witness("draws", draws())

const Put = ipu.codelet("Put", {fields: {x: "inout"}, compute({x}, {value}) { x[0] = value }})
const putting = (paramsOf) => {
  const set = ipu.computeSet()
  for (const tile of range(4)) set.addVertex(Put, {tile, fields: {x: x[tile]}, params: paramsOf(tile)})
  return ipu.Execute(set)
}
const firsts = (program) => (program.run(), x.toArray().map((row) => row[0]))
const reused = {}, shared = {value: 1}, live = putting(() => shared)
equal("one object, changed for each vertex", firsts(putting((value) => Object.assign(reused, {value}))), [0, 1, 2, 3])
equal("params are read at each run", [firsts(live), (shared.value = -0.5, firsts(live))], [[1, 1, 1, 1], Array(4).fill(-0.5)])

const before = x.toArray()
fails("a mistake names codelet, tile, field and line", () => map({compute({x}, params, {tile}) {
  x.fill(9)
  x[11 + (tile >> 1)] = 1
}}), /K on tile 2 writes x\[12\], but x has a length of 12[^]*workers_test.js:63,/)
equal("and changes nothing", x.toArray(), before)
witnessFigures()

// The first vertex to go wrong is the first by tile, then as added.
const Throw = ipu.codelet("Throw", {fields: {}, compute(_, {name}) { throw new Error(name) }}), order = ipu.computeSet()
for (const [tile, name] of [[2, "a"], [1, "b"], [1, "c"]]) order.addVertex(Throw, {tile, params: {name}})
fails("order", () => ipu.Execute(order).run(), /Throw on tile 1.*Error: b/)

const Named = ipu.codelet("Named", {fields: {}, compute: (_, name) => name === "é"}), named = ipu.computeSet()
for (const params of ["é", "è", NaN]) named.addVertex(Named, {tile: 0, params})
const allNamed = fr.variable("allNamed", {shape: [], dtype: "bool", init: true})
ipu.Execute(named, allNamed).run()
equal("params need be no object", allNamed.item(), false)
