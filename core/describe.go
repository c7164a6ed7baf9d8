package core

import (
	"slices"
	"strings"

	"frepl/core/api"
	"frepl/core/codelet"
	"frepl/core/graph"
	"frepl/core/onnx"
	"frepl/core/program"
	"frepl/core/sparse"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

func (e *Engine) describeDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.target", Property: true, Func: func(g *graph.Graph) profile.Target { return g.Target.Profile() },
			Doc: "The simulated machine. `tiles` counts one replica's.", Example: "fr.target.bytesPerTile",
		},
		{
			Name: "fr.profile", Func: e.ProfileWithLines,
			Doc:     "The data behind the views: memory by tile, the variables, cycles and steps, for replica 0.",
			Example: "fr.profile().cycles",
		},
	}
}

// current is the graph, brought up to date for looking at.
func (e *Engine) current() *graph.Graph {
	e.session.Live.Refresh(nil)
	return e.session.Live
}

// Target describes the machine.
func (e *Engine) Target() profile.Target { return e.session.Live.Target.Profile() }

// HasModel reports whether an ONNX model has been loaded.
func (e *Engine) HasModel() bool { return onnx.InGraph(e.session.Live) }

// Summary is cheap enough to take after every cell.
func (e *Engine) Summary() profile.Summary { return e.current().Inspector.Summary() }

// Codelets lists the user's codelets that have run.
func (e *Engine) Codelets() []profile.Codelet { return codelet.Describe(e.current()) }

// Profile is the data behind the views.
func (e *Engine) Profile() *profile.Profile {
	g := e.current()
	p := g.Inspector.Profile()
	p.Variables, p.Uncounted = e.Variables(), uncounted(g)
	p.Codelets = codelet.Describe(g)
	return p
}

// Variables is that part of the profile.
func (e *Engine) Variables() []profile.Variable {
	g, listed := e.current(), []profile.Variable{}
	add := func(name string, t *graph.Tensor) {
		placement := t.View.Variable().Placement()
		entry := profile.Variable{
			Name: name, Source: t.Origin.Source.String(), Shape: append([]int{}, t.Shape()...),
			DType: t.DType().String(),
		}
		if placement.Layout != nil {
			entry.Bytes, entry.Tiles = t.Len()*t.DType().Size(), len(placement.Tiles())
			entry.Layout, entry.LayoutSource = placement.Reason.Label, placement.ChosenAt.String()
		}
		listed = append(listed, entry)
	}
	for _, entry := range g.Variables.Entries {
		if latest, _ := g.Variables.Find(entry.Name); latest != entry.Value {
			entry.Name += " (shadowed)"
		}
		add(entry.Name, entry.Value)
	}
	for _, t := range g.PlacedVariables {
		add(t.Name, t)
	}
	for _, w := range sparse.AllWeights(g) {
		for _, t := range w.PatternVariables() {
			add(t.Name, t)
		}
	}
	return listed
}

// Memory is every tile's bytes.
func (e *Engine) Memory() profile.Memory { return e.current().Inspector.Memory.Profile() }

// Trace is all that has run. Without Config.Traced it is only summed by step.
func (e *Engine) Trace() []profile.Run { return e.current().Inspector.Trace() }

// Tile lists what a tile holds at its peak.
func (e *Engine) Tile(index int) (tile profile.Tile, err error) {
	err = graph.Caught(func() { tile = e.current().Inspector.Tile(e.session.Live.CheckTile(index)) })
	return tile, err
}

// Programs is the tree of main, then of each program that runs on its own.
func (e *Engine) Programs() []profile.Node {
	var trees []profile.Node
	for _, p := range e.current().Roots() {
		trees = append(trees, e.session.Live.Inspector.Tree(p, e.session.Live.Device.Waiting()))
	}
	return trees
}

// Variable finds a variable by its name, or returns nil.
func (e *Engine) Variable(name string) *graph.Tensor {
	if t, ok := e.session.Live.Variables.Find(name); ok {
		return t
	}
	for _, t := range slices.Backward(e.session.Live.PlacedVariables) {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Describe says where t lies and what it holds. It fails for a tensor from before a reset.
func Describe(t *graph.Tensor) (d profile.Tensor, err error) {
	err = graph.Caught(func() { d = describeTensor(t) })
	return d, err
}

func describeTensor(t *graph.Tensor) profile.Tensor {
	g, size := t.RequireLive(), t.DType().Size()
	d := profile.Tensor{
		Name: t.Title(), Source: t.Origin.Source.String(), Shape: t.Shape(), DType: t.DType().String(), Kind: t.Kind(),
		Bytes: t.Len() * size,
	}
	if t.View.Mapped() {
		bytes := t.View.TileBytes()
		d.Bytes, d.TileBytes = bytes.Sum(), make([]int, g.Target.Tiles)
		bytes.AddTo(d.TileBytes, 1)
		var kinds []string
		t.View.EachVariable(func(v *views.Variable) {
			if placement := v.Placement(); !slices.Contains(kinds, placement.Reason.Label) {
				kinds, d.LayoutSource = append(kinds, placement.Reason.Label), placement.ChosenAt.String()
			}
		})
		d.Layout = strings.Join(kinds, ", ")
		d.ElementsOn = elementsOn(t)
		d.TileOf = func(index int) int {
			v, at := t.View.Locate(index)
			return v.Layout().TileOf(at)
		}
	}
	why := t.WhyUnavailable(0)
	if why == nil {
		// Showing a tensor reads every element, so a vast broadcast is refused as its copy would be.
		why = fault.Catch(func() {
			g.Device.CheckSize(t.Len())
			if t.Len() > 0 {
				t.View.EachVariable(func(v *views.Variable) { g.Device.Peek(views.Of(v, []int{v.Len}), 0, 0) })
			}
		})
	}
	if why != nil {
		d.Unavailable = strings.TrimPrefix(why.Message, "this tensor is ") + "; " + why.Fix
		return d
	}
	d.At = func(index int) float64 { return t.DType().Number(g.Device.Peek(t.View, 0, index)) }
	d.ReplicasThatDiffer = t.ReplicasThatDiffer
	return d
}

// TensorTree is the steps that t's value comes from.
func TensorTree(t *graph.Tensor) (tree profile.Node, err error) {
	err = graph.Caught(func() {
		g := t.RequireLive()
		tree = g.Inspector.Tree(g.Ancestry(t.View), nil)
	})
	return tree, err
}

// ProgramTree is the program and its steps.
func ProgramTree(p *program.Program) (tree profile.Node, err error) {
	err = graph.Caught(func() {
		g := p.Token.Require("program")
		tree = g.Inspector.Tree(p.Root, g.Device.Waiting())
	})
	return tree, err
}

// TensorOf is the tensor that views show for an object: itself, or a sparse matrix's values. For any other it is nil.
func TensorOf(object any) *graph.Tensor {
	switch object := object.(type) {
	case *graph.Tensor:
		return object
	case *sparse.Weights:
		return object.Values
	}
	return nil
}
