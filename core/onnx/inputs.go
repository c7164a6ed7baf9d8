package onnx

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
	"frepl/internal/fault"
)

// Argument is one input of a call.
type Argument struct {
	api.Union
	Tensor *graph.Tensor
	Data   *host.Data
}

// bind makes a value of each argument. It also returns the tensor of each one that is on the device.
func (m *Model) bind(
	net *network.Network, arguments api.Entries[Argument],
) (inputs map[string]*network.Value, given map[*network.Value]*graph.Tensor) {
	g, dims := m.token.Require("model"), maps.Clone(m.dims)
	inputs, given = map[string]*network.Value{}, map[*network.Value]*graph.Tensor{}
	names := make([]string, len(m.inputs))
	for i, info := range m.inputs {
		names[i] = info.Name
	}
	for _, entry := range arguments {
		index := slices.Index(names, entry.Key)
		if index < 0 {
			fault.New("it has no input named %q", entry.Key).WithNote("its inputs are %s", strings.Join(names, ", ")).
				WithNearest(entry.Key, names).Throw()
		}
		info, tensor, data := m.inputs[index], entry.Value.Tensor, entry.Value.Data
		if data != nil {
			shape := shapeOfData(info, *data, dims)
			requireShape(info, shape, dims)
			if graph.DataLen(*data) <= network.MaxKnown {
				inputs[info.Name] = net.Constant(knownData(info, *data, shape))
				continue
			}
			tensor = g.NewConstant(*data, graph.ConstantOptions{Spec: &graph.ConstantSpec{Shape: shape}})
		}
		if tensor == nil {
			continue
		}
		tensor.RequireVisible()
		requireShape(info, tensor.Shape(), dims)
		if tensor.DType().IsFloat() != info.Type.IsFloat() {
			fault.New("the input %s must be %s, but is %s", info.Name, m.types.Of(info.Type), tensor.DType()).
				WithFix("convert it with astype(%q)", m.types.Of(info.Type).String()).Throw()
		}
		inputs[info.Name] = net.Input(info.Type, tensor.Shape())
		given[inputs[info.Name]] = tensor
	}
	for _, info := range m.inputs {
		if inputs[info.Name] == nil {
			fault.New("the input %s is missing: it is %s %s",
				info.Name, m.types.Of(info.Type), showShape(info, dims)).Throw()
		}
	}
	return inputs, given
}

// shapeOfData is the data's own, or the input's if the data is a flat list of its length.
func shapeOfData(info format.ValueInfo, data host.Data, dims map[string]int) []int {
	shape := shapeOf(info, dims)
	if info.HasShape && len(data.Shape) <= 1 && !slices.Contains(shape, -1) && graph.DataMatches(data, shape) {
		return shape
	}
	return data.Shape
}

// requireShape checks an argument's shape, and adds to dims the named dimensions that it fixes.
func requireShape(info format.ValueInfo, shape []int, dims map[string]int) {
	fits := !info.HasShape || len(shape) == len(info.Shape)
	for i := 0; fits && i < len(info.Shape); i++ {
		dim := info.Shape[i]
		if sizeOf(dim, dims) < 0 {
			dims[dim.Name] = shape[i]
		}
		fits = sizeOf(dim, dims) == shape[i]
	}
	if !fits {
		fault.New("the input %s must be %s, but is %s",
			info.Name, showShape(info, dims), host.FormatShape(shape)).Throw()
	}
}

// showShape writes an input's shape with its dimensions' names: [batch = 2, sequence, 64].
func showShape(info format.ValueInfo, dims map[string]int) string {
	sizes := make([]string, len(info.Shape))
	for i, dim := range info.Shape {
		switch size := sizeOf(dim, dims); {
		case dim.Size >= 0:
			sizes[i] = strconv.Itoa(size)
		case size >= 0:
			sizes[i] = dim.Name + " = " + strconv.Itoa(size)
		default:
			sizes[i] = dim.Name
		}
	}
	return "[" + strings.Join(sizes, ", ") + "]"
}

func knownData(info format.ValueInfo, data host.Data, shape []int) *known.Array {
	a := known.New(info.Type, slices.Clone(shape))
	for i := range a.Words {
		var x float64
		if data.Array != nil {
			x = data.Array.At(i)
		} else {
			x = data.Numbers[i]
		}
		a.SetFloat(i, x)
		if !info.Type.IsFloat() && a.Float(i) != x {
			fault.New("the input %s is %s, which cannot hold %v", info.Name, info.Type, x).Throw()
		}
	}
	return a
}
