// The mistakes that stop a codelet. Each is made in compiled code, and in the interpreter.

const {equal, fails} = require("../../../internal/enginetest/js/expect.js")

const fields = {x: "input", y: "output"}
const attempt = (compute, params, checked) =>
  fr.run({fields, compute}, [{fields: {x: Float32Array.of(1, 2, 3), y: new Float32Array(2)}, params}], checked)

function mistake(pattern, compute, checked) {
  fails(`${compute}`, () => attempt(compute, {list: [1]}, checked), pattern)
  const interpreted = (...args) => { try { return compute(...args) } catch {} }
  if (!/anew/.test(pattern.source)) fails(`${compute}, interpreted`, () => attempt(interpreted, {list: [1]}, checked), pattern)
}

mistake(/checks.js:15: writes y\[2\], but y has a length of 2/, ({y}) => { for (let i = 0; i <= 2; i++) y[i] = 7 })
mistake(/reads x\[-1\]/, ({x, y}) => { y[0] = x[y.length - 3] })
mistake(/reads x\[1.5\]/, ({x, y}) => { y[0] = x[x.length / 2] })
mistake(/reads x\[NaN\]/, ({x, y}) => { y[0] = x[0 / y[0]] })
mistake(/reads x\[undefined\]/, ({x, y}, {width}) => { y[0] = x[width] })
mistake(/writes y\[5\]/, ({y}) => { const add = (a) => { a[5]++ }; add(y) })
mistake(/reads x.subarray\(1, 2\)\[1\]/, ({x, y}) => { y[0] = x.subarray(1, 2)[1] })
mistake(/writes 3 elements to y/, ({x, y}) => y.set(x))

for (const compute of [
  ({x}) => { x[0] = x[0] }, ({x}) => { [x[0]] = [5] }, ({x}) => x.sort(), ({x}) => x.subarray(1).fill(0),
  ({x}) => { new Uint8Array(x.buffer)[0] = 1 }, ({x}) => new DataView(x.buffer).setInt8(0, 1),
]) mistake(/writes to its input x/, compute)

mistake(/binds its output y anew/, ({x, y}) => { y.fill(0); y = x.map((v) => v) })
mistake(/binds its output y anew/, (f) => { f.y = f.x })
mistake(/checks.js:(31|11): never writes its output y/, ({x, y}) => { if (x[0] > 5) y[0] = 1 })
mistake(/never writes its output y/, ({y}) => { y.fill(0, 2); y.slice().fill(1) })
mistake(/only part of its output y: element 1 of 2/, ({y}) => { y[0] = 0 }, true)
attempt(({y}) => { y[0] = 0 })
attempt(({y}) => { y[0] = 0; y.subarray(1).set([0]) }, {}, true)
equal("a vertex that returns false need not write", attempt(() => false)[0].returnedFalse, true)

let total = 0
const seen = [], state = {inner: {n: 0}}, cache = new Map([[1, {n: 0}]]), scratch = new Float32Array(2)
const counter = (() => { let calls = 0; return () => ++calls })()
class Tally { n = 0; add() { this.n++ } }
const tally = new Tally()
for (const [name, compute] of [
  ["total", ({x}) => { total += x[0] }], ["total", ({x}) => { for (total of x); }], ["total", () => { ({total} = {total: 1}) }],
  ["undeclared", () => { undeclared = 1 }], ["globalThis", () => { globalThis.leak = 1 }], ["calls", ({x}) => x.map(counter)],
  ["seen", () => seen.push(1)], ["seen", () => { seen.length = 1 }], ["seen", () => Array.prototype.push.call(seen, 1)],
  ["state", () => { const {inner} = state; inner.n++ }], ["state", () => Object.assign(state, {n: 1})], ["state", () => delete state.inner],
  ["cache", () => cache.set(2, 2)], ["cache", () => { cache.get(1).n = 1 }], ["tally", () => tally.add()],
  ["scratch", () => { scratch[0] = 1 }], ["scratch", () => scratch.subarray(1).fill(1)], ["params", (_, {list}) => { list[0] = 2 }],
  ["seen", () => seen?.push(1)], ["seen", () => seen.push?.(1)], ["calls", () => counter?.()], ["cache", () => cache?.get(1) && cache?.clear()],
]) mistake(new RegExp(`changes ${name}, which is outside the vertex`), compute)
equal("nothing has changed", [total, seen, state, cache.size, cache.get(1), scratch, tally.n, counter()], [0, [], {inner: {n: 0}}, 1, {n: 0}, [0, 0], 0, 1])

for (const compute of [() => new Float32Array(1e9), () => Array(2 ** 31), () => Array.from({length: 1e8}, () => 0)]) {
  mistake(/an array of \d+ elements, and the limit in a vertex/, compute)
}
const endless = (n) => endless(n + 1) + 1
fails("recursion", () => attempt(() => endless(0)), /too much recursion/)
fails("a constant", () => attempt(({y}) => { const k = 1; k = 2; y[0] = k }), /constant/)
fails("a name before its time", () => attempt(({y}) => { y[0] = k; let k = 1 }), /initialization/)

mistake(/reads x\[9\]/, ({x, y}) => { y[0] = x?.[9] })
mistake(/writes to its input x/, (f) => f?.x?.sort())
mistake(/reads x\[01\]/, ({x, y}) => { for (const i in y) y[i] = x[i + 1] })
mistake(/writes y\[2\]/, ({x, y}) => { for (const i in x) y[i] = x[i] })
attempt(({x, y}) => { for (const i in y) y[i] = x[i] }, {}, true)
attempt(({x, y}, p) => {
  const o = {n: 4, get() { return this.n }, none: null, gone: 1}
  delete o?.gone
  const got = [p.a?.b.c(), o.none?.[0], o.missing?.(), o?.get?.(), o["get"]?.(), p?.list?.[x?.[0]], o.gone]
  if (got.join() !== ",,,4,4,8,") throw new Error(`optional chains give ${got}`)
  y.fill(0)
}, {list: [7, 8]})
