// Package inspect describes a graph, its memory and what has run, as the plain data of package profile.
//
// An Inspector lasts as long as its graph, and gives the figures. An Observer is one closer look, at steps,
// variables and a paused pass. Neither changes the graph or the device.
package inspect

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/memory"
	"frepl/ipu/profile"
)

// Inspector answers questions about one graph and the device that runs it.
type Inspector struct {
	Memory *memory.Model
	// SkipsOverflow leaves that out of a Summary, and so spares it the allocator.
	SkipsOverflow bool

	graph  *ipu.Graph
	device *device.Device
	phases phaseCount
}

// phaseCount counts the phases of the graph's first steps, so that a new line need not go over the old.
type phaseCount struct{ revision, steps, phases int }

// New makes an inspector.
func New(g *ipu.Graph, d *device.Device) *Inspector {
	return &Inspector{Memory: memory.New(g), graph: g, device: d}
}

// Profile is the graph's figures, but for the variables, which are named above this package.
func (in *Inspector) Profile() *profile.Profile {
	p := &profile.Profile{
		Format:     profile.Format,
		Target:     in.graph.Target.Profile(),
		Memory:     in.Memory.Profile(),
		Cycles:     in.device.Counts.Elapsed(),
		IPUs:       in.device.Counts.IPUs(),
		Throughput: in.device.Counts.Throughput(),
		Steps:      []profile.Step{},
	}
	for _, s := range in.graph.Steps() {
		ran := in.device.Counts.Of(s)
		p.Steps = append(p.Steps, phasesOf(ran)...)
		p.Exchange.Bytes += ran.Runs * s.Cost.ExchangedBytes()
	}
	return p
}

// Summary is the figures that the prompt shows after a cell.
func (in *Inspector) Summary() profile.Summary {
	peaks := in.Memory.Peaks()
	fullest := slices.Max(peaks.Peak)
	summary := profile.Summary{
		Steps:        in.countPhases(),
		Cycles:       in.device.Counts.Cycles(),
		StepCycles:   in.device.Counts.StepCycles(),
		Samples:      in.device.Counts.Samples(),
		FullestTile:  slices.Index(peaks.Peak, fullest),
		FullestBytes: fullest,
		Capacity:     in.graph.Target.BytesPerTile,
	}
	if !in.SkipsOverflow {
		summary.Overflow = in.Memory.Overflow(peaks)
	}
	return summary
}

func (in *Inspector) countPhases() int {
	g, count := in.graph, &in.phases
	if !g.OnlyGrewSince(count.revision) {
		*count = phaseCount{}
	}
	for _, s := range g.Steps()[count.steps:] {
		count.phases += len(s.Cost.Phases)
	}
	count.steps, count.revision = len(g.Steps()), g.Revision()
	return count.phases
}

// phasesOf has an entry for each phase of a superstep, over some runs.
func phasesOf(ran ipu.Tally) []profile.Step {
	var entries []profile.Step
	at := ran.Step.Origin
	for _, p := range ran.Step.Cost.Phases {
		varying := ran.Work.In(p.Kind)
		entry := profile.Step{
			Kind:     p.Kind,
			Name:     at.Name(),
			Op:       at.Op,
			Scope:    at.Scope,
			Source:   at.Source.String(),
			Codelets: []string{},
			Count:    ran.Runs,
			Cycles:   ran.Runs*p.Cycles + varying.Cycles,
			Flops:    ran.Runs*p.Flops + varying.Flops,
			Bytes:    ran.Runs * p.Bytes,
			Tiles:    p.Tiles,
			Backward: at.Backward,
		}
		for _, use := range ran.Step.Cost.Codelets {
			if p.Kind == profile.KindCompute && !slices.Contains(entry.Codelets, use.Name) {
				entry.Codelets = append(entry.Codelets, use.Name)
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

// Tree is a program as plain data. It marks the given read, which may be nil, as the one at which main waits.
func (in *Inspector) Tree(p, waiting *ipu.Program) profile.Node {
	node := profile.Node{
		Type:     string(p.Type),
		Label:    p.Label,
		Op:       p.Origin.Op,
		Scope:    p.Origin.Scope,
		Source:   p.Origin.Source.String(),
		Call:     p.Origin.Call,
		Backward: p.Origin.Backward,
		Waiting:  p == waiting,
		Repeats:  p.Count,
	}
	if p.Step != nil {
		node.Steps, node.StepID = phasesOf(in.device.Counts.Of(p.Step)), p.Step.Index+1
	}
	for _, child := range p.Shown() {
		node.Children = append(node.Children, in.Tree(child, waiting))
	}
	return node
}

// Trace is every run of every step: first those that were logged, in their order, and then the rest, summed by step.
func (in *Inspector) Trace() []profile.Run {
	var runs []profile.Run
	for _, ran := range in.device.Counts.Trace() {
		run := profile.Run{Call: ran.Step.Origin.Call, Within: ran.Within, Phases: phasesOf(ran.Tally), Slices: ran.Slices}
		if run.Slices == nil && in.graph.Overlaps() {
			// Runs that are summed by step have no time of their own, so they follow all else on their IPUs.
			for phase, p := range run.Phases {
				for _, i := range in.device.Counts.IPUsIn(ran.Step, phase) {
					slice := profile.Slice{IPU: i, Background: ran.Step.Background, Phase: phase, Cycles: p.Cycles}
					run.Slices = append(run.Slices, slice)
				}
			}
		}
		runs = append(runs, run)
	}
	return runs
}
