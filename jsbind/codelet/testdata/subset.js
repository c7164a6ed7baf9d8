// What is compiled and what is not. Either way, the values are those of a plain call.

const {equal} = require("../../../internal/enginetest/js/expect.js")

const fields = {x: "input", y: "output"}
const data = () => ({x: Float32Array.of(3, -1, 4, 1.5), y: new Float32Array(4)})

function reasonFor(compute, params = {}) {
  const expected = data(), got = data()
  compute.call({fields}, expected, params, {tile: 0, shapes: {x: [4], y: [4]}})
  const [{interpreted}] = fr.run({fields, compute}, [{fields: got, params}])
  equal(`${compute}`, got.y, expected.y)
  return interpreted
}
const compiled = (compute, params) => equal(`why ${compute} is interpreted`, reasonFor(compute, params), "")
const interpreted = (pattern, compute, params) => {
  const reason = reasonFor(compute, params)
  if (!pattern.test(reason)) throw new Error(`${compute}: the reason is "${reason}"`)
}

const GAIN = 2, steps = [[0, 1], [1, -1]], weights = Float64Array.of(0.1, 0.2), settings = {inner: {depth: 3}, mode: "max"}
const scaler = (by) => (v) => by * v, triple = scaler(3), half = scaler(0.5), {sqrt, abs} = Math
const shapes = {area(r) { return this.pi * r * r }, pi: 3}
class Line { constructor(slope) { this.slope = slope } at(v) { return this.slope * v } }
const line = new Line(4)
function times(n, f) { for (let i = 0; i < n; i++) f(i) }

compiled(({x, y}) => y.set(x.map((v) => GAIN * triple(v) + half(v) + sqrt(abs(v)) + Math.PI)))
compiled((f) => { f.y[0] = shapes.area(f.x[0]) + line.at(2) + settings.inner.depth + f["x"][1] })
compiled(({x, y}) => { for (const [at, sign] of steps) y[at] = sign * x[at] * weights[at] })
compiled(({x, y}, {mode, missing = 7}) => { y[0] = mode === "max" ? Math.max(...x) : missing; y[1] = missing }, settings)
compiled(({x, y}, {f, list, on}) => { y[0] = on && list.length > 1 ? f(list[1]) : 0 }, {f: triple, list: [1, 2.5], on: true})
compiled(({x, y}, params) => { y[0] = params.scale ?? 5; if (params.debug) console.log(x) })
compiled(({y}, _, {shapes: {y: [n]}}) => times(2, (i) => times(2, (j) => { y[2 * i + j] = n * i + j })))
compiled(({x, y}) => { let [a, b] = x; for (let i = 0; i < 3; i++) [a, b] = [b, a + b]; y[0] = b })
compiled(({x, y}) => { const p = {u: 0, v: x[0]}; for (const v of x) p.u += v; const {u, v} = p; y.set([u, v]) })
compiled(({x, y}) => { const polar = (a, b) => ({r: Math.hypot(a, b, 1), ok: a > b}), {r, ok} = polar(x[0], x[1]); y[0] = ok ? r : 0 })
compiled(({x, y}) => {
  let [from, to] = [x.slice(), new Float32Array(4)]
  for (let turn = 0; turn < 3; turn++) { from.forEach((v, i) => { to[3 - i] = v + i }); [from, to] = [to, from] }
  y.set(from)
})
compiled(({x, y}) => { let previous; for (var i = 0; i < 4; i++) { if (i > 0) y[i] = previous; previous = x[i] } y[0] = i })
compiled(({y}) => { outer: for (let i = 0; ; i++) { let j = 0; do { if (i === 3) break outer; if (j > i) continue outer; y[j]++ } while (++j) } })
compiled(({x, y}) => { y.set(Array.from({length: 2}, (_, i) => i + 1)); y.set(new Array(2).fill(Number.EPSILON), 2); y[0] += [...x].sort((a, b) => a - b)[0] })
compiled(({x, y}) => { for (let i = 0; i < 3000; i++) { const scratch = new Float64Array(100); scratch[99] += i; y[0] = scratch[99] } })
compiled(({x, y}) => { let kept = x.slice(); for (let i = 0; i < 5000; i++) kept = kept.map((v) => v + 1); y.set(kept) })
compiled(({x, y}) => { if (x[0] < 0) throw new Error(`${x} is negative`); y.fill(1) })
compiled(({x, y}) => { for (const [i, v] of x.entries()) y[i] = v * i; for (const i of y.keys()) y[i]++ })
compiled(new Function("{x, y}", "y[0] = Math.floor(x[3])"))
compiled(function (f) { "use strict"; f.y[0] = +(this.fields.x === "input") })

const factorial = (n) => (n < 2 ? 1 : n * factorial(n - 1))
interpreted(/^`new Map\(\)` at .*subset.js:55$/, ({x, y}) => {
  const seen = new Map()
  x.forEach((v, i) => seen.set(i, v)); y[0] = seen.get(2)
})
interpreted(/recursion in `factorial\(n - 1\)`/, ({y}) => { y[0] = factorial(6) })
interpreted(/`list.push\(x\[0\]\)`/, ({x, y}) => { const list = []; list.push(x[0]); y[0] = list.pop() })
interpreted(/index out of range in `local\[2\]`/, ({y}) => { const local = [1, 2]; y[0] = local[2] ?? 8 })
interpreted(/empty element/, ({y}) => { y[0] = new Array(2)[1] })
interpreted(/undefined/, ({x, y}) => { let v; if (x[0] < 0) v = 1; y[0] = v })
interpreted(/change of type/, ({x, y}) => { let v = 1; if (x[0] > 0) v = true; y[0] = v === true })
interpreted(/`y.buffer`/, ({y}) => { new Uint32Array(y.buffer)[1] = 0 })
interpreted(/`new Line\(2\)`/, ({y}) => { y[0] = new Line(2).at(3) })
interpreted(/bound/, function (k, {y}) { y[0] = k }.bind(null, 0))
interpreted(/./, ({x, y}) => { class Own { #v = 2; get v() { return this.#v } } y[0] = new Own().v + (x.none?.[9] ?? 1) + (typeof nowhere).length })

let rate = 1
const byRate = ({y}) => { y[0] = rate }
for (rate of [1, -3, 0.5, true]) compiled(byRate)

// An object that was made in one loop keeps the array that a later loop gives it.
function boxed(x) { for (const v of x) if (v > 0) return {kept: x.slice()} }
compiled(({x, y}) => {
  const box = boxed(x)
  for (let i = 0; i < 2; i++) box.kept = box.kept.map((v) => v + 1)
  new Float32Array(16).fill(9)
  y.set(box.kept)
})
compiled(({y}, text) => { y[0] = +(text === "é") }, "é")
class Counts extends Map {}
interpreted(/Counts/, ({y}) => { y[0] = new Counts([[1, 2]]).get(1) })
