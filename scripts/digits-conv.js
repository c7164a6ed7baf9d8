// Trains a small convolutional network on the same handwritten digits as digits.js, and shows how its layers are planned.

const [BATCH, EPOCHS] = [50, 10]

// Every fifth row is kept out of training.
const table = fr.io.load(`${__dirname}/data/digits.csv`).toArray()
const test = table.filter((_, row) => row % 5 === 0)
const train = table.filter((_, row) => row % 5 !== 0)
const batches = Math.floor(train.length / BATCH)

// A convolution's weights are [output channels, input channels, rows, columns].
const weights = (name, shape, inputs) => fr.variable(name, {shape, init: fr.randomNormal(0, Math.sqrt(2 / inputs), shape)})
const w1 = weights("w1", [16, 1, 3, 3], 9)
const w2 = weights("w2", [32, 16, 3, 3], 16 * 9)
const w3 = weights("w3", [32 * 4 * 4, 10], 32 * 4 * 4)
const b1 = fr.variable("b1", {shape: [16]})
const b2 = fr.variable("b2", {shape: [32]})
const b3 = fr.variable("b3", {shape: [10]})

// Reads some rows from a stream. Each is an image of 8 × 8 pixels with one channel, and then its digit.
function classify(stream, rows) {
  const [pixels, digit] = fr.input(stream, {shape: [rows, 65]}).split(1, [64, 1])
  const images = pixels.reshape([rows, 1, 8, 8]) / 16
  const edges = fr.scope("edges", () => fr.nn.conv(images, w1, {bias: b1, padding: "same"}).relu())
  const shapes = fr.scope("shapes", () => fr.nn.conv(edges, w2, {bias: b2, padding: "same"}).relu().maxPool(2))
  const logits = fr.scope("output", () => fr.matMul(shapes.reshape([rows, -1]), w3) + b3)
  return {logits, labels: digit.flatten().astype("uint32")}
}

fr.connect("train", new Float32Array(train.slice(0, batches * BATCH).flat()))
fr.forN(EPOCHS * batches, () => {
  const {logits, labels} = classify("train", BATCH)
  const loss = fr.nn.softmaxCrossEntropy(logits, labels).mean()
  loss.backward()
  fr.nn.adamUpdate([w1, b1, w2, b2, w3, b3], {lr: 0.01})
  fr.output("loss", loss)
})

const losses = fr.drain("loss")
for (const epoch of [1, 5, EPOCHS]) {
  const total = losses.slice((epoch - 1) * batches, epoch * batches).reduce((sum, loss) => sum + loss)
  console.log(`epoch ${epoch}: loss ${(total / batches).toFixed(4)}`)
}

fr.feed("test", test)
const {logits, labels} = classify("test", test.length)
const right = fr.eq(logits.argMax(), labels).sum().item()
console.log(`accuracy ${(100 * right / test.length).toFixed(1)}% on ${test.length} digits kept out of training`)

for (const view of [":plan w2", ":ops"]) {
  console.log(`\n${view}`)
  fr.command(view)
}
