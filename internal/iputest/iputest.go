// Package iputest builds small programs by hand, for the tests of the packages under ipu.
package iputest

import (
	"testing"

	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// NewGraph makes a graph for one replica on some mk2 IPUs.
func NewGraph(t *testing.T, tilesPerIPU, ipus int) *ipu.Graph {
	t.Helper()
	machine, err := target.New("mk2", tilesPerIPU, ipus, 1)
	if err != nil {
		t.Fatal(err)
	}
	return ipu.NewGraph(machine)
}

// NewDevice makes a device with room for any test's data.
func NewDevice(g *ipu.Graph, o device.Options) *device.Device {
	o.MaxBytes, o.Signals = 1<<30, &device.Signals{}
	return device.New(g, 0, o)
}

// Words makes a variable of n uint32s on one tile.
func Words(g *ipu.Graph, name string, n, tile int, class views.Class) views.View {
	v := g.AddVariable(name, dtype.Uint32, n, class)
	g.Place(v, layout.OneTile(n, tile), reason.Fixed("test"))
	return v.Whole()
}

// Sum is one vertex on a tile, which adds up all of in into each word of out, and takes the given cycles.
func Sum(in, out views.View, tile, cycles int) *ipu.ComputeSet {
	run := func(call *ipu.VertexCall) {
		for i := range call.Out[0] {
			for _, word := range call.In[0] {
				call.Out[0][i] += word
			}
		}
	}
	return &ipu.ComputeSet{
		Codelets: []ipu.Codelet{{Name: "Sum"}},
		Reads:    []views.View{in},
		Writes:   []views.View{out},
		Count:    1,
		Vertex: func(int) ipu.Vertex {
			return ipu.Vertex{Tile: tile, In: []views.View{in}, Out: []views.View{out}, Cycles: cycles, Run: run}
		},
	}
}
