package files

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// A safetensors file has FP8 elements as their codes. A scale other than 0 is in its metadata, under this
// and the tensor's name.
const scaleKey = "frepl.scale/"

func fromFloat8(t dtype.Type) func(bits uint64) (uint32, error) {
	return func(bits uint64) (uint32, error) { return t.DecodeFloat8(uint8(bits)), nil }
}

// fromOpenE4M3 reads PyTorch's float8_e4m3fn, which an IPU does not have. Each code is worth twice what it is
// in 1-4-3, but for its −0 and its two NaNs.
func fromOpenE4M3(bits uint64) (uint32, error) {
	const sign = 0x80
	if bits|sign == math.MaxUint8 {
		return math.Float32bits(float32(math.NaN())), nil
	}
	return uint32(bits&sign)<<24 | dtype.Float8E4M3.Scaled(1).DecodeFloat8(uint8(bits&^sign)), nil
}

func float8Codes(a *host.Array) []byte {
	words := slices.Clone(host.As[uint32](a.Bytes))
	a.DType.Round(words, false) // JavaScript may have written any number there
	codes := make([]byte, len(words))
	a.DType.EncodeFloat8(codes, words)
	return codes
}

// withScales is c's metadata, and the scales of its arrays.
func withScales(c Contents) map[string]string {
	metadata := map[string]string{}
	maps.Copy(metadata, c.Metadata)
	for _, named := range c.Arrays {
		if scale := named.Array.DType.Scale(); scale != 0 {
			metadata[scaleKey+named.Name] = strconv.Itoa(scale)
		}
	}
	return metadata
}

// applyScale makes an FP8 tensor be read with the scale that the metadata has for it.
func (s *stored) applyScale(name string, metadata map[string]string) error {
	text, scaled := metadata[scaleKey+name]
	if !scaled || !s.dtype.IsFloat8() {
		return nil
	}
	scale, err := strconv.Atoi(text)
	if err != nil || scale < dtype.MinScale || scale > dtype.MaxScale {
		return fault.New("its scale is %s, but must be a whole number from %d to %d",
			quote(text), dtype.MinScale, dtype.MaxScale)
	}
	s.dtype = s.dtype.Scaled(scale)
	s.word = fromFloat8(s.dtype)
	return nil
}
