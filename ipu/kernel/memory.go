package kernel

import (
	"slices"
	"unsafe"
)

const (
	wordBytes     = 4
	cacheLine     = 64
	hugePage      = 2 << 20
	alignedWords  = 256
	hugePageWords = 2 * hugePage / wordBytes
)

// Floats views words as floats. Both share the same memory.
func Floats(words []uint32) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

// Words views floats as words. Both share the same memory.
func Words(floats []float32) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(floats))), len(floats))
}

// Alloc returns n zeroed words of ordinary garbage-collected memory. A large array starts on a
// cache line, and a very large one asks for huge pages, which are much cheaper to touch first.
func Alloc(n int) []uint32 {
	if n < alignedWords {
		return make([]uint32, n)
	}
	// Size classes from 1 KiB up are multiples of a cache line, so padding is a last resort.
	words := make([]uint32, n)
	if wordsToBoundary(words, cacheLine) != 0 {
		words = make([]uint32, n+cacheLine/wordBytes)
		words = words[wordsToBoundary(words, cacheLine):][:n:n]
	}
	if n >= hugePageWords {
		adviseHugePages(words[wordsToBoundary(words, hugePage):])
	}
	return words
}

// Clone copies words, on all threads and into huge pages if there are enough of them.
func Clone(p *Pool, words []uint32) []uint32 {
	if len(words) < hugePageWords {
		return slices.Clone(words)
	}
	clone := Alloc(len(words))
	p.For(len(words), hugePage/wordBytes, func(_, begin, end int) { copy(clone[begin:end], words[begin:end]) })
	return clone
}

// wordsToBoundary counts the words before the first address that is a multiple of bytes.
func wordsToBoundary(words []uint32, bytes uintptr) int {
	return int(-uintptr(unsafe.Pointer(unsafe.SliceData(words))) % bytes / wordBytes)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, multiple int) int { return ceilDiv(a, multiple) * multiple }
