package viz

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Cycles draws the BSP timeline of the supersteps that the words pick, and lists those in which tiles wait longest.
func (s Screen) Cycles(target profile.Target, schedule profile.Schedule, words []string) text.Page {
	out := s.page()
	tiles := out.inView(target)
	steps := out.ran(schedule, words)
	if len(steps) == 0 {
		return out.Page()
	}
	if overlaps(schedule) && len(words) == 0 && s.only.Len() == 0 {
		out.ipuCycles(target, schedule, steps)
		return out.Page()
	}
	// Another IPU's steps take none of these tiles' time.
	if steps = slices.DeleteFunc(steps, tiles.hasNoPartIn); len(steps) == 0 {
		out.Say(text.Dim, "No such step has run on the IPUs of "+out.tilesInView(target)+".")
		return out.Page()
	}
	all, spent := tallyOf(steps), effortOf(steps, tiles)
	phrases := costPhrases(all.cost)
	out.Facts(slices.Concat(phrases[:1], []text.Line{text.Dim.Line(units.Duration(all.total(), target.ClockHz))},
		ratePhrase(schedule), phrases[1:], selection(schedule, words, all.total()))...)

	below := s.page()
	below.Add(below.activityKeys("the mean tile:", spent.mean, all.total())...)
	below.Append(below.waitsTable(steps, tiles, all.total()))
	var notes []text.Line
	if slices.ContainsFunc(steps, func(s profile.Superstep) bool { return s.Runs > 1 }) {
		notes = append(notes, text.Dim.Line("a step is as wide as all its runs"))
	}
	if len(steps) > out.Width/2 {
		notes = append(notes, text.Dim.Line("cells show proportions, not single phases"))
	}
	if overlaps(schedule) {
		notes = append(notes, text.Dim.Line("steps that overlap are drawn end to end"))
	}
	if len(words) == 0 {
		notes = append(notes, text.Dim.Line(":cycles WORD or tiles=A-B zooms in"))
	}
	below.Facts(notes...)
	// Every IPU gets a lane if the screen has room, and so does every tile of a range.
	lanes := min(max(out.Room()-len(below.Rows)-1, 4), max(16, ipusOf(target)+1, s.only.Len()))
	out.Add(out.timeline(inOrder(schedule, words, tiles), target, spent.busiest, lanes))
	out.Append(below.Rows)
	return out.Page()
}

// hasNoPartIn reports whether a superstep is all on other IPUs than those of the range.
func (r TileRange) hasNoPartIn(s profile.Superstep) bool {
	return !slices.ContainsFunc(s.Phases, func(p profile.Phase) bool { return r.among(p.Involved) > 0 })
}

// waitsTable lists the supersteps in which tiles wait longest, as shares of so many cycles.
func (p *page) waitsTable(steps []profile.Superstep, tiles TileRange, cycles int) text.Page {
	waits := waitsOf(steps, tiles)
	waits = slices.DeleteFunc(waits[:min(len(waits), 4)], func(w wait) bool { return w.cycles < cycles/200 })
	t := text.Table{Columns: []text.Column{
		{Title: "tiles wait most in", Path: true, ShrinkTo: min(28, p.Width/3)}, {Title: "of all", Right: true},
		{Title: "for", Optional: 2}, {Title: "source", Optional: 1},
	}}
	for _, w := range waits {
		t.AddFor(stepID(w.steps[0].Place), text.Normal.Line(familyName(w.steps, profile.Superstep.Path)),
			text.Strong.Line(units.Percent(w.cycles, cycles)), w.cause(), SourceText(w.steps[0].Source))
	}
	if len(waits) == 0 {
		return nil
	}
	return t.Layout(p.Width)
}

// inOrder lists the supersteps as the programs do. One that comes at several places shares its runs among them.
func inOrder(schedule profile.Schedule, words []string, tiles TileRange) []timed {
	places := make([]int, len(schedule.Steps))
	for _, i := range schedule.Order {
		places[i]++
	}
	var steps []timed
	for _, i := range schedule.Order {
		if s := schedule.Steps[i]; s.Runs*s.Cycles > 0 && s.Matches(words) && !tiles.hasNoPartIn(s) {
			steps = append(steps, timed{s, float64(s.Runs) / float64(places[i])})
		}
	}
	return steps
}

// wait is the cycles that the mean tile is idle in a family of supersteps.
type wait struct {
	steps  []profile.Superstep
	cycles int
	// The phase with the longest part of it, and that phase's slowest tile.
	kind    profile.Kind
	slowest int
}

func waitsOf(steps []profile.Superstep, tiles TileRange) []wait {
	var waits []wait
	for _, family := range groupBy(steps, func(s profile.Superstep) profile.Place { return familyOf(s.Place) }) {
		w, longest := wait{steps: family}, 0
		for _, s := range runsByWork(family) {
			for _, phase := range s.Phases {
				busy := busyIn(phase)
				idle := s.Runs * (phase.Cycles * tiles.among(phase.Involved) / tiles.Len())
				if phase.Kind != profile.KindSync {
					idle -= s.Runs * (busy.total(tiles) / tiles.Len())
				}
				if w.cycles += idle; idle > longest {
					longest, w.kind, w.slowest = idle, phase.Kind, busy.slowest()
				}
			}
		}
		if w.cycles > 0 {
			waits = append(waits, w)
		}
	}
	largestFirst(waits, func(w wait) int { return w.cycles })
	return waits
}

func (w wait) cause() text.Line {
	if w.kind == profile.KindSync {
		return syncStyle.Line("syncs")
	}
	return text.Join(text.Normal.Linef("tile %d's ", w.slowest),
		activities[activityOf[w.kind]].style.Line(string(w.kind)))
}
