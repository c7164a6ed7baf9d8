package format

import (
	"io"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"

	"frepl/internal/fault"
)

// Generated protobuf code would hold the whole file in memory, weights and all, and stops at 2 GB.
// So we walk the fields through a small window, and step over the long ones.
const (
	windowBytes = 32 << 10
	maxText     = 16 << 20 // of a name, a note or a list of numbers
)

// window reads a file a little at a time.
type window struct {
	file  io.ReaderAt
	size  int64
	start int64
	bytes []byte
}

// at returns count bytes, or fewer at the end of the file. They are valid until the next call.
func (w *window) at(offset int64, count int) []byte {
	end := min(offset+int64(count), w.size)
	if offset < w.start || end > w.start+int64(len(w.bytes)) {
		length := int(min(int64(max(count, windowBytes)), w.size-offset))
		if length > cap(w.bytes) {
			w.bytes = make([]byte, length)
		}
		w.start, w.bytes = offset, w.bytes[:length]
		if n, err := w.file.ReadAt(w.bytes, offset); n < length {
			fault.New("it cannot be read at byte %d: %v", offset, err).Throw()
		}
	}
	return w.bytes[offset-w.start : end-w.start]
}

// field is one field of a protobuf message. The whole file is a field too.
type field struct {
	window     *window
	number     protowire.Number
	wire       protowire.Type
	value      uint64 // of a number
	start, end int64  // of the value in the file
}

func damaged(offset int64) *fault.Error {
	return fault.New("it is damaged at byte %d, or is not an ONNX model", offset)
}

// fields yields the fields of a message in the order of the file.
func (f field) fields() iter.Seq[field] {
	f.require(protowire.BytesType)
	return func(yield func(field) bool) {
		for offset := f.start; offset < f.end; {
			inner := f.window.fieldAt(offset)
			if inner.end > f.end {
				damaged(offset).Throw()
			}
			if !yield(inner) {
				return
			}
			offset = inner.end
		}
	}
}

func (w *window) fieldAt(offset int64) field {
	const maxHeader = 20 // a tag and a varint
	header := w.at(offset, maxHeader)
	number, wire, tagBytes := protowire.ConsumeTag(header)
	if tagBytes < 0 {
		damaged(offset).Throw()
	}
	f := field{window: w, number: number, wire: wire, start: offset + int64(tagBytes)}
	valueBytes := -1
	switch rest := header[tagBytes:]; wire {
	case protowire.VarintType, protowire.BytesType:
		f.value, valueBytes = protowire.ConsumeVarint(rest)
	case protowire.Fixed64Type:
		f.value, valueBytes = protowire.ConsumeFixed64(rest)
	case protowire.Fixed32Type:
		var word uint32
		word, valueBytes = protowire.ConsumeFixed32(rest)
		f.value = uint64(word)
	}
	if valueBytes < 0 {
		damaged(offset).Throw()
	}
	f.end = f.start + int64(valueBytes)
	if wire == protowire.BytesType {
		f.start = f.end
		if f.value > uint64(w.size-f.start) {
			fault.New("the file is cut short, or is not an ONNX model: its part at byte %d needs %d bytes, "+
				"and %d follow",
				offset, f.value, w.size-f.start).WithFix("copy, download or export it again").Throw()
		}
		f.end += int64(f.value)
	}
	return f
}

func (f field) require(wire protowire.Type) {
	if f.wire != wire {
		damaged(f.start).Throw()
	}
}

func (f field) integer() int64 {
	f.require(protowire.VarintType)
	return int64(f.value)
}

// bytes is the field's value, which is valid until the next read.
func (f field) bytes() []byte {
	if f.end-f.start > maxText {
		fault.New("it has a name or a list of %d bytes, and the limit is %d", f.end-f.start, maxText).Throw()
	}
	return f.window.at(f.start, int(f.end-f.start))
}

func (f field) text() string {
	f.require(protowire.BytesType)
	return string(f.bytes())
}

// appendInts adds one integer, or a packed list of them.
func (f field) appendInts(list []int64) []int64 {
	if f.wire != protowire.BytesType {
		return append(list, f.integer())
	}
	for rest := f.bytes(); len(rest) > 0; {
		value, length := protowire.ConsumeVarint(rest)
		if length < 0 {
			damaged(f.start).Throw()
		}
		list, rest = append(list, int64(value)), rest[length:]
	}
	return list
}

// appendFloats adds one float32, or a packed list of them.
func (f field) appendFloats(list []float64) []float64 {
	if f.wire != protowire.BytesType {
		f.require(protowire.Fixed32Type)
	}
	for rest := f.bytes(); len(rest) > 0; {
		bits, length := protowire.ConsumeFixed32(rest)
		if length < 0 {
			damaged(f.start).Throw()
		}
		list, rest = append(list, Float32.Float(uint64(bits))), rest[length:]
	}
	return list
}

// pair reads a StringStringEntryProto. The value is left unread, because most are long and of no use to us.
func (f field) pair() (key string, value field) {
	value = field{window: f.window, wire: protowire.BytesType, start: f.end, end: f.end}
	for part := range f.fields() {
		switch part.number {
		case 1:
			key = part.text()
		case 2:
			value = part
		}
	}
	return key, value
}
