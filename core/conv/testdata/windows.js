// Convolutions, pools and resizes by their definitions, in float64.

const {count, sum} = require("../../../internal/enginetest/js/reference.js")

const range = (n) => Array.from({length: n}, (_, i) => i)
const each = (size, rank) => (Array.isArray(size) ? size : Array(rank).fill(size))

// An op is asked for the same shapes many times, so it works out their windows once.
function remembered(make) {
  let value
  return (...shapes) => (value ??= make(...shapes))
}

// How a window moves along each spatial dimension.
function slides(kernel, {stride = 1, dilation = 1, padding = 0}) {
  const rank = kernel.length
  return kernel.map((taps, d) => {
    const extent = (taps - 1) * each(dilation, rank)[d] + 1
    const same = [Math.floor((extent - 1) / 2), Math.ceil((extent - 1) / 2)]
    const [before, after] = padding === "same" ? same : each(each(padding, rank)[d], 2)
    return {taps, extent, before, after, stride: each(stride, rank)[d], dilation: each(dilation, rank)[d]}
  })
}

// Along one dimension of the given size: each output's terms, which are an input, a tap and a weight.
const slidingTerms = (s, size, outputs) => range(outputs).map((output) => range(s.taps)
  .map((tap) => ({input: output * s.stride + tap * s.dilation - s.before, tap, weight: 1}))
  .filter(({input}) => input >= 0 && input < size))

// The terms of each output pixel, from those along each dimension. Inputs and taps are in row-major order.
const windowsOf = (along, field, kernel) => along.reduce((outer, inner, d) => outer.flatMap((a) => inner.map((b) =>
  a.flatMap((i) => b.map((j) => ({
    input: i.input * field[d] + j.input, tap: i.tap * kernel[d] + j.tap, weight: i.weight * j.weight,
  }))))), [[{input: 0, tap: 0, weight: 1}]])

// The offsets of the three elements in each term of a convolution.
function convolutionTerms(input, weights, output, along) {
  const [outChannels, inGroup, ...kernel] = weights, field = input.slice(2), outGroup = outChannels * inGroup / input[1]
  const windows = windowsOf(along.map((s, d) => slidingTerms(s, field[d], output[2 + d])), field, kernel)
  const terms = [], pixels = count(field), taps = count(kernel)
  for (const image of range(input[0])) {
    for (const o of range(outChannels)) {
      for (const c of range(inGroup)) {
        const channel = image * input[1] + Math.floor(o / outGroup) * inGroup + c
        windows.forEach((window, pixel) => window.forEach((term) => terms.push([
          channel * pixels + term.input, (o * inGroup + c) * taps + term.tap,
          (image * outChannels + o) * windows.length + pixel,
        ])))
      }
    }
  }
  return terms
}

// from and to say which of a term's offsets is that of x, and which that of the result.
function sumOfTerms({shape, terms, from, to}, x, w, bias) {
  const pixels = count(shape.slice(2))
  const data = range(count(shape)).map((i) => bias?.data[Math.floor(i / pixels) % shape[1]] ?? 0)
  for (let i = 0; i < terms.length; i++) data[terms[i][to]] += x.data[terms[i][from]] * w.data[terms[i][1]]
  return {shape, data}
}

function conv(options) {
  const geometry = remembered((x, w) => {
    const along = slides(w.slice(2), options)
    const shape = [x[0], w[0], ...along.map((s, d) => Math.floor((x[2 + d] + s.before + s.after - s.extent) / s.stride) + 1)]
    return {shape, terms: convolutionTerms(x, w, shape, along), from: 0, to: 2}
  })
  return (x, w, bias) => sumOfTerms(geometry(x.shape, w.shape), x, w, bias)
}

function convTranspose(options) {
  const geometry = remembered((x, w) => {
    const along = slides(w.slice(2), options), extra = each(options.outputPadding ?? 0, along.length)
    const field = along.map((s, d) => (x[2 + d] - 1) * s.stride + s.extent - s.before - s.after + extra[d])
    const shape = [x[0], w[1] * (options.groups ?? 1), ...field]
    return {shape, terms: convolutionTerms(shape, w, x, along), from: 2, to: 0}
  })
  return (x, w, bias) => sumOfTerms(geometry(x.shape, w.shape), x, w, bias)
}

// An op on each channel alone. termsAlong gives the terms along one dimension, and combine gets them weighted.
function pooling(termsAlong, combine) {
  const geometry = remembered((field) => {
    const along = field.map((size, d) => termsAlong(size, d, field.length))
    return {sizes: along.map((outputs) => outputs.length), windows: windowsOf(along, field, field)}
  })
  return (x) => {
    const {sizes, windows} = geometry(x.shape.slice(2)), pixels = count(x.shape.slice(2))
    const data = range(x.shape[0] * x.shape[1]).flatMap((channel) =>
      windows.map((terms) => combine(terms.map(({input, weight}) => weight * x.data[channel * pixels + input]))))
    return {shape: [...x.shape.slice(0, 2), ...sizes], data}
  }
}

function poolTerms(kernel, options, size, d, rank) {
  const s = slides(each(kernel, rank), {stride: kernel, ...options})[d]
  const most = Math[options.ceilMode ? "ceil" : "floor"]((size + s.before + s.after - s.extent) / s.stride) + 1
  return [s, slidingTerms(s, size, (most - 1) * s.stride >= size + s.before ? most - 1 : most)]
}

const maxPool = (kernel, options = {}) =>
  pooling((...along) => poolTerms(kernel, options, ...along)[1], (values) => Math.max(...values))

const avgPool = (kernel, options = {}) => pooling((size, d, rank) => {
  const [s, outputs] = poolTerms(kernel, options, size, d, rank)
  const padded = slidingTerms({...s, before: 0}, s.before + size + s.after, outputs.length)
  const counted = options.countIncludePad === false ? outputs : padded
  return outputs.map((terms, output) => terms.map((term) => ({...term, weight: 1 / counted[output].length})))
}, sum)

// weightOf says how much of input i goes into output o, of m from n.
const resampling = (sizes, weightOf) => pooling((n, d) => range(sizes[d]).map((o) =>
  range(n).map((input) => ({input, tap: 0, weight: weightOf(input, o, n, sizes[d])})).filter(({weight}) => weight > 0)), sum)

const adaptiveAvgPool = (sizes) => resampling(sizes, (i, o, n, m) => {
  const [begin, end] = [Math.floor(o * n / m), Math.ceil((o + 1) * n / m)]
  return i >= begin && i < end ? 1 / (end - begin) : 0
})

const resize = (sizes, {mode, alignCorners}) => resampling(sizes, (i, o, n, m) => {
  if (mode !== "linear") return Number(i === Math.floor(o * n / m))
  const position = alignCorners ? o * (n - 1) / Math.max(1, m - 1) : (o + 0.5) * n / m - 0.5
  return 1 - Math.abs(i - Math.min(Math.max(position, 0), n - 1))
})

module.exports = {conv, convTranspose, maxPool, avgPool, adaptiveAvgPool, resize}
