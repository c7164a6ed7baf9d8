// Neighbouring copies are one exchange, unless one depends on another.

const {equal, range, witnessFigures} = require("../../../internal/enginetest/js/expect.js")

/** Runs a program on two vectors, each with an element on every tile. */
function run(build) {
  fr.reset()
  const [a, b] = ["a", "b"].map((name, i) => {
    const v = ipu.addVariable("float32", [4], name)
    range(4).forEach((tile) => ipu.setTileMapping(v[tile], tile))
    v.write(range(4).map((tile) => 10 * i + tile))
    return v
  })
  fr.emit(build(a, b))
  witnessFigures()
  const {cycles, steps} = fr.profile(), ran = steps.filter((step) => step.count > 0)
  return {a: a.toArray(), b: b.toArray(), cycles, exchanges: ran.filter((step) => step.kind === "exchange").length}
}

const shifts = (a, b) => range(3).map((i) => ipu.Copy(a[i], b[i + 1]))
const one = run((a, b) => ipu.Copy(a.slice(0, 0, 3), b.slice(0, 1, 4)))
equal("one copy", [one.b, one.exchanges], [[10, 0, 1, 2], 1])
equal("three copies in a Sequence", run((a, b) => ipu.Sequence(...shifts(a, b))), one)
equal("three that are added", run((a, b) => shifts(a, b).reduce((all, copy) => all.add(copy), ipu.Sequence())), one)

for (const [what, copies, want] of [
  ["other elements of one variable", (a) => [[a[0], a[1]], [a[2], a[3]]], {a: [0, 0, 2, 2], exchanges: 1}],
  ["a read of what was written", (a) => [[a[0], a[1]], [a[1], a[2]]], {a: [0, 0, 0, 3], exchanges: 2}],
  ["a write to what was read", (a) => [[a[1], a[2]], [a[0], a[1]]], {a: [0, 0, 1, 3], exchanges: 2}],
  ["two writes to one element", (a) => [[a[0], a[3]], [a[1], a[3]]], {a: [0, 1, 2, 1], exchanges: 2}],
]) {
  const {a, exchanges} = run((v) => ipu.Sequence(...copies(v).map(([from, to]) => ipu.Copy(from, to))))
  equal(what, {a, exchanges}, want)
}
