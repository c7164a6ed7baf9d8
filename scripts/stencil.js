// Heat spreads through a plate. Each tile owns a band of rows, and a hand-written codelet updates it.
// A vertex also asks for the row above and the row below its band: that halo is all that is exchanged.

const [SIZE, BANDS, STEPS, RATE] = [64, Math.min(16, fr.target.tiles), 100, 0.2]

// The plate has a cold edge, and starts as the slowest-cooling shape, whose decay is known exactly.
const mode = (i) => Math.sin(Math.PI * i / (SIZE + 1))
const start = Array.from({length: SIZE + 2}, (_, y) => Array.from({length: SIZE + 2}, (_, x) => mode(x) * mode(y)))

const firstRow = (band) => 1 + Math.floor(band * SIZE / BANDS)

function makePlate(name) {
  const plate = ipu.addVariable("float32", [SIZE + 2, SIZE + 2], name)
  ipu.setTileMapping(plate[0], 0)
  ipu.setTileMapping(plate[SIZE + 1], BANDS - 1)
  for (let band = 0; band < BANDS; band++) ipu.setTileMapping(plate.slice(0, firstRow(band), firstRow(band + 1)), band)
  plate.write(start)
  return plate
}

// A cell needs its neighbours' old values, so two buffers take turns. Updating one in place would give the
// same numbers, but each tile would first have to copy its band aside, and that costs cycles in every step.
const [plate, spare] = [makePlate("plate"), makePlate("spare")]

const Diffuse = ipu.codelet("Diffuse", {
  fields: {around: "input", band: "output"},
  compute({around, band}, {width, rate}) {
    for (let i = 0; i < band.length; i++) {
      const at = i + width, edge = i % width === 0 || i % width === width - 1
      const flow = around[at - 1] + around[at + 1] + around[at - width] + around[at + width] - 4 * around[at]
      band[i] = edge ? 0 : around[at] + rate * flow
    }
  },
  cycles: ({band}) => 20 + 8 * band.length,
})

function diffuse(name, from, to) {
  const set = ipu.computeSet(name)
  for (let band = 0; band < BANDS; band++) {
    const [begin, end] = [firstRow(band), firstRow(band + 1)]
    set.addVertex(Diffuse, {
      tile: band,
      fields: {around: from.slice(0, begin - 1, end + 1), band: to.slice(0, begin, end)},
      params: {width: SIZE + 2, rate: RATE},
    })
  }
  return ipu.Execute(set)
}
fr.emit(ipu.Repeat(STEPS / 2, ipu.Sequence(diffuse("there", plate, spare), diffuse("back", spare, plate))))

const decay = (1 - 4 * RATE * (1 - Math.cos(Math.PI / (SIZE + 1)))) ** STEPS
const errors = plate.toArray().flatMap((row, y) => row.map((heat, x) => Math.abs(heat - decay * start[y][x])))
console.log(`after ${STEPS} steps the heat is ${decay.toFixed(4)} of what it was; largest error ${Math.max(...errors).toExponential(1)}`)
console.log(`each step exchanges ${fr.profile().exchange.bytes / STEPS} bytes: 2 rows across each of ${BANDS - 1} borders`)
fr.command(":prog")
