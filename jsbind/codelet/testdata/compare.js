// Runs one compute function in every way, on awkward numbers, and throws if the ways differ.

const fields = {x: "input", n: "input", bytes: "input", out: "output", whole: "inout", short: "inout", trace: "inout"}

const data = (tile) => ({
  x: Float32Array.of(1.5, -0, 3, NaN, -7.25, 1e30, 0.1, tile),
  n: Int32Array.of(3, -1, 0, 2 ** 31 - 1, -(2 ** 31), 70000, -9, tile),
  bytes: Uint8Array.of(0, 1, 255, 7, 7, 128, 30, tile),
  out: new Float32Array(8),
  whole: Uint32Array.of(0, 1, 2 ** 32 - 1, 5, 2 ** 31, 9, 12345, tile),
  short: Int16Array.of(-32768, 32767, 0, -1, 2, 3, 4, tile),
  trace: new Float32Array(1024),
})
const paramsOf = (tile, slow) => ({count: 3 + tile, rate: [2, -0.75][tile], big: [2 ** 31, -5][tile], slow})

exports.compare = (compute) => {
  const tiles = [0, 1], expected = tiles.map(data)
  for (const tile of tiles) compute(expected[tile], paramsOf(tile, false), {tile})

  const [compiled, interpreted] = [false, true].map((slow) => {
    const vertices = tiles.map((tile) => ({fields: data(tile), params: paramsOf(tile, slow)}))
    const results = fr.run({fields, compute}, vertices)
    for (const tile of tiles) for (const name in fields) {
      const got = vertices[tile].fields[name], wanted = expected[tile][name]
      const at = got.findIndex((value, i) => !Object.is(value, wanted[i]))
      if (at >= 0) throw new Error(`slow is ${slow}, and ${name}[${at}] on tile ${tile} is ${got[at]}, not ${wanted[at]}`)
    }
    return results
  })
  const counts = (results) => results.map(({cycles, flops}) => `${cycles} cycles and ${flops} FLOPs`).join(", ")
  if (counts(compiled) !== counts(interpreted)) throw new Error(`compiled: ${counts(compiled)}; interpreted: ${counts(interpreted)}`)
  if (!interpreted.every((result) => result.interpreted.includes("try"))) throw new Error("slow did not reach the interpreter")
  const reason = compiled.find((result) => result.interpreted)?.interpreted
  if (reason) console.log(reason)
}
