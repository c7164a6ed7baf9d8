package fusion

import (
	"math"

	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// chooseHalves lets a lone step run straight on float16 codes, if its output and first input are held as those.
func (plan *Plan) chooseHalves(op kernel.HalfOp) {
	s := &plan.stages[0]
	if op == 0 || len(plan.stages) > 1 || s.nanOnOverflow || !s.in[0].isCoded() {
		return
	}
	if out := s.out[0]; out.coded && out.view.DType == dtype.Float16 && (s.in[1].output == nil || s.in[1].isCoded()) {
		plan.onHalves = op
	}
}

func (in *input) isCoded() bool { return in.how == decoded || in.how == written && in.output.coded }

// halves is a coded input's elements, from one on.
func (in *input) halves(element int) []uint16 {
	if in.output != nil {
		return in.output.halves(element)
	}
	return in.codes.Halves()[in.View.Offset()+element:]
}

func (t *output) halves(element int) []uint16 { return t.array.Halves()[t.view.Offset()+element:] }

// runOnHalves computes a piece of a plan that has an onHalves. Its units are elements.
func (l *lane) runOnHalves(plan *Plan, begin, end int) {
	op, s := plan.onHalves, &plan.stages[0]
	out, a, b := s.out[0].halves(begin)[:end-begin], s.in[0].halves(begin), &s.in[1]
	l.Begin, l.End = begin, end
	switch {
	case b.isCoded():
		op.OfCodes(out, a, b.halves(begin))
	case b.how == constant:
		op.OfScalar(out, a, math.Float32frombits(b.Word))
	case b.how == unrepeated:
		scalars := kernel.Floats(l.fetch(b, begin))
		for i, n := 0, b.cycle-begin%b.cycle; len(out) > 0; i, n = i+1, b.cycle {
			n = min(n, len(out))
			op.OfScalar(out[:n], a, scalars[i])
			out, a = out[n:], a[n:]
		}
	default:
		op.OfFloats(out, a, kernel.Floats(l.fetch(b, begin)))
	}
}
