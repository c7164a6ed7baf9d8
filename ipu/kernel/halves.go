package kernel

import "github.com/x448/float16"

// DecodeHalves sets dst to the values of float16 codes.
func DecodeHalves(dst []float32, codes []uint16) { host.decodeAllHalves(dst, codes) }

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
	l.forHalves(len(dst)).decodeHalves(dst, codes[:len(dst):len(codes)])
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
