// Package fusion runs neighbouring piecewise steps on the host as one pass over the data.
//
// Run one by one, each element-wise step streams whole tensors through memory. Fused, a piece that fits the cache
// goes through all the steps, and results that nothing else reads are never stored. The bits are the same, and so
// are the figures: the device still counts every step.
//
// chain.go decides what is fused, plan.go how each operand is read, and run.go runs a Plan.
// leader.go lets one start with a product, and condensed.go and epilogue.go take several steps as one.
package fusion

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

const (
	// pieceLen is the size of piece at which a few fields fit the first-level cache together.
	pieceLen = 2 << 10
	// halvesLen is the same for fields of float16 codes.
	halvesLen = 2 * pieceLen
	// rowsLen is for whole rows, since the steps that have one number for each row need many to be worth a call.
	rowsLen = 12 << 10
	// longestUnit is the size up to which the fields fit the second-level cache.
	longestUnit = 32 << 10
	// mostFused bounds the steps of one plan, and with that its buffers.
	mostFused = 32
)

// PlanBody gives, for each child of a Body, the plan that starts with it, or nil.
func PlanBody(body *ipu.Program) []*Plan {
	plans := make([]*Plan, len(body.Children))
	for i := 0; i < len(plans); i++ {
		if plan := planFrom(body, i); plan != nil {
			plans[i] = plan
			i += plan.Len() - 1
		}
	}
	return plans
}

// PlanAlone plans one compute set that has Pieces.
func PlanAlone(cs *ipu.ComputeSet) *Plan {
	var c chain
	c.extend(cs.Pieces)
	return newPlan(c, []*ipu.ComputeSet{cs}, nil)
}

// MoveAt finds out whether a body's i-th child copies a whole result that nothing reads again.
// If so, from can hand its array over to to. Otherwise both are nil.
func MoveAt(body *ipu.Program, i int) (from, to *views.Variable) {
	child := body.Children[i]
	if child.Type != ipu.Copy || child.Step.Set == nil || !child.Step.Set.IsCopy || len(child.Step.Set.Reads) > 1 {
		return nil, nil
	}
	source, destination := child.Step.Set.Reads[0], child.Step.Set.Writes[0]
	if !source.IsWhole() || !destination.IsWhole() || !slices.Contains(body.DeadAfter[i], source.Variable()) {
		return nil, nil
	}
	return source.Variable(), destination.Variable()
}

func planFrom(body *ipu.Program, begin int) *Plan {
	var c chain
	var sets []*ipu.ComputeSet
	var dead [][]*views.Variable // after each of the chain's works
	end := begin
	for end < len(body.Children) {
		work, set, children := workAt(body, end)
		if leader := body.Children[end].Leader; leader != nil && end == begin {
			c, set = chainLedBy(leader), body.Children[end].LastComputeStep().Set
		} else if work == nil || !c.extend(work) {
			break
		}
		sets, dead = append(sets, set), append(dead, slices.Concat(body.DeadAfter[end:end+children]...))
		end += children
	}
	// A step on its own is best left to its own merged kernel, if it has one.
	if end == begin || end == begin+1 && (sets[0].Merged != nil || body.Children[begin].Shortcut != nil) {
		return nil
	}
	plan := newPlan(c, sets, dead)
	plan.children = end - begin
	for _, child := range body.Children[begin:end] {
		child.EachStep(func(s *ipu.Step) { plan.Steps = append(plan.Steps, s) })
	}
	for i := range sets {
		for _, v := range dead[i] {
			// A variable may begin another life within the plan.
			usedLater := func(out *output) bool { return out.last > i && out.view.Shares(v.Whole()) }
			if !slices.ContainsFunc(plan.outputs, usedLater) && !slices.Contains(body.DeadAfter[end-1], v) {
				plan.Dead = append(plan.Dead, v)
			}
		}
	}
	return plan
}

// workAt is piecewiseOf for a body's i-th child, or for several from there on. It says how many.
func workAt(body *ipu.Program, i int) (work *ipu.Piecewise, set *ipu.ComputeSet, children int) {
	// Streaming straight from the last kernel overlaps its reads with the writes, which a fused copy cannot.
	if from, _ := MoveAt(body, i); from != nil && from.Len >= kernel.StreamingWords {
		return nil, nil, 1
	}
	work, children = epilogueAt(body.Children[i:], body.DeadAfter[i:])
	if c := condensedAt(body.Children[i:], body.DeadAfter[i:]); c != nil {
		work, children = &c.Piecewise, c.Steps
	}
	if work == nil {
		work, set = piecewiseOf(body.Children[i])
		return work, set, 1
	}
	_, set = piecewiseOf(body.Children[i+children-1])
	return work, set, children
}

// piecewiseOf is a program's work, and the compute set that says how its results are rounded; or nils.
func piecewiseOf(p *ipu.Program) (*ipu.Piecewise, *ipu.ComputeSet) {
	if p.Pieces != nil {
		return p.Pieces, p.LastComputeStep().Set
	}
	if s := p.Step; s != nil && s.Set != nil && s.Set.Pieces != nil && !s.Set.RoundsStochastically() {
		return s.Set.Pieces, s.Set
	}
	return nil, nil
}

// largestField is the length of the work's largest field.
func largestField(w *ipu.Piecewise) int {
	n := w.Out[0].Len()
	for _, in := range w.In {
		if in.View.Exists() {
			n = max(n, in.View.Len())
		}
	}
	return n
}

// chain is neighbouring steps whose units line up: whatever one writes, the others touch in the same order.
type chain struct {
	leader         *ipu.Leader // of which the first work only says what it writes; or nil
	works          []*ipu.Piecewise
	units, largest int
}

// extend takes in the next step if that is safe, and likely to be quicker.
func (c *chain) extend(next *ipu.Piecewise) bool {
	if len(c.works) == 0 {
		*c = chain{works: []*ipu.Piecewise{next}, units: next.Units, largest: largestField(next)}
		return true
	}
	if len(c.works) == mostFused || next.MayFail || c.works[0].MayFail || c.leader != nil && !canFollow(c.leader, next) {
		return false
	}
	sharesData := false
	linesUp := func(writer, other *ipu.Piecewise) bool {
		for _, out := range writer.Out {
			for _, in := range other.In {
				if in.View.Exists() && in.View.Shares(out) {
					if elements, _ := in.View.Unrepeated(); !elements.Same(out) {
						return false
					}
					sharesData = true
				}
			}
			if slices.ContainsFunc(other.Out, func(v views.View) bool { return v.Shares(out) && !v.Same(out) }) {
				return false
			}
		}
		return true
	}
	for _, earlier := range c.works {
		if !linesUp(earlier, next) || !linesUp(next, earlier) {
			return false
		}
	}
	units, largest := gcd(c.units, next.Units), max(c.largest, largestField(next))
	if largest > pieceLen && (!sharesData || largest/units > longestUnit) {
		return false
	}
	c.works, c.units, c.largest = append(c.works, next), units, largest
	return true
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
