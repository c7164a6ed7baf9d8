// Package key names a layout, a plan or a cost by a 128-bit hash of what determines it, so that
// each is worked out once however many ops share it. The hash is the same on every run.
package key

import "math/bits"

// Key is a running hash. Its methods return the key with more mixed in.
type Key struct{ a, b uint64 }

// Of starts a key for a kind of thing.
func Of(kind string) Key { return Key{0x243f6a8885a308d3, 0x13198a2e03707344}.Text(kind) }

// Int mixes in numbers.
func (k Key) Int(values ...int) Key {
	for _, v := range values {
		k = k.one(v)
	}
	return k
}

func (k Key) one(v int) Key {
	high, low := bits.Mul64(k.a^uint64(v), 0x9e3779b97f4a7c15)
	return Key{bits.RotateLeft64(k.b, 23) + (high ^ low), (k.a^low)*0xbf58476d1ce4e5b9 + high + 1}
}

// List mixes in numbers and how many they are.
func (k Key) List(values []int) Key { return k.Int(len(values)).Int(values...) }

// Bool mixes in a flag.
func (k Key) Bool(flag bool) Key {
	if flag {
		return k.Int(1)
	}
	return k.Int(0)
}

// Text mixes in a string.
func (k Key) Text(s string) Key {
	for i := range len(s) {
		k = k.Int(int(s[i]))
	}
	return k.Int(len(s))
}

// With mixes in another key.
func (k Key) With(other Key) Key { return k.Int(int(other.a), int(other.b)) }

// Words is the hash as numbers.
func (k Key) Words() [2]uint64 { return [2]uint64{k.a, k.b} }

// Below is a number in [0, n) that depends on all of the key.
func (k Key) Below(n int) int { return int(k.Int(0).a % uint64(n)) }

// OfList names a long list of numbers, quicker than List does: it hashes four of them side by side.
func OfList(values []int) Key {
	a, b, c, d := Of("list"), Key{1, 1}, Key{2, 2}, Key{3, 3}
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d = a.one(values[0]), b.one(values[1]), c.one(values[2]), d.one(values[3])
	}
	return a.With(b).With(c).With(d).List(values)
}
