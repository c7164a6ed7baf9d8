package files

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/x448/float16"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// element is a type that files hold. Host arrays are little-endian, as is every machine that frepl runs on.
type element struct {
	numpy, safetensors string
	size               int
	dtype              dtype.Type // what it is read as
	// word converts one element's bits. It is nil when the file's bytes are the array's.
	word func(bits uint64) (uint32, error)
}

// The first entry for each dtype is the one that is written.
var elements = [...]element{
	{"f4", "F32", 4, dtype.Float32, nil},
	{"f2", "F16", 2, dtype.Float16, fromHalf},
	{"", "F8_E4M3FNUZ", 1, dtype.Float8E4M3, fromFloat8(dtype.Float8E4M3)},
	{"", "F8_E5M2FNUZ", 1, dtype.Float8E5M2, fromFloat8(dtype.Float8E5M2)},
	{"i4", "I32", 4, dtype.Int32, nil},
	{"u4", "U32", 4, dtype.Uint32, nil},
	{"i2", "I16", 2, dtype.Int16, nil},
	{"u2", "U16", 2, dtype.Uint16, nil},
	{"i1", "I8", 1, dtype.Int8, nil},
	{"u1", "U8", 1, dtype.Uint8, nil},
	{"b1", "BOOL", 1, dtype.Bool, func(bits uint64) (uint32, error) { return uint32(min(bits, 1)), nil }},
	{"f8", "F64", 8, dtype.Float32, fromDouble},
	{"", "BF16", 2, dtype.Float32, func(bits uint64) (uint32, error) { return uint32(bits) << 16, nil }},
	{"", "F8_E4M3", 1, dtype.Float16, fromOpenE4M3},
	{"", "F8_E5M2", 1, dtype.Float16, func(bits uint64) (uint32, error) { return fromHalf(bits << 8) }},
	{"i8", "I64", 8, dtype.Int32, func(bits uint64) (uint32, error) { return toInt32(int64(bits)) }},
	{"u8", "U64", 8, dtype.Int32, toInt32[uint64]},
}

func findElement(matches func(element) bool) (element, bool) {
	i := slices.IndexFunc(elements[:], matches)
	return elements[max(i, 0)], i >= 0
}

func elementOf(t dtype.Type) element {
	e, _ := findElement(func(e element) bool { return e.dtype == t.Unscaled() })
	return e
}

func fromHalf(bits uint64) (uint32, error) {
	return math.Float32bits(float16.Frombits(uint16(bits)).Float32()), nil
}

func fromDouble(bits uint64) (uint32, error) {
	x := math.Float64frombits(bits)
	rounded := float32(x)
	if math.IsInf(float64(rounded), 0) && !math.IsInf(x, 0) {
		return 0, unsupported("%g is too large for float32", x)
	}
	return math.Float32bits(rounded), nil
}

func toInt32[T int64 | uint64](n T) (uint32, error) {
	if n > math.MaxInt32 || int64(n) < math.MinInt32 {
		return 0, unsupported("%d does not fit in int32, which 64-bit integers are read as", n).
			WithFix("save the array as uint32 or float32")
	}
	return uint32(n), nil
}

// stored describes an array in a file.
type stored struct {
	element
	shape              []int
	bigEndian, fortran bool
}

// checkSize compares what a header claims with the bytes that are there.
func (s stored) checkSize(present int64) error {
	const maxRank, maxExtent = 64, 1 << 48
	if len(s.shape) > maxRank {
		return fault.New("the header gives %d dimensions, and the limit is %d", len(s.shape), maxRank)
	}
	extent := 1.0 // the number of elements, as a float so that it cannot overflow; a size of 0 counts as 1
	for _, size := range s.shape {
		extent *= float64(max(size, 1))
	}
	if extent > maxExtent || slices.Contains(s.shape, 0) && extent > math.MaxInt32 {
		return fault.New("the header gives the impossible shape %s", host.FormatShape(s.shape))
	}
	needed := int64(host.Count(s.shape)) * int64(s.size)
	if needed == present {
		return nil
	}
	err := fault.New("the header's shape %s needs %d bytes of data, but there are %d",
		host.FormatShape(s.shape), needed, present)
	if present < needed {
		return err.WithNote("the file is truncated, or its header is damaged")
	}
	return err
}

