const total = fr.variable("total", {shape: [2]})
const step = fr.program(() => { total += fr.input("queued", {shape: [2]}) + fr.input("round", {shape: []}) + fr.input("once", {shape: []}); fr.output("out", total) })
for (let i = 1; i <= 5; i++) fr.feed("queued", [i, -i])
fr.connect("round", new Float32Array([10, 20, 30]))
fr.connect("once", (function* () { for (let i = 1; ; i++) yield 100 * i })())
fr.feed("early", 7)
step.run()
const waiting = fr.input("main", {shape: []}) * 2
total += waiting
// %%
fr.feed("queued", [5, 5]); step.run({round: 5})
fr.feed("main", 4)
fr.forN(2, () => fr.emit(step))
const early = fr.input("early", {shape: []})
fr.drain("out")
fr.connect("round", () => 1); fr.connect("out", () => {})
step.run()
