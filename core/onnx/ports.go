package onnx

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// Port is an input or an output, as users see it.
type Port struct {
	Name  string     `json:"name"`
	Shape []Size     `json:"shape"`
	DType dtype.Type `json:"dtype"`
}

// Size is a number, or the name of one that is not known yet.
type Size struct {
	api.Union
	Number *int
	Name   *string
}

func (m *Model) ports(infos []format.ValueInfo) []Port {
	ports := make([]Port, len(infos))
	for i, info := range infos {
		ports[i] = Port{Name: info.Name, Shape: []Size{}, DType: m.types.Of(info.Type)}
		for _, dim := range info.Shape {
			if size := sizeOf(dim, m.dims); size >= 0 {
				ports[i].Shape = append(ports[i].Shape, Size{Number: &size})
			} else {
				ports[i].Shape = append(ports[i].Shape, Size{Name: &dim.Name})
			}
		}
	}
	return ports
}

// Inputs lists what a call needs.
func (m *Model) Inputs() []Port { return m.ports(m.inputs) }

// Outputs lists what a call returns. If the inputs' shapes are known, it works out the sizes that the file only names.
func (m *Model) Outputs() []Port {
	net, inputs := &network.Network{}, map[string]*network.Value{}
	infos := slices.Clone(m.outputs)
	// A model that cannot be built from shapes alone is described as its file describes it.
	_ = fault.Catch(func() {
		for _, info := range m.inputs {
			if !info.HasShape {
				return
			}
			inputs[info.Name] = net.Input(info.Type, shapeOf(info, m.dims))
		}
		for i, output := range m.translate(net, inputs) {
			infos[i].Type, infos[i].Shape = output.Type, nil
			for _, size := range output.Shape {
				infos[i].Shape = append(infos[i].Shape, format.Dim{Size: size})
			}
		}
	})
	return m.ports(infos)
}

// Zeros is a host array of zeros for each input, to stand in for data.
func (m *Model) Zeros() api.Entries[*host.Array] {
	g, zeros := m.token.Require("model"), api.Entries[*host.Array]{}
	for _, info := range m.inputs {
		shape := shapeOf(info, m.dims)
		if slices.Contains(shape, -1) {
			fault.New("the input %s is %s, whose sizes are not all known", info.Name, showShape(info, m.dims)).
				WithFix("give them to fr.onnx.load as dims").Throw()
		}
		g.Device.CheckSize(graph.CheckShape(shape))
		zeros = append(zeros, api.Entry[*host.Array]{
			Key: info.Name, Value: host.NewArray(m.types.Of(info.Type), shape),
		})
	}
	return zeros
}
