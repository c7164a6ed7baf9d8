package kernel

// HalfOp is arithmetic on float16 codes. It gives the bits of DecodeHalves, the op on floats and EncodeHalves,
// in one pass.
type HalfOp uint8

// The ops that are so cheap that converting apart would take most of their time.
const (
	AddHalves HalfOp = iota
	SubHalves
	MulHalves
	CentreHalves // (a - b) / 2
)

// OfCodes sets dst to the op of a and b.
func (op HalfOp) OfCodes(dst, a, b []uint16) { op.ofCodes(host, dst, a, b) }

// OfFloats is OfCodes for a b that is decoded already.
func (op HalfOp) OfFloats(dst, a []uint16, b []float32) { op.ofFloats(host, dst, a, b) }

// OfScalar is OfCodes for one b.
func (op HalfOp) OfScalar(dst, a []uint16, b float32) { op.ofScalar(host, dst, a, b) }

func (op HalfOp) ofCodes(l level, dst, a, b []uint16) {
	l, a, b = l.forHalves(len(dst)), a[:len(dst):len(a)], b[:len(dst):len(b)]
	switch op {
	case AddHalves:
		l.addHalves(dst, a, b)
	case SubHalves:
		l.subHalves(dst, a, b)
	case MulHalves:
		l.mulHalves(dst, a, b)
	case CentreHalves:
		l.centreHalves(dst, a, b)
	}
}

func (op HalfOp) ofFloats(l level, dst, a []uint16, b []float32) {
	l, a, b = l.forHalves(len(dst)), a[:len(dst):len(a)], b[:len(dst):len(b)]
	switch op {
	case AddHalves:
		l.addHalvesFloats(dst, a, b)
	case SubHalves:
		l.subHalvesFloats(dst, a, b)
	case MulHalves:
		l.mulHalvesFloats(dst, a, b)
	case CentreHalves:
		l.centreHalvesFloats(dst, a, b)
	}
}

func (op HalfOp) ofScalar(l level, dst, a []uint16, b float32) {
	l, a = l.forHalves(len(dst)), a[:len(dst):len(a)]
	switch op {
	case AddHalves:
		l.addHalvesScalar(dst, a, b)
	case SubHalves:
		l.subHalvesScalar(dst, a, b)
	case MulHalves:
		l.mulHalvesScalar(dst, a, b)
	case CentreHalves:
		l.centreHalvesScalar(dst, a, b)
	}
}

// ExpHalves is FiniteExp on float16 codes.
func ExpHalves(dst, x []uint16) { host.forHalves(len(dst)).expHalves(dst, x[:len(dst):len(x)]) }

// MultiplyAddHalves sets dst to the codes of x·scale + shift, as ScaledAdd computes it.
func MultiplyAddHalves(dst, x []uint16, scale, shift []float32) {
	n := len(dst)
	host.forHalves(n).multiplyAddHalves(dst, x[:n:len(x)], scale[:n:len(scale)], shift[:n:len(shift)])
}
