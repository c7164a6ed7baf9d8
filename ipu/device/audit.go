package device

import (
	"fmt"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/exchange"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// auditVertices requires a step's figures to be true of its vertices. It follows every element that they touch to
// its owner, without the shortcuts that measuring takes, and then compares the whole Cost with a fresh one.
func auditVertices(g *ipu.Graph, s *ipu.Step, vertices []ipu.Vertex) {
	in, out := followInputs(s, vertices), followOutputs(s, vertices)
	var inPhase, outPhase exchange.Phase
	for _, p := range s.Cost.Phases {
		if p.Kind == profile.KindExchange && p.Output {
			outPhase = p
		} else if p.Kind == profile.KindExchange {
			inPhase = p
		}
	}
	requireBytes(s, "receives inputs of", in.received, inPhase.Received)
	requireBytes(s, "sends inputs of", in.sent, inPhase.Sent)
	requireBytes(s, "receives results of", out.received, outPhase.Received)
	requireBytes(s, "sends results of", out.sent, outPhase.Sent)
	if !s.Set.IsCopy {
		requireBytes(s, "needs buffers of", in.received.Plus(out.sent).Plus(s.Cost.Copied), s.Cost.Buffers)
	}
	auditCost(s, g.MeasureVertices(s.Set, vertices))
}

// auditCost requires a step's Cost, which it may share with others through a cache, to be its own.
func auditCost(s *ipu.Step, fresh *ipu.Cost) {
	if s.Cost.Cycles != fresh.Cycles {
		internalError(s, "it takes %d cycles, but its figures say %d", fresh.Cycles, s.Cost.Cycles)
	}
	if !slices.EqualFunc(s.Cost.Phases, fresh.Phases, exchange.Phase.Equal) {
		internalError(s, "its phases differ from those that its figures give")
	}
	requireBytes(s, "needs buffers of", fresh.Buffers, s.Cost.Buffers)
	requireBytes(s, "has vertex state of", fresh.VertexState, s.Cost.VertexState)
	requireBytes(s, "has control code of", fresh.ControlCode, s.Cost.ControlCode)
	requireBytes(s, "has exchange code of", fresh.ExchangeCode, s.Cost.ExchangeCode)
	sameUse := func(a, b ipu.CodeletUse) bool { return a.Codelet == b.Codelet && a.Vertices.Equal(b.Vertices) }
	if !slices.EqualFunc(s.Cost.Codelets, fresh.Codelets, sameUse) {
		internalError(s, "its codelets differ from those that its figures give")
	}
}

func requireBytes(s *ipu.Step, what string, actual, counted layout.Vector) {
	if tile, differs := actual.FirstDifference(counted); differs {
		internalError(s, "tile %d %s %d bytes, but its figures say %d", tile, what, actual.At(tile), counted.At(tile))
	}
}

// moved is bytes by tile.
type moved struct{ sent, received layout.Vector }

// followInputs counts what brings the vertices their inputs. In each field, an element is sent once,
// and received once by each tile that reads it.
func followInputs(s *ipu.Step, vertices []ipu.Vertex) (m moved) {
	byTile := slices.Clone(vertices)
	slices.SortStableFunc(byTile, func(a, b ipu.Vertex) int { return a.Tile - b.Tile })
	fields := 0
	for _, v := range vertices {
		fields = max(fields, len(v.In))
	}
	for field := range fields {
		lastReceiver := map[*views.Variable][]int32{} // by element, counted from 1
		for _, v := range byTile {
			if field >= len(v.In) {
				continue
			}
			eachStretch(s, v.In[field], false, func(variable *views.Variable, owner, start, stride, count int) {
				if owner == v.Tile {
					return
				}
				if lastReceiver[variable] == nil {
					lastReceiver[variable] = make([]int32, variable.Len)
				}
				last, receiver := lastReceiver[variable][start:], int32(v.Tile+1)
				sent, received := 0, 0
				for i := range count {
					if last[i*stride] == 0 {
						sent++
					}
					if last[i*stride] != receiver {
						received++
					}
					last[i*stride] = receiver
				}
				m.sent.Add(owner, sent*variable.DType.Size())
				m.received.Add(v.Tile, received*variable.DType.Size())
			})
		}
	}
	return m
}

// followOutputs counts what takes the outputs to their owners, and requires each to be written once.
func followOutputs(s *ipu.Step, vertices []ipu.Vertex) (m moved) {
	written := map[*views.Variable][]bool{}
	for _, v := range vertices {
		for _, view := range v.Out {
			eachStretch(s, view, true, func(variable *views.Variable, owner, start, stride, count int) {
				if written[variable] == nil {
					written[variable] = make([]bool, variable.Len)
				}
				marks := written[variable][start:]
				for i := range count {
					if marks[i*stride] {
						internalError(s, "two vertices write element %d of %s", start+i*stride, variable.Name)
					}
					marks[i*stride] = true
				}
				if owner != v.Tile {
					m.sent.Add(v.Tile, count*variable.DType.Size())
					m.received.Add(owner, count*variable.DType.Size())
				}
			})
		}
	}
	for _, u := range s.Uses {
		if u.Whole && slices.Contains(written[u.Variable], false) {
			internalError(s, "it leaves some of %s unwritten", u.Variable.Name)
		}
	}
	return m
}

// eachStretch visits a field by owner, and requires the step to have declared it, since liveness rests on that.
func eachStretch(s *ipu.Step, view views.View, write bool, visit func(v *views.Variable, owner, start, stride, count int)) {
	var checked *views.Variable
	view.Footprint().Runs(func(v *views.Variable, start, stride, count int) {
		declares := func(u ipu.Use) bool { return u.Variable == v && (write && u.Write || !write && u.Read) }
		if v != checked && !slices.ContainsFunc(s.Uses, declares) {
			internalError(s, "a vertex touches %s, which the step does not declare", v.Name)
		}
		checked = v
		v.Layout().Walk(start, stride, count, func(owner, start, count int) { visit(v, owner, start, stride, count) })
	})
}

func internalError(s *ipu.Step, format string, args ...any) {
	fault.New("internal error in step %s: %s", s.Origin.Name(), fmt.Sprintf(format, args...)).
		WithNote("this is a bug in frepl, not in your program").Throw()
}
