package explorer

import (
	"slices"

	"frepl/ipu/profile"
)

// wholeRun stands in place of a moment. Memory is then each tile's peak, and time is the sum over all runs.
const wholeRun = -1

// moment is one superstep at one place in a program.
type moment struct {
	timeline *profile.Timeline
	position int
}

func (m moment) step() int { return m.timeline.Steps[m.position] }

// turns is how often one run of its program comes to a moment, as far as counted loops say.
func (m moment) turns() float64 {
	if m.timeline.Turns == nil {
		return 1
	}
	return m.timeline.Turns[m.position]
}

// selection is what all the panes show.
type selection struct {
	data   *profile.Exploration
	target profile.Target

	moments []moment // of all the programs, one after another
	places  [][]int  // for each superstep, the moments at which it comes

	tile    int
	now     int               // indexes moments, or is wholeRun
	tensor  *profile.Explored // nil for none
	shading shading

	memo memos
}

func newSelection(data *profile.Exploration) *selection {
	s := &selection{data: data, target: data.Profile.Target, now: wholeRun}
	s.places = make([][]int, len(data.Schedule.Steps))
	for i := range data.Timelines {
		for position, step := range data.Timelines[i].Steps {
			s.places[step] = append(s.places[step], len(s.moments))
			s.moments = append(s.moments, moment{&data.Timelines[i], position})
		}
	}
	s.tile = largest(data.Profile.Memory.Peak)
	if capacity := s.target.BytesPerTile; data.Profile.Memory.Peak[s.tile] <= capacity {
		s.tile = largest(data.Profile.Memory.Demand(capacity))
	}
	if data.Chosen != nil {
		s.tensor, s.shading = data.Chosen, byTensor
		s.tile = largest(data.Chosen.TileBytes)
	}
	return s
}

// isSaved reports whether the data is a saved profile's, which has nothing on single tiles but their peaks.
func (s *selection) isSaved() bool { return s.data.Liveness == nil }

func (s *selection) chooseTile(tile int) { s.tile = min(max(tile, 0), s.target.Tiles-1) }

func (s *selection) goTo(moment int) {
	if len(s.moments) > 0 {
		s.now = min(max(moment, 0), len(s.moments)-1)
	}
}

// step is the superstep at the chosen moment, as if it ran once, or nil for the whole run.
func (s *selection) step() *profile.Superstep {
	if s.now == wholeRun {
		return nil
	}
	return new(once(s.data.Schedule.Steps[s.moments[s.now].step()]))
}

func once(step profile.Superstep) profile.Superstep {
	work := *step.Work
	work.Phases = slices.Clone(work.Phases)
	for i := range work.Phases {
		work.Phases[i].OddCycles, work.Phases[i].OddFlops = 0, 0
	}
	step.Runs, step.Work = 1, &work
	return step
}

// chooseTensor also shades the chip by it, so that its tiles can be seen.
func (s *selection) chooseTensor(id int) {
	if id != 0 && !s.isSaved() {
		s.tensor, s.shading = new(s.data.Tensor(id)), byTensor
	}
}

func (s *selection) clearTensor() {
	s.tensor = nil
	if s.shading == byTensor {
		s.shading = byMemory
	}
}

func (s *selection) isChosen(id int) bool {
	return s.tensor != nil && slices.Contains(s.tensor.IDs, id)
}

// uses reports whether a superstep reads or writes the chosen tensor.
func (s *selection) uses(step int) bool {
	if s.tensor == nil {
		return false
	}
	_, found := slices.BinarySearch(s.tensor.Steps, step)
	return found
}

// goToNextUse goes to the next moment that uses the chosen tensor, and round to the first after the last.
func (s *selection) goToNextUse() {
	for i := range s.moments {
		if next := (s.now + 1 + i) % len(s.moments); s.uses(s.moments[next].step()) {
			s.now = next
			return
		}
	}
}

func (s *selection) goToPeak() {
	if levels := s.levels(); len(levels) > 0 {
		s.now = largest(levels)
	}
}

func (s *selection) goToSlowest() {
	if cycles := s.cyclesByMoment(); len(cycles) > 0 {
		s.now = largest(cycles)
	}
}

// largest is the index of the first of the largest values, or 0 if there are none.
func largest(values []int) int {
	if len(values) == 0 {
		return 0
	}
	return slices.Index(values, slices.Max(values))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
