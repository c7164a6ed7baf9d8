// The two FP8 formats against a closed form and PyTorch, and in files. The first argument is a folder to write in.
// A second, "freeze", wrote testdata/checkpoint1_float8.safetensors, which every later release must load.

const {equal, near, range, refused} = require("../../internal/enginetest/js/expect.js")

const torch = fr.io.load("files/testdata/float8.safetensors")
const bits = (values) => Array.from(values, (x) => (Object.is(x, -0) ? "-0" : x))
const formats = [["float8_143", "e4m3fnuz", 3, 8, 240], ["float8_152", "e5m2fnuz", 2, 16, 57344]]

for (const [dtype, inTorch, fraction, bias, largest] of formats) {
  const values = range(256).map((code) => {
    const exponent = (code & 127) >> fraction, rest = code % 2 ** fraction / 2 ** fraction
    const size = exponent ? (1 + rest) * 2 ** (exponent - bias) : rest * 2 ** (1 - bias)
    return code === 128 ? NaN : code > 128 ? -size : size
  })
  equal("PyTorch's values", bits(torch[inTorch + " values"].data), values)
  equal("the codes", [torch[inTorch].dtype, bits(torch[inTorch].data)], [dtype, values])

  for (const scale of [0, -32, 5, 31]) {
    const times = (list) => Array.from(list, (x) => x * 2 ** scale)
    const cast = (list) => fr.constant(times(list)).astype(dtype, {scale})
    const [unrounded, rounded] = [torch[inTorch + " unrounded"].data, times(torch[inTorch + " rounded"].data)]
    equal("every value stays", bits(cast(values).astype("float32").data()), times(values))
    equal("rounding on the device", bits(cast(unrounded).data()), rounded)
    equal("rounding on the host", bits(fr.constant(times(unrounded), `${dtype}*2^${scale}`).data()), rounded)
    equal("saturation", bits(cast([largest * 1.07, -largest * 1000, -0]).data()), times([largest, -largest, 0]))

    for (const [file, as] of [["t.safetensors", [dtype, scale]], ["t.npz", ["float32", undefined]]]) {
      fr.io.save(`${fr.args[0]}/${file}`, {t: cast(values), other: fr.ones([3])})
      const {t} = fr.io.load(`${fr.args[0]}/${file}`)
      equal(file, [t.dtype, t.scale, bits(t.data)], [...as, times(values)])
    }
  }
  fr.io.save(`${fr.args[0]}/codes.safetensors`, {t: fr.constant(values, dtype)})
  equal("the bytes written", fr.io.readBytes(`${fr.args[0]}/codes.safetensors`).slice(-256), range(256))
  equal("infinity", fr.constant([Infinity, -Infinity, NaN]).astype(dtype).data(), [NaN, NaN, NaN])
}
for (const name of ["e4m3fn", "e5m2"]) {
  equal(name, [torch[name].dtype, bits(torch[name].data)], ["float16", bits(torch[name + " values"].data)])
}

fr.floatMode({nanOnOverflow: true})
equal("NaN on overflow", fr.constant([247, 248]).astype("float8_143").data(), [240, NaN])
fr.rng.stochasticRounding(true)
for (const [x, neighbours] of [[4.125, [4, 4.5]], [2 ** -10, [0, 2 ** -8]]]) {
  const drawn = fr.full([4000], x).astype("float8_143", {scale: 2}).data()
  equal("stochastic rounding's values", [...new Set(drawn)].sort(), neighbours)
  near("the share that went up", drawn.filter((y) => y > x).length / 4000, 0.25, 0.025)
}

const sample = "testdata/checkpoint1_float8.safetensors"
const declare = (dtype) => (fr.reset({tiles: 1}), fr.variable("w", {shape: [3], dtype}))
declare("float8_143*2^-4").write([15, -0.25, 2 ** -14])
if (fr.args[1] === "freeze") fr.checkpoint.save(sample)
const w = declare("float8_143*2^-4")
fr.checkpoint.load(sample)
equal("a checkpoint", w.data(), [15, -0.25, 2 ** -14])
declare("float8_143")
refused(() => fr.checkpoint.load(sample), /is float8_143\*2\^-4 \[1, 3\], and here it is float8_143 /)
