package kernel

import "github.com/x448/float16"

// DecodeHalves sets dst to the values of float16 codes.
func DecodeHalves(dst []float32, codes []uint16) { host.decodeAllHalves(dst, codes) }

// EncodeHalves sets codes to those of x, rounded as RoundHalf does when it saturates.
func EncodeHalves(codes []uint16, x []float32) { host.encodeAllHalves(codes, x) }

// decodeAllHalves adds the tail that the routine leaves: as a vector that overlaps the one before, if there is one.
func (l level) decodeAllHalves(dst []float32, codes []uint16) {
	codes = codes[:len(dst):len(codes)]
	last := len(dst) - l.lanes()
	if last < 0 {
		decodeHalvesGo(dst, codes)
		return
	}
	l.decodeHalves(dst, codes)
	if len(dst)&(l.lanes()-1) != 0 {
		l.decodeHalves(dst[last:], codes[last:])
	}
}

func (l level) encodeAllHalves(codes []uint16, x []float32) {
	x = x[:len(codes):len(x)]
	last := len(codes) - l.lanes()
	if last < 0 {
		encodeHalvesGo(codes, x)
		return
	}
	l.encodeHalves(codes, x)
	if len(codes)&(l.lanes()-1) != 0 {
		l.encodeHalves(codes[last:], x[last:])
	}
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
