// The model of the frozen sample, testdata/checkpoint1_training.safetensors. It must not change.

fr.reset({tiles: 2, ipus: 2, replicas: 2})
const v = fr.variable("v", {shape: [3]}), half = fr.variable("half", {shape: [2], dtype: "float16"}), buffer = fr.buffer("rows", {shape: [2, 2], dtype: "int32"})
const nothing = {rows: [], cols: [], values: []}
const W = fr.sparse.weights("W", {shape: [3, 4], coo: nothing, maxDensity: 0.25})
const B = fr.sparse.weights("B", {shape: [4, 8], coo: nothing, maxDensity: 0.5, blockSize: 4, dtype: "float16"})
const x = fr.constant([[1], [2], [3], [4]])
const step = fr.program(() => {
  fr.sparse.matMul(W, x).backward()
  fr.nn.adamUpdate([W.values], {lr: 0.5, betaM: 0.5})
})
module.exports = {v, half, buffer, W, B, x, step}
