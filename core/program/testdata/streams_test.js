// Streams, passes and recorded programs.

const {equal, refused} = require("../../../internal/enginetest/js/expect.js")

const scalar = {shape: []}
const total = fr.variable("total", scalar)
fr.output("before", total + 1)
const carried = fr.forN(2, (_, sum) => sum + fr.input("x", scalar), fr.constant(0))
total += carried
refused(() => carried.item(), /pending.*"x"[^]*fr.feed/)
fr.feed("x", 3)
refused(() => carried.item(), /pending/)
equal("a pass goes on from inside a loop, and has the outputs from before", fr.run({x: 4}), {before: 1})
equal("its results", [carried.item(), total.item(), fr.drain("before")], [7, 7, [1]])
refused(() => fr.run({y: 1}), /no stream named "y"/)
refused(() => fr.feed("before", 1), /output stream/)
refused(() => fr.output("x", total), /is an input/)
fr.connect("x", [10, 20, 30])
equal("an iterable", [fr.run().before, total.item()], [8, 37])
refused(() => fr.run(), /"x" ran dry/)
let calls = 0
fr.connect("x", () => ++calls * 100)
equal("a function, which lets main go on", [total.item(), calls], [167, 1])
refused(() => fr.connect("x", new Float32Array(0)), /whole number of items/)

fr.reset()
const seen = []
fr.connect("y", (value) => seen.push(value) && {any: "result"})
fr.forN(2, (i) => fr.output("y", i.broadcastTo([2])))
equal("a sink, connected before its stream is declared", [seen, fr.drain("y")], [[[0, 0], [1, 1]], []])
fr.connect("y", () => fr.ones([1]))
refused(() => fr.run(), /cannot make ops/)

fr.reset()
fr.feed("early", [1, 2, 3])
refused(() => fr.input("early", {shape: [2]}), /takes 2 values, but got 3[^]*fr.drain/)
equal("the item is still there", fr.input("early", {shape: [3]}).toArray(), [1, 2, 3])
const sum = fr.program(() => fr.output("sum", fr.input("a", scalar) + fr.input("b", scalar)))
refused(() => sum.run({b: 100}), /"a" ran dry/)
equal("a failed run leaves no input behind", sum.run({a: 1, b: 2}), {sum: 3})
refused(() => fr.forN(2, () => { sum.run() }), /fr.emit/)

// Replicas that branch alone read and write alone.
fr.reset({ipus: 2})
const echo = () => fr.output("out", fr.input("in", scalar))
fr.connect("in", [[1, 2], [3, 4]])
fr.if(fr.replicaIndex(), echo)
echo()
equal("each replica has its own place in a stream", fr.drain("out"), [[1, 2], [null, 4]])

fr.reset({ipus: 1})
const awaited = fr.input("awaited", scalar), doubling = fr.program(() => fr.output("doubled", awaited * 2))
refused(() => doubling.run(), /pending.*"awaited"/)
fr.feed("awiated", 4)
refused(() => fr.run(), /"awaited" ran dry[^]*"awiated" was fed/)
fr.feed("awaited", 4)
equal("a program can run once main has made its operands", doubling.run().doubled, 8)
