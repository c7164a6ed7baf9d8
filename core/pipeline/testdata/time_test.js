// A pipeline's time against the closed forms for its schedule.

const {equal, near, range} = require("../../../internal/enginetest/js/expect.js")

// Stages of equal steps, whose results are one number, so that the copies take next to no time.
function run(depths, options) {
  fr.reset({tiles: 2, ipus: depths.length, replicas: 1})
  const stages = depths.map((depth, i) => (carried = fr.ones([])) => {
    if (i === 0) fr.countSamples(3)
    const w = fr.variable(`w${i}`, {shape: [1024]})
    return range(depth).reduce((x) => x.sin(), w + carried).sum()
  })
  fr.pipeline(stages, options).run()
  return fr.profile()
}
const cycles = (...args) => run(...args).cycles.total

const alone = cycles([4], {microBatches: 1})
near("G micro batches on N stages take G + N − 1 turns", cycles([4, 4, 4, 4], {microBatches: 6}) / alone, 9, 0.02)
near("with fewer micro batches than stages too", cycles([4, 4, 4, 4], {microBatches: 2}) / alone, 5, 0.02)
const perTurn = (depths, options) => (cycles(depths, {...options, microBatches: 12}) - cycles(depths, {...options, microBatches: 8})) / 4
near("the slowest stage sets the pace", perTurn([1, 4, 2], {}) / alone, 1, 0.02)

const {throughput, cycles: {total}, target} = run([1, 1], {microBatches: 5})
equal("every sample is counted", throughput.samples, 15)
near("samples a second", throughput.samplesPerSecond * total / target.clockHz, 15, 1e-9)

const reading = (overlapIo) => {
  fr.reset({tiles: 64, ipus: 1})
  fr.connect("x", () => new Float32Array(16384))
  fr.pipeline([() => { fr.input("x", {shape: [16384]}); fr.onTiles(0, 8, () => fr.ones([2048]).sin()) }], {microBatches: 8, overlapIo}).run()
  const {cycles, steps} = fr.profile()
  const time = (kind) => steps.filter((s) => s.kind === kind).reduce((sum, s) => sum + s.cycles, 0)
  return {total: cycles.total, host: time("host"), compute: time("compute")}
}
const [inTurn, overlapped] = [false, true].map(reading)
equal("without overlapIo, transfers and compute add up", inTurn.total >= inTurn.host + inTurn.compute, true)
equal("with it, most of the shorter is hidden",
  overlapped.total < overlapped.host + overlapped.compute - Math.min(overlapped.host, overlapped.compute) / 2, true)

fr.reset({tiles: 1, ipus: 2})
equal("no samples, no throughput", fr.profile().throughput, undefined)
fr.forN(3, () => fr.countSamples(2))
fr.if(fr.replicaIndex() > 0, () => fr.countSamples(1))
fr.program(() => { fr.ones([1]) }).run()
equal("a pass counts over all its lines and replicas", fr.profile().throughput.samples, 13)
fr.run()
equal("and the next pass starts afresh", fr.profile().throughput.samples, 13)
