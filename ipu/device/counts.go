package device

import (
	"cmp"
	"slices"

	"frepl/ipu"
	"frepl/ipu/clock"
	"frepl/ipu/profile"
	"frepl/ipu/storage"
)

// Counts is how often each step has run, and the time that has passed. The figures are replica 0's.
type Counts struct {
	graph   *ipu.Graph
	journal *storage.Data
	steps   []stepCount // by index; those beyond its end have not run
	// oldSteps is the number of steps from before the cell. Undoing it removes the later ones, counts and all.
	oldSteps int
	clocks   *clock.Clocks
	sum      profile.Cycles // of all the steps, as if no two ran at once
	// work is, by replica, what depended on data in the runs that are about to be counted.
	work    []ipu.Work
	hasWork bool
	samples samples
	log     *runLog // nil unless traced
}

type stepCount struct {
	runs         int
	work         ipu.Work
	ranElsewhere bool // than on replica 0
	savedIn      int
}

func newCounts(g *ipu.Graph, journal *storage.Data, traced bool) *Counts {
	c := &Counts{graph: g, journal: journal, clocks: clock.New(g.Target)}
	c.work = make([]ipu.Work, g.Target.Replicas)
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

// Elapsed is the time of everything run so far, by the kinds on its critical path.
func (c *Counts) Elapsed() profile.Cycles { return c.clocks.Elapsed(0) }

// Cycles is the total of Elapsed.
func (c *Counts) Cycles() int { return c.Elapsed().Total }

// StepCycles adds up the steps, as if no two ran at the same time.
func (c *Counts) StepCycles() int { return c.sum.Total }

// IPUs is how much of the elapsed time each IPU was busy.
func (c *Counts) IPUs() []profile.IPU {
	ipus := c.clocks.IPUs()
	for _, stage := range c.graph.Stages() {
		if names := &ipus[stage.IPU].Stages; !slices.Contains(*names, stage.Name) {
			*names = append(*names, stage.Name)
		}
		ipus[stage.IPU].Borrows = cmp.Or(ipus[stage.IPU].Borrows, stage.Borrows)
	}
	return ipus
}

// IPUsIn lists the IPUs that take part in one phase of a step.
func (c *Counts) IPUsIn(s *ipu.Step, phase int) []int { return c.clocks.IPUsIn(s, phase) }

// Lanes is what each IPU did, and when.
func (c *Counts) Lanes() []profile.Lane {
	lanes := c.clocks.Lanes()
	for i, chip := range c.IPUs() {
		lanes[i].IPU = chip
	}
	return lanes
}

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
		before, sum, samples := c.clocks.Snapshot(), c.sum, c.samples
		c.journal.OnUndo(func() {
			c.clocks.Restore(before)
			c.sum, c.samples = sum, samples
			c.steps = truncated(c.steps, c.oldSteps)
		})
	}
}

// truncate forgets all but the first n steps, which the graph must still have. at is the time before the others were made.
func (c *Counts) truncate(n int, at clock.Snapshot, sumAt profile.Cycles) {
	removed := c.graph.Steps()[n:]
	if slices.ContainsFunc(removed, c.HasRun) {
		for _, s := range removed {
			c.sum = c.sum.Plus(c.Of(s).ByKind().Times(-1))
		}
		c.clocks.Restore(at)
		// The older steps that have run since then stay counted.
		if rest := c.sum.Plus(sumAt.Times(-1)); rest.Total > 0 {
			c.clocks.Spend(rest)
		}
	}
	if len(removed) > 0 {
		c.clocks.ForgetSteps()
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
	run := clock.Run{Step: s, Active: active, Times: runs / c.clocks.Weight()}
	if c.hasWork {
		run.Work = c.work
	}
	if c.logging() && c.graph.Overlaps() {
		run.Slices = new([]profile.Slice)
	}
	c.clocks.Advance(run)
	c.dropWork()
	c.addSamples(s, active, runs)

	count := c.toChange(s)
	if !active.Has(0) {
		count.ranElsewhere = true
		return
	}
	count.runs += runs
	for i := range s.Cost.Phases {
		c.sum.Add(s.Cost.Phases[i].Kind, runs*s.Cost.Phases[i].Cycles)
	}
	c.logRuns(s, runs, run.Slices)
}

// dropWork forgets the work that is waiting to be counted with its runs.
func (c *Counts) dropWork() {
	if c.hasWork {
		clear(c.work)
		c.hasWork = false
	}
}

// addWork counts time that depended on data, some times over. It comes before addRuns.
func (c *Counts) addWork(s *ipu.Step, active ipu.Mask, w ipu.Work, times int) {
	if active.Has(0) {
		c.toChange(s).work.Add(w, times)
		c.sum.Add(profile.KindCompute, times*w.Cycles)
	}
	if w.Cycles > 0 {
		c.hasWork = true
		for replica := range active.All() {
			c.work[replica].Add(w, times/c.clocks.Weight())
		}
	}
}

// abandon takes note that a step has failed part way, so that the clocks have all that was counted of it.
func (c *Counts) abandon(s *ipu.Step, active ipu.Mask) {
	if c.hasWork {
		c.addRuns(s, active, 0)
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
	if waited := c.clocks.Meet(); waited > 0 {
		c.toChange(s).work.Waited += waited
		c.sum.Add(profile.KindSync, waited)
	}
}
