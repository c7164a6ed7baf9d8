package fusion

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/storage"
	"frepl/ipu/views"
)

// Plan says how to run a chain on the host, one piece after another. Each thread has an
// arena of small buffers, for broadcast operands and for results that do not outlive the chain.
type Plan struct {
	// Steps are those that it stands for, and Dead the variables that nothing reads after one before the last.
	Steps []*ipu.Step
	Dead  []*views.Variable

	children int
	stages   []stage
	outputs  []*output
	leader   *ipu.Leader
	lender   *output // whose array holds the leader's result at first, or nil
	strided  int     // how many inputs are

	units, unitsPerPiece int
	elements             int // that all the stages go through together
	arenaLen             int
	streams              bool
	// repeatable says that a piece can go through the stages again without waiting for the others.
	repeatable bool
}

// stage is one step of a plan.
type stage struct {
	run           func(*ipu.Piece)
	onHalves      ipu.OnHalves // if run is that form
	in            []input
	out           []*output
	outPerUnit    []int
	scale         int // its own units in one of the plan's
	unitsPerCall  int
	rounds        []int // the outputs that it must round
	nanOnOverflow bool
	streams       bool
}

// output is a view that a plan writes.
type output struct {
	view    views.View
	perUnit int  // elements in one of the plan's units
	keep    bool // its old elements are read
	local   bool // its pieces are made in the arena, and nowhere else
	coded   bool // its pieces are made in the arena, and then encoded
	halves  bool // its pieces are made as float16 codes: in place if it is coded
	at      int  // in the arena
	first   int  // the stages that touch it
	last    int
	read    bool // by the last of those, which does not write it

	// roundsLate says that encoding does the rounding, since no stage reads what the last one wrote.
	roundsLate bool

	array dtype.Array // during a run: its elements, or if it is coded its variable's
}

// input is how a stage gets at one operand.
type input struct {
	ipu.Operand
	how     access
	perUnit int     // elements in one of the stage's units
	output  *output // that it reads, or nil
	cycle   int     // how often each element is repeated, or the period
	at, len int     // of its buffer in the arena
	number  int     // among the plan's strided inputs
	stretch int     // see findStretches

	asHalves bool // the stage takes it as float16 codes

	// During a run, one of:
	data  kernel.Strided
	codes dtype.Array
}

type access uint8

const (
	constant      access = iota // one word, with which the buffer is filled once
	whole                       // as a dense array: in place if it can, or else copied
	decoded                     // a contiguous part of a coded variable, decoded to the buffer for each call
	snapshot                    // copied first, since the stage overwrites it in another order
	periodic                    // a broadcast row, of which the buffer holds enough copies
	strided                     // copied to the buffer, for each call or each stretch
	written                     // an output
	decodedOutput               // an output that is made as codes, decoded to the buffer for each call
	repeated                    // an output or a dense array with each element repeated, copied for each call
	unrepeated                  // the same, but left for the stage to repeat
)

// newPlan plans a chain. dead lists, for each step, the variables that nothing reads after it.
func newPlan(c chain, sets []*ipu.ComputeSet, dead [][]*views.Variable) *Plan {
	size := pieceLen
	if slices.ContainsFunc(c.works, func(w *ipu.Piecewise) bool { return w.Run != nil && w.Units < largestField(w) }) {
		size = rowsLen
	} else if !slices.ContainsFunc(c.works, needsWords) {
		size = halvesLen
	}
	plan := &Plan{
		units:         c.units,
		unitsPerPiece: unitsIn(c.units, c.largest, size),
		stages:        make([]stage, len(sets)),
		leader:        c.leader,
		repeatable:    c.leader == nil,
	}
	for i, work := range c.works {
		s := &plan.stages[i]
		*s = stage{run: work.Run, scale: work.Units / c.units, nanOnOverflow: sets[i].Mode.NaNOnOverflow}
		s.onHalves = work.OnHalves
		s.unitsPerCall = min(unitsIn(work.Units, largestField(work), size), s.scale*plan.unitsPerPiece)
		for _, view := range work.Out {
			t := plan.outputOf(view)
			if t == nil {
				t = &output{view: view, perUnit: view.Len() / c.units, first: i}
				plan.outputs = append(plan.outputs, t)
			}
			s.outPerUnit = append(s.outPerUnit, view.Len()/work.Units)
			t.last = i
			s.out = append(s.out, t)
		}
		plan.elements += largestField(work)
		plan.repeatable = plan.repeatable && !work.MayFail
	}
	for i, work := range c.works {
		plan.stages[i].in = make([]input, len(work.In))
		for j, operand := range repeatsLast(work) {
			plan.stages[i].in[j] = plan.newInput(operand, work, i, work.TakesRepeats && j == len(work.In)-1)
		}
	}
	for _, t := range plan.outputs {
		t.local = !t.keep && t.read && t.view.IsWhole() && slices.Contains(dead[t.last], t.view.Variable())
		t.coded = !t.local && convertsByPiece(t.view, t.perUnit)
		t.roundsLate = t.coded && !t.read
	}
	if c.leader != nil {
		plan.houseLeadersResult(c)
	}
	plan.chooseHalves()
	for i := range plan.stages {
		plan.planWrites(i, sets[i].Exact)
	}
	plan.layOutArena()
	plan.lengthenLonePieces()
	return plan
}

