package explorer

import (
	"frepl/ipu/profile"
	"frepl/viz/text"
)

// mark is what the chosen tile has to do with an element.
type mark uint8

const (
	unmarked mark = iota
	owned         // and not read
	read          // from its own memory
	received
)

var (
	markGlyphs = [...]string{owned: "o", read: "r", received: "↓"}
	markStyle  = text.Style{Color: text.White, Background: text.Black, Bold: true}
)

// marked is the elements of the chosen tensor that the chosen tile owns, and that it reads and receives in a superstep.
type marked struct {
	owns, reads, receives []profile.Interval
	step                  int // -1 for none
}

type markKey struct {
	tensor     *profile.Explored
	tile, step int
}

func (p *tensorPane) marks() marked {
	step := p.readingStep()
	return p.marked.get(markKey{p.tensor, p.tile, step}, func() marked {
		m := marked{owns: p.tensor.ElementsOn(p.tile), step: step}
		if step >= 0 {
			m.reads = p.tensor.ReadBy(step, p.tile)
			m.receives = without(m.reads, m.owns)
		}
		return m
	})
}

// readingStep is the chosen superstep. For the whole run it is the slowest that reads the tensor, or -1 if none does.
func (p *tensorPane) readingStep() int {
	if step := p.step(); step != nil {
		return step.Index
	}
	slowest, most := -1, -1
	for _, index := range p.tensor.Reads {
		step := p.data.Schedule.Steps[index]
		if cycles := step.Cycles * max(step.Runs, 1); cycles > most {
			slowest, most = index, cycles
		}
	}
	return slowest
}

// without is the elements of one ordered list that are not in another.
func without(all, some []profile.Interval) (rest []profile.Interval) {
	for _, run := range all {
		for len(some) > 0 && some[0].Begin < run.End {
			if run.Begin < some[0].Begin {
				rest = append(rest, profile.Interval{Begin: run.Begin, End: some[0].Begin})
			}
			run.Begin = max(run.Begin, some[0].End)
			if some[0].End > run.End {
				break
			}
			some = some[1:]
		}
		if run.Len() > 0 {
			rest = append(rest, run)
		}
	}
	return rest
}

func count(runs []profile.Interval) (elements int) {
	for _, run := range runs {
		elements += run.Len()
	}
	return elements
}
