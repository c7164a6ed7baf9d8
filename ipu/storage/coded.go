package storage

import (
	"frepl/ipu/dtype"
	"frepl/ipu/views"
)

// A large variable of float16 or FP8 is held as its codes, so it takes the host no more bytes than it takes the tiles.
// Whether it is depends only on its dtype and length, so equal variables can hand over and share their arrays.
// Checked mode holds only words, which lets it check the conversions too.

// leastCoded is the length from which the bytes saved are worth a conversion at every use.
const leastCoded = 1 << 14

func isCoded(v *views.Variable) bool { return v.Len >= leastCoded && v.DType.IsNarrowFloat() }

// IsCoded reports whether a view is a window on a variable that is held as codes, outside checked mode.
func IsCoded(view views.View) bool { return view.Variable() != nil && isCoded(view.Variable()) }

// codes is the Codes of a variable's arrays.
func (d *Data) codes(v *views.Variable) dtype.Type {
	if isCoded(v) && !d.options.Checked {
		return v.DType
	}
	return dtype.None
}

func (d *Data) array(v *views.Variable, s *slot) dtype.Array {
	return dtype.Array{Memory: s.data, Codes: d.codes(v)}
}

// Bytes is how much of the host's memory a variable would take on one replica.
func (d *Data) Bytes(t dtype.Type, n int) int {
	return dtype.WordsFor(n, d.codes(&views.Variable{DType: t, Len: n})) * wordBytes
}

// Words is a variable's elements on one replica, in its own memory if that holds words. They must not be changed.
func (d *Data) Words(v *views.Variable, replica int) []uint32 {
	if array := d.Readable(v, replica); !array.IsCoded() {
		return array.Memory
	}
	return d.Load(v.Whole(), replica)
}
