// Three stages, of which the middle one has twice the work. A run takes 8 × 64 samples on each replica.
const work = (x) => x.sin()
fr.pipeline([
  () => { fr.countSamples(64); return work(fr.ones([64, 16])) }, (x) => work(work(x)), work,
], {microBatches: 8}).run()
