package inspect

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/exchange"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Superstep describes one step, over its runs so far.
func (o *Observer) Superstep(s *ipu.Step) profile.Superstep { return o.Tallied(o.device.Counts.Of(s)) }

// Tallied describes a step over the given runs. Where their time differs, it gives the mean run.
func (o *Observer) Tallied(t ipu.Tally) profile.Superstep {
	s := t.Step
	return profile.Superstep{
		Place:   o.Place(s),
		Runs:    t.Runs,
		Work:    withVaryingTime(o.workOf(s), t),
		Charges: func() []profile.Charge { return o.Charges(s) },
		Uses: func() []profile.Use {
			uses := make([]profile.Use, len(s.Uses))
			for i, u := range s.Uses {
				uses[i] = profile.Use{Stored: o.stored(u.Variable), Read: u.Read, Write: u.Write}
			}
			return uses
		},
		Transfers: func(visit func(id, from, to, bytes int)) {
			o.graph.Transfers(s, func(of *views.Variable, from, to, bytes int) { visit(of.ID, from, to, bytes) })
		},
	}
}

// workOf describes one run of a step, without the time that depends on data.
func (o *Observer) workOf(s *ipu.Step) *profile.Work {
	if known := o.work[s.Cost]; known != nil {
		return known
	}
	operands := dtype.Float32
	if len(s.Reads) > 0 {
		operands = s.Reads[0].DType
	}
	w := &profile.Work{
		Cycles:    s.Cost.Cycles,
		PeakFlops: o.graph.Target.PeakFlops(operands),
		Messages:  s.Cost.ExchangeCode.Sum() / exchange.MessageCodeBytes,
	}
	for i, p := range s.Cost.Phases {
		w.Phases = append(w.Phases, profile.Phase{
			Kind: p.Kind, Cycles: p.Cycles, Flops: p.Flops, Bytes: p.Bytes,
			Busy: profile.PerTile(p.Busy), Sent: profile.PerTile(p.Sent), Received: profile.PerTile(p.Received),
			Involved: o.involved(s, i),
		})
	}
	needed := make([]int, o.graph.Target.Tiles)
	s.Cost.Buffers.AddTo(needed, 1)
	for _, u := range s.Uses {
		if l := u.Variable.Layout(); u.Write && l != nil {
			l.Counts().AddTo(needed, u.Variable.DType.Size())
		}
	}
	w.TileBytes = slices.Max(needed)
	o.work[s.Cost] = w
	return w
}

// involved is the tiles of the IPUs that take part in a phase, or nil for all.
func (o *Observer) involved(s *ipu.Step, phase int) (spans []profile.TileSpan) {
	t := o.graph.Target
	if t.IPUsPerReplica() == 1 {
		return nil
	}
	for _, i := range o.device.Counts.IPUsIn(s, phase) {
		spans = append(spans, profile.TileSpan{Begin: i * t.TilesPerIPU, End: (i + 1) * t.TilesPerIPU})
	}
	return spans
}

// withVaryingTime adds to a run the mean of the time that depended on data, rounded down.
func withVaryingTime(fixed *profile.Work, t ipu.Tally) *profile.Work {
	if t.Work.Cycles+t.Work.Flops+t.Work.Waited == 0 || t.Runs == 0 {
		return fixed
	}
	work := *fixed
	work.Cycles += t.Work.Cycles/t.Runs + t.Work.Waited/t.Runs
	work.Phases = slices.Clone(work.Phases)
	for i := range work.Phases {
		switch p := &work.Phases[i]; p.Kind {
		case profile.KindSync:
			p.Cycles += t.Work.Waited / t.Runs
			p.OddCycles = t.Work.Waited % t.Runs
		case profile.KindCompute:
			p.Flops, p.OddFlops = p.Flops+t.Work.Flops/t.Runs, t.Work.Flops%t.Runs
			if t.Work.Cycles == 0 {
				continue
			}
			busy := layout.Vector{First: p.Busy.First, Values: slices.Clone(p.Busy.Values)}
			for tile, cycles := range t.Work.Busy.NonZero() {
				busy.Add(tile, cycles/t.Runs)
			}
			p.Busy, p.Cycles, p.OddCycles = profile.PerTile(busy), p.Cycles+t.Work.Cycles/t.Runs, t.Work.Cycles%t.Runs
		}
	}
	return &work
}

// Schedule describes every step, and the order in which the programs have them.
func (o *Observer) Schedule() profile.Schedule {
	steps := o.graph.Steps()
	schedule := profile.Schedule{
		Steps:      make([]profile.Superstep, len(steps)),
		Elapsed:    o.device.Counts.Elapsed(),
		Lanes:      o.device.Counts.Lanes(),
		Throughput: o.device.Counts.Throughput(),
	}
	for i, s := range steps {
		schedule.Steps[i] = o.Superstep(s)
	}
	listed := make([]bool, len(steps))
	for _, timeline := range o.memory.Timelines() {
		for _, s := range timeline.Steps {
			schedule.Order = append(schedule.Order, s.Index)
			listed[s.Index] = true
		}
	}
	for i := range steps {
		if !listed[i] {
			schedule.Order = append(schedule.Order, i)
		}
	}
	return schedule
}
