// The two random states are independent, and the identical one stays identical.

const {equal, near, refused} = require("../../../internal/enginetest/js/expect.js")

fr.reset({ipus: 2})
const alike = (t) => t.data().join() === t.data({replica: 1}).join()
const draw = () => fr.randomUniform(0, 1, [64])

// Each quarter has the share 0.25, with a standard deviation of 0.003.
const weights = fr.randomNormal(0, 1, [20000])
const kept = fr.nn.dropout(weights, 0.5)
for (const replica of [0, 1]) {
  const share = (mask) => mask.sum().item({replica}) / 20000
  near("dropout does not follow the weights' signs", [share(kept > 0), share(kept < 0)], [0.25, 0.25], 0.012)
}
equal("dropout differs by replica", alike(kept), false)
equal("unless asked", alike(fr.rng.with("identical", () => fr.nn.dropout(weights, 0.5))), true)

fr.rng.setSeed(3)
const undisturbed = draw().data()
const noise = fr.variable("noise", {shape: [64]})
const half = fr.variable("half", {shape: [64], dtype: "float16", init: 1})
fr.rng.setSeed(3)
fr.nn.dropout(weights, 0.5)
fr.rng.stochasticRounding(true)
fr.if(fr.replicaIndex() > 0, () => { noise.assign(draw()); half += 0.3 })
fr.rng.stochasticRounding(false)
const next = draw()
equal("neither dropout nor a branch moves the identical state", [next.data(), alike(next)], [undisturbed, true])

fr.if(fr.constant(true), () => noise.assign(draw()))
equal("a branch that all take draws alike", alike(noise), true)

fr.rng.setSeed(3)
fr.if(fr.replicaIndex() > 0, () => fr.rng.with("identical", () => noise.assign(draw())))
equal("a branch follows fr.rng.with", noise.data({replica: 1}), undisturbed)

const recorded = fr.program(() => noise.assign(draw()))
refused(() => fr.rng.with("differing", () => recorded.run()), /inside its body/)
