// ResNet-50's convolutions on a mk1 chip, forward only, with the libraries of 2019.
// The partials and the padding are not recorded. We take that release's default, float32, and keep the size of the image.

const {cyclesOf, operand, compare} = require("./point.js")

// The side of the image, the channels in and out, the kernel, the stride, and TFLOP/s at batches of 1 and 8.
for (const [side, inputs, outputs, kernel, stride, ...rates] of [
  [56, 64, 64, 3, 1, 34.44, 65.21],
  [56, 64, 256, 1, 1, 27.48, 51.39],
  [28, 256, 128, 1, 1, 16.23, 35.41],
  [28, 128, 512, 1, 1, 23.16, 51.86],
  [14, 256, 256, 1, 1, 10.92, 28.29],
  [14, 256, 1024, 1, 1, 20.65, 45.2],
  [7, 512, 512, 1, 1, 10.3, 26.6],
  [7, 512, 2048, 1, 1, 21.39, 42.66],
  [224, 3, 64, 7, 2, 7.45, 11.95],
  [112, 64, 64, 3, 2, 30.58, 53.98],
]) {
  for (const [i, batch] of [1, 8].entries()) {
    fr.reset({target: "mk1"})
    const x = operand("x", [batch, inputs, side, side], "float16"), w = operand("w", [outputs, inputs, kernel, kernel], "float16")
    const cycles = cyclesOf(() => fr.nn.conv(x, w, {stride, padding: kernel >> 1}))
    const flops = 2 * batch * (side / stride) ** 2 * outputs * inputs * kernel ** 2
    compare({
      kind: "conv rate", workload: `[${x.shape.join(", ")}] with [${w.shape.join(", ")}], stride ${stride}`,
      published: rates[i], ours: flops / cycles * fr.target.clockHz / 1e12, source: "Jia",
    })
  }
}
