package ipu

import (
	"frepl/ipu/exchange"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/target"
)

// load is what a set's vertices put on each tile.
type load struct {
	busy, state layout.Vector
	vertices    []layout.Vector // by codelet
	flops       int
}

func newLoad(cs *ComputeSet) *load {
	l := &load{busy: layout.Zeros(cs.Tiles), state: layout.Zeros(cs.Tiles)}
	for range cs.Codelets {
		l.vertices = append(l.vertices, layout.Zeros(cs.Tiles))
	}
	return l
}

func (l *load) add(v *Vertex, cycles, fields int) {
	l.busy.Add(v.Tile, cycles)
	l.vertices[v.Codelet].Add(v.Tile, 1)
	l.state.Add(v.Tile, vertexBytes+fieldBytes*fields+v.StateBytes)
	l.flops += v.Flops
}

// cost is that of the compute phase alone.
func (l *load) cost(g *Graph, cs *ComputeSet) *Cost {
	code := layout.Zeros(l.state.Range())
	for tile := range l.state.NonZero() {
		code.Add(tile, callCodeBytes)
	}
	cost := &Cost{VertexState: g.intern(l.state), ControlCode: g.intern(code)}
	cost.add(exchange.Phase{
		Kind:   profile.KindCompute,
		Busy:   g.intern(l.busy),
		Cycles: l.busy.Max(),
		Flops:  l.flops,
		Tiles:  code.Count(),
	})
	for i, c := range cs.Codelets {
		cost.Codelets = append(cost.Codelets, CodeletUse{c, g.intern(l.vertices[i])})
	}
	return cost
}

func (l *load) addAll(cs *ComputeSet, vertices []Vertex, received layout.Vector, t *target.Target) {
	for i := range vertices {
		v := &vertices[i]
		cycles := v.Cycles
		if cs.IsCopy {
			local := -received.At(v.Tile)
			for _, out := range v.Out {
				local += out.Len() * out.DType.Size()
			}
			if local == 0 {
				continue
			}
			cycles += layout.CeilDiv(local, t.DataPathBytes)
		}
		l.add(v, cycles, len(v.In)+len(v.Out))
	}
}
