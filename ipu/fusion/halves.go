package fusion

import (
	"frepl/ipu"
	"frepl/ipu/dtype"
)

// A stage that has a form for float16 codes reads them where they lie, and rounds as it writes them.
// What it hands to a later stage stays codes too, and a stage that needs words decodes them.

func needsWords(w *ipu.Piecewise) bool { return !w.OnHalves.Writes || w.Out[0].DType != dtype.Float16 }

// chooseHalves finds the stages that run on codes, and the outputs that stay codes. It starts from all that could,
// and drops those that depend on one that cannot, until none is left to drop.
func (plan *Plan) chooseHalves() {
	for _, t := range plan.outputs {
		t.halves = t.view.DType == dtype.Float16 && (t.coded || t.local)
	}
	for dropped := true; dropped; {
		dropped = false
		for i := range plan.stages {
			dropped = plan.stages[i].dropHalves() || dropped
		}
	}
	for i := range plan.stages {
		plan.stages[i].planHalves()
	}
}

// dropHalves reports whether the stage has turned one of its fields back to words.
func (s *stage) dropHalves() (dropped bool) {
	if s.onHalves.Run != nil {
		first := &s.in[0]
		// A broadcast row is encoded once, which pays if the result need not be encoded apart.
		isRow := first.how == periodic && first.View.DType == dtype.Float16 && s.onHalves.Writes
		if s.nanOnOverflow || !first.isHalves() && !isRow || s.onHalves.Writes && !s.out[0].halves {
			s.onHalves = ipu.OnHalves{}
		}
	}
	for _, t := range s.out {
		if t.halves && !s.onHalves.Writes {
			t.halves, dropped = false, true
		}
	}
	for i := range s.in {
		if in := &s.in[i]; in.output != nil && in.output.halves && in.how != written {
			in.output.halves, dropped = false, true
		}
	}
	return dropped
}

// planHalves says which inputs the stage takes as codes, and gives a buffer to those that must be decoded.
func (s *stage) planHalves() {
	if s.onHalves.Run != nil {
		s.run, s.in[0].asHalves = s.onHalves.Run, true
	}
	if s.onHalves.Pairs {
		s.in[1].asHalves = s.in[1].isHalves()
	}
	for i := range s.in {
		if in := &s.in[i]; in.how == written && in.output.halves && !in.asHalves {
			in.how, in.len = decodedOutput, s.unitsPerCall*in.perUnit
		}
	}
}

// isHalves reports whether an input lies somewhere as float16 codes, in the order in which it is read.
func (in *input) isHalves() bool {
	return in.how == decoded && in.View.DType == dtype.Float16 || in.how == written && in.output.halves
}

// pointToHalves sets the codes for the call from l.Begin to l.End, within the piece that starts at the given unit.
func (l *lane) pointToHalves(s *stage, first int) {
	l.Halves = ipu.Halves{First: l.fetchHalves(&s.in[0], first)}
	if s.onHalves.Pairs && s.in[1].asHalves {
		l.Halves.Second = l.fetchHalves(&s.in[1], first)
	}
	if perUnit := s.outPerUnit[0]; s.onHalves.Writes {
		l.Halves.Out = l.halvesFrom(s.out[0], first, l.Begin*perUnit)[:(l.End-l.Begin)*perUnit]
	}
}

func (l *lane) fetchHalves(in *input, first int) []uint16 {
	switch from := l.Begin * in.perUnit; in.how {
	case decoded:
		return in.codes.Halves()[in.View.Offset()+from:]
	case periodic:
		return l.arenaHalves(in.at)[from%in.cycle:]
	default:
		return l.halvesFrom(in.output, first, from)
	}
}

// halvesFrom is from, for an output that stays codes.
func (l *lane) halvesFrom(t *output, firstUnit, element int) []uint16 {
	if t.coded {
		return t.array.Halves()[t.view.Offset()+element:]
	}
	return l.arenaHalves(t.at)[element-firstUnit*t.perUnit:]
}

// arenaHalves is the arena from a word on, as codes.
func (l *lane) arenaHalves(at int) []uint16 {
	return dtype.Array{Memory: l.arena[at:], Codes: dtype.Float16}.Halves()
}
