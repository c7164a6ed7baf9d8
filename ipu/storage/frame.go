package storage

import (
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// Frame lends a replica's data to one kernel at a time. It is an ipu.Frame, which says what each method does.
type Frame struct {
	*replicaData
	scratch  [][]uint32
	outputs  []output
	rounding Rounding // of the running kernel
}

type output struct {
	view views.View
	data []uint32
	// array is the variable's, if the view is contiguous. data is a part of it, unless it is coded.
	array dtype.Array
}

// Rounding says what happens to a kernel's float16 outputs.
type Rounding struct {
	Needed        bool
	NaNOnOverflow bool
}

// RoundingOf is the rounding of a compute set's outputs.
func RoundingOf(cs *ipu.ComputeSet) Rounding {
	return Rounding{Needed: !cs.Exact, NaNOnOverflow: cs.Mode.NaNOnOverflow}
}

// NewFrame makes a frame on replica 0.
func (d *Data) NewFrame() *Frame { return &Frame{replicaData: &d.replicas[0]} }

// MoveTo makes the frame show another replica.
func (f *Frame) MoveTo(replica int) { f.replicaData = &f.data.replicas[replica] }

// Run runs a kernel on one replica, then rounds its float16 outputs and puts them in place.
func (f *Frame) Run(run func(ipu.Frame), replica int, rounding Rounding) {
	f.MoveTo(replica)
	f.rounding = rounding
	run(f)
	f.finishFrom(0)
	f.Close()
}

func (f *Frame) Part(run func()) {
	scratch, outputs := len(f.scratch), len(f.outputs)
	run()
	f.finishFrom(outputs)
	f.takeBackFrom(scratch, outputs)
}

func (f *Frame) finishFrom(first int) {
	for i := first; i < len(f.outputs); i++ {
		f.finish(&f.outputs[i], f.rounding)
	}
}

func (f *Frame) finish(out *output, rounding Rounding) {
	const grain = 1 << 15
	if out.array.IsCoded() {
		f.Pool().For(len(out.data), grain, func(_, begin, end int) {
			out.array.RoundAndWrite(out.view.Offset()+begin, out.data[begin:end], rounding.NaNOnOverflow)
		})
		return
	}
	if rounding.Needed && out.view.DType.IsNarrowFloat() {
		f.Pool().For(len(out.data), grain, func(_, begin, end int) {
			out.view.DType.Round(out.data[begin:end], rounding.NaNOnOverflow)
		})
	}
	if out.array.Memory != nil {
		return
	}
	view, words := out.view, out.data
	if f.IsCoded(view) {
		view, words = view.InMemoryOrder(words, f)
	}
	view.Scatter(words, f.replicaData, f.Pool())
}

// Close takes back all that the frame has lent.
func (f *Frame) Close() {
	f.takeBackFrom(0, 0)
	f.data.giveBackThawed()
}

func (f *Frame) takeBackFrom(scratch, outputs int) {
	for _, array := range f.scratch[scratch:] {
		f.data.heap.give(array)
	}
	clear(f.scratch[scratch:])
	clear(f.outputs[outputs:])
	f.scratch, f.outputs = f.scratch[:scratch], f.outputs[:outputs]
}

func (f *Frame) IsCoded(view views.View) bool { return IsCoded(view) && !f.data.options.Checked }

func (f *Frame) Replica() int { return f.replica }

func (f *Frame) Pool() *kernel.Pool { return f.data.options.Pool }

func (f *Frame) Scratch(n int) []uint32 {
	array := f.data.take(n)
	f.scratch = append(f.scratch, array)
	return array
}

func (f *Frame) Read(view views.View) kernel.Strided { return view.Strided(f) }

func (f *Frame) Dense(view views.View) []uint32 {
	n := view.Len()
	if n == 0 {
		return nil
	}
	elements := f.Read(view)
	if views.IsPacked(elements) {
		return elements.Data[elements.Offset:][:n]
	}
	return f.pack(elements, n)
}

func (f *Frame) Floats(view views.View) []float32 { return kernel.Floats(f.Dense(view)) }

func (f *Frame) Snapshot(view views.View) []uint32 {
	if f.IsCoded(view) {
		return f.Dense(view) // which is a copy already
	}
	return f.pack(f.Read(view), view.Len())
}

func (f *Frame) pack(elements kernel.Strided, n int) []uint32 {
	data := f.Scratch(n)
	if n > 0 {
		kernel.Copy(f.Pool(), views.Packed(data, elements.Shape), elements)
	}
	return data
}

func (f *Frame) First(view views.View) uint32 { return f.data.Peek(view, f.replica, 0) }

func (f *Frame) Workers(mode ipu.FloatMode) ipu.Workers {
	return f.data.Workers(mode, f.replica)
}

func (f *Frame) Output(view views.View) []uint32 { return f.output(view, false) }

func (f *Frame) Update(view views.View) []uint32 { return f.output(view, true) }

func (f *Frame) output(view views.View, keep bool) []uint32 {
	n := view.Len()
	if n == 0 {
		return nil
	}
	out := output{view: view}
	if view.Contiguous() {
		v := view.Variable()
		out.array = f.Writable(v, !keep && n == v.Len)
	}
	switch {
	case out.array.Memory != nil && !out.array.IsCoded():
		out.data = out.array.Memory[view.Offset():][:n]
	case keep:
		out.data = f.Snapshot(view)
	default:
		out.data = f.Scratch(n)
	}
	f.outputs = append(f.outputs, out)
	return out.data
}
