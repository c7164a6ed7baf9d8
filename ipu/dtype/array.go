package dtype

import (
	"unsafe"

	"frepl/ipu/kernel"
)

// Array is the memory in which the host holds some elements: a word for each, or a narrow float's codes,
// which take no more room than on a tile. Its methods take and give words either way.
type Array struct {
	Memory []uint32
	Codes  Type // whose codes it holds, or None if it holds words
}

const wordBytes = 4

// chunkLen is how many strided codes are converted at a time.
const chunkLen = 256

// WordsFor is the length of the Memory of an array of n elements with the given Codes.
func WordsFor(n int, codes Type) int {
	if codes == None {
		return n
	}
	return (n*codes.Size() + wordBytes - 1) / wordBytes
}

// IsCoded reports whether the array holds codes.
func (a Array) IsCoded() bool { return a.Codes != None }

// Halves is the memory of an array of float16 codes.
func (a Array) Halves() []uint16 {
	return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(a.Memory))), 2*len(a.Memory))
}

func (a Array) quarters() []uint8 {
	return unsafe.Slice((*uint8)(unsafe.Pointer(unsafe.SliceData(a.Memory))), 4*len(a.Memory))
}

// Word is one element.
func (a Array) Word(at int) uint32 {
	if !a.IsCoded() {
		return a.Memory[at]
	}
	var word [1]uint32
	a.Read(word[:], at)
	return word[0]
}

// Read fills to with the elements from start on.
func (a Array) Read(to []uint32, start int) {
	switch a.Codes {
	case None:
		copy(to, a.Memory[start:][:len(to)])
	case Float16:
		kernel.DecodeHalves(kernel.Floats(to), a.Halves()[start:])
	default:
		a.Codes.decodeFloat8s(to, a.quarters()[start:])
	}
}

// Write sets the elements from start on. The words must hold values of the array's type.
func (a Array) Write(start int, words []uint32) {
	switch a.Codes {
	case None:
		copy(a.Memory[start:][:len(words)], words)
	case Float16:
		kernel.EncodeHalves(a.Halves()[start:][:len(words)], kernel.Floats(words))
	default:
		a.Codes.EncodeFloat8(a.quarters()[start:], words)
	}
}

// Fill sets every element to one word.
func (a Array) Fill(word uint32) {
	if a.IsCoded() {
		const mostInWord = 4
		same := [mostInWord]uint32{word, word, word, word}
		a.Write(0, same[:mostInWord/a.Codes.Size()])
		word = a.Memory[0]
	}
	kernel.Fill(a.Memory, word)
}

// RoundAndWrite is Round and then Write, for a coded array. It may change the words.
func (a Array) RoundAndWrite(start int, words []uint32, nanOnOverflow bool) {
	if a.Codes != Float16 || nanOnOverflow { // or encoding does just the same
		a.Codes.Round(words, nanOnOverflow)
	}
	a.Write(start, words)
}

// ReadRows fills to with rows of cols elements, which start a stride apart.
func (a Array) ReadRows(to []uint32, start, cols, stride int) {
	switch {
	case len(to) == 0:
	case a.Codes == None:
		kernel.ReadRows(to, a.Memory[start:], len(to)/cols, cols, stride)
	case a.Codes == Float16:
		kernel.DecodeHalfRows(kernel.Floats(to), a.Halves()[start:], cols, stride)
	default:
		for ; len(to) > 0; to, start = to[cols:], start+stride {
			a.Read(to[:cols], start)
		}
	}
}

// ReadRun fills to with the elements start, start+stride, …
func (a Array) ReadRun(to []uint32, start, stride int) {
	switch {
	case stride == 1:
		a.Read(to, start)
	case a.Codes == None:
		gather(to, a.Memory, start, stride)
	case a.Codes == Float16:
		var chunk [chunkLen]uint16
		for done := 0; done < len(to); done += chunkLen {
			n := min(chunkLen, len(to)-done)
			gather(chunk[:n], a.Halves(), start+done*stride, stride)
			kernel.DecodeHalves(kernel.Floats(to[done:][:n]), chunk[:n])
		}
	default:
		var chunk [chunkLen]uint8
		for done := 0; done < len(to); done += chunkLen {
			n := min(chunkLen, len(to)-done)
			gather(chunk[:n], a.quarters(), start+done*stride, stride)
			a.Codes.decodeFloat8s(to[done:][:n], chunk[:n])
		}
	}
}

// WriteRun is Write for the elements start, start+stride, …
func (a Array) WriteRun(start, stride int, words []uint32) {
	switch {
	case stride == 1:
		a.Write(start, words)
	case a.Codes == None:
		scatter(a.Memory, start, stride, words)
	case a.Codes == Float16:
		var chunk [chunkLen]uint16
		for done := 0; done < len(words); done += chunkLen {
			n := min(chunkLen, len(words)-done)
			kernel.EncodeHalves(chunk[:n], kernel.Floats(words[done:]))
			scatter(a.Halves(), start+done*stride, stride, chunk[:n])
		}
	default:
		var chunk [chunkLen]uint8
		for done := 0; done < len(words); done += chunkLen {
			n := min(chunkLen, len(words)-done)
			a.Codes.EncodeFloat8(chunk[:n], words[done:][:n])
			scatter(a.quarters(), start+done*stride, stride, chunk[:n])
		}
	}
}

// PickRows sets the rows from start on to those that indices list, of a matrix in an array of the same codes.
func (a Array) PickRows(pool *kernel.Pool, start int, table Array, tableStart int, indices []uint32, cols int) {
	size := a.Codes.Size()
	kernel.GatherBytes(pool, a.quarters()[start*size:], table.quarters()[tableStart*size:], indices, cols*size)
}

func gather[T uint8 | uint16 | uint32](to, from []T, start, stride int) {
	for i := range to {
		to[i] = from[start+i*stride]
	}
}

func scatter[T uint8 | uint16 | uint32](to []T, start, stride int, from []T) {
	for i, x := range from {
		to[start+i*stride] = x
	}
}
