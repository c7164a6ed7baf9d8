package device

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/storage"
)

// Counts is how often each step has run, and the time that has passed. The figures are replica 0's.
type Counts struct {
	graph   *ipu.Graph
	journal *storage.Data
	steps   []stepCount // by index; those beyond its end have not run
	// oldSteps is the number of steps from before the cell. Undoing it removes the later ones, counts and all.
	oldSteps int
	cycles   int
	clocks   []int   // by replica
	log      *runLog // nil unless traced
}

type stepCount struct {
	runs         int
	work         ipu.Work
	ranElsewhere bool // than on replica 0
	savedIn      int
}

func newCounts(g *ipu.Graph, journal *storage.Data, traced bool) *Counts {
	c := &Counts{graph: g, journal: journal, clocks: make([]int, g.Target.Replicas)}
	if traced {
		c.log = &runLog{}
	}
	return c
}

// Of is a step's runs so far.
func (c *Counts) Of(s *ipu.Step) ipu.Tally {
	if s.Index >= len(c.steps) {
		return ipu.Tally{Step: s}
	}
	count := &c.steps[s.Index]
	return ipu.Tally{Step: s, Runs: count.runs, Work: count.work}
}

// HasRun reports whether any replica has run the step.
func (c *Counts) HasRun(s *ipu.Step) bool {
	return s.Index < len(c.steps) && (c.steps[s.Index].runs > 0 || c.steps[s.Index].ranElsewhere)
}

// Cycles is the time of everything run so far.
func (c *Counts) Cycles() int { return c.cycles }

// supersteps is the number of runs of steps that take time.
func (c *Counts) supersteps() int {
	n := 0
	for i, count := range c.steps {
		if len(c.graph.Steps()[i].Cost.Phases) > 0 {
			n += count.runs
		}
	}
	return n
}

func (c *Counts) beginCell() {
	c.oldSteps = len(c.graph.Steps())
	if c.journal.Undoable() {
		cycles, clocks := c.cycles, slices.Clone(c.clocks)
		c.journal.OnUndo(func() {
			c.cycles, c.clocks = cycles, clocks
			c.steps = truncated(c.steps, c.oldSteps)
		})
	}
}

// truncate forgets all but the first n steps, which the graph must still have.
func (c *Counts) truncate(n int) {
	for _, s := range c.graph.Steps()[n:] {
		c.cycles -= c.Of(s).Cycles()
	}
	c.steps = truncated(c.steps, n)
	c.oldSteps = min(c.oldSteps, n)
}

// toChange is a step's count, with its old value kept for an undo.
func (c *Counts) toChange(s *ipu.Step) *stepCount {
	c.steps = grownTo(c.steps, s.Index)
	count := &c.steps[s.Index]
	if s.Index < c.oldSteps && c.journal.FirstChange(&count.savedIn) {
		old := *count
		old.work.Busy.Values = slices.Clone(old.work.Busy.Values)
		c.journal.OnUndo(func() { c.steps[s.Index] = old })
	}
	return count
}

// addRuns counts runs of a step on some replicas.
func (c *Counts) addRuns(s *ipu.Step, active ipu.Mask, runs int) {
	count := c.toChange(s)
	if active.Has(0) {
		count.runs += runs
		c.cycles += runs * s.Cost.Cycles
		c.logRuns(s, runs)
	} else {
		count.ranElsewhere = true
	}
	for replica := range active.All() {
		c.clocks[replica] += runs * s.Cost.Cycles
	}
}

// addWork counts time that depended on data, some times over.
func (c *Counts) addWork(s *ipu.Step, active ipu.Mask, w ipu.Work, times int) {
	cycles := times * (w.Cycles + w.Waited)
	if active.Has(0) {
		c.toChange(s).work.Add(w, times)
		c.cycles += cycles
	}
	for replica := range active.All() {
		c.clocks[replica] += cycles
	}
}

// addGroup counts a Group's steps in place of running them.
func (c *Counts) addGroup(p *ipu.Program, active ipu.Mask, runs int) {
	if p.Tally == nil {
		p.EachStep(func(s *ipu.Step) { c.addRuns(s, active, runs) })
		return
	}
	for _, t := range p.Tally() {
		c.addWork(t.Step, active, t.Work, runs)
		c.addRuns(t.Step, active, runs*t.Runs)
	}
}

// waitForAll makes the replicas that reach a step early wait for the last.
func (c *Counts) waitForAll(s *ipu.Step) {
	if early := slices.Max(c.clocks) - c.clocks[0]; early > 0 {
		c.addWork(s, 1, ipu.Work{Waited: early}, 1)
	}
	c.levelClocks()
}

// levelClocks puts every replica at replica 0's time.
func (c *Counts) levelClocks() {
	for replica := range c.clocks {
		c.clocks[replica] = c.clocks[0]
	}
}
