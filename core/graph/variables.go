package graph

import (
	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

type ConstantSpec struct {
	Shape []int      `json:"shape"`
	DType dtype.Type `json:"dtype"`
}

type ConstantOptions struct {
	api.Union
	DType dtype.Type
	Spec  *ConstantSpec
}

func variablesDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.constant", Params: "data, options?", Func: (*Graph).NewConstant,
			Doc: "A tensor of host data, given a dtype or {shape, dtype}. " +
				"A scalar goes on the last tile; anything else is mapped linearly.",
			Example: `fr.constant([[1, 2], [3, 4]], "int32")`,
		},
		{
			Name: "fr.variable", Params: "name, options", Func: (*Graph).NewVariable,
			Doc: "A tensor that keeps its values from pass to pass, and gets its layout from its first use. " +
				"It is zero unless `init` gives " +
				"host data, one number for all elements, or a tensor, " +
				"whose value on replica 0 is copied once to every replica. float32 and float16 require grad by default.",
			Example: `fr.variable("w", {shape: [4, 2], init: 0.5})`,
		},
		{
			Name: "fr.variables", Func: listVariables, Doc: "The variables, by name.",
			Example: "Object.keys(fr.variables())",
		},
	}
}

func (g *Graph) NewConstant(data host.Data, o ConstantOptions) *Tensor {
	spec := Spec{data.Shape, o.DType}
	if o.Spec != nil {
		spec.DType = o.Spec.DType
		if o.Spec.Shape != nil {
			spec.Shape = o.Spec.Shape
		}
	}
	if given := DataDType(data); spec.DType == dtype.None || spec.DType == given.Unscaled() {
		spec.DType = given
	}
	spec = spec.Checked()
	t := g.DeclareVariable("constant", spec, views.Constant)
	t.Name, t.Body = "", g.OpenBody
	initialise(g, t, data)
	placeConstant(g, t)
	return t
}

// ConstantOf makes a constant from words that are in the device's form already.
func (g *Graph) ConstantOf(t dtype.Type, shape []int, words []uint32) *Tensor {
	return g.NewConstant(host.Data{Shape: shape, Array: host.FromWords(t, shape, words)}, ConstantOptions{})
}

func placeConstant(g *Graph, t *Tensor) {
	if t.Rank() == 0 {
		g.Place(t.View.Variable(), layout.OneTile(1, g.Tiles.End-1), reason.OneTile)
	} else {
		g.Place(t.View.Variable(), g.LinearLayout(t.DType(), t.Len()), reason.Linear)
	}
}

// DeclareVariable makes named storage without a layout.
func (g *Graph) DeclareVariable(name string, spec Spec, class views.Class) *Tensor {
	g.RequireIdle()
	t := g.NewTensor(views.Of(g.AddVariable(name, spec.DType, g.CheckSize(spec.Shape), class), spec.Shape))
	t.Name, t.Body = name, nil
	return t
}

// initialise gives a new variable its first value: host data, or one number for every element.
func initialise(g *Graph, t *Tensor, data host.Data) {
	if len(data.Shape) == 0 {
		word := WordsOf(data, t.DType())[0]
		g.Device.Initialise(t.View.Variable(), func(_ int, array dtype.Array) { array.Fill(word) })
		return
	}
	g.Device.Adopt(t.View.Variable(), t.Spec().Words(t.Label("the constant"), data))
}

type InitialValue struct {
	api.Union
	Tensor *Tensor
	Data   *host.Data
}

func (v InitialValue) dtype() dtype.Type {
	switch {
	case v.Tensor != nil:
		return v.Tensor.DType()
	case v.Data != nil:
		return DataDType(*v.Data)
	}
	return dtype.None
}

type VariableOptions struct {
	Shape        []int        `json:"shape" need:"yes"`
	DType        dtype.Type   `json:"dtype"`
	Init         InitialValue `json:"init"`
	RequiresGrad *bool        `json:"requiresGrad"`
}

func (g *Graph) NewVariable(name string, o VariableOptions) *Tensor {
	if given := o.Init.dtype(); given.Unscaled() == o.DType {
		o.DType = given // with its scale
	}
	t := g.DeclareVariable(name, Spec{o.Shape, o.DType}.Checked(), views.Persistent)
	t.RequiresGrad = t.DType().IsFloat() && !t.DType().IsFloat8()
	if o.RequiresGrad != nil {
		t.RequiresGrad = *o.RequiresGrad
		if t.RequiresGrad && !t.DType().IsFloat() {
			fault.New("%s is %s, and only floats can require grad", name, t.DType()).Throw()
		}
	}
	if from := o.Init.Tensor; from != nil {
		from.RequireVisible()
		RequireSameDType(t, from)
		if from.Rank() > 0 {
			from.RequireShape("init", t.Shape())
		}
		if why := from.WhyUnavailable(0); why != nil && !g.Session.NoRun {
			why.WithNote("a variable's init is copied at once, so declare the variable before any fr.input that " +
				"waits, and outside bodies").Throw()
		}
		if !g.Session.NoRun {
			g.Device.AdoptCopy(t.View.Variable(), from.View.Broadcast(t.Shape()))
		}
	} else if o.Init.Data != nil {
		initialise(g, t, *o.Init.Data)
	}
	g.Variables.Add(g, "variable", name, t)
	return t
}

func listVariables(g *Graph) api.Entries[*Tensor] {
	var entries api.Entries[*Tensor]
	for _, v := range g.Variables.Current() {
		entries = append(entries, api.Entry[*Tensor]{Key: v.Name, Value: v.Value})
	}
	return entries
}
