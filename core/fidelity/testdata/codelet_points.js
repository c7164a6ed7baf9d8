// Vertices in plain C++, against the same code in JavaScript. Their cycles are counted as they run, so these have data.

const {compare, operand} = require("./point.js")

const Dot = ipu.codelet("Dot", {
  fields: {row: "input", vector: "input", partial: "output"},
  compute({row, vector, partial}) {
    let total = 0
    for (let i = 0; i < row.length; i++) total += row[i] * vector[i]
    partial[0] = total
  },
})
const Add = ipu.codelet("Add", {
  fields: {partials: "input", result: "output"},
  compute({partials, result}) {
    let total = 0
    for (let i = 0; i < partials.length; i++) total += partials[i]
    result[0] = total
  },
})

// Each of 10,000 rows of 1,000 is cut in 7. The figure is the mean over 1,472 tiles, so one tile's share stands for all.
fr.reset({target: "mk2", tiles: 1})
const [pieces, rows, length] = [70000 / 1472, 10000 / 1472, 1000 / 7].map(Math.ceil)
const [piece, partials, results] = [[length], [7 * rows], [rows]].map((shape, i) => operand(`t${i}`, shape, "float32", fr.mapping.oneTile()))
const [dots, sums] = [ipu.computeSet(), ipu.computeSet()]
for (let i = 0; i < pieces; i++) dots.addVertex(Dot, {tile: 0, fields: {row: piece, vector: piece, partial: partials[i]}})
for (let i = 0; i < rows; i++) sums.addVertex(Add, {tile: 0, fields: {partials: partials.slice(0, 7 * i, 7 * i + 7), result: results[i]}})
fr.emit(ipu.Sequence(ipu.Execute(dots), ipu.Execute(sums)))
compare({
  workload: "10000 × 1000 matrix times vector in plain C++ vertices, compute on a tile",
  published: 28300, ours: fr.profile().cycles.compute, source: "Tutorial", setsConstant: true,
})
