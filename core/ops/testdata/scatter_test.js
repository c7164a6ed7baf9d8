// A scatter with many indices splits them. Small whole numbers make every order of adding exact.

const {equal, range, refused, witness, witnessFigures} = require("../../../internal/enginetest/js/expect.js")

const [rows, cols, n] = [37, 5, 3001]
const picks = range(n).map((k) => (k * k * 7 + 3) % rows)
const values = range(n * cols).map((i) => i % 7 - 3)
const want = range(rows * cols).fill(1)
values.forEach((x, i) => (want[picks[Math.floor(i / cols)] * cols + i % cols] += x))

for (const [tiles, dtype] of [[7, "float32"], [64, "float16"], [1472, "int16"]]) {
  fr.reset({tiles})
  const table = fr.variable("table", {shape: [rows, cols], dtype, init: 1}), at = fr.constant(picks, "uint32")
  table.scatterAdd(at, fr.constant(values, {shape: [n, cols], dtype}))
  equal(dtype, table.data(), want)
  equal("it is split", fr.profile().steps.some((s) => s.name === "scatterAdd/reduce"), true)
  if (dtype !== "int16") table.scatterAdd(at, fr.randomNormal(0, 1, [n, cols], {seed: 1, dtype}))
  witness("with rounding", table.data())
  witnessFigures()
  const [wrong, ones] = [at + rows, fr.ones([n, cols], dtype)]
  refused(() => table.scatterAdd(wrong, ones), /is out of range/)
}
