// Bad input names the shapes and the fix, and leaves the graph as it was.

const {refused} = require("../../../internal/enginetest/js/expect.js")

const {conv, convTranspose, maxPool, avgPool, adaptiveAvgPool, resize} = fr.nn
const zeros = (...shape) => fr.zeros(shape)
const [x, w, picture] = [zeros(2, 6, 8, 8), zeros(4, 6, 3, 3), zeros(1, 32, 32, 3)]
const [fewer, third, rgb, kernelFirst] = [zeros(4, 5, 3, 3), zeros(6, 2, 3, 3), zeros(8, 3, 5, 5), zeros(5, 5, 3, 8)]
const [half, flat, single, three] = [w.astype("float16"), zeros(8, 8), zeros(6, 8, 8), zeros(3)]
const [uneven, whole] = [zeros(5, 3, 3, 3), x.astype("int32")]

refused(() => conv(x, fewer), /\[2, 6, 8, 8\].*\[4, 5, 3, 3\].*6 channels and the weights take 5[^]*make w \[4, 6, 3, 3\]/)
refused(() => conv(x, third), /or pass {groups: 3}/)
refused(() => conv(x, w, {groups: 4}), /6 in each of 4 groups[^]*a number of groups that divides 6/)
refused(() => conv(x, uneven, {groups: 2}), /2 groups do not divide the 5 output channels/)
refused(() => conv(x, w, {groups: 0}), /groups must be at least 1/)
refused(() => conv(picture, rgb), /channels are last.*permute\(\[0, 3, 1, 2\]\)/)
refused(() => conv(picture, kernelFirst), /permute\(\[0, 3, 1, 2\]\).*permute\(\[3, 2, 0, 1\]\)/)
refused(() => conv(single, w), /same rank[^]*expandDims\(0\)/)
refused(() => conv(x, half), /dtypes must be equal/)
refused(() => conv(x, w, {bias: three}), /\[3\], but the result is \[2, 4, 6, 6\][^]*the shape \[4\]/)
refused(() => conv(x, w, {dilation: 5}), /a window covers 11 along dimension 2, which has only 8[^]*padding of at least 2/)
refused(() => conv(x, w, {stride: [1, 1, 1]}), /stride is a list of 3.*\[8, 8\][^]*a list of 2/)
refused(() => conv(x, w, {stride: 0}), /stride must be at least 1/)
refused(() => conv(x, w, {stride: 2 ** 40}), /stride must be at most/)
refused(() => conv(x, w, {padding: -1}), /padding must be at least 0/)
refused(() => conv(x, w, {padding: [[1, 2, 3], 0]}), /one number or \[before, after\]/)
refused(() => conv(x, w, {padding: "full"}), /"same" or "valid"/)
refused(() => conv(x, w, {padding: "same", stride: 2}), /a stride of 2 cannot[^]*such as 1/)
refused(() => conv(x, w, {partials: "float16"}), /partials can be/)
refused(() => conv(x, w, {availableMemoryProportion: 2}), /from 0 to 1/)

refused(() => convTranspose(x, w), /the weights take 4[^]*its input channels come first/)
refused(() => convTranspose(x, third, {groups: 4}), /4 groups do not divide the 6 input channels/)
refused(() => convTranspose(x, third, {stride: 2, outputPadding: 2}), /must be less than the stride, 2/)
refused(() => convTranspose(x, third, {padding: 5}), /leaves nothing of the 10 results/)

refused(() => maxPool(flat, 2), /\[batch, channels, …\][^]*reshape\(\[1, 1, 8, 8\]\)/)
refused(() => maxPool(whole, 2), /needs float32 or float16/)
refused(() => maxPool(picture, 4), /covers 4 along dimension 3[^]*channels are last/)
refused(() => avgPool(x, 2, {padding: 2}), /nothing but padding/)
refused(() => adaptiveAvgPool(x, 0), /size must be at least 1/)
refused(() => resize(x, 4, {mode: "bilinear"}), /use "linear"/)
refused(() => resize(x, 4, {alignCorners: true}), /add {mode: "linear"}/)
