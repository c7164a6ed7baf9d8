package core

import (
	"math/bits"
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/key"
)

// Buffer is rows of remote memory, one set for each replica.
type Buffer struct {
	name string
	view ipu.View
	made *making
}

var _ = declareClass[Buffer]("Buffer", "Remote memory: rows off the chip, one set for each replica.")

const (
	bufferExample = `fr.buffer("b", {shape: [1000, 3]})`
	rowsExample   = `fr.constant([7], "uint32")`
)

var _ = declare(
	api.Decl{Name: "fr.buffer", Params: "name, spec", Func: (*Graph).buffer, Doc: "Remote memory of rank 2 or more, zero at first. It takes no tile memory.", Example: bufferExample},
	api.Decl{Name: "Buffer.read", Params: "indices", Func: (*Buffer).read, Doc: "The rows that [I] indices list, as [I, …row].", Example: bufferExample + ".read(" + rowsExample + ")"},
	api.Decl{
		Name: "Buffer.write", Params: "data, indices", Func: (*Buffer).write,
		Doc: "Stores rows. Where an index is repeated, the last row wins.", Example: bufferExample + ".write(fr.ones([1, 3]), " + rowsExample + ")",
	},
	api.Decl{
		Name: "Buffer.load", Params: "data, options?", Func: (*Buffer).load,
		Doc: "Fills the buffer from the host at once, on every replica or on `replica`.", Example: bufferExample + ".load(new Float32Array(3000))",
	},
	api.Decl{Name: "Buffer.toArray", Params: "options?", Func: (*Buffer).toArray, Doc: "The rows as a nested array.", Example: bufferExample + ".toArray()[0]"},
	api.Decl{
		Name: "Buffer.totalBytes", Property: true, Func: func(b *Buffer) int { return b.view.Shape[0] * b.rowBytes() },
		Doc: "Its size, with each row padded to a power of two elements.", Example: bufferExample + ".totalBytes",
	},
	api.Decl{Name: "Buffer.name", Property: true, Func: func(b *Buffer) string { return b.name }, Doc: "The buffer's name.", Example: bufferExample + ".name"},
	api.Decl{Name: "Buffer.spec", Property: true, Func: (*Buffer).spec, Doc: "Its shape and dtype.", Example: bufferExample + ".spec"},
)

func (g *Graph) buffer(name string, spec Spec) *Buffer {
	if spec = spec.checked(); len(spec.Shape) < 2 {
		fault.New("a buffer has rows, so its shape needs rank 2 or more, not %s", show(spec.Shape)).Throw()
	}
	b := &Buffer{name, ipu.ViewOf(g.AddVariable(name, spec.DType, g.checkSize(spec.Shape), ipu.Remote), spec.Shape), g.making()}
	g.buffers.add(g, "buffer", name, b)
	return b
}

func (b *Buffer) spec() Spec  { return Spec{b.view.Shape, b.view.DType} }
func (b *Buffer) rowLen() int { return host.Count(b.view.Shape[1:]) }

func (b *Buffer) rowBytes() int {
	if b.rowLen() == 0 {
		return 0
	}
	return b.view.DType.Size() << bits.Len(uint(b.rowLen()-1))
}

// rowsSpec is what some indices pick.
func (b *Buffer) rowsSpec(indices *Tensor) Spec {
	indices.requireIndices("the indices")
	indices.requireRank("the indices", 1)
	return Spec{append([]int{indices.len()}, b.view.Shape[1:]...), b.view.DType}
}

func (b *Buffer) read(indices *Tensor) *Tensor {
	g, spec := b.made.require("buffer"), b.rowsSpec(indices)
	out := g.linearResult(spec.DType, spec.Shape)
	g.emit(b.transfer(out, indices, false))
	return out
}

func (b *Buffer) write(data, indices *Tensor) {
	data.requireShape("the data", b.rowsSpec(indices).Shape)
	data.use().emit(b.transfer(data, indices, true))
}

// transfer moves the rows that offset lists, or row 0, between the buffer and a tensor.
func (b *Buffer) transfer(t, offset *Tensor, stores bool) *ipu.Program {
	g, rows, view := b.made.require("buffer"), 1, t.view
	step := ipu.HostStep{Type: ipu.Copy, Label: b.name, Peer: key.Of("buffer").With(b.view.Identity())}
	var indices ipu.View
	if offset != nil {
		offset.requireIndices("the offset")
		offset.use()
		indices, rows = offset.view, offset.len()
		step.Reads = []ipu.View{indices}
	}
	if spec := (Spec{append([]int{rows}, b.view.Shape[1:]...), b.view.DType}); stores {
		requireCopyable(t.spec(), spec)
		step.Reads = append(step.Reads, view)
	} else {
		requireCopyable(spec, t.spec())
		step.Writes = []ipu.View{view}
	}
	step.Bytes = rows * (b.rowBytes() + 4)
	step.Run = func(d *ipu.Device) {
		for replica := range d.Active() {
			wanted := []uint32{0}
			if indices.Exists() {
				wanted = d.Load(indices, replica)
			}
			checkIndices(wanted, indices.DType, b.view.Shape[0])
			b.move(d, replica, wanted, view, stores)
		}
	}
	return g.Host(step)
}

func (b *Buffer) move(d *ipu.Device, replica int, indices []uint32, view ipu.View, stores bool) {
	width, remote := b.rowLen(), d.RemoteData(b.view.Variable(), replica, stores)
	if stores {
		for k, row := range slices.Collect(slices.Chunk(d.Load(view, replica), max(1, width))) {
			copy(remote[int(indices[k])*width:], row)
		}
		return
	}
	words := make([]uint32, 0, view.Len())
	for _, index := range indices {
		words = append(words, remote[int(index)*width:][:width]...)
	}
	d.Store(view, replica, words)
}

func (b *Buffer) load(data host.Data, o replicaOption) {
	g := b.made.require("buffer")
	first, end := g.replicas(o)
	words := b.spec().fill("the buffer "+quote(b.name), data)
	for replica := first; replica < end && !g.config.NoRun; replica++ {
		g.device.Store(b.view, replica, words)
	}
}

func (b *Buffer) toArray(o replicaOption) host.Value {
	g := b.made.require("buffer")
	g.requireData()
	replica, _ := g.replicas(o)
	return host.Value{Array: host.FromWords(b.view.DType, b.view.Shape, g.device.Load(b.view, replica))}
}
