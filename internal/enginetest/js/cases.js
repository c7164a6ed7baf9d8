// Collects the cases of one family of ops. Its file calls test for each, and check_op.js runs them.

const cases = []

// shapes are the operands', and reference gives the result from their float64 arrays. The options are:
//   call(...tensors)  makes the result; by default it is the op on the operands alone
//   positive          the operands are all above 0
//   slack             multiplies the tolerance
//   kinks             the gradient is not compared with finite differences, which would cross a kink
//   noGradient        the reason why a float result has no gradient
function test(op, shapes, reference, options = {}) {
  const call = (...tensors) => (op in fr.nn ? fr.nn[op] : fr[op])(...tensors)
  cases.push({op, shapes, reference, call, ...options})
}

// n indices below a bound, with repeats: on the host, and as a tensor.
const picks = (n, bound) => Array.from({length: n}, (_, i) => (i * i * 7 + 3) % bound)
const indices = (n, bound, shape = [n]) => fr.constant(picks(n, bound), {shape, dtype: "uint32"})

// The options for an op that changes its first operand. It is given a copy.
const inPlace = (change) => ({
  noGradient: "it works in place",
  call(t, ...rest) {
    const copy = t.stopGrad().clone()
    change(copy, ...rest)
    return copy
  },
})

module.exports = {cases, test, picks, indices, inPlace}
