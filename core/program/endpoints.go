package program

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
)

// endpoint is what fr.connect gave.
type endpoint struct {
	function *api.Endpoint
	iterator *api.Iterator
	cycle    *host.Data
	words    []uint32 // the cycle's, once the stream is declared
	perRead  int      // of its items: one for all replicas, or one each

	// An iterator cannot go back, so its items from first on are kept while the cell may be undone.
	pulled []item
	first  int
}

type connection struct {
	api.Union
	Function *api.Endpoint
	Items    *api.Iterator
	Array    *host.Data
}

func connectStream(g *graph.Graph, name string, c connection) {
	s, e := streamNamed(g, name), &endpoint{function: c.Function, iterator: c.Items}
	if c.Array != nil {
		if len(c.Array.Shape) == 0 {
			fault.New("a source is a function, an iterable or an array, not a single value").
				WithFix("use fr.feed for one item").Throw()
		}
		e.cycle = new(ownCopy(*c.Array))
	}
	if s.declared {
		s.accept(e)
	}
	s.saveForUndo()
	s.endpoint, s.position, s.reportedDry = e, 0, nil
}

// accept checks an endpoint against the declared stream.
func (s *stream) accept(e *endpoint) {
	if e.function == nil {
		s.requireInput()
	}
	if e.cycle == nil {
		return
	}
	n, shape, replicas := host.Count(s.spec.Shape), e.cycle.Shape, s.g.Target.Replicas
	e.perRead = 1
	if len(shape) == len(s.spec.Shape)+2 && shape[1] == replicas && slices.Equal(shape[2:], s.spec.Shape) {
		e.perRead = replicas
	}
	if total := graph.DataLen(*e.cycle); total == 0 || n == 0 || total%n != 0 {
		fault.New("the source of the stream %q has %d values, which is not a whole number of items of %s, "+
			"%d values each",
			s.name, total, host.FormatShape(s.spec.Shape), n).
			WithFix("slice it to a multiple of that, and connect it again").Throw()
	}
	e.words = graph.Spec{Shape: shape, DType: s.spec.DType}.Words(fmt.Sprintf("the stream %q", s.name), *e.cycle)
}

// pull queues the source's next item, if there is one.
func (s *stream) pull() bool {
	e := s.endpoint
	if e == nil {
		return false
	}
	s.saveForUndo()
	var next item
	switch {
	case e.cycle != nil:
		n := host.Count(s.spec.Shape)
		next = slices.Collect(slices.Chunk(e.words[s.position*n*e.perRead%len(e.words):][:n*e.perRead], n))
	case e.function != nil:
		data, ok := e.function.Source()
		if !ok {
			return false
		}
		next = s.item(data)
	case s.position-e.first < len(e.pulled):
		next = e.pulled[s.position-e.first]
	default:
		data, ok := e.iterator.Next()
		if !ok {
			return false
		}
		next = s.item(data)
		if s.g.Session.Undoable {
			e.pulled = append(e.pulled, next)
		} else {
			e.pulled, e.first = nil, s.position+1
		}
	}
	s.queue, s.position = append(s.queue, next), s.position+1
	return true
}
