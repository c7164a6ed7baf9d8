package fusion

import (
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/storage"
)

const (
	// threadGrain is the least number of elements that is worth another thread.
	threadGrain = 16 << 10
	// elementsBetweenStops bounds the work of a loop's turns that are taken at once, as nothing can interrupt them.
	elementsBetweenStops = 1 << 20
)

// Runner is the memory that a device's plans share, so that running one allocates nothing.
type Runner struct {
	plan  *Plan
	turns int
	lanes []lane // one for each thread

	// The methods as values, made once.
	kernel func(ipu.Frame)
	part   func(worker, begin, end int)
	units  kernel.Sequel
}

type lane struct {
	ipu.Piece
	arena []uint32
	// prepared says that the buffers are filled for the present run.
	prepared  bool
	stretches []int           // that each strided input's buffer holds
	_         [lineLen]uint32 // keeps threads off each other's cache lines
}

// NewRunner makes a runner that uses the given threads.
func NewRunner(pool *kernel.Pool) *Runner {
	r := &Runner{lanes: make([]lane, pool.Threads())}
	r.kernel, r.part, r.units = r.run, r.runPart, r.runUnits
	return r
}

// Run runs a plan some times over, on the active replicas.
func (r *Runner) Run(plan *Plan, frame *storage.Frame, active ipu.Mask, turns int) {
	r.plan, r.turns = plan, turns
	for replica := range active.All() {
		frame.Run(r.kernel, replica, storage.Rounding{}) // each stage rounds its own results
	}
}

// TurnsAtOnce is how many turns of a loop, whose body is this plan, may be run in one call.
func (plan *Plan) TurnsAtOnce() int {
	if !plan.repeatable {
		return 1
	}
	return max(1, elementsBetweenStops/(plan.elements+lineLen*lineLen*len(plan.stages)))
}

func (r *Runner) run(frame ipu.Frame) {
	plan := r.plan
	plan.bind(frame)
	pieces, pool := layout.CeilDiv(plan.units, plan.unitsPerPiece), frame.Pool()
	for i := range r.lanes {
		r.lanes[i].Replica, r.lanes[i].prepared = frame.Replica(), false
	}
	switch work := plan.elements * r.turns; {
	case plan.leader != nil:
		r.runLed(frame)
	case work < 2*threadGrain:
		r.runPart(0, 0, pieces)
	default:
		pool.For(pieces, layout.CeilDiv(threadGrain*pieces, work), r.part)
	}
	plan.unbind()
}

// bind finds the fields' arrays: the inputs first, as Frame.Output requires.
func (plan *Plan) bind(frame ipu.Frame) {
	for i := range plan.stages {
		for j := range plan.stages[i].in {
			switch in := &plan.stages[i].in[j]; in.how {
			case constant:
				if in.View.Exists() {
					in.Word = frame.First(in.View)
				}
			case whole, repeated, unrepeated:
				if in.output == nil {
					in.data.Data = frame.Dense(in.View)
				}
			case decoded:
				in.codes = frame.Readable(in.View.Variable())
			case snapshot:
				in.data.Data = frame.Snapshot(in.View)
			case periodic:
				in.data = frame.Read(in.View)
			case strided:
				in.data = frame.Read(in.View)
				in.findStretches()
			}
		}
	}
	for i, t := range plan.outputs {
		switch {
		case t.local, i == 0 && plan.lender != nil:
		case t.coded:
			t.array = frame.Writable(t.view.Variable(), !t.keep && t.view.IsWhole())
		case t.keep:
			t.array.Memory = frame.Update(t.view)
		default:
			t.array.Memory = frame.Output(t.view)
		}
	}
	if plan.lender != nil {
		plan.outputs[0].array = plan.lender.array
	}
}

// unbind lets go of the arrays, which the plan must not keep alive.
func (plan *Plan) unbind() {
	for i := range plan.stages {
		for j := range plan.stages[i].in {
			in := &plan.stages[i].in[j]
			in.data.Data, in.codes = nil, dtype.Array{}
		}
	}
	for _, t := range plan.outputs {
		t.array = dtype.Array{}
	}
}

// runPart takes some pieces through all the stages.
func (r *Runner) runPart(worker, firstPiece, endPiece int) {
	r.runUnits(worker, firstPiece*r.plan.unitsPerPiece, min(endPiece*r.plan.unitsPerPiece, r.plan.units))
}

// runUnits cuts some units into pieces, and takes each through the stages that are not the leader.
func (r *Runner) runUnits(worker, first, last int) {
	plan, l := r.plan, &r.lanes[worker]
	if !l.prepared {
		l.prepare(plan)
	}
	stages := plan.stages
	if plan.leader != nil {
		stages = stages[1:]
	}
	for begin := first; begin < last; begin += plan.unitsPerPiece {
		end := min(begin+plan.unitsPerPiece, last)
		for range r.turns {
			l.decodeOutputs(plan, begin, end)
			for i := range stages {
				l.runStage(&stages[i], begin, end)
			}
			l.encodeOutputs(plan, begin, end)
		}
	}
	if plan.streams {
		kernel.FinishStreaming()
	}
	clear(l.In[:cap(l.In)])
	clear(l.Out[:cap(l.Out)])
	l.Halves = ipu.Halves{}
}

