package program

import (
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Staging takes a body's stream transfers out of it, to buffers on tiles that are set aside for them.
// The transfers can then run while it computes.
type Staging struct {
	// Reads fill the input buffers, and Takes empty them; both must run before the body does, and Writes after it.
	Reads, Takes, Writes []*ipu.Program
	// Lasting is the storage that passes data between those and the body.
	Lasting []*views.Variable

	body   *graph.Body
	tiles  layout.Range
	staged map[*stream]bool // for each stream that the body uses, whether through a buffer
}

// Begin stages the transfers of the open body. Those of the bodies within it stay where they are.
func (s *Staging) Begin(g *graph.Graph, tiles layout.Range) (end func()) {
	s.body, s.tiles, s.staged = g.OpenBody, tiles, map[*stream]bool{}
	return graph.Swap(graph.State[*Staging](g), s)
}

// stagingFor is the staging that a transfer made now goes through, or nil.
func stagingFor(of *stream, mayStage bool) *Staging {
	s := *graph.State[*Staging](of.g)
	if s == nil {
		return nil
	}
	stages := mayStage && s.body == of.g.OpenBody
	if before, used := s.staged[of]; used && before != stages {
		fault.New("with overlapIo, a stage cannot use the stream %q both directly and in a loop, branch, "+
			"function or program",
			of.name).
			WithFix("use two streams, or leave out overlapIo").Throw()
	}
	s.staged[of] = stages
	if !stages {
		return nil
	}
	return s
}

func (s *Staging) newBuffer(of *stream) views.View {
	g := of.g
	defer g.Stage("buffer")()
	n := g.CheckSize(of.spec.Shape)
	buffer := g.NewTemporary(of.spec.DType, of.spec.Shape, g.Linear(of.spec.DType, n, -1, -1, s.tiles),
		reason.Fixed("on the IO tiles"))
	s.Lasting = append(s.Lasting, buffer.Variable())
	return buffer
}

func (s *Staging) read(from *stream, to views.View) {
	g, buffer := from.g, s.newBuffer(from)
	s.Reads = append(s.Reads, inBackground(g, g.Read(from.name, from, buffer)))
	s.Takes = append(s.Takes, lower.CopyProgram(g, buffer, to))
	s.Lasting = append(s.Lasting, to.Variable())
	g.NoteWrite(to.Variable(), true)
}

func (s *Staging) write(from views.View, to *stream) {
	buffer := s.newBuffer(to)
	to.g.EmitKept(lower.CopyProgram(to.g, from, buffer))
	s.Writes = append(s.Writes, inBackground(to.g, to.writeProgram(buffer)))
}

func inBackground(g *graph.Graph, p *ipu.Program) *ipu.Program {
	g.InBackground(p)
	return p
}
