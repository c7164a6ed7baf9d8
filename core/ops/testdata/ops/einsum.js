// einsum, against a loop over every label.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {make, get} = require("../../../../internal/enginetest/js/reference.js")

const einsum = (equation) => (...arrays) => {
  const [inputs, [output]] = equation.split("->").map((side) => side.split(",").map((term) => [...term]))
  const sizes = {}
  inputs.forEach((labels, i) => labels.forEach((l, d) => (sizes[l] = Math.max(sizes[l] ?? 1, arrays[i].shape[d]))))
  const all = Object.keys(sizes), cells = make(output.map((l) => sizes[l]), () => ({total: 0}))
  make(Object.values(sizes), (index) => {
    const at = (labels) => labels.map((l) => index[all.indexOf(l)])
    get(cells, at(output)).total += arrays.reduce((product, a, i) => product * get(a, at(inputs[i])), 1)
  })
  return {shape: cells.shape, data: cells.data.map((cell) => cell.total)}
}

// Each equation, its shapes, and the same written out in full.
for (const [equation, shapes, full = equation] of [
  ["bhqd,bkd->bhkq", [[2, 3, 4, 5], [2, 3, 5]]],
  ["kj, ij", [[3, 4], [5, 4]], "kj,ij->ik"],
  ["iji->j", [[3, 2, 3]]],
  ["i,j,jkl->ki", [[3], [4], [4, 2, 2]]],
  ["...ij,...j->...i", [[2, 1, 3, 4], [3, 4]], "abij,bj->abi"],
]) test("einsum", shapes, einsum(full), {call: (...tensors) => fr.einsum(equation, ...tensors), slack: 4})
