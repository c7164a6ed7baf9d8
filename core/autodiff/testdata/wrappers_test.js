// fr.recompute, fr.onTiles and fr.onIpu on a transformer that trains with Adam and dropout.

const {equal} = require("../../../internal/enginetest/js/expect.js")

const [LAYERS, WIDTH, HEADS, TOKENS] = [4, 16, 2, 32]

/**
 * @param {Parameters<typeof fr.reset>[0]} machine
 * @param {(f: () => fr.Tensor, layer: number) => fr.Tensor} aroundLayer
 * @param {(f: () => void) => unknown} aroundStep
 */
function train(machine, aroundLayer = (f) => f(), aroundStep = (f) => f()) {
  fr.reset(machine)
  /** @type {(name: string, rows: number, cols: number) => fr.Tensor} */
  const matrix = (name, rows, cols) => fr.variable(name, {shape: [rows, cols], init: Array.from({length: rows * cols}, (_, i) => Math.sin(i * i) / 4)})
  const letters = matrix("letters", TOKENS, WIDTH)
  const layers = Array.from({length: LAYERS}, (_, i) => ({
    gamma: fr.variable(`${i}/gamma`, {shape: [WIDTH], init: 1}), beta: fr.variable(`${i}/beta`, {shape: [WIDTH]}),
    qkv: matrix(`${i}/qkv`, WIDTH, 3 * WIDTH), mix: matrix(`${i}/mix`, WIDTH, WIDTH),
  }))
  const step = fr.program(() => aroundStep(() => {
    const tokens = fr.arange(TOKENS)
    const last = layers.reduce((x, w, i) => aroundLayer(() => {
      const heads = fr.nn.layerNorm(x, w.gamma, w.beta).matMul(w.qkv).reshape([TOKENS, 3, HEADS, -1]).permute([1, 2, 0, 3]).split(0, [1, 1, 1])
      const attended = heads[0].matMul(heads[1].transpose()).softmax().matMul(heads[2]).permute([0, 2, 1, 3]).reshape([TOKENS, WIDTH])
      return x.add(fr.nn.dropout(fr.nn.gelu(attended.matMul(w.mix)), 0.1))
    }, i), letters.gather(tokens))
    const loss = fr.nn.softmaxCrossEntropy(last.matMul(letters.transpose()), tokens).mean()
    loss.backward()
    fr.nn.adamUpdate(Object.values(fr.variables()), {lr: 0.01})
  }))
  step.run()
  step.run()
  const {memory, cycles} = fr.profile()
  return {...memory.categories, cycles, weights: layers[0].qkv.toArray(), homes: layers.map((w) => w.qkv.tileMapping().findIndex((parts) => parts.length > 0))}
}

const twoIpus = {tiles: 2, ipus: 2, replicas: 1}
const shared = train(twoIpus), split = train(twoIpus, (f, i) => fr.onIpu(i >> 1, f))
equal("each layer's weights lie on its IPU", split.homes.map((tile) => tile >> 1), [0, 0, 1, 1])
equal("layers that keep to an IPU use the links less", split.cycles.link < shared.cycles.link / 2, true)

const recomputed = train(twoIpus, (f, i) => fr.recompute(() => fr.onIpu(i >> 1, f)))
equal("recomputing trains to the same bits", recomputed.weights, split.weights)
equal("and keeps less", Math.max(...recomputed.temporaries) < Math.max(...split.temporaries), true)

const confined = train({tiles: 4, ipus: 1}, undefined, (f) => fr.onTiles(1, 3, f))
for (const bytes of [confined.variables, confined.temporaries, confined.vertexState, confined.exchangeCode]) {
  equal("nothing leaves the tiles", bytes.map((n) => n > 0), [false, true, true, false])
}

// The second layer's input gradient feeds a bias's sum and two matmuls on the first IPU.
fr.reset(twoIpus)
const [bias, first, second] = [[16], [16, 16], [16, 16]].map((shape, i) => fr.variable(`w${i}`, {shape, init: 0.5}))
const hidden = fr.onIpu(0, () => fr.ones([8, 16]).startGrad().matMul(first).add(bias))
fr.onIpu(1, () => hidden.matMul(second).sum().backward())
const onLinks = () => fr.profile().steps.filter((s) => s.kind === "link")
equal("a gradient crosses the links once", onLinks().filter((s) => s.op === "add").map((s) => s.bytes), [8 * 16 * 4])
equal("and arrives whole", bias.grad().toArray(), Array(16).fill(8 * 16 * 0.5))

const linkSteps = onLinks().length
fr.nn.adamUpdate([bias], {lr: 0.1})
equal("a variable's counter lies on its IPU", onLinks().length, linkSteps)
fr.nn.adamUpdate([bias, first, second], {lr: 0.1})
equal("each variable keeps its own count", [0, 1, 2].map((i) => fr.variables()[`w${i}/adamStep`].item()), [2, 1, 1])
equal("a call works out its step sizes in one step", fr.profile().steps.filter((s) => s.codelets.includes("AdamStepSize")).length, 2)
