// Runs a model of real size in a narrow dtype, and prints the bytes of its variables and of the tiles at their fullest.
//
//   frepl narrow_model.js load|infer|train DTYPE [MODEL.onnx [DIMS as JSON]]
//
// Without a file it is an encoder of BERT-base's size.

const [work, dtype, path] = fr.args
const [WORDS, TOKENS, WIDTH, HEADS, LAYERS] = [30522, 128, 768, 12, 12]

function handWritten() {
  let count = 0
  const declare = (shape, init) => fr.variable(`w${count++}`, {shape, dtype, init})
  const weight = (...shape) => declare(shape, fr.randomNormal(0, 0.02, shape, {dtype}))
  const linear = (from, to) => {
    const [w, bias] = [weight(to, from), declare([to], 0)]
    return (x) => fr.nn.linear(x, w, bias)
  }
  const norm = () => {
    const [gamma, beta] = [declare([WIDTH], 1), declare([WIDTH], 0)]
    return (x) => fr.nn.layerNorm(x, gamma, beta)
  }
  const layer = () => {
    const [qkv, mix, up, down] = [linear(WIDTH, 3 * WIDTH), linear(WIDTH, WIDTH), linear(WIDTH, 4 * WIDTH), linear(4 * WIDTH, WIDTH)]
    const [first, second] = [norm(), norm()]
    return (x) => {
      const heads = qkv(x).reshape([TOKENS, 3, HEADS, -1]).permute([1, 2, 0, 3])
      x = first(x + mix(fr.nn.attention(heads[0], heads[1], heads[2]).permute([1, 0, 2]).reshape([TOKENS, WIDTH])))
      return second(x + down(fr.nn.gelu(up(x))))
    }
  }
  const [table, layers] = [weight(WORDS, WIDTH), Array.from({length: LAYERS}, layer)]
  return () => layers.reduce((x, next) => next(x), table.gather(fr.arange(TOKENS)))
}

function imported() {
  const model = fr.onnx.load(path, {dtype, dims: JSON.parse(fr.args[3] ?? '{"batch": 1}'), masterWeights: work === "train"})
  const inputs = () => Object.fromEntries(model.inputs.map(({name, shape, dtype}) => [name, fr.ones(shape, dtype)]))
  return () => Object.values(model.call(inputs()))[0]
}

const forward = path ? imported() : handWritten()
const optimizer = fr.optim.adamW({lr: 1e-4})
if (work !== "load") {
  const step = fr.program(() => {
    const loss = forward().astype("float32").square().mean()
    fr.output("loss", loss)
    if (work === "train") {
      loss.backward()
      optimizer.step(Object.values(fr.variables()).filter((w) => w.hasGrad))
    }
  })
  for (let turn = 0; turn < 3; turn++) step.run()
}
const sum = (list) => list.reduce((a, b) => a + b, 0)
const sizes = {float32: 4, float16: 2, float8_143: 1, float8_152: 1}
const variables = sum(Object.values(fr.variables()).map((v) => v.numElements * (sizes[v.dtype] ?? 4)))
console.log(variables, sum(fr.profile().memory.peak))
