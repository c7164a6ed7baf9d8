// frepl's side of each workload. workloads.py has the same ones in PyTorch.

const [HEADS, TURNS, RATE, SGD_RATE, WEIGHT_SCALE] = [4, 1000, 1e-4, 1e-3, 0.05]

/** @typedef {(...inputs: frepl.Tensor[]) => frepl.Tensor} Step */
/** @typedef {(arrays: frepl.HostArray[]) => () => frepl.Tensor} Workload */

const variable = (array, i) => fr.variable(`input${i}`, {shape: array.shape, dtype: array.dtype, init: array, requiresGrad: false})

/** @type {(step: Step) => Workload} */
const plain = (step) => (arrays) => {
  const inputs = arrays.map(variable)
  return () => step(...inputs)
}

/** The first two inputs are the batch, and the rest are trained. @type {(lossOf: Step) => Workload} */
const training = (lossOf) => (arrays) => {
  const batch = arrays.slice(0, 2).map(variable)
  const weights = arrays.slice(2).map((array, i) =>
    fr.variable(`weight${i}`, {shape: array.shape, init: array.data.map((x) => x * WEIGHT_SCALE)}))
  return () => {
    const loss = lossOf(...batch, ...weights)
    loss.backward()
    fr.nn.adamUpdate(weights, {lr: RATE})
    return loss
  }
}

/** @type {Step} */
function attention(x, qkv, mix) {
  const [tokens, width] = x.shape
  const heads = fr.matMul(x, qkv).reshape([tokens, 3, HEADS, -1]).permute([1, 2, 0, 3])
  const scores = fr.matMul(heads[0], heads[1].transpose()).div(Math.sqrt(width / HEADS))
  return fr.matMul(fr.matMul(scores.softmax(), heads[2]).permute([1, 0, 2]).reshape([tokens, width]), mix)
}

/** Each batch norm has a variance that undoes the growth from weights of variance 1. @type {Workload} */
function resNet(arrays) {
  const [images, ...weights] = arrays.map(variable)
  const norms = weights.slice(0, -1).map((w, i) => [1, 0.1, 0.2, w.numElements / w.shape[0]].map((init, j) =>
    fr.variable(`norm${i}/${j}`, {shape: [w.shape[0]], init, requiresGrad: false})))
  return () => {
    let next = 0
    const unit = (x, stride) => {
      const w = weights[next], [gamma, beta, mean, variance] = norms[next++]
      return fr.nn.batchNorm(fr.nn.conv(x, w, {stride, padding: w.shape[2] >> 1}), gamma, beta, mean, variance)
    }
    let x = unit(images, 2).relu().maxPool(3, {stride: 2, padding: 1})
    while (next < norms.length) {
      const stride = weights[next].shape[0] > x.shape[1] ? 2 : 1
      const branch = unit(unit(x, stride).relu(), 1)
      x = branch.add(stride > 1 ? unit(x, stride) : x).relu()
    }
    return fr.matMul(x.mean([2, 3]), weights[next])
  }
}

/** @type {Record<string, Workload>} */
const workloads = {
  matMul: plain((a, b) => fr.matMul(a, b)),
  matMulOfNew: plain((a, b) => fr.matMul(a.neg(), b.neg())),
  matMulLeftTransposed: plain((a, b) => fr.matMul(a.transpose(), b)),
  matMulRightTransposed: plain((a, b) => fr.matMul(a, b.transpose())),
  conv: plain((x, w) => fr.nn.conv(x, w, {padding: "same", groups: x.shape[1] / w.shape[1]})),
  resNet,
  add: plain((a, b) => a.add(b)),
  mul: plain((a, b) => a.mul(b)),
  addTransposed: plain((a, b) => a.add(b.transpose())),
  addInto: plain((a, b, out) => (out.assign(a.add(b)), out)),
  exp: plain((x) => x.exp()),
  gelu: plain((x) => fr.nn.gelu(x)),
  chain: plain((a, b) => a.mul(b).add(1).tanh().mul(a).sub(b)),
  mask: plain((x) => x.gt(0).astype("float32")),
  logSoftmax: plain((x) => x.logSoftmax()),
  logSoftmaxFirst: plain((x) => x.logSoftmax(0)),
  softmax: plain((x) => x.softmax()),
  layerNorm: plain((x, gamma, beta) => fr.nn.layerNorm(x, gamma, beta)),
  sumAll: plain((x) => x.sum()),
  sumFirst: plain((x) => x.sum(0)),
  sumSecond: plain((x) => x.sum(1)),
  sumLast: plain((x) => x.sum(-1)),
  maxSecond: plain((x) => x.reduceMax(1)),
  maxLast: plain((x) => x.reduceMax(-1)),
  argMax: plain((x) => x.argMax()),
  transposedCopy: plain((x) => x.transpose().copyToLinearTensor()),
  gather: plain((table, indices) => table.gather(indices)),
  l1distance: plain((a, b) => fr.l1distance(a, b)),
  l2distance: plain((a, b) => fr.l2distance(a, b)),
  sparseMatMul: ([dense, x]) => {
    const [weights, batch] = [fr.sparse.weights("weights", {shape: dense.shape, dense, batch: x.shape[1]}), variable(x, 1)]
    return () => fr.sparse.matMul(weights, batch)
  },
  addInLoop: plain((a, b) => fr.forN(TURNS, (_, x) => x.add(b), a)),
  addInPlaceInLoop: plain((a, b) => {
    fr.forN(TURNS, () => { a += b })
    return a
  }),
  trainNetwork: training((x, labels, w1, b1, w2, b2) =>
    fr.nn.softmaxCrossEntropy(fr.matMul(fr.nn.relu(fr.matMul(x, w1).add(b1)), w2).add(b2), labels).mean()),
  trainBlock: training((x, wanted, qkv, mix, up, down, gamma1, beta1, gamma2, beta2) => {
    x = x.add(attention(fr.nn.layerNorm(x, gamma1, beta1), qkv, mix))
    x = x.add(fr.matMul(fr.nn.gelu(fr.matMul(fr.nn.layerNorm(x, gamma2, beta2), up)), down))
    return x.sub(wanted).square().mean()
  }),
}

/** Saves what the third of some runs gives. */
function saveThirdResult(run, folder) {
  run()
  run()
  fr.io.save(`${folder}/result.npy`, run().result)
}

/** Records a workload, and returns the run to time. */
function prepare(name, folder) {
  const arrays = fr.io.load(`${folder}/inputs.npz`)
  const step = workloads[name](Object.keys(arrays).map((_, i) => arrays[`arr_${i}`]))
  const shown = fr.program(() => fr.output("result", step().astype("float32")))
  saveThirdResult(() => shown.run({}, {typed: true}), folder)
  const program = fr.program(step)
  return () => program.run()
}

/** The same for an ONNX file. As for the peers, a run includes handing over the input and taking the output. */
function prepareModel(path, trains, folder) {
  const model = fr.onnx.load(path)
  const x = fr.io.load(`${folder}/inputs.npz`).arr_0
  const program = fr.program(() => {
    const [out] = Object.values(model.call({x: fr.input("x", {shape: x.shape, dtype: x.dtype})}))
    fr.output("result", out)
    if (trains) {
      out.square().mean().backward()
      for (const weight of Object.values(model.variables)) {
        if (weight.requiresGrad) fr.nn.sgd(weight, SGD_RATE)
      }
    }
  })
  const run = () => program.run({x}, {typed: true})
  saveThirdResult(run, folder)
  return run
}
