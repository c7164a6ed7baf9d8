// What a puzzle's judge can call; docs/teaching.md describes it. A judge runs on a copy of the learner's graph, in a realm
// of its own, so it may change variables and add ops. It adds ops only after its last pass, or they would count in the score.

/** @typedef {{shape: number[], dtype?: string, low?: number, high?: number}} Range */

/** What frepl reads when the judge has ended. */
const judged = {
  wrong: "",
  passes: 0,
  running: false, // so an error is the learner's, and not the judge's
  score: {bytes: 0, exchange: 0, cycles: 0},
}

/** An answer's fault, in words for the learner. */
class Wrong extends Error {
  /** @param {string} message */
  constructor(message) {
    super(message)
    judged.wrong = this.message || "the answer is wrong"
  }
}

/** Uniform in [0, 1). Each answer gets other numbers. */
const random = () => Math.random()

/**
 * A top-level name of the learner's: a tensor, a program or a primitive. Any other object is null.
 * @type {(name: string) => any}
 */
const value = Reflect.get(globalThis, "learnersValue")

/** @param {readonly number[]} shape */
const showShape = (shape) => `[${shape.join(", ")}]`

/** @param {number} value */
const showNumber = (value) => String(Number(value.toPrecision(5)))

/**
 * Numbers that the learner has not seen. A long array repeats a block of prime length, which is quick and lines up with no row.
 * @param {Range} range
 */
function unseen({shape, dtype = "float32", low = -1, high = 1}) {
  const data = new Float32Array(shape.reduce((a, b) => a * b, 1))
  const block = Math.min(data.length, 2053)
  for (let i = 0; i < block; i++) {
    const value = low + (high - low) * random()
    data[i] = dtype.startsWith("float") ? value : Math.floor(value)
  }
  for (let done = block; done < data.length; done *= 2) data.copyWithin(done, 0, done)
  return data
}

/**
 * @param {string} label
 * @param {Tensor} t
 * @param {readonly number[]} shape
 * @param {string} [dtype]
 */
function requireSpec(label, t, shape, dtype) {
  if (showShape(t.shape) !== showShape(shape)) {
    throw new Wrong(`${label} has the shape ${showShape(t.shape)}, but it should have ${showShape(shape)}`)
  }
  if (dtype && t.dtype !== dtype) throw new Wrong(`${label} is ${t.dtype}, but it should be ${dtype}`)
  return t
}

/**
 * One of the puzzle's variables.
 * @param {string} name
 * @param {number[]} shape
 * @param {string} [dtype] if it matters
 */
function variable(name, shape, dtype) {
  const found = fr.variables()[name]
  if (found === undefined) throw new Wrong(`there is no variable named "${name}", and the puzzle needs it`)
  return requireSpec(`the variable ${name}`, found, shape, dtype)
}

/**
 * Gives one of the puzzle's variables unseen values, other ones on each replica. It returns a copy of them, which the
 * learner's program cannot overwrite, and which takes no memory until an op uses it.
 * @param {string} name
 * @param {Range} range without a dtype, any will do
 */
function fill(name, range) {
  const theirs = variable(name, range.shape, range.dtype)
  const copy = fr.variable(`the judge's ${name} ${random()}`, {shape: range.shape, dtype: range.dtype})
  for (let replica = 0; replica < fr.target.replicas; replica++) {
    const data = unseen(range)
    for (const t of [theirs, copy]) t.write(data, {replica})
  }
  return copy
}

/**
 * The tensor that the learner gave a top-level name.
 * @param {string} name
 * @param {number[]} shape
 * @param {string} [dtype] if it matters
 * @returns {Tensor}
 */
function result(name, shape, dtype) {
  const found = value(name)
  if (found === undefined) throw new Wrong(`nothing is named ${name}, and that is where the result should be`)
  if (typeof found?.tileMapping !== "function") {
    throw new Wrong(`${name} is a plain JavaScript value, but it should be a tensor, made by the device`)
  }
  return requireSpec(name, found, shape, dtype)
}

/**
 * Runs main once from the top, with any inputs, and scores that. Given a function, it scores what that runs instead.
 * @param {Parameters<typeof fr.run>[0] | (() => any)} [inputs]
 */
function pass(inputs) {
  const before = fr.profile()
  judged.running = true
  const outputs = typeof inputs === "function" ? inputs() : fr.run(inputs)
  judged.running = false
  const after = fr.profile()
  const uncounted = after.codelets?.find((codelet) => codelet.cycles === "assumed")
  if (uncounted) {
    throw new Wrong(`the cycles of ${uncounted.name} cannot be counted, as it uses eval or a bound function`)
  }
  judged.passes++
  judged.score = {
    bytes: Math.max(...after.memory.peak),
    exchange: after.exchange.bytes - before.exchange.bytes,
    cycles: after.cycles.total - before.cycles.total,
  }
  return outputs
}

/**
 * Compares a tensor with the right one on every replica, within a share of the largest right value, and names the first
 * element that differs. The device does the comparing, since it is far quicker than a loop here.
 * @param {string} label
 * @param {Tensor} got
 * @param {Tensor} want
 */
function same(label, got, want, tolerance = 1e-4) {
  want = want.astype("float32")
  const differs = got.astype("float32").sub(want).abs().le(want.abs().reduceMax().mul(tolerance)).not()
  const counts = differs.sum()
  for (let replica = 0; replica < fr.target.replicas; replica++) {
    const count = counts.item({replica})
    if (count === 0) continue
    const first = differs.data({replica}).indexOf(1)
    const [is, should] = [got, want].map((t) => showNumber(t.data({replica})[first]))
    let index = ""
    for (let dim = got.rank - 1, rest = first; dim >= 0; dim--) {
      index = `[${rest % got.shape[dim]}]${index}`
      rest = Math.floor(rest / got.shape[dim])
    }
    const where = fr.target.replicas > 1 ? ` on replica ${replica}` : ""
    const share = got.numElements > 1 ? ` (wrong values: ${count} of ${got.numElements})` : ""
    throw new Wrong(`with new inputs, ${label}${index} is ${is}${where}, but it should be ${should}${share}`)
  }
}

Object.assign(globalThis, {judged, Wrong, random, value, unseen, variable, fill, result, pass, same})
