package core

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
)

type constantSpec struct {
	Shape []int      `json:"shape"`
	DType dtype.Type `json:"dtype"`
}

type constantOptions struct {
	api.Union
	DType dtype.Type
	Spec  *constantSpec
}

var _ = declare(api.Decl{
	Name: "fr.constant", Params: "data, options?", Func: (*Graph).constant,
	Doc:     "A tensor of host data, given a dtype or {shape, dtype}. A scalar goes on the last tile; anything else is mapped linearly.",
	Example: `fr.constant([[1, 2], [3, 4]], "int32")`,
})

func (g *Graph) constant(data host.Data, o constantOptions) *Tensor {
	spec := Spec{data.Shape, o.DType}
	if o.Spec != nil {
		if spec.DType = o.Spec.DType; o.Spec.Shape != nil {
			spec.Shape = o.Spec.Shape
		}
	}
	spec.DType = spec.DType.Or(dataDType(data))
	spec = spec.checked()
	t := g.declareVariable("constant", spec, ipu.Constant)
	t.name, t.body = "", g.body
	g.initialise(t, data)
	g.placeConstant(t)
	return t
}

func (g *Graph) constantOf(t dtype.Type, shape []int, words []uint32) *Tensor {
	return g.constant(host.Data{Shape: shape, Array: host.FromWords(t, shape, words)}, constantOptions{})
}

func (g *Graph) placeConstant(t *Tensor) {
	if t.rank() == 0 {
		g.Place(t.view.Variable(), layout.OneTile(1, g.tiles.End-1), "one tile")
	} else {
		g.Place(t.view.Variable(), g.linear(t.dtype(), t.len()), "linear")
	}
}

// declareVariable makes named storage without a layout.
func (g *Graph) declareVariable(name string, spec Spec, class ipu.Class) *Tensor {
	g.requireIdle()
	t := g.tensor(ipu.ViewOf(g.AddVariable(name, spec.DType, g.checkSize(spec.Shape), class), spec.Shape))
	t.name, t.body = name, nil
	return t
}

// initialise gives a new variable its first value: host data, or one number for every element.
func (g *Graph) initialise(t *Tensor, data host.Data) {
	if len(data.Shape) == 0 {
		word := wordsOf(data, t.dtype())[0]
		g.device.Initialise(t.view.Variable(), func(_ int, data []uint32) { kernel.Fill(data, word) })
		return
	}
	g.device.Adopt(t.view.Variable(), t.spec().fill(t.label("the constant"), data))
}

type initialValue struct {
	api.Union
	Tensor *Tensor
	Data   *host.Data
}

type variableOptions struct {
	Shape        []int        `json:"shape" need:"yes"`
	DType        dtype.Type   `json:"dtype"`
	Init         initialValue `json:"init"`
	RequiresGrad *bool        `json:"requiresGrad"`
}

var _ = declare(
	api.Decl{
		Name: "fr.variable", Params: "name, options", Func: (*Graph).variable,
		Doc: "A tensor that keeps its values from pass to pass, and gets its layout from its first use. It is zero unless `init` gives " +
			"host data, one number for all elements, or a tensor to copy once. Floats require grad by default.",
		Example: `fr.variable("w", {shape: [4, 2], init: 0.5})`,
	},
	api.Decl{Name: "fr.variables", Func: (*Graph).listVariables, Doc: "The variables, by name.", Example: "Object.keys(fr.variables())"},
)

func (g *Graph) variable(name string, o variableOptions) *Tensor {
	t := g.declareVariable(name, Spec{o.Shape, o.DType}.checked(), ipu.Persistent)
	if t.requiresGrad = t.dtype().IsFloat(); o.RequiresGrad != nil {
		if t.requiresGrad = *o.RequiresGrad; t.requiresGrad && !t.dtype().IsFloat() {
			fault.New("%s is %s, and only floats can require grad", name, t.dtype()).Throw()
		}
	}
	if from := o.Init.Tensor; from != nil {
		from.visible()
		requireSameDType(t, from)
		if from.rank() > 0 {
			from.requireShape("init", t.shape())
		}
		if why := from.unavailable(0); why != nil && !g.config.NoRun {
			why.WithNote("a variable's init is copied at once, so declare the variable before any fr.input that waits, and outside bodies").Throw()
		}
		if !g.config.NoRun {
			g.device.Adopt(t.view.Variable(), g.device.Load(from.view.Broadcast(t.shape()), 0))
		}
	} else if o.Init.Data != nil {
		g.initialise(t, *o.Init.Data)
	}
	g.variables.add(g, "variable", name, t)
	return t
}