// prepare fills the buffers that serve every piece.
func (l *lane) prepare(plan *Plan) {
	l.prepared, l.stretches = true, l.stretches[:0]
	for range plan.strided {
		l.stretches = append(l.stretches, noStretch)
	}
	if len(l.arena) < plan.arenaLen {
		l.arena = kernel.Alloc(max(plan.arenaLen, pieceLen))
	}
	for i := range plan.stages {
		for j := range plan.stages[i].in {
			switch in := &plan.stages[i].in[j]; in.how {
			case constant:
				kernel.Fill(l.arena[in.at:][:in.len], in.Word)
			case periodic:
				buffer := l.arena[in.at:][:in.len]
				kernel.ReadRange(buffer[:in.cycle], in.data, 0)
				for filled := in.cycle; filled < in.len; filled *= 2 {
					copy(buffer[filled:], buffer[:filled])
				}
				if in.asHalves {
					kernel.EncodeHalves(l.arenaHalves(in.at)[:in.len], kernel.Floats(buffer))
				}
			}
		}
	}
}

// decodeOutputs fetches a piece of the coded outputs whose old elements are read.
func (l *lane) decodeOutputs(plan *Plan, first, last int) {
	for _, t := range plan.outputs {
		if t.coded && !t.halves && t.keep {
			t.array.Read(l.arena[t.at:][:(last-first)*t.perUnit], t.view.Offset()+first*t.perUnit)
		}
	}
}

// encodeOutputs puts a piece of the coded outputs in place.
func (l *lane) encodeOutputs(plan *Plan, first, last int) {
	for _, t := range plan.outputs {
		if t.coded && !t.halves {
			piece := l.arena[t.at:][:(last-first)*t.perUnit]
			t.array.RoundAndWrite(t.view.Offset()+first*t.perUnit, piece, plan.stages[t.last].nanOnOverflow)
		}
	}
}

// runStage computes a stage's share of the piece that is the plan's units first to last.
func (l *lane) runStage(s *stage, first, last int) {
	l.Streams, l.Repeats = s.streams, 0
	for begin, stop := first*s.scale, last*s.scale; begin < stop; begin = l.End {
		l.Begin, l.End = begin, min(begin+s.unitsPerCall, stop)
		l.In, l.Out = l.In[:0], l.Out[:0]
		for i := range s.in {
			l.In = append(l.In, l.fetch(&s.in[i], first))
		}
		for i, t := range s.out {
			if perUnit := s.outPerUnit[i]; !t.halves {
				l.Out = append(l.Out, l.from(t, first, begin*perUnit)[:(l.End-begin)*perUnit])
			}
		}
		if s.onHalves.Run != nil {
			l.pointToHalves(s, first)
		}
		s.run(&l.Piece)
		for _, i := range s.rounds {
			s.out[i].view.DType.Round(l.Out[i], s.nanOnOverflow)
		}
	}
}

// fetch gives an input for the call from l.Begin to l.End, within the piece that starts at the given unit.
func (l *lane) fetch(in *input, first int) []uint32 {
	if in.asHalves {
		return nil
	}
	from, n := l.Begin*in.perUnit, (l.End-l.Begin)*in.perUnit
	var field []uint32
	switch in.how {
	case whole, snapshot, written:
		field = l.read(in, first, from)
	case constant:
		field = l.arena[in.at:]
	case periodic:
		field = l.arena[in.at+from%in.cycle:]
	case strided:
		field = l.readStrided(in, from, n)
	case decoded:
		field = l.arena[in.at:]
		in.codes.Read(field[:n], in.View.Offset()+from)
	case decodedOutput:
		field = l.arena[in.at:]
		kernel.DecodeHalves(kernel.Floats(field[:n]), l.halvesFrom(in.output, first, from))
	case repeated:
		field = l.arena[in.at:]
		kernel.Repeat(field[:n], l.read(in, first, from/in.cycle), in.cycle, from%in.cycle)
	case unrepeated:
		field, l.Repeats = l.read(in, first, from/in.cycle), in.cycle
		n = len(field)
	}
	return field[:n]
}

func (l *lane) read(in *input, firstUnit, element int) []uint32 {
	if in.output == nil {
		return in.data.Data[element:]
	}
	return l.from(in.output, firstUnit, element)
}

// from is an output's elements from one on, within the piece that starts at the given unit.
func (l *lane) from(t *output, firstUnit, element int) []uint32 {
	if !t.local && !t.coded {
		return t.array.Memory[element:]
	}
	return l.arena[t.at+element-firstUnit*t.perUnit:]
}
