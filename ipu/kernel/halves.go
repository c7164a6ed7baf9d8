package kernel

import "github.com/x448/float16"

// DecodeHalves sets dst to the values of float16 codes.
func DecodeHalves(dst []float32, codes []uint16) { host.decodeAllHalves(dst, codes) }

// EncodeHalves sets codes to those of x, rounded as RoundHalf does.
func EncodeHalves(codes []uint16, x []float32, nanOnOverflow bool) {
	host.encodeAllHalves(codes, x, halfOverflow(nanOnOverflow))
}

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

func (l level) encodeAllHalves(codes []uint16, x []float32, overflow float32) {
	x = x[:len(codes):len(x)]
	last := len(codes) - l.lanes()
	if last < 0 {
		encodeHalvesGo(codes, x, overflow)
		return
	}
	l.encodeHalves(codes, x, overflow)
	if len(codes)&(l.lanes()-1) != 0 {
		l.encodeHalves(codes[last:], x[last:], overflow)
	}
}

func decodeHalvesGo(dst []float32, codes []uint16) {
	for i := range dst {
		dst[i] = float16.Frombits(codes[i]).Float32()
	}
}

func encodeHalvesGo(codes []uint16, x []float32, overflow float32) {
	for i := range codes {
		rounded := [1]float32{x[i]}
		roundHalfGo(rounded[:], overflow)
		codes[i] = float16.Fromfloat32(rounded[0]).Bits()
	}
}
