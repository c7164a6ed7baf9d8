// Cycles and FLOPs, worked by hand from the prices. A vertex takes 10 cycles to start.

const {equal} = require("../../../internal/enginetest/js/expect.js")

function counts(what, cycles, flops, compute) {
  const fields = {x: new Float32Array(100).fill(2), n: new Int32Array(100).fill(5)}
  const [result] = fr.run({fields: {x: "inout", n: "inout"}, compute}, [{fields, params: {width: 10}}])
  equal(what, [result.cycles - 10, result.flops], [cycles, flops])
}

counts("nothing", 0, 0, () => {})
counts("a dot product: a branch, two loads, and two operations of which one is paired", 100 * 4, 200, ({x}) => {
  let sum = 0
  for (let i = 0; i < x.length; i++) sum += x[i] * x[i]
})
counts("an index is no FLOP", 100 * 4 + 10, 0, ({x}, {width}) => {
  for (let r = 0; r < 10; r++) for (let c = 0; c < 10; c++) { const at = r * width + c; x[at] = 1 }
})
counts("nor is work on an integer field", 100 * 4, 0, ({n}) => { for (let i = 0; i < 100; i++) n[i] *= 3 })
counts("a remainder by a variable is slow", 292 + 8 + 1 + 3, 0, ({x}, {width}) => { x[7 % width] = x[7 % 3] = x[7 % 4] })
counts("a sine, however it is reached", 100 * (2 + 2304), 100, ({x}) => x.map(Math.sin))
counts("and in the interpreter", 100 * (2 + 2304), 100, ({x}) => { try { x.map(Math.sin) } finally {} })
counts("only the branch that is taken", 2 + 5, 1, ({x}) => (x[0] > 1 ? Math.sqrt(2) : Math.sin(2)))
counts("part of an array", 2 * 10, 0, ({x}) => x.fill(0, 20, 30))
