// A recurrent layer saves its turns in one of three ways, which must give the same gradients.

const {equal, near, range, refused} = require("../../../internal/enginetest/js/expect.js")

const variable = (name, shape) =>
  fr.variable(name, {shape, init: range(shape.reduce((a, b) => a * b)).map((i) => Math.sin(i * i + name.length))})
const [x, weightIh, weightHh] = [variable("x", [5, 2, 3]), variable("ih", [8, 3]), variable("hidden", [8, 2])]
const operands = [x, weightIh, weightHh]
const layer = () => fr.nn.lstm(x, {weightIh, weightHh}).output
const gradients = (make) => {
  make().sin().backward()
  return fr.concat(operands.map((t) => t.grad().flatten()), 0)
}

const want = gradients(layer).toArray()
near("under recompute", gradients(() => fr.recompute(layer)).toArray(), want, 1e-6)

const got = fr.variable("got", {shape: [want.length], requiresGrad: false})
const training = fr.program(() => {
  const output = layer()
  output.backward()
  got.assign(gradients(() => output))
})
training.run()
training.run()
near("the second backward of a program, on its second run", got.toArray(), want, 1e-6)

const saves = (build) => {
  const before = fr.profile().steps.length
  fr.program(build).run()
  return fr.profile().steps.slice(before).some((step) => step.name.includes("save"))
}
equal("saving, without and with a backward", [saves(() => { layer() }), saves(() => { layer().backward() })], [false, true])

const [sequence, layered, turned] = [x[0], fr.zeros([1, 2, 2]), weightHh.transpose()]
refused(() => fr.nn.gru(x, {weightIh, weightHh}), /must be \[3H, H\].*but is \[8, 2\]/)
refused(() => fr.nn.lstm(x, {weightIh, weightHh: turned}), /transpose\(\) would fit/)
refused(() => fr.nn.lstm(x, {weightIh: weightHh, weightHh}), /must have the shape \[8, 3\], not \[8, 2\]/)
refused(() => fr.nn.lstm(x, {weightIh, weightHh, c0: layered}), /c0 must have the shape \[2, 2\].*no dimension for layers/)
refused(() => fr.nn.lstm(sequence, {weightIh, weightHh}), /\[steps, batch, inputs\][^]*expandDims\(1\)/)
refused(() => fr.nn.lstm(x, {weightIh}), /weightHh/)
