package kernel

import "github.com/x448/float16"

// So many codes, in at most so many rows, are on their way from memory while others are decoded.
const halvesAhead, mostRowsAhead = 2 << 10, 16

// DecodeHalves sets dst to the values of float16 codes.
func DecodeHalves(dst []float32, codes []uint16) { host.decodeAllHalves(dst, codes) }

// DecodeHalfRows fills dst with rows of cols codes, which start a stride apart.
// The processor does not guess where short rows go on, so each fetches a later one.
func DecodeHalfRows(dst []float32, codes []uint16, cols, stride int) {
	l, ahead := host.forHalves(cols), halvesAhead
	if cols < halvesAhead {
		ahead = min(halvesAhead/cols, mostRowsAhead) * stride
	}
	for start := 0; len(dst) > 0; dst, start = dst[cols:], start+stride {
		l.decodeHalves(dst[:cols], codes[start:][:cols], ahead)
	}
}

// EncodeHalves sets codes to those of x, rounded as RoundHalf does when it saturates.
// Both may start at the same address.
func EncodeHalves(codes []uint16, x []float32) { host.encodeAllHalves(codes, x) }

// forHalves is the level for an element-wise routine on n codes. The vector routines need at least a whole vector.
func (l level) forHalves(n int) level {
	if n < l.lanes() {
		return levelGo
	}
	return l
}

func (l level) decodeAllHalves(dst []float32, codes []uint16) {
	l.forHalves(len(dst)).decodeHalves(dst, codes[:len(dst):len(codes)], halvesAhead)
}

func (l level) encodeAllHalves(codes []uint16, x []float32) {
	l.forHalves(len(codes)).encodeHalves(codes, x[:len(codes):len(x)])
}

// roundHalf has a quicker routine for the usual way to overflow.
func (l level) roundHalf(x []float32, overflow float32) {
	if overflow == halfOverflow(false) {
		l.roundHalfSaturating(x)
	} else {
		l.roundHalfOr(x, overflow)
	}
}

func fromHalf(code uint16) float32 { return float16.Frombits(code).Float32() }

func toHalf(x float32) uint16 { return float16.Fromfloat32(x).Bits() }
