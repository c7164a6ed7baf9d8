// Attention.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {make, get, sum} = require("../../../../internal/enginetest/js/reference.js")

const range = (n) => Array.from({length: n}, (_, i) => i)

// All are [batch, heads, rows, columns]. added(batch, head, query, key) goes on the score.
function attention(q, k, v, added = () => 0, scale = 1 / Math.sqrt(q.shape[3])) {
  const group = q.shape[1] / k.shape[1], keys = range(k.shape[2])
  const rows = make(q.shape.slice(0, 3), ([n, head, query]) => keys.map((key) => {
    const terms = range(q.shape[3]).map((d) => get(q, [n, head, query, d]) * get(k, [n, Math.floor(head / group), key, d]))
    return Math.exp(scale * sum(terms) + added(n, head, query, key))
  }))
  return make(q.shape.with(3, v.shape[3]), ([n, head, query, e]) => {
    const exps = get(rows, [n, head, query])
    return sum(exps) && sum(keys.map((key) => exps[key] * get(v, [n, Math.floor(head / group), key, e]))) / sum(exps)
  })
}

const visible = (sees) => (...index) => (sees(...index) ? 0 : -Infinity)
const withOptions = (options) => ({call: (q, k, v, mask) => fr.nn.attention(q, k, v, {mask, ...options}), slack: 4})
const masked = (q, k, v, mask) => attention(q, k, v, (...index) => get(mask, index))

// Keys without a batch, fewer heads of keys, and more keys than queries.
test("attention", [[2, 4, 3, 3], [1, 2, 5, 3], [2, 2, 5, 2]],
  (q, k, v) => attention(q, k, v, visible((n, head, query, key) => key <= query), 0.25),
  withOptions({causal: true, scale: 0.25}))
// The last chunk is short.
test("attention", [[1, 2, 5, 3], [1, 1, 4, 3], [1, 1, 4, 2], [2, 5, 4]],
  (q, k, v, mask) => attention(q, k, v, (n, head, query, key) => (key <= query ? get(mask, [head, query, key]) : -Infinity)),
  withOptions({causal: true, chunk: 2}))
test("attention", [[2, 1, 4, 2], [2, 1, 3, 2], [2, 1, 3, 2], [2, 1, 1, 3]], masked, withOptions({chunk: 2}))

// The second query sees no key.
const sees = [[true, false, true], [false, false, false], [false, true, true]]
test("attention", [[1, 2, 3, 2], [1, 2, 3, 2], [1, 2, 3, 2]],
  (q, k, v) => attention(q, k, v, visible((n, head, query, key) => sees[query][key])),
  {call: (q, k, v) => fr.nn.attention(q, k, v, {mask: fr.constant(sees)}), slack: 4})
