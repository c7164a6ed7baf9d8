// Assertions on host values, and a repeatable source of numbers.

const flat = (x) => (Array.isArray(x) || ArrayBuffer.isView(x) ? Array.from(x).flat(Infinity) : [x])

exports.equal = (what, got, want) => {
  const text = (x) => JSON.stringify(x, (_, v) => (ArrayBuffer.isView(v) ? Array.from(v) : typeof v === "number" && !Number.isFinite(v) ? String(v) : v))
  if (text(got) !== text(want)) throw new Error(`${what}: got ${text(got)}, want ${text(want)}`)
}

exports.near = (what, got, want, tolerance) => {
  const [a, b] = [flat(got), flat(want)]
  if (a.length !== b.length) throw new Error(`${what}: got ${a.length} values, want ${b.length}`)
  const at = b.findIndex((x, i) => !(Math.abs(a[i] - x) <= tolerance * (1 + Math.abs(x))))
  if (at >= 0) throw new Error(`${what}: value ${at} is ${a[at]}, want ${b[at]}`)
}

// f must throw a message that matches, and must leave the graph's figures as they were.
exports.refused = (f, pattern) => {
  const figures = () => { const {memory, steps, variables} = fr.profile(); return JSON.stringify([memory, steps.length, variables]) }
  const before = figures()
  try {
    f()
  } catch (error) {
    if (!pattern.test(error.message)) throw new Error(`${f}: "${error.message}" does not match ${pattern}`)
    if (figures() !== before) throw new Error(`${f}: the failed call changed the graph`)
    return
  }
  throw new Error(`${f}: did not throw`)
}

// f must throw a message that matches. Unlike a refused call, it may have run some steps.
exports.fails = (what, f, pattern) => {
  try {
    f()
  } catch (error) {
    if (pattern.test(error.message)) return
    throw new Error(`${what}: "${error.message}" does not match ${pattern}`)
  }
  throw new Error(`${what}: did not throw`)
}

exports.range = (n) => Array.from({length: n}, (_, i) => i)

exports.generator = (seed) => {
  let state = (seed * 2654435761 + 12345) % 2147483647
  const unit = () => (state = state * 48271 % 2147483647) / 2147483647
  const below = (n) => Math.floor(unit() * n)
  return {unit, below, pick: (list) => list[below(list.length)]}
}

// Prints a digest of some values' bits, which the Go test compares between the ways of running.
exports.witness = (what, values) => {
  let hash = 0
  for (const word of new Uint32Array(Float32Array.from(values, Number).buffer)) hash = (Math.imul(hash, 31) + word) | 0
  console.log(what, hash)
}

exports.witnessFigures = () => {
  const {memory, cycles, exchange} = fr.profile()
  exports.witness(`figures ${JSON.stringify([cycles, exchange])}`, memory.peak)
}
