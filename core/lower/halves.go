package lower

import (
	"frepl/ipu"
	"frepl/ipu/kernel"
)

// HalfKernel adapts a kernel of one operand's float16 codes.
func HalfKernel(f func(dst, x []uint16)) ipu.OnHalves {
	return ipu.OnHalves{Writes: true, Run: func(p *ipu.Piece) { f(p.Halves.Out, p.Halves.First) }}
}

// HalfPairKernel adapts arithmetic on float16 codes.
func HalfPairKernel(op kernel.HalfOp) ipu.OnHalves {
	return ipu.OnHalves{Writes: true, Pairs: true, Run: func(p *ipu.Piece) {
		out, a, b := p.Halves.Out, p.Halves.First, kernel.Floats(p.In[1])
		switch {
		case p.Halves.Second != nil:
			op.OfCodes(out, a, p.Halves.Second)
		case p.Repeats > 0:
			for i, n := 0, p.Repeats-p.Begin%p.Repeats; len(out) > 0; i, n = i+1, p.Repeats {
				n = min(n, len(out))
				op.OfScalar(out[:n], a, b[i])
				out, a = out[n:], a[n:]
			}
		default:
			op.OfFloats(out, a, b)
		}
	}}
}

// HalfTripleKernel adapts a kernel of three operands, of which the first is float16 codes.
func HalfTripleKernel(f func(dst, a []uint16, b, c []float32)) ipu.OnHalves {
	return ipu.OnHalves{Writes: true, Run: func(p *ipu.Piece) {
		f(p.Halves.Out, p.Halves.First, kernel.Floats(p.In[1]), kernel.Floats(p.In[2]))
	}}
}
