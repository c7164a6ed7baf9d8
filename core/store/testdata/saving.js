// A file never silently holds less than it was asked to. The argument is a folder to write in.

const {equal, refused} = require("../../../internal/enginetest/js/expect.js")

const path = `${fr.args[0]}/x.npz`
const mine = fr.replicaIndex() + 5
const shared = mine.allReduce()

refused(() => fr.io.save(path, {shared, mine}), /differs between replicas 0 and 1[^]*\{replica: 0\}/)
fr.io.save(path, {mine}, {replica: 1})
equal("the chosen replica", fr.io.load(path).mine.toArray(), 6)
fr.io.save(path, {shared})
equal("equal replicas need no choice", fr.io.load(path).shared.toArray(), 11)
equal("init gives all replica 0's value", fr.variable("v", {...mine.spec, init: mine}).item({replica: 1}), 5)
