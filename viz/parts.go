package viz

import (
	"cmp"

	"frepl/ipu/profile"
	"frepl/viz/text"
)

// These are the parts of the printed views that the explorer draws too, so that both give the same figures in the
// same colours.

// Shades is a quantity on every tile, as :tiles marks it.
type Shades struct{ chip chip }

// Shades scales its marks so that top has the strongest, or with a top of 0, so that the values fill the scale.
// A value above limit is marked as an overflow, unless limit is 0.
func (s Screen) Shades(target profile.Target, values []int, top, limit int, format func(int) string) Shades {
	c := s.page().chip(target, values, limit, format)
	c.top, c.calm = cmp.Or(top, c.top), true
	return Shades{c}
}

// Top is the value that has the strongest mark.
func (s Shades) Top() int { return s.chip.top }

// Mark is one glyph for the largest value among some tiles.
func (s Shades) Mark(tiles TileRange) text.Span {
	return s.chip.mark(fullestOf(s.chip.values, tiles.Begin, tiles.End))
}

// Box is a tile's number, value and bar, in a frame that is ten columns wide.
func (s Shades) Box(tile int) [4]text.Line { return s.chip.box(tile, 8) }

// Legend explains the marks.
func (s Shades) Legend() []text.Line { return s.chip.legend() }

// Category is one kind of memory.
type Category struct {
	Name    string
	Mark    text.Line
	PerTile []int
}

// Categories lists the kinds of memory that add up to a tile's bytes.
func (s Screen) Categories(m profile.Memory) (all []Category) {
	for _, c := range categoriesOf(m) {
		all = append(all, Category{Name: c.name, Mark: s.page().swatch(c.fill), PerTile: c.perTile})
	}
	return all
}

// Gauge draws a tile's memory by category, against its capacity.
func (s Screen) Gauge(m profile.Memory, tile, capacity int) text.Line {
	return s.page().gauge(partsOn(categoriesOf(m), tile), capacity)
}

// TileWork is what each tile does in some supersteps, over all their runs.
type TileWork struct {
	Compute, Waiting []int // cycles
	Sent, Received   []int // bytes, to and from other tiles
	Cycles           int   // that the supersteps take
}

// WorkByTile adds up supersteps. A tile waits for all the time in its own IPU's steps
// in which it neither computes nor moves data.
func WorkByTile(steps []profile.Superstep, tiles int) TileWork {
	w := TileWork{Compute: make([]int, tiles), Waiting: make([]int, tiles), Cycles: CyclesOf(steps)}
	w.Sent, w.Received = traffic{steps: steps}.perTile(tiles)
	idle := 0 // of a tile that takes no part
	for _, s := range runsByWork(steps) {
		for _, phase := range s.Phases {
			busy := busyIn(phase)
			if phase.Kind == profile.KindSync || busy.everywhere == 0 {
				if phase.Involved == nil {
					idle += s.Runs * phase.Cycles
				}
				for _, span := range phase.Involved {
					for tile := span.Begin; tile < span.End; tile++ {
						w.Waiting[tile] += s.Runs * phase.Cycles
					}
				}
			}
			if phase.Kind == profile.KindCompute {
				addPerTile(w.Compute, phase.Busy, s.Runs)
			}
			for i, cycles := range busy.Values {
				if cycles > 0 {
					w.Waiting[busy.First+i] -= s.Runs * (cycles + busy.latency)
				}
			}
		}
	}
	for tile := range w.Waiting {
		w.Waiting[tile] += idle
	}
	return w
}

// CyclesOf is the time of some supersteps over all their runs.
func CyclesOf(steps []profile.Superstep) int {
	var total cost
	for _, s := range steps {
		for _, phase := range s.Phases {
			total.add(phase.Kind, s.Runs*phase.Cycles+phase.OddCycles)
		}
	}
	return total.total()
}

// CostOf is the time of some supersteps, and the share of each kind of phase.
func CostOf(steps []profile.Superstep) []text.Line { return costPhrases(tallyOf(steps).cost) }

// WhyItMoves names the tensor that holds up a superstep's exchange, and the layout that makes it move.
func WhyItMoves(target profile.Target, step profile.Superstep) []text.Line {
	all := TileRange{0, max(target.Tiles, 1)}
	return newPairs(target, []TileRange{all}).cause(traffic{steps: []profile.Superstep{step}})
}
