package graph

import (
	"maps"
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
	// checkpointed says that an fr.recompute within it is a region of its own, whose inputs and results are kept.
	checkpointed bool
	steps        []regionStep
	holds        []*storage.Hold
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

// Recomputing reports whether what is emitted now belongs to an fr.recompute.
func (g *Graph) Recomputing() bool { return g.region != nil && g.region.Body == g.OpenBody }

// RecomputeBetweenCheckpoints is Recompute for a pipeline's stage, in which each fr.recompute marks a checkpoint.
func (g *Graph) RecomputeBetweenCheckpoints(f func()) {
	defer Swap(&g.region, &Region{Body: g.OpenBody, since: g.LastVariable(), checkpointed: true})()
	defer Swap(&g.Origin.Recomputed, true)()
	f()
}

// LogSteps returns a region that will hold the rest of the open body, without making that an fr.recompute.
func (g *Graph) LogSteps() *Region {
	g.OpenBody.log = &Region{Body: g.OpenBody, since: g.LastVariable()}
	return g.OpenBody.log
}

// EmitKept is Emit for a program that fr.recompute must not run again, so that its results are kept.
func (g *Graph) EmitKept(p *ipu.Program) {
	defer Swap(&g.region, nil)()
	g.Emit(p)
}

// kept finds the variables that cannot be made again: an impure step writes them, something else has
// written them since, or they come from a value that is gone.
func (r *Region) kept() map[*views.Variable]bool {
	kept, last := map[*views.Variable]bool{}, map[*views.Variable]int{}
	for _, s := range r.steps {
		maps.Copy(last, s.writes)
	}
	for v, version := range last {
		kept[v] = v.Class != views.Temporary || v.ID <= r.since || v.Version != version
	}
	for changed := true; changed; {
		changed = false
		for _, s := range r.steps {
			if s.canRunAgain(kept) {
				continue
			}
			for v := range s.writes {
				if !kept[v] {
					kept[v] = true
					changed = true
				}
			}
		}
	}
	return kept
}

// canRunAgain takes a map with an entry for each variable that the region writes.
func (s regionStep) canRunAgain(kept map[*views.Variable]bool) bool {
	for v, version := range s.reads {
		isKept, inside := kept[v]
		if (!inside || isKept) && v.Version != version {
			return false
		}
	}
	for v := range s.writes {
		if kept[v] {
			return false
		}
	}
	return s.pure
}

// Remake lists the steps that make some of the region's values again. It changes needed to what must still be
// there when they start. The extras are made too where that is possible, though nothing needs them.
func (r *Region) Remake(needed, extras map[*views.Variable]bool) []*ipu.Program {
	kept := r.kept()
	var again []*ipu.Program
	var made []*views.Variable
	for _, s := range slices.Backward(r.steps) {
		wanted := false
		for v := range s.writes {
			wanted = wanted || (needed[v] || extras[v]) && !kept[v]
		}
		if !wanted {
			continue
		}
		again = append(again, s.program)
		made = slices.AppendSeq(made, maps.Keys(s.writes))
		for v := range s.reads {
			needed[v] = true
		}
	}
	for _, v := range made {
		delete(needed, v)
	}
	slices.Reverse(again)
	return again
}