func (g *Graph) listVariables() api.Entries[*Tensor] {
	var entries api.Entries[*Tensor]
	for _, v := range g.variables.current() {
		entries = append(entries, api.Entry[*Tensor]{Key: v.name, Value: v.value})
	}
	return entries
}

type scalarValue struct {
	api.Union
	Number *float64
	Bool   *bool
}

var _ = declare(
	api.Decl{
		Name: "fr.full", Params: "shape, value, dtype?", Doc: "A new tensor with one value in every element.", Example: "fr.full([2, 2], 7)",
		Func: func(g *Graph, shape []int, value scalarValue, t dtype.Type) *Tensor {
			if value.Bool != nil {
				t = t.Or(dtype.Bool)
			}
			return g.full(shape, g.resolve(Operand{Number: value.Number, Bool: value.Bool}, t.Or(dtype.Float32)))
		},
	},
	api.Decl{Name: "fr.zeros", Params: "shape, dtype?", Func: (*Graph).zeros, Doc: "A new tensor of zeros.", Example: `fr.zeros([3], "int32")`},
	api.Decl{Name: "fr.ones", Params: "shape, dtype?", Func: (*Graph).ones, Doc: "A new tensor of ones.", Example: "fr.ones([2, 3])"},
	api.Decl{Name: "fr.arange", Params: "n, dtype?", Func: (*Graph).arange, Doc: "The numbers 0 to n − 1, as uint32 by default.", Example: "fr.arange(5)"},
	api.Decl{Name: "fr.replicaIndex", Func: (*Graph).replicaIndex, Doc: "Each replica's number, as a uint32 scalar.", Example: "fr.replicaIndex()"},
)

func (g *Graph) zeros(shape []int, t dtype.Type) *Tensor {
	return g.full(shape, g.immediate(0, t.Or(dtype.Float32)))
}

func (g *Graph) ones(shape []int, t dtype.Type) *Tensor {
	return g.full(shape, g.immediate(1, t.Or(dtype.Float32)))
}

func (g *Graph) full(shape []int, value *Tensor) *Tensor {
	out := g.linearResult(value.dtype(), slices.Clone(shape))
	g.fill(out.view, value)
	return out
}

// fill stores an immediate in every element of a view.
func (g *Graph) fill(view ipu.View, value *Tensor) {
	g.mapTo(elementwise{
		name: "Fill", loop: cycles.Fill(g.Target.VectorWidth(view.DType)), exact: true,
		kernel: func(out, _ [][]uint32, _ position) { kernel.Fill(out[0], value.word) },
	}, []ipu.View{view}, nil)
}

func (g *Graph) arange(n int, t dtype.Type) *Tensor {
	t = t.Or(dtype.Uint32)
	wordOf(float64(max(atLeast("n", n, 0), 1)-1), t)
	out := g.linearResult(t, []int{n})
	g.mapTo(elementwise{name: "Iota", loop: cycles.Unary(cycles.Rate{Cycles: 2, Elements: 1}, false), indexed: true,
		kernel: func(out, _ [][]uint32, at position) {
			for i := range out[0] {
				if out[0][i] = uint32(at.first + i); t.IsFloat() {
					out[0][i] = math.Float32bits(float32(at.first + i))
				}
			}
		},
	}, []ipu.View{out.view}, nil)
	return out
}

func (g *Graph) replicaIndex() *Tensor {
	out := g.linearResult(dtype.Uint32, nil)
	g.mapTo(elementwise{
		name: "ReplicaIndex", loop: cycles.Fill(1),
		kernel: func(out, _ [][]uint32, at position) { out[0][0] = uint32(at.replica) },
	}, []ipu.View{out.view}, nil)
	return out
}
