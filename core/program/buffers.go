package program

import (
	"math/bits"
	"slices"
	"strconv"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/key"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// Buffer is rows of remote memory, one set for each replica.
type Buffer struct {
	name  string
	View  views.View
	token *graph.CallToken
}

const (
	bufferExample = `fr.buffer("b", {shape: [1000, 3]})`
	rowsExample   = `fr.constant([7], "uint32")`
)

func buffersDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.buffer", Params: "name, spec", Func: NewBuffer,
			Doc: "Remote memory of rank 2 or more, zero at first. It takes no tile memory.", Example: bufferExample,
		},
		{
			Name: "Buffer.read", Role: origin.Read, Params: "indices", Func: (*Buffer).read,
			Doc: "The rows that [I] indices list, as [I, …row].", Example: bufferExample + ".read(" + rowsExample + ")",
		},
		{
			Name: "Buffer.write", Params: "data, indices", Func: (*Buffer).write,
			Doc:     "Stores rows. Where an index is repeated, the last row wins.",
			Example: bufferExample + ".write(fr.ones([1, 3]), " + rowsExample + ")",
		},
		{
			Name: "Buffer.load", Params: "data, options?", Func: (*Buffer).load,
			Doc:     "Fills the buffer from the host at once, on every replica or on `replica`.",
			Example: bufferExample + ".load(new Float32Array(3000))",
		},
		{
			Name: "Buffer.toArray", Params: "options?", Func: (*Buffer).toArray, Doc: "The rows as a nested array.",
			Example: bufferExample + ".toArray()[0]",
		},
		{
			Name: "Buffer.totalBytes", Property: true,
			Func: func(b *Buffer) int { return b.View.Shape[0] * b.rowBytes() },
			Doc:  "Its size, with each row padded to a power of two elements.", Example: bufferExample + ".totalBytes",
		},
		{
			Name: "Buffer.name", Property: true, Func: func(b *Buffer) string { return b.name },
			Doc: "The buffer's name.", Example: bufferExample + ".name",
		},
		{
			Name: "Buffer.spec", Property: true, Func: (*Buffer).spec, Doc: "Its shape and dtype.",
			Example: bufferExample + ".spec",
		},
	}
}

// AllBuffers is the graph's remote buffers, by name.
func AllBuffers(g *graph.Graph) *graph.Registry[*Buffer] {
	return graph.State[graph.Registry[*Buffer]](g)
}

// NewBuffer declares remote memory.
func NewBuffer(g *graph.Graph, name string, spec graph.Spec) *Buffer {
	spec = spec.Checked()
	if len(spec.Shape) < 2 {
		fault.New("a buffer has rows, so its shape needs rank 2 or more, not %s", host.FormatShape(spec.Shape)).Throw()
	}
	b := &Buffer{
		name, views.Of(g.AddVariable(name, spec.DType, g.CheckSize(spec.Shape), views.Remote), spec.Shape), g.Token(),
	}
	AllBuffers(g).Add(g, "buffer", name, b)
	return b
}

func (b *Buffer) spec() graph.Spec { return graph.Spec{Shape: b.View.Shape, DType: b.View.DType} }
func (b *Buffer) rowLen() int      { return host.Count(b.View.Shape[1:]) }

func (b *Buffer) rowBytes() int {
	if b.rowLen() == 0 {
		return 0
	}
	return b.View.DType.Size() << bits.Len(uint(b.rowLen()-1))
}

// rowsSpec is what some indices pick.
func (b *Buffer) rowsSpec(indices *graph.Tensor) graph.Spec {
	indices.RequireIndices("the indices")
	indices.RequireRank("the indices", 1)
	return graph.Spec{Shape: append([]int{indices.Len()}, b.View.Shape[1:]...), DType: b.View.DType}
}

func (b *Buffer) read(indices *graph.Tensor) *graph.Tensor {
	g, spec := b.token.Require("buffer"), b.rowsSpec(indices)
	out := g.NewLinearResult(spec.DType, spec.Shape)
	g.Emit(b.Transfer(out, indices, false))
	return out
}

func (b *Buffer) write(data, indices *graph.Tensor) {
	data.RequireShape("the data", b.rowsSpec(indices).Shape)
	data.Use().Emit(b.Transfer(data, indices, true))
}

// Transfer moves the rows that offset lists, or row 0, between the buffer and a tensor.
func (b *Buffer) Transfer(t, offset *graph.Tensor, stores bool) *ipu.Program {
	g, rows, view := b.token.Require("buffer"), 1, t.View
	step := ipu.HostStep{Type: ipu.Copy, Label: b.name, Peer: key.Of("buffer").With(b.View.Identity())}
	var indices views.View
	if offset != nil {
		offset.RequireIndices("the offset")
		offset.Use()
		indices, rows = offset.View, offset.Len()
		step.Reads = []views.View{indices}
	}
	if spec := (graph.Spec{Shape: append([]int{rows}, b.View.Shape[1:]...), DType: b.View.DType}); stores {
		requireCopyable(t.Spec(), spec)
		step.Reads = append(step.Reads, view)
	} else {
		requireCopyable(spec, t.Spec())
		step.Writes = []views.View{view}
	}
	step.Bytes = rows * (b.rowBytes() + 4)
	step.Run = func(d ipu.HostAccess) {
		for replica := range d.Active() {
			wanted := []uint32{0}
			if indices.Exists() {
				wanted = d.Load(indices, replica)
			}
			graph.CheckIndices(wanted, indices.DType, b.View.Shape[0])
			b.move(d, replica, wanted, view, stores)
		}
	}
	if stores {
		return copies(g.Host(step), t, g.NewTensor(b.View))
	}
	return copies(g.Host(step), g.NewTensor(b.View), t)
}

func (b *Buffer) move(d ipu.HostAccess, replica int, indices []uint32, view views.View, stores bool) {
	width, remote := b.rowLen(), d.RemoteData(b.View.Variable(), replica, stores)
	if stores {
		for k, row := range slices.Collect(slices.Chunk(d.Load(view, replica), max(1, width))) {
			remote.Write(int(indices[k])*width, row)
		}
		return
	}
	words := make([]uint32, view.Len())
	for k, index := range indices {
		remote.Read(words[k*width:][:width], int(index)*width)
	}
	d.Store(view, replica, words)
}

func (b *Buffer) load(data host.Data, o graph.ReplicaOption) {
	g := b.token.Require("buffer")
	g.RequireOutsideBody("buffer.write(rows, indices) writes as the body runs; or load before the body")
	first, end := g.ChosenReplicas(o)
	words := b.spec().Words("the buffer "+strconv.Quote(b.name), data)
	g.NoteWrite(b.View.Variable(), end-first == g.Target.Replicas)
	for replica := first; replica < end && !g.Session.NoRun; replica++ {
		g.Device.Store(b.View, replica, words)
	}
}

func (b *Buffer) toArray(o graph.ReplicaOption) host.Value {
	g := b.token.Require("buffer")
	g.RequireOutsideBody("buffer.read(indices) reads as the body runs; or look before the body")
	g.RequireData()
	replica, _ := g.ChosenReplicas(o)
	return host.Value{Array: host.FromWords(b.View.DType, b.View.Shape, g.Device.Load(b.View, replica))}
}
