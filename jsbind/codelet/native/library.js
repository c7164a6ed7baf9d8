// The methods of arrays, which are inlined like any other function. Each takes the array first.
//
// Nothing here is counted, but for what it asks $charge for, and that must be what the interpreter charges.
// The names with a $ are no methods. Those that are not defined here are in library.go.

function at(a, index) { return a[index < 0 ? a.length + index : index] }

function subarray(a, from = 0, to = a.length) {
  const begin = $clamp(a, from), end = $clamp(a, to)
  return $view(a, begin, end > begin ? end - begin : 0)
}

function slice(a, from = 0, to = a.length) {
  const part = subarray(a, from, to)
  $charge(part.length)
  return $copyFrom($like(a, part.length), part)
}

function fill(a, value, from = 0, to = a.length) {
  const part = subarray(a, from, to)
  $charge(part.length)
  for (let i = 0; i < part.length; i++) part[i] = value
  return a
}

function set(a, source, offset = 0) {
  const begin = $whole(offset)
  if (begin < 0 || begin + source.length > a.length) $giveUp()
  $charge(source.length)
  $move($view(a, begin, source.length), source)
}

function copyWithin(a, target, from = 0, to = a.length) {
  $charge(a.length)
  const room = subarray(a, target)
  $move(room, subarray(subarray(a, from, to), 0, room.length))
  return a
}

function reverse(a) {
  $charge(a.length)
  for (let i = 0; 2 * i + 1 < a.length; i++) [a[i], a[a.length - 1 - i]] = [a[a.length - 1 - i], a[i]]
  return a
}

function toReversed(a) { return reverse($copyFrom($like(a, a.length), a)) }

function forEach(a, f) {
  $charge(a.length)
  for (let i = 0; i < a.length; i++) f(a[i], i, a)
}

function map(a, f) {
  $charge(a.length)
  const result = $like(a, a.length)
  for (let i = 0; i < a.length; i++) result[i] = f(a[i], i, a)
  return result
}

function filter(a, f) {
  $charge(a.length)
  const kept = $like(a, a.length)
  let count = 0
  for (let i = 0; i < a.length; i++) {
    const value = a[i]
    if (f(value, i, a)) kept[count++] = value
  }
  return $view(kept, 0, count)
}

function reduce(a, f, initial) {
  $charge(a.length)
  let total = initial === undefined ? a[0] : initial
  for (let i = initial === undefined ? 1 : 0; i < a.length; i++) total = f(total, a[i], i, a)
  return total
}

function reduceRight(a, f, initial) {
  $charge(a.length)
  let total = initial === undefined ? a[a.length - 1] : initial
  for (let left = initial === undefined ? a.length - 1 : a.length; left > 0; left--) total = f(total, a[left - 1], left - 1, a)
  return total
}

function findIndex(a, f) {
  $charge(a.length)
  for (let i = 0; i < a.length; i++) if (f(a[i], i, a)) return i
  return -1
}

function findLastIndex(a, f) {
  $charge(a.length)
  for (let left = a.length; left > 0; left--) if (f(a[left - 1], left - 1, a)) return left - 1
  return -1
}

function find(a, f) {
  $charge(a.length)
  for (let i = 0; i < a.length; i++) {
    const value = a[i]
    if (f(value, i, a)) return value
  }
  $giveUp()
}

function some(a, f) { return findIndex(a, f) >= 0 }
function every(a, f) { return findIndex(a, (value, i) => !f(value, i, a)) < 0 }
function indexOf(a, wanted) { return findIndex(a, (value) => value === wanted) }
function lastIndexOf(a, wanted) { return findLastIndex(a, (value) => value === wanted) }
function includes(a, wanted) { return some(a, (value) => value === wanted || value !== value && wanted !== wanted) }

// A merge sort, which keeps equal elements in their order.
function sort(a, compare) {
  if (compare === undefined && $isPlain(a)) $giveUp() // those are sorted as strings
  $chargeSort(a.length)
  const before = $like(a, a.length)
  for (let run = 1; run < a.length; run *= 2) {
    $copyFrom(before, a)
    for (let begin = 0; begin + run < a.length; begin += 2 * run) {
      const middle = begin + run, end = middle + run < a.length ? middle + run : a.length
      for (let i = begin, left = begin, right = middle; i < end; i++) {
        const takeRight = left === middle || right < end && $comesBefore(before[right], before[left], compare)
        a[i] = takeRight ? before[right++] : before[left++]
      }
    }
  }
  return a
}

function toSorted(a, compare) { return sort($copyFrom($like(a, a.length), a), compare) }

function $comesBefore(x, y, compare) {
  if (compare === undefined) return x < y || x === y && 1 / x < 1 / y || x === x && y !== y
  const order = $uncounted(compare, x, y)
  // With these, the result depends on the method of sorting.
  if (typeof order !== "number" || order !== order || order === 0 && 1 / order < 0) $giveUp()
  return order < 0
}

// An index that may count from the end, as one within the array.
function $clamp(a, given) {
  const index = $whole(given)
  if (index < 0) return a.length + index > 0 ? a.length + index : 0
  return index < a.length ? index : a.length
}

// Copies between arrays that may overlap.
function $move(to, from) {
  if ($startsBefore(from, to)) for (let left = from.length; left > 0; left--) to[left - 1] = from[left - 1]
  else $copyFrom(to, from)
}

function $copyFrom(to, from, f) {
  for (let i = 0; i < from.length; i++) to[i] = f === undefined ? from[i] : f(from[i], i)
  return to
}

function $generate(to, size, f) {
  for (let i = 0; i < to.length; i++) to[i] = f(undefined, i)
  return to
}

function $fold(a, f, initial) {
  $charge(a.length)
  let total = initial
  for (let i = 0; i < a.length; i++) total = $uncounted(f, total, a[i])
  return total
}
