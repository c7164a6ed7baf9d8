// Whole models on real chips: whether they fit, and their samples a second.
// Those marked `slow` are built only if the script's argument is "all".

const {compare, operand} = require("./point.js")
const {bert, gpt2, resnet, vit, profileOf} = require("./networks.js")

const lamb = () => fr.optim.lamb({lr: 1e-4, state: "remote", sharded: true})
const adamW = () => fr.optim.adamW({lr: 1e-4, state: "remote", sharded: true})
const sgd = () => fr.optim.sgd({lr: 0.1, momentum: 0.9})

const pod16 = {target: "bow", ipus: 4, replicas: 4, slow: true}
const bertBase = {...pod16, network: bert, width: 768, layersOnIpu: [0, 4, 4, 4], batch: 32, microBatches: 512, optimizer: lamb}
const bertLarge = {...bertBase, width: 1024, layersOnIpu: [3, 7, 7, 7], batch: 8, microBatches: 2048, proportions: [0.15, 0.25]}
const resnetTraining = {network: resnet, target: "bow", optimizer: sgd}
const resnetInference = {network: resnet, target: "c600", foldsNorms: true}
const resnext = {network: resnet, target: "mk2", groups: 32, dtype: "float32", batch: 20}

const setUps = [
  {
    workload: "BERT base training, PopART, 16 IPUs", rate: 16391, source: "Results",
    ...bertBase, vocabulary: 30400, proportions: [0.28],
  },
  {
    workload: "BERT base training, PopTorch, 16 IPUs", rate: 15911, source: "Results",
    ...bertBase, proportions: [0.25], slow: false,
  },
  {workload: "BERT large training, PopART, 16 IPUs", rate: 5179, source: "Results", ...bertLarge, vocabulary: 30400},
  {
    workload: "GPT-2 small training, 16 IPUs", rate: 1059.68, source: "Argonne",
    ...pod16, network: gpt2, width: 768, layersOnIpu: [0, 4, 4, 4], batch: 1, microBatches: 2048, optimizer: adamW, proportions: [0.15],
  },
  {
    workload: "ResNet-50 training, TensorFlow, 16 IPUs", rate: 42029, source: "Results",
    ...resnetTraining, replicas: 16, batch: 20, microBatches: 6, proportions: [0.15], cuts: [1, 3, 4, 6, 8, 11], slow: true,
  },
  {
    workload: "ResNet-50 training, PopTorch, 4 IPUs", rate: 8125.8, source: "Argonne", hostBound: true,
    ...resnetTraining, replicas: 4, batch: 18, microBatches: 228, proportions: [0.16], cuts: Array.from({length: 17}, (_, i) => i),
  },
  {
    workload: "BERT base inference, batch 16", rate: 4817.2, source: "PopRT",
    network: bert, target: "c600", width: 768, layersOnIpu: [12], batch: 16, proportions: [0.4],
  },
  {
    workload: "ViT-B/16 inference, batch 8", rate: 2600.3, source: "PopRT",
    network: vit, target: "c600", width: 768, classes: 1000, batch: 8, proportions: [1], overlapIo: true,
  },
  {workload: "ResNet-50 inference, batch 1", rate: 3118.8, source: "PopRT", hostBound: true, ...resnetInference, batch: 1},
  {workload: "ResNet-50 inference, batch 32", rate: 13542, source: "ByteMLPerf", ...resnetInference, batch: 32, overlapIo: true},
  {
    workload: "ResNet-50 inference in FP8, batch 32", rate: 18851, source: "ByteMLPerf",
    ...resnetInference, batch: 32, overlapIo: true, float8: true,
  },
  {
    workload: "BERT large training, PopTorch, 4 IPUs", source: "Examples",
    ...bertLarge, target: "mk2", replicas: 1, microBatches: 8192,
  },
  {
    workload: "GPT-2 medium training, 16 IPUs", source: "Examples", slow: true,
    network: gpt2, target: "mk2", ipus: 8, replicas: 2, width: 1024, layersOnIpu: [0, 3, 3, 3, 3, 4, 4, 4], batch: 1,
    microBatches: 4096, optimizer: adamW, proportions: [0.3, 0.15],
  },
  {workload: "ResNeXt-50 inference, float32, batch 20, proportion 0.35", source: "Examples", ...resnext, proportions: [0.35]},
  {workload: "ResNeXt-50 inference, float32, batch 20, proportion 0.8", fits: false, source: "Examples", ...resnext, proportions: [0.8]},
  {
    workload: "ViT-B/16 inference, float32, batch 64", fits: false, tileBytes: 826928, source: "Comment",
    network: vit, target: "mk2", dtype: "float32", width: 768, classes: 10, batch: 64,
  },
]

/** `fits` and `tileBytes` are what was published. */
function compareMemory({workload, source, fits = true, tileBytes}, {memory}) {
  const needed = Math.max(...memory.allocated)
  compare({kind: "verdict", workload, source, publishedFits: fits, ourFits: memory.fits, ours: needed, capacity: fr.target.bytesPerTile})
  if (tileBytes) compare({kind: "report", workload: `${workload}: the tile that overflows`, source, published: tileBytes, ours: needed})
}

for (const setUp of setUps.filter(({slow}) => !slow || fr.args[0] === "all")) {
  const {workload, source, rate, hostBound} = setUp, profile = profileOf(setUp)
  compareMemory(setUp, profile)
  if (rate) compare({kind: "rate", workload, source, hostBound, published: rate, ours: profile.throughput.samplesPerSecond})
}

/** The product of matrices of the given sides, as in Poplar's fourth tutorial. */
function chain(...sides) {
  fr.reset({target: "mk2"})
  sides.slice(1).map((side, i) => operand(`m${i}`, [sides[i], side], "float32", fr.mapping.linear())).reduce((a, b) => a.matMul(b))
  return fr.profile()
}

compareMemory({workload: "Matmuls of 9000, 6000, 300, 200, float32", source: "Profiling", fits: false, tileBytes: 674752}, chain(9000, 6000, 300, 200))

for (const [side, dtype] of [[2944, "float32"], [2688, "float16"]]) {
  fr.reset({target: "mk1"})
  fr.matMul(operand("a", [side, side], dtype), operand("b", [side, side], dtype))
  compareMemory({workload: `Square matmul of ${side}, ${dtype}`, source: "Jia"}, fr.profile())
}

// Poplar's own reports, as means over the tiles.
const mean = (byTile) => byTile.reduce((a, b) => a + b) / byTile.length
{
  const setUp = {network: bert, target: "mk2", width: 1024, layersOnIpu: [24], batch: 1, sharesCode: false}
  const profile = profileOf(setUp), {categories} = profile.memory
  compareMemory({workload: "BERT large inference, batch 1", source: "PopLiner"}, profile)
  for (const [what, published, ours] of [
    ["exchange code", 18889, categories.exchangeCode], ["other code", 29042, categories.code], ["vertex state", 17297, categories.vertexState],
  ]) compare({kind: "code", workload: `BERT large inference: ${what}`, source: "PopLiner", published, ours: mean(ours)})
}
{
  const {allocated} = chain(800, 500, 400, 200).memory, workload = "Matmuls of 800, 500, 400, 200, float32: the mean tile, with gaps"
  compare({kind: "report", workload, source: "Profiling", published: 307309104 / 1472, ours: mean(allocated)})
}
