// What finite differences cannot see: ties, zeros, NaN, integers, empty tensors and bad input.

const {equal, refused} = require("../../../internal/enginetest/js/expect.js")

const c = fr.constant, is = (t, want) => equal(t.name, t.toArray(), want)

is(c([0.5, 1.5, 2.5, -1.5]).round(), [0, 2, 2, -2])
is(c([-2, 0, NaN]).sign(), [-1, 0, 0])
is(c([-7, 0, 9], "int8").sign(), [-1, 0, 1])
is(c([2 ** -40]).log1p(), [2 ** -40])
is(c([2 ** -40]).expm1(), [2 ** -40])
is(c([2, 1, NaN, 1]).argMin(), 2)
is(c([2, -128, 5, -128], "int8").argMin(), 1)
is(c([1, NaN, -0, 0, -Infinity]).sort().indices, [4, 2, 3, 0, 1])
is(c([true, false, true]).cumSum(0), [1, 1, 2])
is(c([100, 100], "int8").cumSum(0), [100, 200])
is(c([2, -3, 4], "int32").prod(), -24)
is(fr.einsum("ij,j", c([[1, 2], [3, 4]], "int32"), c([5, 6], "int32")), [17, 39])
is(fr.arange(5).pad([[-2, 2]], {mode: "wrap"}), [2, 3, 4, 2, 3])

// Float16 would stop counting at 2,048.
is(fr.ones([4096], "float16").cumSum(0)[4095], 4096)

const empty = fr.zeros([2, 0])
is(empty.prod(1), [1, 1])
for (const t of [empty.cumSum(1), empty.sort().values, empty.flip(1), empty.roll(1, 1), empty.tril()]) is(t, [[], []])

const factors = c([[2, 3, 4], [0, 3, 4], [0, 0, 4]]).startGrad()
factors.prod(1).backward()
is(factors.grad(), [[12, 8, 6], [12, 0, 0], [0, 0, 0]])

const v = fr.variable("v", {shape: [6]})
v.flip(0).slice(0, 0, 6, 2).assign(c([1, 2, 3]))
is(v, [0, 3, 0, 2, 0, 1])

const x = fr.ones([2, 3])
equal("allClose", [
  x.allClose(1), x.allClose([[1], [1.000001]]), fr.allClose([Infinity], [Infinity]), x.allClose(1.1, {atol: 0.2}),
], [true, true, true, true])
equal("not close", [
  x.allClose([1, 1, 1.001]), fr.allClose([NaN], [NaN]), fr.allClose([1], [Infinity]), fr.allClose(1, 0, {rtol: 9}),
], [false, false, false, false])

refused(() => x.allClose([1, 1]), /\[2, 3\] and \[2\] do not broadcast/)
refused(() => x.transpose(0), /two dimensions/)
refused(() => x.slice(1, 0, 3, -1), /at least 1, not -1/)
refused(() => fr.stack([x, v], 0), /\[2, 3\] and another is \[6\]/)
refused(() => x.pad([[1, 1]]), /each of the 2 dimensions/)
refused(() => x.pad([[2, 0], [0, 0]], {mode: "reflect"}), /at least 3 elements in dimension 0, but there are 2/)
refused(() => x.pad([[0, 0], [-2, -2]]), /crops more than the 3/)
refused(() => v.tril(), /last two dimensions/)
refused(() => fr.einsum("ij,jk", x, x), /j stands for the sizes 3 and 2/)
refused(() => fr.einsum("ij->k", x), /k, which no operand has/)
refused(() => fr.einsum("i", x), /names 1 dimensions/)
refused(() => fr.einsum("ij,jk", x), /2 operands, but the call has 1/)
