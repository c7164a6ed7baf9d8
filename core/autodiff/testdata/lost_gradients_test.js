// A gradient is right, or backward names the line that is in the way.

const {equal, near, refused} = require("../../../internal/enginetest/js/expect.js")

let declared = 0
const variable = (shape, init, requiresGrad = true) => fr.variable(`v${declared++}`, {shape, init, requiresGrad})
const gradient = (root, t) => { root.sum().backward(); return t.grad().toArray() }
const index = () => fr.constant([0], "uint32"), yes = () => fr.constant(true)

const tied = variable([2, 2], [[1, 2], [3, 4]])
for (const hoisted of [tied.transpose(), fr.concat([tied[0], tied[1]], 0).reshape([2, 2]).permute([1, 0])]) {
  const step = fr.program(() => {
    fr.ones([1, 2]).matMul(tied).matMul(hoisted).sum().backward()
    fr.output("tied", tied.grad())
  })
  equal("a view made outside the body passes its share on", step.run().tied, [[8, 12], [8, 12]])
}

const Put = () => ipu.codelet("Put", {fields: {from: "input", to: "inout"}, compute({from, to}) { to.set(from) }})

// Every way to write one [1, 2] tensor into another.
const writes = {
  assign: (to, from) => to.assign(from),
  "assign to a view": (to, from) => to[0][1].assign(from[0][1]),
  scatterAdd: (to, from) => fr.scatterAdd(to, index(), from),
  dynamicUpdate: (to, from) => fr.dynamicUpdate(to, 0, from[0]),
  Copy: (to, from) => fr.emit(ipu.Copy(from, to)),
  "a Copy that is run": (to, from) => ipu.Copy(from, to).run(),
  CrossReplicaCopy: (to, from) => fr.emit(ipu.CrossReplicaCopy(from, to, {0: 0})),
  "a codelet": (to, from) => {
    const set = ipu.computeSet()
    set.addVertex(Put(), {tile: 0, fields: {from, to}})
    fr.emit(ipu.Execute(set))
  },
  "a buffer": (to, from) => {
    const buffer = fr.buffer(`b${declared++}`, {shape: [1, 2]})
    buffer.write(from, index())
    to.assign(buffer.read(index()))
  },
  "a host function": (to, from) => fr.emit(ipu.Call(ipu.hostFunction("same", (x) => [x]), [from], [to])),
  if: (to, from) => fr.if(yes(), () => to.assign(from * 1)),
  switch: (to, from) => fr.switch(index()[0], {0: () => to.assign(from)}),
  forN: (to, from) => fr.forN(2, () => fr.if(yes(), () => to.assign(from))),
  "a program": (to, from) => fr.program(() => to.assign(from)).run(),
  "a function": (to, from) => fr.fn((a, b) => { a.assign(b) })(to, from),
  "a function that captures it": (to, from) => fr.fn((b) => { to.assign(b) })(from),
}

for (const [name, write] of Object.entries(writes)) {
  fr.reset()
  const w = variable([1, 2], [1, 2])
  const result = w * 2, before = result * 3
  write(result, fr.zeros([1, 2]))
  const after = result.transpose() + 1
  refused(() => after.backward(), /lost_gradients_test.js:\d+, which has overwritten a result in place/)
  equal(`what was made before ${name} keeps its gradient`, gradient(before, w), [[6, 6]])

  for (const target of [fr.zeros([1, 2]), variable([1, 2]), variable([1, 2], 0, false)]) {
    const early = target.transpose()
    write(target, w * 5)
    for (const root of [target + w, early.exp().transpose() + w, fr.concat([target, w], 0)]) {
      refused(() => root.backward(), /would miss what goes through \w+ at .*lost_gradients_test.js:\d+/)
    }
    equal(`stopGrad accepts the cut of ${name}`, gradient(target.stopGrad().transpose().sum() + w, w), [[1, 1]])
    target.assign(0)
    equal(`a whole write ends the cut of ${name}`, gradient(target + w, w), [[1, 1]])
    write(target, (w * 5).stopGrad())
    equal(`${name} of a stopGrad cuts nothing`, gradient(target + w, w), [[1, 1]])
  }
}

