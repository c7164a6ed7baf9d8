package onnx

import (
	"io"

	"frepl/core/host"
	"frepl/core/onnx/emit"
	"frepl/core/onnx/format"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// chunkLen is how many of a tensor's elements are converted at a time.
const chunkLen = 1 << 14

// readInto reads a tensor straight into the device's form, so that the weights are never held twice.
func readInto(array dtype.Array, to dtype.Type, source *format.Source, t *format.Tensor) {
	raw := source.Raw(t)
	isAsHeld := t.Type == format.Float32 && to == dtype.Float32 || t.Type == format.Float16 && array.Codes == dtype.Float16
	switch {
	case raw != nil && isAsHeld:
		readFull(raw, host.As[byte](array.Memory)[:t.Len()*to.Size()])
	case raw != nil && t.Type == format.Float32:
		chunk := kernel.Alloc(min(chunkLen, t.Len()))
		for at := 0; at < t.Len(); at += chunkLen {
			words := chunk[:min(chunkLen, t.Len()-at)]
			readFull(raw, host.As[byte](words))
			emit.FloatWords(words, to)
			array.Write(at, words)
		}
	default:
		readOneByOne(array, to, source, t)
	}
}

func readFull(r io.Reader, into []byte) {
	_, err := io.ReadFull(r, into)
	fault.Check(err)
}

func readOneByOne(array dtype.Array, to dtype.Type, source *format.Source, t *format.Tensor) {
	chunk := make([]uint32, 0, min(chunkLen, t.Len()))
	source.Each(t, func(i int, bits uint64) {
		if len(chunk) == chunkLen {
			array.Write(i-chunkLen, chunk)
			chunk = chunk[:0]
		}
		if t.Type.IsFloat() {
			chunk = append(chunk, emit.FloatWord(t.Type.Float(bits), to))
		} else {
			chunk = append(chunk, emit.IntWord(t.Type.Int(bits), to))
		}
	})
	array.Write(t.Len()-len(chunk), chunk)
}
