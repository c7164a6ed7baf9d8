package advice

import (
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/internal/fault"
)

// recursion is a function that calls itself, as a model may to apply its layers.
type recursion struct {
	name  string
	depth int
	work  []*node // the largest expressions in it that make steps and do not recur
	paths []*path // of that work
}

func (s *survey) recursions() (found []*recursion) {
	recurs := s.recursiveCalls()
	byFunction := map[*node]*recursion{}
	for _, p := range s.paths {
		// The path's own level is the last frame in a recursive function.
		for i, frame := range slices.Backward(p.stack) {
			around := s.bodiesAround(frame)
			if len(p.steps) == 0 || len(around) == 0 || recurs[around[0]] == nil {
				continue
			}
			function, calls := around[0], recurs[around[0]]
			work := function.expressionAt(frame, calls)
			if _, already := s.within(p, "recompute"); work == nil || already {
				break
			}
			r := byFunction[function]
			if r == nil {
				r = &recursion{name: calls[0].callee()}
				byFunction[function], found = r, append(found, r)
			}
			levels := slices.DeleteFunc(slices.Clone(p.stack[:i]), func(at fault.Source) bool { return !slices.Contains(calls, s.call(at)) })
			if r.paths, r.depth = append(r.paths, p), max(r.depth, len(levels)+1); !slices.Contains(r.work, work) {
				r.work = append(r.work, work)
			}
			break
		}
	}
	return found
}

// recursiveCalls lists, by the function that they are in, the calls that come twice in one stack.
func (s *survey) recursiveCalls() map[*node][]*node {
	recurs, seen := map[*node][]*node{}, map[fault.Source]bool{}
	for _, p := range s.paths {
		for i, frame := range p.stack {
			if seen[frame] || !slices.Contains(p.stack[:i], frame) {
				continue
			}
			seen[frame] = true
			if around := s.bodiesAround(frame); len(around) > 0 && s.call(frame) != nil {
				recurs[around[0]] = append(recurs[around[0]], s.call(frame))
			}
		}
	}
	return recurs
}

// expressionAt is the largest chain of calls and operators around a place in n that holds none of some calls, or nil.
func (n *node) expressionAt(place fault.Source, without []*node) (largest *node) {
	at, _ := n.source.offsetOf(place)
	n.each(func(inner *node) bool {
		if largest != nil || as[ast.CaseStatement](inner) == nil && !inner.holds(at) {
			return false
		}
		switch inner.Node.(type) {
		case *ast.CallExpression, *ast.BinaryExpression, *ast.UnaryExpression:
			if !slices.ContainsFunc(without, func(call *node) bool { return inner.child(call.Node) != nil }) {
				largest = inner
			}
		}
		return true
	})
	return largest
}
