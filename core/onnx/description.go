package onnx

import (
	"fmt"
	"slices"
	"strings"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/onnx/format"
	"frepl/core/onnx/operators"
	"frepl/internal/fault"
)

// Description is what a model's file says of it.
type Description struct {
	graph           *format.Graph
	inputs, outputs []format.ValueInfo // in which every open dimension has a name
	modules         []string
	firstNode       map[string]int // of each module
}

// Describe reads a model's structure, and checks that it can be imported.
func Describe(path string) (d Description, err error) {
	err = graph.Caught(func() {
		naming(path, func() {
			source := format.Open(path, func(path string) string { return path })
			defer source.Close()
			d = describe(source.Read())
		})
	})
	return d, err
}

func describe(model *format.Model) Description {
	g := model.Graph
	operators.Check(g)
	untie(g)
	restoreBiases(g)
	d := Description{graph: g, outputs: withNamedDims(g.Outputs), firstNode: map[string]int{}}
	// Older files list the weights among the inputs too.
	stored := map[string]bool{}
	for _, initializer := range g.Initializers {
		stored[initializer.Name] = true
	}
	d.inputs = slices.DeleteFunc(withNamedDims(g.Inputs), func(info format.ValueInfo) bool { return stored[info.Name] })
	for _, info := range d.inputs {
		if info.Type == format.Undefined {
			fault.New("the input %q is not a tensor, and only tensors are supported", info.Name).Throw()
		}
		requireSupported("the input", info.Name, info.Type)
	}
	for index := range g.Nodes {
		format.Walk(g.Nodes[index:index+1], func(node *format.Node) { d.noteModule(node.Module, index) })
	}
	return d
}

func requireSupported(role, name string, t format.Type) {
	if !t.Supported() {
		fault.New("%s %q is %s, which is not supported", role, name, t).
			WithFix("export the model with float32 or float16 weights, and without quantisation").Throw()
	}
}

// noteModule adds a module, after those around it.
func (d *Description) noteModule(module string, node int) {
	if _, seen := d.firstNode[module]; seen || module == "" {
		return
	}
	d.noteModule(format.Parent(module), node)
	d.firstNode[module] = node
	d.modules = append(d.modules, module)
}

// withNamedDims names an open dimension that has no name after its place: "x.0".
func withNamedDims(infos []format.ValueInfo) []format.ValueInfo {
	infos = slices.Clone(infos)
	for i, info := range infos {
		infos[i].Shape = slices.Clone(info.Shape)
		for j, dim := range info.Shape {
			if dim.Size < 0 && dim.Name == "" {
				infos[i].Shape[j].Name = fmt.Sprintf("%s.%d", info.Name, j)
			}
		}
	}
	return infos
}

// InputInfos lists the inputs. A dimension whose Size is -1 has a name.
func (d Description) InputInfos() []format.ValueInfo { return d.inputs }

// OutputInfos lists the outputs.
func (d Description) OutputInfos() []format.ValueInfo { return d.outputs }

// DimNames lists the named dimensions of the inputs.
func (d Description) DimNames() []string {
	var names []string
	seen := map[string]bool{}
	for _, info := range d.inputs {
		for _, dim := range info.Shape {
			if dim.Size < 0 && !seen[dim.Name] {
				names, seen[dim.Name] = append(names, dim.Name), true
			}
		}
	}
	return names
}

// BatchDim is the name of the first input's first dimension, or "" if its size is fixed.
func (d Description) BatchDim() string {
	if len(d.inputs) == 0 || len(d.inputs[0].Shape) == 0 || d.inputs[0].Shape[0].Size >= 0 {
		return ""
	}
	return d.inputs[0].Shape[0].Name
}

// BatchDims is BatchDim, and the names that only ever stand first in the other inputs.
func (d Description) BatchDims() []string {
	return slices.DeleteFunc(d.DimNames(), func(name string) bool {
		return name != d.BatchDim() && slices.ContainsFunc(d.inputs, func(info format.ValueInfo) bool {
			return len(info.Shape) > 1 && slices.ContainsFunc(info.Shape[1:], func(dim format.Dim) bool {
				return dim.Name == name
			})
		})
	})
}

func (d Description) checkDims(given api.Entries[int]) map[string]int {
	dims, names := map[string]int{}, d.DimNames()
	for _, entry := range given {
		if !slices.Contains(names, entry.Key) {
			UnknownDim(entry.Key, names).Throw()
		}
		dims[entry.Key] = graph.AtLeast("the dimension "+entry.Key, entry.Value, 0)
	}
	return dims
}

// UnknownDim is the error for a size that is given to a dimension that is not among the names.
func UnknownDim(name string, names []string) *fault.Error {
	err := fault.New("its inputs have no dimension named %q", name)
	if len(names) == 0 {
		return err.WithNote("all their sizes were fixed when it was exported").
			WithFix("export it with dynamic_shapes, or dynamic_axes")
	}
	return err.WithNote("they have %s", strings.Join(names, ", ")).WithNearest(name, names)
}

// sizeOf is a dimension's size, or -1 if it is not known yet.
func sizeOf(dim format.Dim, dims map[string]int) int {
	if size, given := dims[dim.Name]; given && dim.Size < 0 {
		return size
	}
	return dim.Size
}

// shapeOf has -1 for each size that is not known yet.
func shapeOf(info format.ValueInfo, dims map[string]int) []int {
	shape := make([]int, len(info.Shape))
	for i, dim := range info.Shape {
		shape[i] = sizeOf(dim, dims)
	}
	return shape
}
