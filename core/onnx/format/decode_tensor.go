package format

import (
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"frepl/core/host"
	"frepl/internal/fault"
)

// The limits on a shape.
const (
	MaxRank     = 16
	MaxElements = 1 << 40
)

// CheckShape throws unless a shape is within the limits, and returns its number of elements.
func CheckShape(shape []int) int {
	if len(shape) > MaxRank {
		fault.New("a tensor has %d dimensions, and the limit is %d", len(shape), MaxRank).Throw()
	}
	extent := 1.0
	for _, size := range shape {
		extent *= float64(max(size, 1))
		if size < 0 || extent > MaxElements {
			fault.New("the shape %s is impossible: sizes are from 0 up, with at most 2^40 elements in all",
				host.FormatShape(shape)).Throw()
		}
	}
	return host.Count(shape)
}

func (d *decoder) tensor(message field) *Tensor {
	t := &Tensor{}
	var dims []int64
	isExternal, external := false, map[string]string{}
	for f := range message.fields() {
		d.count()
		switch f.number {
		case 1:
			dims = f.appendInts(dims)
		case 2:
			t.Type = Type(f.integer())
		case 3:
			fault.New("it has a tensor in segments, which is not supported").Throw()
		case 4, 9, 10: // floats, raw bytes and doubles
			t.pieces = append(t.pieces, piece{offset: f.start, length: f.end - f.start})
		case 5, 7, 11: // integers, and the bits of 16-bit floats
			t.pieces = append(t.pieces, piece{offset: f.start, length: f.end - f.start, varints: true})
		case 8:
			t.Name = f.text()
		case 13:
			key, value := f.pair()
			external[key] = value.text()
		case 14:
			isExternal = f.integer() == 1
		}
	}
	for _, size := range dims {
		t.Shape = append(t.Shape, int(size))
	}
	CheckShape(t.Shape)
	if isExternal {
		t.setExternal(external)
	}
	t.checkLength()
	return t
}

func (t *Tensor) setExternal(keys map[string]string) {
	number := func(key string, fallback int64) int64 {
		text, given := keys[key]
		if !given {
			return fallback
		}
		n, err := strconv.ParseInt(text, 10, 62)
		if err != nil || n < 0 {
			fault.New("the external data of %q has the %s %q, which is not a count of bytes", t.Name, key, text).Throw()
		}
		return n
	}
	t.External = keys["location"]
	requireLocal(t)
	t.pieces = []piece{{offset: number("offset", 0), length: number("length", int64(t.Len()*t.Type.Size()))}}
}

// checkLength holds a tensor's shape against its data, so that nothing is allocated for data that is not there.
func (t *Tensor) checkLength() {
	if !t.Type.Supported() {
		return // it is refused by name if it is used
	}
	var least, most int64 // elements
	whole, size := true, int64(t.Type.Size())
	for _, p := range t.pieces {
		if p.varints {
			longest := int64(protowire.SizeVarint(1 << 63))
			least += (p.length + longest - 1) / longest
			most += p.length
		} else {
			least += p.length / size
			most += p.length / size
			whole = whole && p.length%size == 0
		}
	}
	if count := int64(t.Len()); count < least || count > most || !whole {
		t.wrongLength().Throw()
	}
}

func (t *Tensor) wrongLength() *fault.Error {
	var bytes int64
	for _, p := range t.pieces {
		bytes += p.length
	}
	return fault.New("the tensor %q is %s %s, which does not match its %d bytes of data",
		t.Name, t.Type, host.FormatShape(t.Shape), bytes)
}

func (d *decoder) valueInfo(message field) ValueInfo {
	var info ValueInfo
	for f := range message.fields() {
		switch f.number {
		case 1:
			info.Name = f.text()
		case 2:
			for kind := range f.fields() {
				if kind.number == 1 {
					info.readTensorType(kind)
				}
			}
		case 4:
			if key, value := f.pair(); key == "pkg.torch.export.graph_signature.InputSpec.kind" {
				info.Role = value.text()
			}
		}
	}
	return info
}

func (info *ValueInfo) readTensorType(message field) {
	for f := range message.fields() {
		switch f.number {
		case 1:
			info.Type = Type(f.integer())
		case 2:
			info.HasShape = true
			for dim := range f.fields() {
				info.Shape = append(info.Shape, readDim(dim))
				if len(info.Shape) > MaxRank {
					fault.New("%q has more than %d dimensions, which is the limit", info.Name, MaxRank).Throw()
				}
			}
		}
	}
}

func readDim(message field) Dim {
	dim := Dim{Size: -1}
	for f := range message.fields() {
		switch f.number {
		case 1:
			dim.Size = int(max(f.integer(), -1))
		case 2:
			dim.Name = f.text()
		}
	}
	return dim
}
