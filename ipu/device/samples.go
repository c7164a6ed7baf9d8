package device

import (
	"math/bits"

	"frepl/ipu"
	"frepl/ipu/profile"
)

// sampled is the samples that one run has counted, and its cycles.
type sampled struct{ samples, cycles int }

// samples follows the runs that count samples. A pass of main is one run, however often it waits or grows.
type samples struct {
	now, pass, latest sampled
	latestIsPass      bool
	total             int
}

func (c *Counts) addSamples(s *ipu.Step, active ipu.Mask, runs int) {
	if each, counts := s.Action.(ipu.Samples); counts {
		counted := int(each) * runs * bits.OnesCount64(uint64(active))
		c.samples.now.samples += counted
		c.samples.total += counted
	}
}

// beginRun starts to count for a program's run, or for more of main's pass.
func (c *Counts) beginRun(isPass bool) (end func()) {
	start := c.Cycles()
	c.samples.now = sampled{}
	return func() {
		s := &c.samples
		run := sampled{s.now.samples, c.Cycles() - start}
		counted := run.samples > 0
		if isPass {
			s.pass = sampled{s.pass.samples + run.samples, s.pass.cycles + run.cycles}
			run = s.pass
		}
		if counted || isPass && s.latestIsPass && run.samples > 0 {
			s.latest, s.latestIsPass = run, isPass
		}
	}
}

// Samples is all that have been counted, by every run and replica.
func (c *Counts) Samples() int { return c.samples.total }

// Throughput is nil until a run has counted samples.
func (c *Counts) Throughput() *profile.Throughput {
	latest := c.samples.latest
	if latest.samples == 0 {
		return nil
	}
	t := &profile.Throughput{Samples: latest.samples}
	if latest.cycles > 0 {
		t.SamplesPerSecond = float64(latest.samples) * c.graph.Target.ClockHz / float64(latest.cycles)
	}
	return t
}
