// fr.mapping.blocks and fr.tileMap.

const {equal, refused, range, witnessFigures} = require("../../../internal/enginetest/js/expect.js")

const count = (shape) => shape.reduce((a, b) => a * b, 1)
const indexOf = (flat, shape) => shape.map((size, d) => Math.floor(flat / count(shape.slice(d + 1))) % size)
const owners = (t) => {
  const tiles = []
  t.tileMapping().forEach((intervals, tile) => intervals.forEach(([begin, end]) => { while (begin < end) tiles[begin++] = tile }))
  return tiles
}
const laidOut = (name, shape, mapping, dtype = "float32") => {
  const t = fr.variable(name, {shape, dtype})
  if (mapping) fr.mapping.setDefault(mapping, [t])
  t.write(range(count(shape)).map((i) => i + 1))
  return t
}

// Each element becomes a weighted sum of its neighbours within the halo, in any rank.
const Weigh = ipu.codelet("Weigh", {
  fields: {from: "input", to: "output"},
  compute({from, to}, {halo}, {shapes}) {
    const window = halo.map((width) => 2 * width + 1)
    for (let i = 0; i < to.length; i++) {
      to[i] = range(count(window)).reduce((sum, k) => {
        const at = indexOf(i, shapes.to).reduce((flat, index, d) => flat * shapes.from[d] + index + indexOf(k, window)[d], 0)
        return sum + (k + 1) * from[at]
      }, 0)
    }
  },
})

for (const [shape, grid, halo, dtype] of [
  [[7], [3], [3], "int8"], [[5, 7], [2, 3], [1, 1], "float32"], [[5, 4], [4], [2, 0], "int16"],
  [[3, 4, 3], [2, 2, 2], [1, 0, 1], "float32"], [[4, 3, 2], [2, 3], [1, 1, 0], "uint32"],
]) {
  fr.reset({tiles: 8})
  const blocks = fr.mapping.blocks(grid), from = laidOut("from", shape, blocks, dtype), to = fr.variable("to", {shape})
  const blockOf = (index, d) => range(grid[d]).findLast((part) => Math.floor(part * shape[d] / grid[d]) <= index[d])
  const tileOf = (flat) => grid.reduce((tile, parts, d) => tile * parts + blockOf(indexOf(flat, shape), d), 0)
  equal(`the blocks of ${shape}`, owners(from), range(count(shape)).map(tileOf))

  fr.tileMap(Weigh, {from, to}, {halo: {from: halo}, params: {halo}})
  const window = halo.map((width) => 2 * width + 1), fetched = new Set()
  const expected = range(count(shape)).map((i) => range(count(window)).reduce((sum, k) => {
    const at = indexOf(i, shape).map((index, d) => index + indexOf(k, window)[d] - halo[d])
    if (at.some((index, d) => index < 0 || index >= shape[d])) return sum
    const flat = at.reduce((flat, index, d) => flat * shape[d] + index, 0)
    if (tileOf(flat) !== tileOf(i)) fetched.add(`${flat} to ${tileOf(i)}`)
    return sum + (k + 1) * (flat + 1)
  }, 0))
  equal(`a halo of ${halo} on ${shape}`, to.data(), expected)
  equal("an output without a layout follows the input", owners(to), owners(from))
  equal("only the halo moves", fr.profile().exchange.bytes, fetched.size * {int8: 1, int16: 2}[dtype] || fetched.size * 4)
  witnessFigures()
}

fr.reset({tiles: 4})
const Copy = ipu.codelet("Copy", {fields: {from: "input", to: "output"}, compute({from, to}) { to.set(from) }})
const rows = laidOut("rows", [4, 4], fr.mapping.blocks([4])), columns = laidOut("columns", [4, 4], fr.mapping.blocks([1, 4]))
const scattered = laidOut("scattered", [4, 4], fr.mapping.custom((i) => i % 3))
fr.tileMap(Copy, {from: rows.transpose(), to: columns})
equal("a view", [columns.toArray(), fr.profile().exchange.bytes], [rows.transpose().toArray(), 0])
fr.tileMap(Copy, {from: columns, to: scattered})
equal("fields of one shape get the same elements, wherever they lie", scattered.toArray(), columns.toArray())

const Total = ipu.codelet("Total", {
  fields: {from: "input", to: "output"},
  compute({from, to}, {scale}) { to[0] = scale * from.reduce((a, b) => a + b) },
})
const totals = laidOut("totals", [4], fr.mapping.blocks([4])), params = {scale: 2}
const twice = fr.program(() => { fr.tileMap(Total, {from: rows, to: totals}, {params}) })
params.scale = 0
twice.run()
equal("a field of another shape gives the tile's own part; params are copied", totals.toArray(), [20, 52, 84, 116])

const small = laidOut("small", [2], fr.mapping.blocks([2]))
refused(() => fr.tileMap(Total, {from: small, to: totals}), /tile 2 has part of the field to, but none of from/)
refused(() => fr.tileMap(Total, {from: rows, to: small}), /tile 2 has part of the field from, but none of to/)
refused(() => fr.tileMap(Copy, {from: rows, to: scattered}, {halo: {from: 1}}), /not blocks[^]*fr.mapping.blocks/)
refused(() => fr.tileMap(Copy, {from: rows, to: columns}, {halo: {to: 1}}), /only an input/)
refused(() => fr.tileMap(Copy, {from: rows, to: columns}, {halo: {form: 1}}), /did you mean from/)
refused(() => fr.tileMap(Copy, {from: rows, to: columns}, {halo: {from: [1]}}), /1 widths/)
refused(() => fr.tileMap(Copy, {from: rows, to: columns}, {halo: {from: -1}}), /halo/)
refused(() => fr.tileMap(Copy, {from: rows, to: columns}, {halo: {from: 1e9}}), /elements/)
refused(() => fr.tileMap(Copy, {from: rows}), /field to of Copy is missing/)
const fixed = fr.constant([1, 2, 3, 4])
refused(() => fr.tileMap(Copy, {from: totals, to: fixed}), /constant/)
refused(() => fr.tileMap(ipu.codelet("Look", {fields: {x: "input"}, compute() {}}), {x: rows}), /no output/)
refused(() => fr.tileMap(ipu.codelet("Two", {fields: {a: "inout", b: "inout"}, compute() {}}), {a: rows, b: rows}), /two fields/)
const lazy = fr.variable("lazy", {shape: [2, 8]})
for (const [grid, pattern] of [[[2, 4], /8 blocks.*4 tiles/], [[4], /cannot be cut/], [[1, 1, 1], /cannot be cut/], [[0], /at least 1/], [[], /empty/]]) {
  refused(() => fr.mapping.setDefault(fr.mapping.blocks(grid), [lazy]), pattern)
}
