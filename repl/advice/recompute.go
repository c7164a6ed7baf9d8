package advice

import (
	"fmt"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/views"
)

// keptForBackward is, for each path, the bytes of its results that gradients read and nothing makes again.
func (s *survey) keptForBackward() map[*path]int {
	needed := map[*views.Variable]bool{}
	for _, step := range s.graph.Steps() {
		for _, use := range step.Uses {
			if v := use.Variable; step.Origin.Backward && use.Read && v.Class == views.Temporary && !v.Origin.Backward {
				needed[v] = true
			}
		}
	}
	kept := map[*path]int{}
	for _, p := range s.paths {
		if _, already := s.within(p, "recompute"); already {
			continue
		}
		for _, step := range p.steps {
			for _, use := range step.Uses {
				if v := use.Variable; use.Write && needed[v] {
					kept[p] += v.Len * v.DType.Size()
					delete(needed, v)
				}
			}
		}
	}
	return kept
}

// recomputation finds the repeated part of the forward pass that keeps the most: a loop's turns, or a function's calls.
func (s *survey) recomputation() []candidate {
	if len(s.sites("backward")) == 0 {
		return nil // a pipeline has its own option
	}
	kept := s.keptForBackward()
	keptBy := func(paths []*path) (bytes int) {
		for _, p := range paths {
			if p.op == "backward" {
				return 0
			}
			bytes += kept[p]
		}
		return bytes
	}
	var best candidate
	most := 0
	// Of two parts that keep about the same, the later one is taken: it is inside the other, or is a plain loop.
	consider := func(bytes, times int, at fault.Source, what string, way func() edit) {
		if bytes > most-most/20 && times > 1 {
			most, best = bytes, candidate{
				topic: "recomputation", title: fmt.Sprintf("Recompute %s in the backward pass (×%d)", what, times), at: at, ways: ways(way()),
				obstacle: "put it inside fr.recompute; " + notMechanical,
			}
		}
	}
	for _, f := range s.functions() {
		consider(keptBy(f.paths), f.times(), f.calls[0].place(), "each "+f.calls[0].callee()+"(…)", func() (e edit) {
			if f.nested() {
				return s.wrapBody(f, "fr.recompute(")
			}
			for _, call := range f.calls {
				e = append(e, call.surround("fr.recompute(() => ", ")")...)
			}
			return e
		})
	}
	for _, l := range s.loops() {
		consider(keptBy(l.paths), l.turns(), l.place(), "each turn of the loop", func() edit { return s.wrap(l, "fr.recompute(") })
	}
	for _, r := range s.recursions() {
		consider(keptBy(r.paths), r.depth, r.work[0].place(), "each level of "+r.name+"(…)", func() edit {
			var parts []edit
			for _, expression := range r.work {
				parts = append(parts, expression.surround("fr.recompute(() => ", ")"))
			}
			return all(parts...)
		})
	}
	if total := keptBy(slices.DeleteFunc(slices.Clone(s.paths), func(p *path) bool { return p.op == "backward" })); most < total/3 {
		most, best = total, candidate{
			title: "Recompute the results that are kept for the backward pass", at: s.sites("backward")[0].at(),
			obstacle: "put each layer inside fr.recompute; no loop or function here stands for a layer",
		}
		if total/s.graph.Target.Tiles < s.Peak/4 || s.Peak < s.capacity/2 {
			return nil
		}
	}
	if most/s.graph.Target.Tiles < s.Peak/worthMentioning {
		return nil
	}
	return []candidate{best}
}

// function is the calls of one of the user's functions or of fr.scope.
type function struct {
	calls []*node
	paths []*path
}

// times is how often it was called, unless all its work is in an inner loop.
func (f *function) times() int {
	return len(f.calls) * slices.MinFunc(f.paths, func(a, b *path) int { return a.calls() - b.calls() }).calls()
}

// nested reports whether a call is an argument of another, as in f(f(x)). A wrapper round the outer would hold both.
func (f *function) nested() bool {
	return slices.ContainsFunc(f.calls, func(outer *node) bool {
		return slices.ContainsFunc(f.calls, func(inner *node) bool { return inner != outer && outer.child(inner.Node) != nil })
	})
}

// wrapBody puts the wrapper inside the function that is called.
func (s *survey) wrapBody(f *function, wrapper string) edit {
	l := s.definitionOf(f)
	if l == nil {
		return nil
	}
	return s.wrap(l, wrapper)
}

func (s *survey) functions() []*function {
	var functions []*function
	byName := map[string]*function{}
	for _, p := range s.paths {
		var seen []string
		for _, frame := range p.stack[:len(p.stack)-1] {
			call, op := s.call(frame), s.opAt[frame]
			name := call.callee()
			if _, iterates := indexParameter[name]; name == "" || iterates || op != "" && op != "scope" || slices.Contains(seen, name) {
				continue
			}
			f := byName[name]
			if f == nil {
				f = &function{}
				byName[name], functions = f, append(functions, f)
			}
			if f.paths, seen = append(f.paths, p), append(seen, name); !slices.Contains(f.calls, call) {
				f.calls = append(f.calls, call)
			}
		}
	}
	return functions
}
