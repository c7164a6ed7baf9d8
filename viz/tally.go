package viz

import (
	"math"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// tally sums up supersteps over all their runs.
type tally struct {
	steps []profile.Superstep
	cost
	flops, memory int
	// In tile cycles, which can pass what an int holds: those in which peak FLOP/s would do the work, and those spent
	// computing.
	atPeak, busy float64
	// partial is the time of the phases that take only some IPUs.
	partial struct{ all, computing partialTime }
}

// runsByWork adds up the runs of the supersteps that are alike, and gives the first of each kind with that sum.
func runsByWork(steps []profile.Superstep) []profile.Superstep {
	var kinds []profile.Superstep
	for _, alike := range groupBy(steps, func(s profile.Superstep) *profile.Work { return s.Work }) {
		alike[0].Runs = sumOf(alike, func(s profile.Superstep) int { return s.Runs })
		kinds = append(kinds, alike[0])
	}
	return kinds
}

func tallyOf(steps []profile.Superstep) tally {
	t := tally{steps: steps}
	for _, s := range runsByWork(steps) {
		t.memory = max(t.memory, s.TileBytes)
		for _, phase := range s.Phases {
			t.add(phase.Kind, s.Runs*phase.Cycles+phase.OddCycles)
			t.partial.all.add(phase, s.Runs)
			t.flops += s.Runs*phase.Flops + phase.OddFlops
			t.atPeak += float64(s.Runs) * float64(phase.Flops) / float64(max(s.PeakFlops, 1))
			if phase.Kind == profile.KindCompute {
				t.partial.computing.add(phase, s.Runs)
				t.busy += float64(s.Runs) * float64(spreadOf(phase.Busy.Values).total)
			}
		}
	}
	return t
}

// A fraction is in millionths, so that it can be sorted and shown as other figures are.
const million = 1_000_000

func fraction(tileCycles float64, cycles, tiles int) int {
	if cycles == 0 || tileCycles == 0 {
		return 0
	}
	return max(int(million*tileCycles/float64(cycles)/float64(tiles)+0.5), 1)
}

// partialTime is some cycles, and the same multiplied by the tiles of the IPUs that they take.
type partialTime struct{ cycles, tileCycles float64 }

func (t *partialTime) add(phase profile.Phase, runs int) {
	if phase.Involved != nil {
		cycles := float64(runs*phase.Cycles + phase.OddCycles)
		t.cycles += cycles
		t.tileCycles += cycles * float64(TileRange{0, math.MaxInt}.among(phase.Involved))
	}
}

// meanTiles is how many tiles take part, on average, in some cycles of which these are a part. The rest take all.
func (t partialTime) meanTiles(cycles, all int) int {
	if t.cycles == 0 {
		return all
	}
	return int(math.Round((t.tileCycles + (float64(cycles)-t.cycles)*float64(all)) / float64(cycles)))
}

// ofPeak and balance are shares of the IPUs that the steps take, since the others are free to do other work.
func (t tally) ofPeak(tiles int) int {
	return fraction(t.atPeak, t.total(), t.partial.all.meanTiles(t.total(), tiles))
}

func (t tally) balance(tiles int) int {
	return fraction(t.busy, t.compute, t.partial.computing.meanTiles(t.compute, tiles))
}

// ran picks the supersteps that have run and that the words match. If there are none, it says why.
func (p *page) ran(schedule profile.Schedule, words []string) []profile.Superstep {
	steps := slices.DeleteFunc(slices.Clone(schedule.Steps), func(s profile.Superstep) bool {
		return s.Cycles == 0 ||
			!s.Matches(words)
	})
	matched := len(steps)
	steps = slices.DeleteFunc(steps, func(s profile.Superstep) bool { return s.Runs == 0 })
	switch {
	case len(steps) > 0:
	case matched == 0 && len(words) > 0:
		p.Say(text.Dim, `No step matches "`+strings.Join(words, " ")+
			`". A word picks a scope, an op, a line such as train.js:12, forward or backward.`)
	case matched == 0:
		p.Say(text.Dim, noSteps)
	case schedule.Waiting != "":
		p.Say(text.Dim, `Nothing has run yet: main waits for the stream "`+schedule.Waiting+
			`". Give it data with fr.run({…}); with --no-run, fr.run() is enough.`)
	default:
		p.Say(text.Dim, "Nothing has run yet. Cycles are counted as a program runs: call its run().")
	}
	return steps
}

// selection is the phrases that say how much of the whole some supersteps are.
func selection(schedule profile.Schedule, words []string, cycles int) []text.Line {
	var phrases []text.Line
	if len(words) > 0 {
		all := sumOf(schedule.Steps, func(s profile.Superstep) int { return s.Runs * s.Cycles })
		phrases = append(phrases, text.Normal.Linef("%s: %s of all", strings.Join(words, " "),
			units.Percent(cycles, all)))
	}
	if schedule.Waiting != "" {
		phrases = append(phrases, text.Warning.Line(`so far: main waits for "`+schedule.Waiting+`"`))
	} else if rest := notRun(schedule, words); 10*sumOf(rest,
		func(s profile.Superstep) int { return s.Cycles }) > cycles {
		phrases = append(phrases, text.Warning.Linef("%s not run, from %s", units.Count(len(rest), "step"),
			shortSource(rest[0].Source)))
	}
	return phrases
}

// notRun lists the supersteps that no figure counts: those of a program that has only been recorded, or of a branch
// not taken.
func notRun(schedule profile.Schedule, words []string) []profile.Superstep {
	return slices.DeleteFunc(slices.Clone(schedule.Steps), func(s profile.Superstep) bool {
		return s.Runs > 0 ||
			s.Cycles == 0 || !s.Matches(words)
	})
}