const sums = [
  (sum, x) => { sum += x }, (sum, x) => { sum -= x }, (sum, x) => { sum *= x }, (sum, x) => sum.assign(sum + x),
  (sum, x) => { sum *= 0; sum += x }, (sum, x) => sum.assign((sum * 0.5 + x).tanh()),
]
for (const add of sums) {
  const w = variable([], 2), sum = variable([], 1), copy = variable([])
  add(sum, w * 3)
  copy.assign(sum.stopGrad() * 2)
  equal("a copy of a stopGrad", gradient(copy + w, w), 1)
  copy.assign(sum * 2)
  for (const root of [sum + w, copy + w]) refused(() => root.backward(), /would miss/)
  equal("a variable is still a leaf", gradient(sum * 4, sum), 4)
  refused(() => w.grad(), /does not depend on it.*through \w+ at/)
}

const averages = [
  (mean, w) => mean.assign(0.75 * mean + 0.25 * w),
  (mean, w) => { mean += (w - mean) / 4 },
  (mean, w) => { mean -= 0.25 * (mean - w) },
  (mean, w) => { mean *= 0.75; mean += 0.25 * w },
  (mean, w) => { const keep = fr.constant(0.75); mean.assign(mean * keep + w * (1 - keep)) },
]
for (const average of averages) {
  for (const requiresGrad of [true, false]) {
    for (const turns of [(step) => { step(); step() }, (step) => fr.forN(2, step)]) {
      const w = variable([], 8), mean = variable([], 0, requiresGrad)
      turns(() => {
        w *= 0.5
        ;((w - mean) ** 2).backward()
        w.assign(w - 0.25 * w.grad())
        average(mean, w)
      })
      near("decay, an update and a moving average", [w.item(), mean.item(), gradient(w * mean, w)], [0.75, 0.5625, 0.5625], 1e-6)
    }
  }
}

fr.reset()
const weight = variable([], 2), state = variable([], 1, false)
for (const want of [1, 2]) {
  const next = state * weight
  equal("state that is carried past an update", gradient(next, weight), want)
  state.assign(next)
  weight -= 0.5
}
fr.program(() => state.assign(weight * 2))
equal("a program that has not run cuts nothing", gradient(state + weight, weight), 1)

const untouched = variable([2], 0)
const later = fr.program(() => { (weight * 100).backward() })
for (const run of [() => later.run(), () => fr.emit(later), () => fr.forN(1, () => fr.emit(later))]) {
  equal("recording a backward leaves main's gradient", gradient(weight * 5 + untouched.sum(), weight), 5)
  run()
  refused(() => weight.grad(), /a later backward, at .*lost_gradients_test.js:\d+/)
  equal("a gradient that the later backward did not reach", untouched.grad().toArray(), [1, 1])
}

const level = variable([4], [1, 1, 0, 1]), other = variable([4], [1, 2, -1, 1])
equal("max of a tensor and itself", gradient(fr.max(level, level), level), [1, 1, 1, 1])
equal("ties in max", [gradient(fr.max(level, other), level), other.grad().toArray()], [[0.5, 0, 1, 0.5], [0.5, 1, 0, 0.5]])
equal("ties in min", gradient(fr.min(level, other), level), [0.5, 1, 0, 0.5])
near("ties in reduceMax", gradient(level.reduceMax(), level), [1 / 3, 1 / 3, 0, 1 / 3], 1e-6)
equal("ties in reduceMin", gradient(other.reshape([2, 2]).abs().reduceMin(1), other), [1, 0, -0.5, 0.5])
equal("clamp passes all of the gradient at its bounds", gradient(level.clamp(0, 1), level), [1, 1, 1, 1])
equal("relu passes all of it at 0", gradient(fr.nn.relu(level), level), [1, 1, 1, 1])
const many = fr.variable("many", {shape: [131072], dtype: "float16"})
many.reduceMax().backward(4096)
equal("more ties than float16 can count", many.grad().data()[0], 1 / 32)
