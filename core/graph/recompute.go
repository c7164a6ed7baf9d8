package graph

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/storage"
	"frepl/ipu/views"
)

// Region is the steps of one fr.recompute. Emitting them again rewrites their results, and a whole
// write starts a new life, so the first values need not stay in memory.
type Region struct {
	Body  *Body
	since int // the last variable from before it
	steps []regionStep
	holds []*storage.Hold
}

type regionStep struct {
	program *ipu.Program
	pure    bool
	// The variables that it reads from outside itself and writes, with their versions just after it.
	reads, writes map[*views.Variable]int
}

func (r *Region) add(g *Graph, p *ipu.Program) {
	s := regionStep{program: p, pure: true, reads: map[*views.Variable]int{}, writes: map[*views.Variable]int{}}
	p.EachStep(func(step *ipu.Step) { s.pure = s.pure && step.Pure })
	p.EachUse(func(u ipu.Use) {
		v := u.Variable
		if _, own := s.writes[v]; u.Read && !own {
			s.reads[v], r.holds = v.Version, append(r.holds, g.Device.Hold(v))
		}
		if u.Write {
			s.writes[v] = v.Version
		}
	})
	r.steps = append(r.steps, s)
}

// kept finds the variables that cannot be made again: an impure step writes them, something else has
// written them since, or they come from a value that is gone.
func (r *Region) kept() map[*views.Variable]bool {
	kept, last := map[*views.Variable]bool{}, map[*views.Variable]int{}
	for _, s := range r.steps {
		for v, version := range s.writes {
			last[v] = version
		}
	}
	for v, version := range last {
		kept[v] = v.Class != views.Temporary || v.ID <= r.since || v.Version != version
	}
	for changed := true; changed; {
		changed = false
		for _, s := range r.steps {
			sound := s.pure
			for v, version := range s.reads {
				_, inside := last[v]
				sound = sound && (inside && !kept[v] || v.Version == version)
			}
			for v := range s.writes {
				sound = sound && !kept[v]
			}
			for v := range s.writes {
				changed, kept[v] = changed || !sound && !kept[v], !sound || kept[v]
			}
		}
	}
	return kept
}

// Remake emits again the steps whose results the region's gradients need.
func (r *Region) Remake(g *Graph, needed map[*views.Variable]bool) {
	kept := r.kept()
	var again []*ipu.Program
	for _, s := range slices.Backward(r.steps) {
		wanted := false
		for v := range s.writes {
			wanted = wanted || needed[v] && !kept[v]
		}
		if wanted {
			again = append(again, s.program)
			for v := range s.reads {
				needed[v] = true
			}
		}
	}
	if len(again) == 0 {
		return
	}
	slices.Reverse(again)
	block := g.Parent(ipu.Block, "recompute", again...)
	g.Emit(block)
	g.forgetWrites(block) // they have the values that they had
}
