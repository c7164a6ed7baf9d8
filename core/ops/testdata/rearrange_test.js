// The steps that ready an operand, and those that add up a deep product.

const {equal, near, range, generator, witness, witnessFigures} = require("../../../internal/enginetest/js/expect.js")

const random = generator(1)

function matrix(name, rows, cols, dtype = "float32") {
  const t = fr.variable(name, {shape: [rows, cols], dtype})
  t.write(range(rows * cols).map(() => random.unit() - 0.5))
  return t
}

/** The compute steps of what build makes on a new graph, whose bits must be the same in both modes. */
function stepsOf(tiles, build) {
  fr.reset({tiles})
  witness("values", build().toArray().flat())
  witnessFigures()
  return fr.profile().steps.filter((step) => step.kind === "compute")
}

const names = (steps) => steps.map((step) => step.name)
const codelets = (steps) => steps.flatMap((step) => step.codelets)

const sum = stepsOf(4, () => matrix("a", 16, 16) + matrix("b", 16, 16).transpose())
equal("an operand is transposed first", names(sum), ["add/transpose", "add"])
equal("by the line that needs it", sum[0].source, sum[1].source)
equal("odd sizes move singly", codelets(stepsOf(4, () => matrix("a", 7, 9) + matrix("b", 9, 7).transpose())), ["Reorder", "Add"])

const transposes = (build) => names(stepsOf(4, build)).filter((name) => name.includes("transpose"))
equal("a product lays out new operands", transposes(() => matrix("a", 16, 32).matMul(matrix("b", 32, 16))), [])
equal("but must turn old ones", transposes(() => matrix("a", 32, 16).transpose().matMul(matrix("b", 32, 16))), ["matMul/transpose left"])

for (const [dtype, tolerance] of [["float32", 1e-5], ["float16", 0.1]]) {
  const steps = stepsOf(256, () => {
    const [a, b] = [matrix("a", 2, 16384, dtype), matrix("b", 16384, 2, dtype)]
    const product = a.matMul(b, {partials: dtype}), right = b.toArray()
    const dot = (row, col) => row.reduce((total, x, k) => total + x * right[k][col], 0)
    near(`a deep product of ${dtype}`, product.toArray(), a.toArray().map((row) => [dot(row, 0), dot(row, 1)]), tolerance)
    return product
  })
  equal("takes several stages", names(steps).slice(0, 3), ["matMul/multiply", "matMul/reduce", "matMul/reduce again"])
}

for (const [dtype, op, want] of [
  ["float32", (x) => x ** 0.5, "Sqrt"],
  ["float32", (x) => x ** -0.5, "Rsqrt"],
  ["float32", (x) => x ** -1, "Inverse"],
  ["float32", (x) => x ** 0.3, "Pow"],
  ["uint32", (x) => x % 8, "BitwiseAnd"],
  ["uint32", (x) => x / 8, "ShiftRight"],
  ["uint32", (x) => x % 7, "Rem"],
  ["int32", (x) => x % 8, "Rem"],
]) {
  equal(`${op} of ${dtype}`, codelets(stepsOf(1, () => op(fr.variable("x", {shape: [4], dtype, init: 20})))), [want])
}
