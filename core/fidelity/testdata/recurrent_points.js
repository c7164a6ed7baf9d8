// poplibs' benchmarks of recurrent layers: 25 steps, with inputs and states of 1024.

const {compare, cyclesOf} = require("./point.js")

const [steps, size] = [25, 1024]

for (const [op, dtype, batch, training, published] of [
  ["lstm", "float32", 8, false, 418054],
  ["gru", "float32", 8, false, 476765],
  ["gru", "float16", 16, true, 1356482],
]) {
  fr.reset({target: "mk2"})
  const variable = (name, ...shape) => fr.variable(name, {shape, dtype, requiresGrad: training})
  const units = (op === "lstm" ? 4 : 3) * size
  const ours = cyclesOf(() => {
    const weights = {weightIh: variable("ih", units, size), weightHh: variable("hh", units, size), biasIh: variable("b", units)}
    const {output} = fr.nn[op](variable("x", steps, batch, size), weights)
    if (training) output.backward(output.stopGrad())
  })
  const workload = `${training ? "training " : ""}${op} [${steps}, ${batch}, ${size}], ${dtype}`
  compare({workload, source: "IPUModel", published, ours})
}
