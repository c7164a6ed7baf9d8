// fr.planning, and the errors of the simple layers.

const {equal, range, refused} = require("../../../internal/enginetest/js/expect.js")

// In float16, 2048 + 1 is 2048. So half partials lose the ones, each of which comes in a pass of its own.
const terms = range(64).map((i) => (i === 0 ? 2048 : i % 16 === 0 ? 1 : 0))
const [lossy, exact] = [2048, 2052] // 2051, rounded
fr.reset({tiles: 1})
const [row, ones] = [fr.constant([terms], "float16"), fr.ones([1, 64], "float16")]
const half = (f) => fr.planning({partials: "float16"}, f)
const dot = (options) => row.matMul(ones.transpose(), options).item()

equal("matMul", [dot(), half(dot), dot()], [exact, lossy, exact])
equal("an op's own option", half(() => dot({partials: "float32"})), exact)
equal("the innermost", half(() => fr.planning({partials: "float32"}, dot)), exact)
equal("an option that the innermost leaves out", half(() => fr.planning({availableMemoryProportion: 0.5}, dot)), lossy)
equal("float32 operands", half(() => row.astype("float32").matMul(fr.ones([64])).item()), 2051)
equal("a convolution", half(() => fr.nn.conv(row.expandDims(2), ones.expandDims(2)).item()), lossy)

const linear = fr.fn((x, w) => fr.nn.linear(x, w))
equal("a function", [linear(row, ones).item(), half(() => linear(row, ones).item())], [exact, lossy])

const x = fr.ones([1, 1], "float16").startGrad(), spread = () => fr.nn.linear(x, ones.transpose())
half(spread).backward(row)
equal("the gradient of what was made inside", x.grad().item(), lossy)
const outside = spread()
half(() => outside.backward(row))
equal("the gradient of what was made outside", x.grad().item(), exact)

const [a, b, c] = [fr.ones([2, 3]), fr.ones([3, 5]), fr.ones([5, 3])]
const [twice, thrice] = [fr.ones([2, 3, 3]), fr.ones([3, 3, 3])]
refused(() => fr.planning({partials: "int32"}, dot), /float32 or float16, not int32/)
refused(() => fr.planning({availableMemoryProportion: -1}, dot), /from 0 to 1, not -1/)
refused(() => twice.matMul(thrice), /\[2, 3, 3\] and b is \[3, 3, 3\].*equal or 1, and 2 meets 3/)
refused(() => fr.nn.linear(a, b), /x is \[2, 3\], so w must be \[out, 3\], not \[3, 5\][^]*x.matMul\(w\)/)
refused(() => fr.nn.linear(a, c, a), /bias must have the shape \[5\], not \[2, 3\]/)
refused(() => a.softmax(2), /no dimension 2/)
refused(() => fr.nn.gelu(a, {approximate: "fast"}), /"none" or "tanh", not "fast"/)
