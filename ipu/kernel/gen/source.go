package main

import "fmt"

// source is the array that a reduction reads: floats, or float16 codes that it decodes as it loads them.
type source struct{ param }

func floatSource() source { return source{param{"src", floatsType}} }
func halfSource() source  { return source{param{"src", codesType}} }

func (s source) isCodes() bool { return s.goType == codesType }

// load reads the i'th vector after a pointer. Of codes it reads a whole one even where a part is asked for,
// so their array must go on that far, and the other lanes must not be used.
func (s source) load(a *assembler, i int, pointer, register string, partial bool) {
	address := fmt.Sprintf("%d(%s)", i*a.lanes*s.elementBytes(), pointer)
	if s.isCodes() {
		a.op("VCVTPH2PS", address, register)
	} else {
		a.load(address, register, partial)
	}
}

// advance moves a pointer on by some vectors.
func (s source) advance(a *assembler, vectors int, pointer string) {
	bytes := vectors * a.lanes * s.elementBytes()
	if s.isCodes() {
		a.prefetchHalves(pointer, bytes)
	}
	a.op("ADDQ", imm(bytes), pointer)
}

// loadStride reads a count of elements as a count of bytes.
func (s source) loadStride(a *assembler, from, register string) {
	a.op("MOVQ", from, register)
	a.op("SHLQ", imm(s.elementBytes()/2), register) // by 1 for 2 bytes, and by 2 for 4
}

// element is Go's text for the value at an index.
func (s source) element(index string) string {
	if s.isCodes() {
		return fmt.Sprintf("fromHalf(src[%s])", index)
	}
	return fmt.Sprintf("src[%s]", index)
}