// lengthenLonePieces saves calls where nothing has to stay in the cache: for one step that needs no buffers.
func (plan *Plan) lengthenLonePieces() {
	s := &plan.stages[0]
	if len(plan.stages) == 1 && plan.arenaLen == 0 && len(s.rounds) == 0 && !s.out[0].keep {
		plan.unitsPerPiece = max(plan.unitsPerPiece, unitsIn(plan.units, plan.elements, threadGrain/2))
		s.unitsPerCall = plan.unitsPerPiece
	}
}

// convertsByPiece reports whether a field is held as codes, and can go through a buffer. For a unit too long for the
// caches, the frame's scratch memory does as well, and is given back.
func convertsByPiece(view views.View, perUnit int) bool {
	return view.Contiguous() && storage.IsCoded(view) && perUnit <= longestUnit
}

// repeatsLast is the work's inputs, swapped if that lets the stage repeat the first one's elements itself.
func repeatsLast(work *ipu.Piecewise) []ipu.Operand {
	repeats := func(in ipu.Operand) (times int) {
		if in.View.Exists() {
			_, times = in.View.Unrepeated()
		}
		return times
	}
	if work.Commutes && repeats(work.In[0]) > max(1, repeats(work.In[1])) {
		return []ipu.Operand{work.In[1], work.In[0]}
	}
	return work.In
}

// planWrites decides which outputs a stage rounds, and whether it streams.
func (plan *Plan) planWrites(index int, exact bool) {
	s := &plan.stages[index]
	for i, t := range s.out {
		if t.view.DType.IsNarrowFloat() && !exact && !t.halves && (!t.roundsLate || t.last != index) {
			s.rounds = append(s.rounds, i)
		}
	}
	t := s.out[0]
	onlyWritten := !t.keep && t.first == t.last && t != plan.lender
	if onlyWritten && t.view.Len() >= kernel.StreamingWords && len(s.out) == 1 && !t.view.DType.IsNarrowFloat() {
		s.streams, plan.streams = true, true
	}
}

// unitsIn is how many units make a piece of about the given size. Where it can, a piece is whole cache lines.
func unitsIn(units, elements, size int) int {
	n := max(1, size/(elements/units))
	if n > lineLen {
		n -= n % lineLen
	}
	return min(n, units)
}

// lineLen is the words in a cache line.
const lineLen = 16

// Len is the number of a body's children that the plan stands for.
func (plan *Plan) Len() int { return plan.children }

func (plan *Plan) outputOf(view views.View) *output {
	if i := slices.IndexFunc(plan.outputs, func(t *output) bool { return t.view.Same(view) }); i >= 0 {
		return plan.outputs[i]
	}
	return nil
}

func (plan *Plan) newInput(operand ipu.Operand, work *ipu.Piecewise, index int, takesRepeats bool) input {
	view, units := operand.View, plan.stages[index].unitsPerCall
	if !view.Exists() {
		return input{Operand: operand, how: constant, perUnit: 1, len: units}
	}
	in := input{Operand: operand, perUnit: view.Len() / work.Units}
	elements, times := view.Unrepeated()
	if t := plan.outputOf(elements); t != nil {
		t.keep = t.keep || index <= t.first
		if index > t.last {
			t.last, t.read = index, true
		}
		in.output, in.how = t, written
		if times == 1 {
			return in
		}
	}
	overwritten := slices.ContainsFunc(work.Out, view.Shares)
	plan.repeatable = plan.repeatable && (!overwritten || in.output != nil)
	const worthACall = 128
	switch period := view.Period(); {
	case in.output != nil || times > 1 && period > 1 && (elements.Contiguous() || times >= worthACall) && !overwritten:
		in.View, in.cycle, in.how = elements, times, unrepeated
		if !takesRepeats || times < worthACall {
			in.how, in.len = repeated, units*in.perUnit
		}
	case period == 1:
		in.how, in.len = constant, units*in.perUnit
	case overwritten:
		in.how = snapshot
	case convertsByPiece(view, in.perUnit):
		in.how, in.len = decoded, units*in.perUnit
	case view.Contiguous() || view.InnerStride() > 1 && period == view.Len():
		in.how = whole
	case period <= longestUnit && period < view.Len():
		in.how, in.cycle, in.len = periodic, period, min(view.Len(), period+units*in.perUnit)
	default:
		in.how, in.len, in.number = strided, stridedLen(units*in.perUnit), plan.strided
		plan.strided++
	}
	return in
}

// layOutArena gives every buffer its place. One that is done with is used again, so that it stays in the cache.
func (plan *Plan) layOutArena() {
	type buffer struct{ at, len, busyUntil int }
	var buffers []buffer
	place := func(n, from, until int) int {
		i := slices.IndexFunc(buffers, func(b buffer) bool { return b.len == n && b.busyUntil < from })
		if i < 0 {
			i = len(buffers)
			buffers = append(buffers, buffer{at: plan.arenaLen, len: n})
			plan.arenaLen += layout.CeilDiv(n, lineLen) * lineLen
		}
		buffers[i].busyUntil = until
		return buffers[i].at
	}
	for _, t := range plan.outputs {
		if t.coded && !t.halves {
			t.at = place(plan.unitsPerPiece*t.perUnit, 0, len(plan.stages))
		}
	}
	for i := range plan.stages {
		for j := range plan.stages[i].in {
			switch in := &plan.stages[i].in[j]; in.how {
			case constant, periodic, strided:
				in.at = place(in.len, 0, len(plan.stages))
			case repeated, decoded, decodedOutput:
				if !in.asHalves {
					in.at = place(in.len, i, i)
				}
			}
		}
		for _, t := range plan.stages[i].out {
			if t.first == i && t.local {
				t.at = place(plan.unitsPerPiece*t.perUnit, i, t.last)
			}
		}
	}
}
