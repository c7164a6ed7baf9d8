// Matmuls and single vertices.

const {cyclesOf, operand, compare} = require("./point.js")

{
  // The published loop feeds each result back in, so that copy is part of the figure.
  fr.reset({target: "bow"})
  const w = operand("w", [4096, 4096], "float16"), x = operand("x", [4096, 1024], "float16")
  const ours = cyclesOf(() => x.assign(fr.matMul(w, x, {partials: "float16"})))
  compare({workload: "matmul 4096, 4096, 1024, float16 partials", published: 321500, ours, source: "SpMM"})
}

// Every tile ran the same vertex, so one tile stands for all.
for (const [rows, published] of [[16, 402], [64, 584], [256, 1352], [1024, 4424]]) {
  fr.reset({target: "bow", tiles: 1})
  const ours = cyclesOf(() => fr.matMul(operand("a", [rows, 16], "float16"), operand("b", [16, 16], "float16"), {partials: "float16"}))
  compare({workload: `one AMP vertex ${rows}, 16, 16`, published, ours, source: "Tessellate", setsConstant: rows === 16})
}

{
  fr.reset({target: "bow", tiles: 3})
  const [a, b] = ["a", "b"].map((name) => operand(name, [3, 10], "float32", fr.mapping.custom((i) => Math.floor(i / 10))))
  compare({workload: "float32 add, 10 elements on each of 3 tiles", published: 330 - 45, ours: cyclesOf(() => a + b), source: "Tessellate"})
}
