// A sample of the convolutions and pools. BenchmarkPublishedLayers, in core/conv, builds them all.

const {compare} = require("./point.js")
const {convolutions, pools, buildConvolution, buildPool} = require("../../conv/testdata/published.js")

const sample = (rows, step) => rows.filter(([target]) => target === "mk2").filter((_, i) => i % step === 0)

for (const row of sample(convolutions, 9)) {
  const [, input, weights, stride] = row, {cycles, bytes} = buildConvolution(row)
  const workload = `training conv [${input.join(", ")}] with [${weights.join(", ")}], stride ${stride}`
  compare({workload, source: "IPUModel", ...cycles})
  compare({workload, source: "IPUModel", kind: "bytes", ...bytes})
}

for (const row of sample(pools, 3)) {
  const [, input, kernel, stride] = row
  const workload = `maxPool [${input.join(", ")}] by ${kernel}, stride ${stride}, and its gradient`
  compare({workload, source: "IPUModel", ...buildPool(row).cycles})
}
