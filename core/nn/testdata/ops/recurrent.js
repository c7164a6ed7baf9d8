// LSTM and GRU, from the equations in PyTorch's manual.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {make, get, matMul, permute} = require("../../../../internal/enginetest/js/reference.js")

const sigmoid = (x) => 1 / (1 + Math.exp(-x))
const zeros = {shape: [], data: [0]}

// A cell makes one unit's next states from its earlier ones, and its gates' terms from the input and from h.
function lstmCell([, c], fromInput, fromHidden) {
  const gate = (i) => fromInput(i) + fromHidden(i)
  const next = sigmoid(gate(1)) * c + sigmoid(gate(0)) * Math.tanh(gate(2))
  return [sigmoid(gate(3)) * Math.tanh(next), next]
}

function gruCell([h], fromInput, fromHidden) {
  const [reset, update] = [0, 1].map((i) => sigmoid(fromInput(i) + fromHidden(i)))
  return [(1 - update) * Math.tanh(fromInput(2) + reset * fromHidden(2)) + update * h]
}

// Gives the output, with the last states as further steps.
function layer(cell, {x, weightIh, weightHh, biasIh = zeros, biasHh = zeros, firsts, reverse}) {
  const [steps, batch] = x.shape, size = weightHh.shape[1], output = []
  const ofInput = matMul(x, permute(weightIh, [1, 0]))
  let states = firsts.map((first) => make([batch, size], (index) => get(first, index)))
  for (let turn = 0; turn < steps; turn++) {
    const t = reverse ? steps - 1 - turn : turn
    const ofHidden = matMul(states[0], permute(weightHh, [1, 0]))
    const next = make([batch, size], ([n, j]) => cell(states.map((state) => get(state, [n, j])),
      (gate) => get(ofInput, [t, n, gate * size + j]) + get(biasIh, [gate * size + j]),
      (gate) => get(ofHidden, [n, gate * size + j]) + get(biasHh, [gate * size + j])))
    states = states.map((_, i) => ({shape: next.shape, data: next.data.map((unit) => unit[i])}))
    output[t] = states[0]
  }
  return {shape: [steps + states.length, batch, size], data: [...output, ...states].flatMap(({data}) => data)}
}

const joined = ({output, ...lasts}) => fr.concat([output, fr.stack(Object.values(lasts), 0)], 0)

for (const [op, cell, gates, states] of [["lstm", lstmCell, 4, 2], ["gru", gruCell, 3, 1]]) {
  const units = 2 * gates, weights = [[units, 3], [units, 2]]
  test(op, [[3, 2, 3], ...weights, [units], [units], ...Array(states).fill([2, 2])],
    (x, weightIh, weightHh, biasIh, biasHh, ...firsts) =>
      layer(cell, {x, weightIh, weightHh, biasIh, biasHh, firsts, reverse: true}),
    {
      call: (x, weightIh, weightHh, biasIh, biasHh, h0, c0) =>
        joined(fr.nn[op](x, {weightIh, weightHh, biasIh, biasHh, h0, ...(op === "lstm" ? {c0} : {}), reverse: true})),
      slack: 4,
    })
  test(op, [[2, 1, 3], ...weights],
    (x, weightIh, weightHh) => layer(cell, {x, weightIh, weightHh, firsts: Array(states).fill(zeros)}),
    {call: (x, weightIh, weightHh) => joined(fr.nn[op](x, {weightIh, weightHh})), slack: 4})
}
