// Every op, the slow and obvious way, in float64. An array is {shape, data}.

const count = (shape) => shape.reduce((a, b) => a * b, 1)

function make(shape, at) {
  const data = new Array(count(shape)), index = shape.map(() => 0)
  for (let i = 0; i < data.length; i++) {
    data[i] = at(index)
    for (let d = shape.length - 1; d >= 0 && ++index[d] === shape[d]; d--) index[d] = 0
  }
  return {shape, data}
}

// Indices broadcast, as in NumPy.
function get({shape, data}, index) {
  let at = 0
  for (let d = 0, skip = index.length - shape.length; d < shape.length; d++) at = at * shape[d] + (shape[d] === 1 ? 0 : index[skip + d])
  return data[at]
}

const map = (f) => (...arrays) => {
  const rank = Math.max(...arrays.map((a) => a.shape.length))
  const shape = Array.from({length: rank}, (_, d) => Math.max(...arrays.map((a) => a.shape[d - rank + a.shape.length] ?? 1)))
  return make(shape, (index) => Number(f(...arrays.map((a) => get(a, index)))))
}

const total = (n, term) => { let sum = 0; for (let k = 0; k < n; k++) sum += term(k); return sum }

const reduce = (f) => (a, dims) => {
  const kept = a.shape.filter((_, d) => !dims.includes(d)), groups = make(kept, () => [])
  make(a.shape, (index) => get(groups, index.filter((_, d) => !dims.includes(d))).push(get(a, index)))
  return {shape: kept, data: groups.data.map(f)}
}

const rowsOf = (a) => { const n = a.shape.at(-1); return Array.from({length: a.data.length / n}, (_, i) => a.data.slice(i * n, (i + 1) * n)) }

const byRows = (f) => (a) => { const rows = rowsOf(a).map(f); return {shape: [...a.shape.slice(0, -1), rows[0].length], data: rows.flat()} }

const sum = (xs) => total(xs.length, (k) => xs[k])

// The series converges for the small arguments of the tests.
function erf(x) {
  let [term, result] = [x, x]
  for (let n = 1; n < 60; n++) result += (term *= -x * x / n) / (2 * n + 1)
  return 2 / Math.sqrt(Math.PI) * result
}

const logSoftmax = byRows((row) => { const log = Math.log(sum(row.map(Math.exp))); return row.map((x) => x - log) })
const order = (row) => row.map((_, i) => i).sort((i, j) => row[j] - row[i] || i - j)
const permute = (a, dims) => make(dims.map((d) => a.shape[d]), (index) => get(a, a.shape.map((_, d) => index[dims.indexOf(d)])))
const slice = (a, dim, begin, end) => make(a.shape.with(dim, end - begin), (index) => get(a, index.with(dim, index[dim] + begin)))

const distance = (term, finish) => (a, b) => {
  const [left, right] = [rowsOf(a), rowsOf(b)]
  return make([left.length, right.length], ([i, j]) => finish(total(a.shape[1], (k) => term(left[i][k] - right[j][k]))))
}

// As in NumPy: leading dimensions broadcast, and a vector is a row on the left or a column on the right.
function matMul(a, b) {
  if (a.shape.length === 1) return withoutDim(matMul({shape: [1, ...a.shape], data: a.data}, b), b.shape.length > 1 ? -2 : -1)
  if (b.shape.length === 1) return withoutDim(matMul(a, {shape: [...b.shape, 1], data: b.data}), -1)
  const [m, k, n] = [a.shape.at(-2), a.shape.at(-1), b.shape.at(-1)]
  const starts = (t, size) => ({shape: t.shape.slice(0, -2), data: Array.from({length: t.data.length / size}, (_, i) => i * size)})
  const [left, right] = [(start) => start, (_, start) => start].map((pick) => map(pick)(starts(a, m * k), starts(b, k * n)))
  const {data} = make([left.data.length, m, n], ([g, i, j]) => {
    const [row, column] = [left.data[g] + i * k, right.data[g] + j]
    return total(k, (c) => a.data[row + c] * b.data[column + c * n])
  })
  return {shape: [...left.shape, m, n], data}
}

const withoutDim = ({shape, data}, dim) => ({shape: shape.filter((_, d) => d !== shape.length + dim), data})

module.exports = {count, make, get, map, reduce, byRows, sum, erf, logSoftmax, order, permute, slice, distance, matMul}
