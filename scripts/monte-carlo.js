// Estimates π by throwing darts on every tile. Each tile draws from its own generator, so nothing is
// exchanged until the counts are added up, and the device stops by itself once the estimate is good enough.

const [TILES, DARTS, WANTED_ERROR] = [fr.target.tiles, 50, 0.002]

const hits = fr.variable("hits", {shape: [TILES], dtype: "uint32"})
fr.mapping.setDefault(fr.mapping.custom((tile) => tile), [hits])

const Throw = ipu.codelet("Throw", {
  fields: {hits: "inout"},
  compute({hits}, {darts}, {random}) {
    for (let i = 0; i < darts; i++) if (random() ** 2 + random() ** 2 < 1) hits[0]++
  },
})
const round = ipu.computeSet("throw")
for (let tile = 0; tile < TILES; tile++) round.addVertex(Throw, {tile, fields: {hits: hits[tile]}, params: {darts: DARTS}})

const scalar = (name, init) => fr.variable(name, {shape: [], init, requiresGrad: false})
let [thrown, estimate, error] = [scalar("thrown", 0), scalar("estimate", 0), scalar("error", 1)]
fr.while(() => error > WANTED_ERROR, () => {
  fr.emit(ipu.Execute(round))
  thrown += TILES * DARTS
  const share = hits.sum().astype("float32") / thrown
  estimate.assign(4 * share)
  error.assign(4 * (share * (1 - share) / thrown).sqrt())
})

const {cycles, target} = fr.profile()
console.log(`π ≈ ${estimate.item().toFixed(4)} ± ${error.item().toFixed(4)} from ${thrown.item()} darts`)
console.log(`the model gives ${cycles.total} cycles: ${(1e6 * cycles.total / target.clockHz).toFixed(0)} µs on the chip`)
