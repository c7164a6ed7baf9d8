package conv

import (
	"fmt"
	"slices"

	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/exchange"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/ipu/views"
	"frepl/ipu/window"
)

// poolCodeBytes is guessed.
const poolCodeBytes = 600

// poolStep has each tile fetch the windows of its block, and compute it.
type poolStep struct {
	*poolLowering
	key    key.Key
	axes   [window.MaxAxes]window.Sampling
	fields []views.View
	output views.View
}

// emit adds the step of one of the pool's vertices. Its fields and its result are [batch, field…, channels].
func (p *pool) emit(kind poolKind, fields ...views.View) views.View {
	g, k := p.g, p.planKey(kind)
	l := ipu.MemoFrom(g.Graph, lower.HomeTile(g), k, func() *poolLowering { return p.newLowering(kind) })
	if p.inputShape != nil {
		defer lower.NotePlan(g, func() profile.Plan { return describePool(p.describe(kind), l.Pool) })()
	}
	s := &poolStep{poolLowering: l, key: k, fields: fields}
	for d, axis := range p.axes {
		s.axes[d] = axis.Sampling
	}
	for i, field := range fields {
		if !isGrouped(field, plan.PoolChannels) {
			s.fields[i] = transposed(g, "input", field)
		}
	}
	s.output = g.NewTemporary(p.dtype, slices.Clone(l.Sizes[:]), l.result, reason.Result("pool result"))
	g.EmitSet(&ipu.ComputeSet{
		Codelets: lower.Codelets(kind.codelet(), p.dtype, poolCodeBytes), Reads: s.fields,
		Writes: []views.View{s.output},
		Count:  l.Used().Len(), Plan: k, Tiles: l.Used(), Outline: s, Irregular: true, Exact: kind == maximum,
		Vertex: s.vertex, Merged: s.runMerged,
	})
	return s.output
}

func (p *pool) describe(kind poolKind) string {
	problem := fmt.Sprintf("windows of %s %s, which give %s",
		p.dtype, host.FormatShape(p.inputShape), host.FormatShape(p.outputShape))
	if kind.isGradient() {
		return "gradient of the " + problem
	}
	return problem
}

// boxOn gives a vertex's part of each dimension. The vertices lie on the tiles in order.
func (s *poolStep) boxOn(vertex int, parts *[plan.PoolDims][]part) (box [plan.PoolDims]window.Span) {
	for d := len(box) - 1; d >= 0; d-- {
		box[d] = parts[d][vertex%s.Tiles[d]].Span
		vertex /= s.Tiles[d]
	}
	return box
}

func (s *poolStep) Bare(i int) ipu.Vertex {
	var sizes plan.PoolSplit
	for d, span := range s.boxOn(i, &s.parts) {
		sizes[d] = span.Len()
	}
	block := s.geometry.vertexBlock(sizes)
	return ipu.Vertex{
		Tile: s.Range.Begin + i, Cycles: cycles.Pool(s.Target, block),
		Flops:      block.Rows * block.PassWidth * block.Passes * sizes[plan.PoolChannels],
		StateBytes: lower.WorkListBytes * block.Passes * block.Rows,
	}
}

func (s *poolStep) Wiring() key.Key { return s.key }

func (s *poolStep) Fetch(t *exchange.Traffic) {
	for i, field := range s.fields {
		fetchBoxes(t, field, s.fieldSpan[i][:], []int{s.Range.Begin})
	}
}

func (s *poolStep) vertex(i int) ipu.Vertex {
	v, own := s.Bare(i), s.boxOn(i, &s.parts)
	v.Out = []views.View{boxOf(s.output, own[:]...)}
	boxes := make([][plan.PoolDims]window.Span, len(s.fields))
	for j, field := range s.fields {
		boxes[j] = s.boxOn(i, &s.fieldSpan[j])
		v.In = append(v.In, boxOf(field, boxes[j][:]...))
	}
	v.Run = func(c *ipu.VertexCall) {
		images := func(data []uint32, box [plan.PoolDims]window.Span) kernel.Images {
			return kernel.Images{Data: kernel.Floats(data), Box: [window.MaxAxes]window.Span(box[plan.PoolField:])}
		}
		var fields []kernel.Images
		for j, data := range c.In {
			fields = append(fields, images(data, boxes[j]))
		}
		s.run(nil, own[plan.PoolBatch].Len(), own[plan.PoolChannels].Len(), images(c.Out[0], own), fields)
	}
	return v
}

func (s *poolStep) runMerged(f ipu.Frame) {
	whole := func(data []uint32, view views.View) kernel.Images {
		images := kernel.Images{Data: kernel.Floats(data)}
		for d := range images.Box {
			images.Box[d].End = view.Shape[plan.PoolField+d]
		}
		return images
	}
	var fields []kernel.Images
	for _, field := range s.fields {
		fields = append(fields, whole(f.Dense(field), field))
	}
	s.run(f.Pool(), s.Sizes[plan.PoolBatch], s.Sizes[plan.PoolChannels], whole(f.Output(s.output), s.output), fields)
}

func (s *poolStep) run(threads *kernel.Pool, batch, channels int, result kernel.Images, fields []kernel.Images) {
	p := &kernel.Pooling{Axes: s.axes, Batch: batch, Channels: channels}
	switch s.kind {
	case maximum:
		p.Max(threads, result, fields[0])
	case weightedSum:
		p.Sum(threads, result, fields[0])
	case maxGradient:
		p.MaxGradient(threads, result, fields[0], fields[1])
	case sumGradient:
		p.SumGradient(threads, result, fields[0])
	}
}
