// Runs one layer, with or without its backward, some number of times. With no arguments, it lists the layers.

const {nn} = fr
const weights = []
function variable(...shape) {
  weights.push(fr.variable(`v${weights.length}`, {shape}))
  return weights.at(-1)
}
const image = () => variable(4, 64, 64, 64).permute([0, 3, 1, 2]) // channels last, as a convolution leaves it
const channels = () => [variable(64), variable(64)]
const running = () => ["mean", "variance"].map((name) => fr.variable(name, {shape: [64], init: 1}))
const heads = () => variable(12, 256, 64)

const layers = {
  linear: () => [nn.linear, variable(128, 768), variable(3072, 768), variable(3072)],
  gelu: () => [nn.gelu, variable(1024, 1024)],
  softmax: () => [fr.softmax, variable(8192, 128)],
  layerNorm: () => [nn.layerNorm, variable(1024, 1024), variable(1024), variable(1024)],
  batchNorm: () => [nn.batchNorm, image(), ...channels(), ...running(), {training: true}],
  groupNorm: () => [nn.groupNorm, image(), 8, ...channels()],
  attention: () => [nn.attention, heads(), heads(), heads(), {causal: true}],
  lstm: () => [(x, options) => nn.lstm(x, options).output,
    variable(25, 16, 256), {weightIh: variable(1024, 256), weightHh: variable(1024, 256)}],
}

const [name, pass, runs] = fr.args
if (name === undefined) {
  console.log(Object.keys(layers).join(" "))
} else {
  const [layer, ...operands] = layers[name]()
  const program = fr.program(() => {
    const y = layer(...operands)
    if (pass === "training") y.backward(y.stopGrad())
  })
  for (const t of weights) t.assign(fr.randomNormal(0, 0.1, t.shape))
  for (let i = 0; i < Number(runs); i++) program.run()
}
