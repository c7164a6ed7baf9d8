// Each op's value against a float64 reference, and its gradient against that reference's finite differences.
// The arguments are the file of cases, the op, and a number of tiles for each variant.
// A variant picks the dtype and how each operand is stored.

const {equal, near, generator, witness, witnessFigures} = require("./expect.js")
const {make, permute, sum} = require("./reference.js")
const {cases} = require("./cases.js")

let random, dtype // of the variant being checked

// Values are exact in float16, away from 0, and distinct where there is room, so that no difference crosses a kink.
function operands(shapes, positive) {
  const steps = Array.from({length: 384}, (_, i) => (2 * i + 257) / 512).flatMap((x) => (positive ? [x] : [x, -x]))
  let left = []
  return shapes.map((shape) => make(shape, () => {
    if (left.length === 0) left = [...steps]
    return left.splice(random.below(left.length), 1)[0]
  }))
}

let names = 0
const variable = ({shape, data}) => fr.variable(`v${names++}`, {shape, dtype, init: data})
const laidOut = (method) => (array) => {
  const t = variable(array)
  fr.mapping.setDefault(method(), [t])
  return t
}

function transposed(array) {
  const dims = array.shape.map((_, d) => d).reverse()
  return variable(permute(array, dims)).permute(dims)
}

function inTwoVariables({shape, data}) {
  const cut = Math.ceil(data.length / 3)
  const flat = (part) => variable({shape: [part.length], data: part})
  const [head, tail] = [flat([0, ...data.slice(0, cut)]), flat(data.slice(cut))]
  return fr.concat([head.slice(0, 1, cut + 1), tail], 0).reshape(shape)
}

const forms = [
  variable,
  transposed,
  laidOut(() => fr.mapping.custom((i) => Math.floor(i / 3) * 5 % Math.min(fr.target.tiles, 11))),
  inTwoVariables,
  laidOut(() => fr.mapping.oneTile()),
]

const dot = (a, b) => sum(Array.from(a, (x, i) => x * b[i]))

// Compares the gradient along one random direction with the reference's slope along it.
function checkSlope(what, grad, upstream, reference, array, tolerance) {
  const step = 1e-7
  const direction = array.data.map(() => 2 * random.unit() - 1)
  const moved = (by) => reference({shape: array.shape, data: array.data.map((x, k) => x + by * direction[k])}).data
  const [above, below] = [moved(step), moved(-step)]
  if (above.some((x, k) => Math.abs(x - below[k]) > 1e-3)) return // an exact multiple, where rem jumps
  const slope = (dot(above, upstream) - dot(below, upstream)) / (2 * step)
  const scale = Math.sqrt(dot(grad, grad)) + 1e-3
  near(what, dot(grad, direction) / scale, slope / scale, tolerance)
}

function check({op, shapes, reference, call, positive, kinks, noGradient, slack = 1}, firstForm) {
  const what = `${op} of ${dtype} ${JSON.stringify(shapes)} on ${fr.target.tiles} tiles`
  const tolerance = slack * (dtype === "float16" ? 2e-3 : 2e-5)
  const arrays = operands(shapes, positive)
  const tensors = arrays.map((array, i) => forms[(firstForm + 2 * i) % forms.length](array))
  const [out, want] = [call(...tensors), reference(...arrays)]
  equal(`${what}: shape`, out.shape, want.shape)
  near(what, Array.from(out.data(), Number), want.data, tolerance)
  witness(what, out.data())
  equal(`${what}: having a gradient`, out.requiresGrad, out.dtype.startsWith("float") && !noGradient)
  if (!out.requiresGrad) return
  const upstream = want.data.map(() => (random.below(17) - 8) / 8)
  out.backward(fr.constant(upstream, {shape: out.shape, dtype: out.dtype}))
  tensors.forEach((t, i) => {
    const grad = t.grad()
    equal(`${what}: gradient ${i}'s spec`, grad.spec, t.spec)
    witness(`gradient ${i}`, grad.data())
    if (kinks) return
    const ofThisOperand = (array) => reference(...arrays.with(i, array))
    checkSlope(`${what}: gradient ${i}`, grad.data(), upstream, ofThisOperand, arrays[i], 5 * tolerance)
  })
  if (fr.target.tiles === 1) checkInFunction(what, call, tensors, upstream)
}

// A function saves only the values that an op's gradient says it needs, so this finds one that it leaves out.
function checkInFunction(what, call, tensors, upstream) {
  const want = tensors.map((t) => t.grad().data())
  const out = fr.fn(call)(...tensors)
  out.backward(fr.constant(upstream, {shape: out.shape, dtype: out.dtype}))
  tensors.forEach((t, i) => near(`${what}: gradient ${i} through fr.fn`, t.grad().data(), want[i], 1e-5))
}

const [file, op, ...tileCounts] = fr.args
require(file)
if (op === undefined) console.log([...new Set(cases.map((c) => c.op))].join(" "))
tileCounts.forEach((tiles, variant) => {
  random = generator(variant + 1)
  dtype = variant % 3 === 2 ? "float16" : "float32"
  cases.filter((c) => c.op === op).forEach((c, number) => {
    fr.reset({tiles: Number(tiles)})
    check(c, variant + number + op.length)
    witnessFigures()
  })
})
