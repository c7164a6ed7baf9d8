package kernel

// HalfOp is arithmetic on float16 codes. It gives the bits of DecodeHalves, the op on floats and EncodeHalves,
// in one pass. The zero value is no op.
type HalfOp uint8

// The ops that are so cheap that converting apart would take most of their time.
const (
	AddHalves HalfOp = iota + 1
	SubHalves
	MulHalves
)

// widestVector is the most lanes of any level.
const widestVector = 16

// OfCodes sets dst to the op of a and b.
func (op HalfOp) OfCodes(dst, a, b []uint16) { op.ofCodes(host, dst, a, b) }

// OfFloats is OfCodes for a b that is decoded already.
func (op HalfOp) OfFloats(dst, a []uint16, b []float32) { op.ofFloats(host, dst, a, b) }

// OfScalar is OfCodes for one b.
func (op HalfOp) OfScalar(dst, a []uint16, b float32) { op.ofScalar(host, dst, a, b) }

// wholeVectors is how many of n elements the routines can take.
func wholeVectors(n int) int { return n &^ (widestVector - 1) }

// padded is a tail of less than a vector, as a whole one.
func padded[T uint16 | float32](tail []T) (vector [widestVector]T) {
	copy(vector[:], tail)
	return vector
}

func (op HalfOp) ofCodes(l level, dst, a, b []uint16) {
	n := wholeVectors(len(dst))
	a, b = a[:len(dst):len(a)], b[:len(dst):len(b)]
	switch op {
	case AddHalves:
		l.addHalves(dst[:n], a, b)
	case SubHalves:
		l.subHalves(dst[:n], a, b)
	case MulHalves:
		l.mulHalves(dst[:n], a, b)
	}
	if n < len(dst) {
		x, y := padded(a[n:]), padded(b[n:])
		op.ofCodes(l, x[:], x[:], y[:])
		copy(dst[n:], x[:])
	}
}

func (op HalfOp) ofFloats(l level, dst, a []uint16, b []float32) {
	n := wholeVectors(len(dst))
	a, b = a[:len(dst):len(a)], b[:len(dst):len(b)]
	switch op {
	case AddHalves:
		l.addHalvesFloats(dst[:n], a, b)
	case SubHalves:
		l.subHalvesFloats(dst[:n], a, b)
	case MulHalves:
		l.mulHalvesFloats(dst[:n], a, b)
	}
	if n < len(dst) {
		x, y := padded(a[n:]), padded(b[n:])
		op.ofFloats(l, x[:], x[:], y[:])
		copy(dst[n:], x[:])
	}
}

func (op HalfOp) ofScalar(l level, dst, a []uint16, b float32) {
	n := wholeVectors(len(dst))
	a = a[:len(dst):len(a)]
	switch op {
	case AddHalves:
		l.addHalvesScalar(dst[:n], a, b)
	case SubHalves:
		l.subHalvesScalar(dst[:n], a, b)
	case MulHalves:
		l.mulHalvesScalar(dst[:n], a, b)
	}
	if n < len(dst) {
		x := padded(a[n:])
		op.ofScalar(l, x[:], x[:], b)
		copy(dst[n:], x[:])
	}
}