// readCodes is read, but leaves one of the device's own narrow floats as its codes.
func (s stored) readCodes(r io.Reader, memory *budget) (*host.Array, error) {
	if !s.dtype.IsNarrowFloat() || s.safetensors != elementOf(s.dtype).safetensors {
		return s.read(r, memory)
	}
	count := host.Count(s.shape)
	if err := memory.take(count * s.size); err != nil {
		return nil, err
	}
	array := host.NewCodes(s.dtype, s.shape)
	_, err := io.ReadFull(r, array.Codes)
	return array, err
}

// read makes the array, converting a chunk at a time so that the data is never held twice.
func (s stored) read(r io.Reader, memory *budget) (*host.Array, error) {
	count := host.Count(s.shape)
	if err := memory.take(count * host.ItemSize(s.dtype)); err != nil {
		return nil, err
	}
	array := host.NewArray(s.dtype, s.shape)
	if s.word == nil && !s.bigEndian && !s.fortran {
		_, err := io.ReadFull(r, array.Bytes)
		return array, err
	}

	const chunkElements = 1 << 14
	chunk := make([]byte, min(count, chunkElements)*s.size+8) // with room to load 8 bytes at the last element
	spare := 64 - 8*s.size                                    // the bits of each 8-byte load that belong to later elements
	place := newWalk(s.shape, s.fortran)
	for left := count; left > 0; left -= chunkElements {
		filled := min(left, chunkElements) * s.size
		if _, err := io.ReadFull(r, chunk[:filled]); err != nil {
			return nil, err
		}
		for at := 0; at < filled; at += s.size {
			bits := binary.LittleEndian.Uint64(chunk[at:]) << spare >> spare
			if s.bigEndian {
				bits = binary.BigEndian.Uint64(chunk[at:]) >> spare
			}
			word := uint32(bits)
			if s.word != nil {
				var err error
				word, err = s.word(bits)
				if err != nil {
					return nil, within("element "+host.FormatShape(unflatten(place.offset, s.shape)), err)
				}
			}
			array.SetWord(place.offset, word)
			place.next()
		}
	}
	return array, nil
}

// walk gives the row-major offset of each element, in the order of the file.
type walk struct {
	offset int
	axes   []axis // the fastest first
}

type axis struct{ index, size, stride int }

func newWalk(shape []int, fortran bool) *walk {
	if !fortran {
		return &walk{axes: []axis{{size: host.Count(shape), stride: 1}}}
	}
	w := &walk{}
	for dim, size := range shape {
		w.axes = append(w.axes, axis{size: size, stride: host.Count(shape[dim+1:])})
	}
	return w
}

func (w *walk) next() {
	for i := range w.axes {
		a := &w.axes[i]
		w.offset += a.stride
		a.index++
		if a.index < a.size {
			return
		}
		w.offset -= a.size * a.stride
		a.index = 0
	}
}

func unflatten(offset int, shape []int) []int {
	index := make([]int, len(shape))
	for dim, size := range slices.Backward(shape) {
		index[dim] = offset % size
		offset /= size
	}
	return index
}

// fileBytes is an array's data as files store its dtype.
func fileBytes(a *host.Array) []byte {
	if a.Codes != nil {
		return a.Codes
	}
	if a.DType.IsFloat8() {
		return float8Codes(a)
	}
	if a.DType != dtype.Float16 {
		return a.Bytes
	}
	halves := make([]uint16, a.Len())
	for i, x := range host.As[float32](a.Bytes) {
		halves[i] = float16.Fromfloat32(x).Bits()
	}
	return host.As[byte](halves)
}
