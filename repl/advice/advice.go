// Package advice finds what could be changed in a program, makes each change, and measures it.
//
// A change is an edit of the user's own text, and is tried by replaying the session with that text.
// So what is quoted is what the user gets by typing the edit: no figure here is an estimate.
//
// A survey is one unchanged replay that notes which calls made which steps. The finders (layouts.go,
// matmuls.go, recompute.go, unrolled.go, stored.go, transfers.go, resorts.go, ipus.go, pipeline.go, borrowed.go,
// optimizers.go) turn it into candidates. They may be hopeful, since a trial that shows no gain is dropped.
// Start at Advise.
package advice

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/ipu/profile"
)

// candidate is a piece of advice that has yet to be tried.
type candidate struct {
	topic, title string // a word or two, and a line
	caveat       string
	at           fault.Source
	ways         []way // alternatives, the gentlest first
	// obstacle is what to say if no way can be tried. Without one, the candidate is then dropped.
	obstacle string
}

type way struct {
	edit         edit
	flags        []string
	caveat       string // if it is set, it replaces the candidate's
	microBatches int    // if it makes the program do its work this many times
	// needless may tell, from what the best way so far gave, that this one would be no better.
	needless func(best measurement) bool
}

func ways(edits ...edit) (list []way) {
	for _, e := range edits {
		if len(e) > 0 {
			list = append(list, way{edit: e})
		}
	}
	return list
}

// stopWhen leaves a candidate's other ways untried once the best so far has given that.
func (c *candidate) stopWhen(enough func(best measurement) bool) {
	for i := range c.ways {
		c.ways[i].needless = enough
	}
}

const (
	notMechanical = "that edit is not mechanical"
	// worthMentioning is the part of the peak, or of the cycles, that a change must save one of.
	worthMentioning = 40
)

// trial is a candidate with the best of its ways, or with the reason that it has none.
type trial struct {
	candidate
	way           way
	onTopOf       []*trial
	before, after measurement
	untried       string
}

// Advise measures the changes that it can find. If thorough, it runs even a large program with data, where it must.
func Advise(ctx context.Context, session Session, thorough bool) (profile.Advice, error) {
	b := &builder{Session: session, ctx: ctx, measured: map[string]measurement{}}
	s, err := b.survey(thorough)
	if err != nil {
		return profile.Advice{}, err
	}
	var trials []*trial
	for _, c := range slices.Concat(s.badLayouts(), s.recomputation(), s.matMulOptions(), s.unrolledLoops(),
		s.repeatedLayers(), s.hostTransfers(), s.importedOptions(), s.borrowedByStages(), s.pipelineOptions(),
		s.stateOptions()) {
		trials = append(trials, b.try(c, nil, s.measurement))
	}
	var plan []*trial
	planned := s.measurement
	if !s.Fits {
		plan, planned = b.combine(trials, planned)
		b.stack(plan)
	}
	if !planned.Fits {
		var resorts []*trial
		resorts, plan, planned = b.resort(s, plan, planned)
		trials = append(trials, resorts...)
	} else {
		for _, c := range s.pipelineOfPlacedLayers() {
			trials = append(trials, b.try(c, plan, planned))
		}
	}
	if ctx.Err() != nil {
		return profile.Advice{}, fault.New("interrupted")
	}
	advice := report(trials, plan)
	advice.Capacity, advice.Now, advice.Planned = s.graph.Target.BytesPerTile, s.Outcome, planned.Outcome
	advice.Notes = b.notes
	return advice, nil
}

// try builds each way of a candidate, together with some earlier changes, and keeps the best, or the first that makes it fit.
func (b *builder) try(c candidate, onTopOf []*trial, before measurement) *trial {
	t := &trial{candidate: c, onTopOf: onTopOf, before: before, untried: cmp.Or(c.obstacle, notMechanical)}
	for _, w := range c.ways {
		if t.untried == "" && w.needless != nil && w.needless(t.after) {
			continue
		}
		after, err := b.measure(c.topic, join(onTopOf, w), before)
		switch {
		case err != nil && t.untried != "":
			t.untried = "with the edit made, " + err.Error()
		case err == nil && (t.untried != "" || after.betterThan(t.after, before)):
			t.way, t.after, t.untried = w, after, ""
		}
		if t.after.Fits && !before.Fits {
			break
		}
	}
	t.caveat = cmp.Or(t.way.caveat, c.caveat)
	return t
}

