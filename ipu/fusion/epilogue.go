package fusion

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// A layer's product is mostly followed by the same few steps. Each is so quick that storing its piece takes
// longer than computing it, so these have kernels that do them together.

// epilogue is some steps, of which each takes the result of the one before.
type epilogue struct {
	steps []ipu.Formula
	// run is given the steps' other inputs, in order.
	run func(dst []float32, in [][]uint32)
}

var epilogues = []epilogue{
	{[]ipu.Formula{ipu.Sum, ipu.Rectified}, func(dst []float32, in [][]uint32) {
		kernel.AddRelu(dst, kernel.Floats(in[0]), kernel.Floats(in[1]))
	}},
	{[]ipu.Formula{ipu.Sum, ipu.Sum, ipu.Rectified}, func(dst []float32, in [][]uint32) {
		kernel.AddTwiceRelu(dst, kernel.Floats(in[0]), kernel.Floats(in[1]), kernel.Floats(in[2]))
	}},
	{[]ipu.Formula{ipu.Sum, ipu.Larger, ipu.Smaller}, func(dst []float32, in [][]uint32) {
		low, high := kernel.Floats(in[2])[0], kernel.Floats(in[3])[0]
		kernel.AddClamp(dst, kernel.Floats(in[0]), kernel.Floats(in[1]), low, high)
	}},
}

// epilogueAt finds one piece of work for the first few children, and says how many. dead is their DeadAfter.
func epilogueAt(children []*ipu.Program, dead [][]*views.Variable) (*ipu.Piecewise, int) {
	for _, e := range epilogues {
		if work := e.match(children, dead); work != nil {
			return work, len(e.steps)
		}
	}
	return nil, 0
}

func (e epilogue) match(children []*ipu.Program, dead [][]*views.Variable) *ipu.Piecewise {
	if len(children) < len(e.steps) {
		return nil
	}
	var in []ipu.Operand
	var results []views.View
	for i, formula := range e.steps {
		step, _ := piecewiseOf(children[i])
		if step == nil || step.Formula != formula || step.Out[0].DType != dtype.Float32 {
			return nil
		}
		others := step.In
		if i > 0 {
			last := results[i-1]
			var follows bool
			others, follows = inputsBeside(step, last)
			if !follows || !last.IsWhole() || !slices.Contains(dead[i], last.Variable()) {
				return nil
			}
		}
		for _, other := range others {
			isBound := formula == ipu.Larger || formula == ipu.Smaller
			if other.View.Exists() && (isBound && other.View.Period() > 1 || slices.ContainsFunc(results, other.View.Shares)) {
				return nil
			}
		}
		in, results = append(in, others...), append(results, step.Out[0])
	}
	out := results[len(results)-1:]
	return &ipu.Piecewise{
		Units: out[0].Len(), In: in, Out: out, Formula: ipu.Combined,
		Run: func(p *ipu.Piece) { e.run(kernel.Floats(p.Out[0]), p.In) },
	}
}

// inputsBeside is a step's other inputs, if it has the given one. No Formula depends on their order.
func inputsBeside(step *ipu.Piecewise, view views.View) (others []ipu.Operand, found bool) {
	i := slices.IndexFunc(step.In, func(in ipu.Operand) bool { return in.View.Exists() && in.View.Same(view) })
	if i < 0 {
		return nil, false
	}
	return slices.Concat(step.In[:i], step.In[i+1:]), true
}
