package fusion

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/views"
)

// mostCondensed bounds the search for the last of an op's steps.
const mostCondensed = 8

// condensedAt finds work that can stand for the first few children, or nil. dead is their DeadAfter.
func condensedAt(children []*ipu.Program, dead [][]*views.Variable) *ipu.Condensed {
	for i, child := range children[:min(len(children), mostCondensed)] {
		work, _ := piecewiseOf(child)
		if work == nil {
			return nil
		}
		if c := work.Condensed; c != nil && c.Steps == i+1 && slices.Contains(dead[i], c.Skips) &&
			!slices.ContainsFunc(children[:i], func(p *ipu.Program) bool { return !standsFor(c, p) }) {
			return c
		}
	}
	return nil
}

// standsFor reports whether a piecewise program is one of those that c does the work of.
func standsFor(c *ipu.Condensed, p *ipu.Program) bool {
	work, _ := piecewiseOf(p)
	return !slices.ContainsFunc(work.Out, func(out views.View) bool {
		return out.Variable() != c.Skips && !slices.ContainsFunc(c.Out, out.Same)
	})
}
