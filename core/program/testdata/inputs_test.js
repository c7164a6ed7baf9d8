// No run uses another's input, and no source ends unnoticed.

const {equal, fails, refused} = require("../../../internal/enginetest/js/expect.js")

const scalar = {shape: []}
const flag = {shape: [], dtype: "bool"}
const labelIf = (wanted) => fr.if(wanted, () => fr.output("label", fr.input("l", scalar)))

const program = fr.program(() => labelIf(fr.input("train", flag)))
program.run({train: false, l: 1})
equal("a program's unread input is dropped", program.run({train: true, l: 2}).label, 2)

fr.feed("l", 3)
program.run({train: false, l: 4})
fails("an older item in the way", () => program.run({train: true, l: 5}), /older items of the stream "l"/)
equal("and that input is gone too", program.run({train: true, l: 6}).label, 6)

fr.reset()
labelIf(fr.input("train", flag))
fr.run({train: false, l: 1})
equal("main's unread input is dropped", fr.run({train: true, l: 2}).label, 2)

fr.reset()
fr.feed("a", 1)
fr.output("sum", fr.input("a", scalar) + fr.input("b", scalar))
fails("a pass that is past its read", () => fr.run({a: 10, b: 20}), /already read .*"a"/)
equal("the next pass is whole", fr.run({a: 100, b: 200}).sum, 300)

fr.reset({ipus: 2})
const some = fr.program(() => labelIf(fr.input("train", flag)))
equal("one replica reads", some.run({train: [true, false], l: 1}).label, [1, null])
equal("and the other does not lag", some.run({train: true, l: 2}).label, [2, 2])

fr.reset({ipus: 1})
const total = fr.variable("total", scalar)
fr.connect("x", [1, 2, 3])
fails("a list that ends", () => fr.forN(5, () => { total += fr.input("x", scalar) }), /"x" ran dry/)
equal("the turns before it have happened", total.item(), 6)
refused(() => fr.input("x", scalar), /"x" ran dry/)

fr.forN(2, () => { total += fr.input("y", scalar) })
fails("a source for a main that waits", () => fr.connect("y", () => undefined), /"y" ran dry/)
fr.connect("y", [10, 20])
equal("main goes on with a better one", total.item(), 36)
