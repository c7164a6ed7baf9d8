package program

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/ipu"
	"frepl/ipu/device"
)

// RunTheRest ends main's pass if it waits, and runs each program that has never run. It reports whether there was any.
func RunTheRest(g *graph.Graph) (some bool) {
	defer graph.Swap(&streamsOf(g).inPass, true)()
	some = g.Device.Waiting() != nil
	if some {
		g.Device.RunMain()
	}
	for _, p := range g.Roots()[1:] {
		steps, runs := 0, 0
		p.EachStep(func(s *ipu.Step) {
			steps++
			runs += g.Device.Counts.Of(s).Runs
		})
		if steps > 0 && runs == 0 {
			some = true
			g.Device.Run(p)
		}
	}
	return some
}

// standIns is what an output stream of a rehearsal knows in place of its values: how many there are.
type standIns struct {
	writers []*ipu.Step
	dropped int
}

func (s *standIns) total(counts *device.Counts) (values int) {
	for _, step := range s.writers {
		values += counts.Of(step).Runs
	}
	return values
}

// take counts the values since it was last called.
func (s *standIns) take(counts *device.Counts) int {
	before := s.dropped
	s.dropped = s.total(counts)
	return s.dropped - before
}

func (s *stream) zeros() item {
	return slices.Repeat(item{make([]uint32, host.Count(s.spec.Shape))}, s.g.Target.Replicas)
}

func (s *stream) drainStandIns() []host.Value {
	return slices.Repeat([]host.Value{s.value(s.zeros(), false)}, s.standIns.take(s.g.Device.Counts))
}
