package device

import (
	"cmp"
	"fmt"
	"strings"

	"frepl/ipu"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

// runLog is the order in which replica 0 ran its first steps, for a trace.
type runLog struct {
	entries []TracedRuns // whose Work is the total so far, without Busy
	run     *run         // the one in progress
	savedIn int
}

// TracedRuns is some runs of a step, and the named program that they were in.
type TracedRuns struct {
	ipu.Tally
	Within *profile.Span
	Slices []profile.Slice
}

// logging reports whether steps are still logged one by one.
func (c *Counts) logging() bool { return c.log != nil && len(c.log.entries) < profile.MaxTraced }

// logRuns notes a step that has just run.
func (c *Counts) logRuns(s *ipu.Step, runs int, slices *[]profile.Slice) {
	if runs == 0 || !c.logging() {
		return
	}
	log := c.log
	if c.journal.FirstChange(&log.savedIn) {
		length := len(log.entries)
		c.journal.OnUndo(func() { log.entries = log.entries[:length] })
	}
	entry := TracedRuns{Tally: c.Of(s), Within: log.run.span()}
	entry.Runs, entry.Work.Busy = runs, layout.Vector{}
	if slices != nil {
		entry.Slices = *slices
	}
	log.entries = append(log.entries, entry)
}

// span is the innermost named program that the run is in. Each entry into a program has its own.
func (r *run) span() *profile.Span {
	if r == nil {
		return nil
	}
	var within *profile.Span
	for i := range r.stack {
		at := &r.stack[i]
		if at.span == nil {
			if name := r.nameAt(i); name != "" {
				at.span = &profile.Span{Name: name, Source: at.program.Origin.Source.String(), Within: within}
			}
		}
		within = cmp.Or(at.span, within)
	}
	return within
}

// nameAt is what a trace calls one place of the stack, or empty if it does not show it.
func (r *run) nameAt(i int) string {
	p := r.stack[i].program
	if i > 0 && r.stack[i-1].program.Type == ipu.Repeat && p.Type == ipu.Sequence && p.Label == "" {
		loop := r.stack[i-1]
		if turns := r.stack[i].weight / max(loop.weight, 1); turns > 1 {
			return fmt.Sprintf("turns %d to %d, summed", loop.at-turns, loop.at-1)
		}
		return fmt.Sprintf("turn %d", loop.at-1)
	}
	switch {
	case len(p.Children) == 0:
		return ""
	case p.Type == ipu.Sequence || p.Type == ipu.Block:
		return p.Label
	}
	return strings.TrimSpace(string(p.Type) + " " + p.Label)
}

// Trace is all the runs that took time: first those that were logged, in their order, and then the rest by step.
func (c *Counts) Trace() []TracedRuns {
	var trace []TracedRuns
	given := make([]ipu.Tally, len(c.graph.Steps())) // of each step so far
	add := func(entry TracedRuns) {
		before := &given[entry.Step.Index]
		part := entry
		part.Runs = min(entry.Runs, c.Of(entry.Step).Runs-before.Runs)
		part.Work.Busy = layout.Vector{}
		part.Work.Add(before.Work, -1)
		before.Runs += part.Runs
		before.Work = entry.Work
		if part.Cycles() > 0 {
			trace = append(trace, part)
		}
	}
	for i := 0; c.log != nil && i < len(c.log.entries); i++ {
		// A failed call may have taken the step back.
		if entry := c.log.entries[i]; c.graph.Has(entry.Step) {
			add(entry)
		}
	}
	rest := &profile.Span{Name: "all later runs, summed by step"}
	for _, s := range c.graph.Steps() {
		add(TracedRuns{Tally: c.Of(s), Within: rest})
	}
	return trace
}
