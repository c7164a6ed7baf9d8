package conv

import (
	"slices"

	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu/cycles"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/window"
)

// poolKind is one of the vertices that pools and resizes are made of.
type poolKind uint8

const (
	maximum     poolKind = iota // reads the input
	weightedSum                 // likewise
	maxGradient                 // reads the output's gradient, and the input
	sumGradient                 // reads the output's gradient
)

func (k poolKind) isGradient() bool { return k == maxGradient || k == sumGradient }

func (k poolKind) codelet() string {
	return [...]string{"MaxPool", "SumPool", "MaxPoolGrad", "SumPoolGrad"}[k]
}

// poolLowering is a pool's plan, with what all its uses share.
type poolLowering struct {
	*plan.Pool
	kind      poolKind
	geometry  poolCost
	result    *layout.Layout
	parts     [plan.PoolDims][]part
	fieldSpan [][plan.PoolDims][]part // for each field, what each of those parts reads of it
}

// Moved is the same lowering, so many tiles further on.
func (l *poolLowering) Moved(by int) *poolLowering {
	moved := *l
	moved.Pool, moved.result = new(*l.Pool), l.result.Moved(by)
	moved.Range = l.Range.Moved(by)
	return &moved
}

func (p *pool) planKey(kind poolKind) key.Key {
	k := lower.MovableKey(p.g, "pool").Int(int(kind), p.batch, p.channels, int(p.dtype))
	for _, axis := range p.axes {
		k = k.With(axis.key)
	}
	return k
}

func (p *pool) newLowering(kind poolKind) *poolLowering {
	m := lower.Machine(p.g)
	cost := poolCost{machine: m, kind: kind, elementBytes: p.dtype.Size(), vector: m.VectorWidth(p.dtype)}
	for d, axis := range p.axes {
		cost.axes[d] = summarize(axis.Sampling)
	}
	sizes := p.outputSizes()
	if kind.isGradient() {
		sizes = p.inputSizes()
	}
	chosen := plan.PlanPool(m, plan.Pooling{
		Sizes: plan.PoolSplit(sizes), ChannelGrain: cost.vector, Cost: cost.of,
	}, 1)[0]
	l := &poolLowering{Pool: chosen, kind: kind, geometry: cost, result: chosen.ResultLayout()}
	for d := range l.parts {
		cuts := chosen.Cuts(d)
		for i := range chosen.Tiles[d] {
			l.parts[d] = append(l.parts[d], part{window.Span{Begin: cuts[i], End: cuts[i+1]}, i * chosen.TileStep(d)})
		}
	}
	outputs := l.parts
	if kind.isGradient() {
		for d, axis := range p.axes {
			outputs[plan.PoolField+d] = readersOf(axis.Sampling, l.parts[plan.PoolField+d])
		}
		l.fieldSpan = append(l.fieldSpan, outputs)
	}
	if kind != sumGradient {
		inputs := outputs
		for d, axis := range p.axes {
			inputs[plan.PoolField+d] = nil
			for _, o := range outputs[plan.PoolField+d] {
				inputs[plan.PoolField+d] = append(inputs[plan.PoolField+d], part{axis.Reach(o.Span), o.tile})
			}
		}
		l.fieldSpan = append(l.fieldSpan, inputs)
	}
	return l
}

// readersOf gives, for each part of the input, the stretch of outputs whose windows lie over it.
func readersOf(s window.Sampling, inputs []part) []part {
	readers := make([]part, len(inputs))
	for i, p := range inputs {
		readers[i].tile = p.tile
	}
	for output := range s.Out {
		covered := s.Covered(output)
		i, _ := slices.BinarySearchFunc(inputs, covered.Begin, func(p part, at int) int { return p.End - 1 - at })
		for ; i < len(inputs) && inputs[i].Begin < covered.End; i++ {
			readers[i].Span = readers[i].And(window.Span{Begin: output, End: output + 1})
		}
	}
	return readers
}

// axisSummary is what the time of a pool depends on, along one dimension.
type axisSummary struct {
	in, out int
	widest  int // of the windows
	terms   int // in all the windows
}

func summarize(s window.Sampling) axisSummary {
	summary := axisSummary{in: s.In, out: s.Out}
	for output := range s.Out {
		summary.widest = max(summary.widest, s.Covered(output).Len())
		summary.terms += s.WindowOf(output).Count
	}
	return summary
}

// reach is about how many inputs so many neighbouring outputs read.
func (a axisSummary) reach(outputs int) int { return min(a.in, (outputs-1)*a.in/a.out+a.widest) }

// readers is about how many outputs read so many neighbouring inputs.
func (a axisSummary) readers(inputs int) int {
	return min(a.out, layout.CeilDiv((inputs+a.widest-1)*a.out, a.in))
}

// poolCost gives the time and the traffic of a block of a pool's result.
type poolCost struct {
	machine              plan.Machine
	kind                 poolKind
	axes                 [window.MaxAxes]axisSummary
	elementBytes, vector int
}

func (c poolCost) of(block plan.PoolSplit) (time, bytes int) {
	outputs, inputs := 1, 1
	for d, axis := range c.axes {
		n := block[plan.PoolField+d]
		if c.kind.isGradient() {
			n = axis.readers(n)
		}
		outputs *= n
		inputs *= axis.reach(n)
	}
	pixels := [...]int{
		maximum: inputs, weightedSum: inputs, maxGradient: outputs + inputs, sumGradient: outputs,
	}[c.kind]
	return cycles.Pool(c.machine.Target, c.vertexBlock(block)),
		pixels * block[plan.PoolBatch] * block[plan.PoolChannels] * c.elementBytes
}

// vertexBlock counts the passes along a row by the average window.
func (c poolCost) vertexBlock(block plan.PoolSplit) cycles.PoolBlock {
	const rowAxis = window.MaxAxes - 1
	b := cycles.PoolBlock{
		Rows: host.Count(block[:plan.PoolField+rowAxis]), Width: block[plan.PoolField+rowAxis],
		Vectors: layout.CeilDiv(block[plan.PoolChannels], c.vector), MaxGradient: c.kind == maxGradient,
	}
	passes := 1.0
	for d, axis := range c.axes {
		if c.kind.isGradient() && d != rowAxis {
			passes *= float64(axis.terms) / float64(axis.in)
		} else {
			passes *= float64(axis.terms) / float64(axis.out)
		}
	}
	b.Passes, b.PassWidth = max(1, int(passes+0.5)), b.Width
	if row := c.axes[rowAxis]; c.kind.isGradient() {
		b.PassWidth = layout.CeilDiv(b.Width*row.out, row.in)
	}
	return b
}
