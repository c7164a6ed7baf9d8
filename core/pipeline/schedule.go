package pipeline

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
)

// phase is work that is done once for each micro batch: for micro batch m, in cycle m + delay.
type phase struct {
	delay int
	work  *ipu.Function
	// from and to are the boxes between which it hands its results on, at the end of the cycle.
	from, to []*graph.Tensor
	handOver *ipu.Function // nil if it hands nothing on
}

// phases lists them in the order in which a cycle calls them.
func (b *builder) phases() []*phase {
	type part struct {
		name     string
		steps    []*ipu.Program
		delay    int
		from, to []*graph.Tensor
	}
	var parts []part
	last := len(b.stages) - 1
	for i, s := range b.stages {
		forward := part{name: s.name(), steps: s.forward(), delay: i}
		if i < last {
			forward.from, forward.to = s.outbox, b.stages[i+1].inbox
		} else if i > 0 {
			forward.from, forward.to = s.gradOutbox, b.stages[i-1].gradInbox
		}
		// The next micro batch is fetched as soon as this one has been taken out of the buffers.
		parts = append(parts,
			part{name: s.name() + " takes input", steps: s.staging.Takes, delay: i},
			part{name: s.name() + " input", steps: s.staging.Reads, delay: i - 1},
			forward,
			part{name: s.name() + " output", steps: s.staging.Writes, delay: i})
		b.lasting = append(b.lasting, s.staging.Lasting...)
	}
	for i, s := range slices.Backward(b.stages[:last]) {
		backward := part{name: s.name() + " backward", steps: s.backward, delay: 2*last - i}
		if i > 0 {
			backward.from, backward.to = s.gradOutbox, b.stages[i-1].gradInbox
		}
		parts = append(parts, backward)
	}

	var phases []*phase
	for _, p := range parts {
		if len(p.steps) == 0 {
			continue
		}
		made := &phase{delay: p.delay, from: p.from, to: p.to, work: b.function(p.name, p.steps)}
		if copies := b.handOver([]*phase{made}); len(copies) > 0 {
			made.handOver = b.function(p.name+" hands over", copies)
		}
		phases = append(phases, made)
	}
	return phases
}

func (b *builder) function(name string, steps []*ipu.Program) *ipu.Function {
	return &ipu.Function{Body: b.g.Body(name, steps, b.since, b.lasting...)}
}

// handOver is the one step that copies some phases' results to the next.
func (b *builder) handOver(phases []*phase) []*ipu.Program {
	defer b.g.Stage("hand over")()
	var copies lower.Copies
	for _, p := range phases {
		addCopies(&copies, p.from, p.to)
	}
	return copies.Programs(b.g)
}

// schedule is all the cycles: those that fill the pipeline, the steady ones, and those that drain it.
func (b *builder) schedule(phases []*phase) []*ipu.Program {
	if len(phases) == 0 {
		return nil
	}
	g, first, full := b.g, phases[0].delay, phases[0].delay
	for _, p := range phases {
		first, full = min(first, p.delay), max(full, p.delay)
	}
	// From cycle full on, every phase has begun; from cycle draining on, one has finished.
	draining, end := first+b.MicroBatches, full+b.MicroBatches
	var blocks []*ipu.Program
	addBlock := func(name string, steps []*ipu.Program) {
		if len(steps) > 0 {
			blocks = append(blocks, g.Parent(ipu.Block, name, steps...))
		}
	}
	addBlock("fill", b.cycles(phases, first, min(full, draining)))
	if draining > full {
		steady := g.Parent(ipu.Sequence, "", append(b.calls(phases), b.handOver(phases)...)...)
		addBlock("steady state", []*ipu.Program{g.Repeat(draining-full, steady)})
	}
	addBlock("drain", b.cycles(phases, draining, end))
	return blocks
}

// cycles writes out the cycles from begin up to end.
func (b *builder) cycles(phases []*phase, begin, end int) []*ipu.Program {
	var steps []*ipu.Program
	for cycle := begin; cycle < end; cycle++ {
		active := slices.DeleteFunc(slices.Clone(phases), func(p *phase) bool {
			return cycle < p.delay || cycle >= p.delay+b.MicroBatches
		})
		steps = append(steps, b.calls(active)...)
		// Copies that share an IPU wait for each other, so every second one goes first.
		for parity := range 2 {
			for _, p := range active {
				if p.handOver != nil && p.delay&1 == parity {
					steps = append(steps, b.g.Call(p.handOver))
				}
			}
		}
	}
	return steps
}

func (b *builder) calls(phases []*phase) []*ipu.Program {
	calls := make([]*ipu.Program, len(phases))
	for i, p := range phases {
		calls[i] = b.g.Call(p.work)
	}
	return calls
}