// betterThan compares two ways to change a build.
func (m measurement) betterThan(other, before measurement) bool {
	switch {
	case m.Fits != other.Fits:
		return m.Fits
	case m.Fits && min(m.Cycles, other.Cycles) < before.Cycles:
		return cmp.Or(m.Cycles-other.Cycles, m.Peak-other.Peak) < 0
	}
	return m.Peak < other.Peak-other.Peak/worthMentioning
}

func join(trials []*trial, more ...way) (joined way) {
	for _, t := range trials {
		joined.edit, joined.flags = append(joined.edit, t.way.edit...), append(joined.flags, t.way.flags...)
	}
	for _, w := range more {
		joined.edit, joined.flags = append(joined.edit, w.edit...), append(joined.flags, w.flags...)
		joined.microBatches = w.microBatches
	}
	return joined
}

// gain is the larger of the shares of the peak and of the cycles that the change saves.
func (t *trial) gain() float64 {
	if t.untried != "" {
		return 0
	}
	return gainOf(t.before, t.after, t.way.microBatches)
}

func gainOf(before, after measurement, microBatches int) float64 {
	share := func(before, after int) float64 { return float64(before-after) / float64(max(before, 1)) }
	memory := share(before.Peak, after.Peak)
	time := share(before.Cycles, after.Cycles/max(microBatches, 1))
	switch {
	case before.Fits && !after.Fits:
		return 0
	case !before.Fits:
		return max(memory, time/2)
	case time < 0 && before.Peak < before.capacity/2:
		return memory + time // memory is not scarce, so it is worth no more than its price
	}
	return max(memory, time)
}

// report keeps what is worth saying: the plan's changes in their order, the others by their gain, then the untried.
func report(trials, plan []*trial) (advice profile.Advice) {
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
		if slices.Contains(plan, t) || t.untried != "" {
			return t.untried == "" || t.obstacle == ""
		}
		fruitless := t.gain() < 1.0/worthMentioning
		if fruitless && !slices.Contains(advice.Fruitless, t.topic) {
			advice.Fruitless = append(advice.Fruitless, t.topic)
		}
		return fruitless
	})
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(b.gain(), a.gain()) })
	trials = slices.Concat(plan, trials)
	numbers := func(some []*trial) (list []int) {
		for _, t := range some {
			list = append(list, slices.Index(trials, t)+1)
		}
		return list
	}
	for i, t := range trials {
		change := profile.Change{Title: t.title, Source: t.at.String(), Untried: t.untried}
		if t.untried == "" {
			change.Lines = t.way.edit.lines(join(t.onTopOf).edit)
			change.Flags = strings.ReplaceAll(strings.Join(t.way.flags, " "), "=", " ")
			change.Caveat, change.MicroBatches = t.caveat, t.way.microBatches
			change.OnTopOf, change.Before, change.After = numbers(t.onTopOf), t.before.Outcome, t.after.Outcome
		}
		for j, earlier := range advice.Changes[:i] {
			clash := shareALine(earlier.Lines, change.Lines) || earlier.Flags != "" && change.Flags != ""
			if clash && !slices.Contains(t.onTopOf, trials[j]) {
				change.InsteadOf = append(change.InsteadOf, j+1)
			}
		}
		advice.Changes = append(advice.Changes, change)
	}
	advice.Plan = numbers(plan)
	return advice
}

func shareALine(some, others []profile.EditedLine) bool {
	return slices.ContainsFunc(some, func(a profile.EditedLine) bool {
		return slices.ContainsFunc(others, func(b profile.EditedLine) bool { return a.File == b.File && a.Line == b.Line })
	})
}
