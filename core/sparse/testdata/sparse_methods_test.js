// The eight methods against dense float64 sums, over patterns that change under one program.

const {equal, witnessFigures} = require("../../../internal/enginetest/js/expect.js")
const {matrix, recordLayer, runsOf} = require("./sparse_reference.js")

const layers = [
  [{}, 13, {}, ["Forward", "GradW", "Transpose"]],
  [{sharedBuckets: false}, 24, {}, ["Forward", "GradA", "GradW"]],
  [{sharedBuckets: false}, 1, {transpose: true}, ["Forward", "GradA", "GradW"]],
  [{blockSize: 4}, 7, {gradW: "block", transpose: true}, ["ForwardAMPBlock", "GradWBlock", "TransposeAMPBlock"]],
  [{blockSize: 4}, 16, {gradW: "amp"}, ["ForwardAMPBlock", "GradWAMPBlock", "TransposeAMPBlock"]],
  [{blockSize: 8}, 3, {gradW: "block"}, ["ForwardAMPBlock", "GradWBlock", "TransposeAMPBlock"]],
]
const types = [[{dtype: "float32"}, 1e-5], [{dtype: "float16"}, 1e-3], [{dtype: "float16", partials: "float16"}, 2e-2]]

for (const [type, tolerance] of types) {
  for (const [options, batch, call, methods] of layers.filter(([{blockSize}]) => blockSize || !type.partials)) {
    fr.reset({tiles: 24})
    const side = options.blockSize ?? 1, shape = side === 1 ? [46, 50] : [10 * side, 11 * side], [rows, cols] = shape.map((n) => n / side)
    const patterns = {
      random: (i, j, random) => random.unit() < 0.25,
      corner: (i, j) => i >= rows / 2 && j >= cols / 2,
      "few rows": (i) => i < rows / 5,
      empty: () => false,
    }
    const W = fr.sparse.weights("W", {shape, coo: {rows: [], cols: [], values: []}, maxDensity: 0.35, ...type, ...options})
    const check = recordLayer(W, batch, {tolerance, ...call}), what = JSON.stringify({...type, ...options, ...call})
    for (const [name, keep] of Object.entries(patterns)) {
      const dense = matrix(shape, side, keep)
      W.setPattern({dense})
      check(`${what}, ${name}`, dense)
    }
    const ran = fr.profile().steps.filter((s) => s.count > 0).flatMap((s) => s.codelets).filter((name) => name.startsWith("sparse."))
    equal(`${what}: the methods`, [...new Set(ran)].sort(), methods.map((name) => `sparse.${name}`))
    equal(`${what}: some pattern spilled`, runsOf("multiply spilled") > 0, true)
    witnessFigures()
  }

  // Blocks of 16, which float32 cuts into four, and a batch wider than a host kernel's panel.
  for (const [gradW, batch] of [["amp", 80], ["block", 5]]) {
    const dense = matrix([32, 48], 16, (i, j) => (i + j) % 2 === 0)
    fr.reset({tiles: 6})
    recordLayer(fr.sparse.weights("W", {shape: [32, 48], dense, blockSize: 16, ...type}), batch, {tolerance: 3 * tolerance, gradW})(`blocks of 16, ${gradW}`, dense)
    witnessFigures()
  }
}
