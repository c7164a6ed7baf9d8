package graph

import (
	"slices"

	"frepl/core/api"
	"frepl/ipu"
	"frepl/ipu/views"
)

// A parameter is a temporary that stands for a tensor from outside a body: a function's argument, or a loop's carry.

// isVariable holds for what users declare, and for its stand-ins.
func (g *Graph) isVariable(v *views.Variable) bool {
	return v.Class == views.Persistent || v.Class == views.Placed || g.updatable[v]
}

// IsVariable reports whether all of t belongs to variables.
func (t *Tensor) IsVariable() bool {
	all := true
	t.View.EachVariable(func(v *views.Variable) { all = all && t.Graph.isVariable(v) })
	return all
}

// NewLazyResult makes a result whose first use chooses its layout, as a variable's does.
func (g *Graph) NewLazyResult(spec Spec) *Tensor {
	v := g.AddVariable(g.Origin.Name(), spec.DType, g.CheckSize(spec.Shape), views.Temporary)
	if !g.InMain() {
		g.OpenBody.Temporaries[v] = true
	}
	return g.NewTensor(views.Of(v, spec.Shape))
}

// NewParameter is the open body's tensor for storage that is filled from argument before each run of the body.
func (g *Graph) NewParameter(storage views.View, argument *Tensor) *Tensor {
	t := g.NewTensor(storage)
	t.RequiresGrad, t.FromParameter = argument.RequiresGrad, t.DType().IsFloat()
	return t
}

// AllowUpdates lets a parameter be updated in place, as the variable that it stands for can be.
func (t *Tensor) AllowUpdates() {
	t.View.EachVariable(func(v *views.Variable) { setEntry(t.Graph, &t.Graph.updatable, v, true) })
}

// NoteScratch says that the temporaries made after since, up to until, are a function's. Each call fills them anew.
func (g *Graph) NoteScratch(since, until int) {
	ipu.Set(g.Graph, &g.scratch, append(g.scratch, [2]int{since, until}))
}

// IsScratch reports whether v is a function's own, so that no tensor outside it shows its value.
func (g *Graph) IsScratch(v *views.Variable) bool {
	return v.Class == views.Temporary && slices.ContainsFunc(g.scratch, func(ids [2]int) bool {
		return ids[0] < v.ID && v.ID <= ids[1]
	})
}

// TensorOf is all of a variable, under its name, for a gradient's needs.
func (g *Graph) TensorOf(v *views.Variable) *Tensor {
	t := g.NewTensor(views.Of(v, []int{v.Len}))
	t.Origin = v.Origin
	if g.isVariable(v) {
		t.Name = v.Name
	}
	return t
}

// TensorsIn lists the tensors in a JavaScript value.
func TensorsIn(value api.Nested) []*Tensor {
	tensors := make([]*Tensor, len(value.Tensors))
	for i, t := range value.Tensors {
		tensors[i] = t.Value.(*Tensor)
	}
	return tensors
}

// WithTensors makes a JavaScript value of the same form around other tensors.
func WithTensors(value api.Nested, tensors []*Tensor) api.Opaque {
	if value.With == nil {
		return api.Opaque{}
	}
	wrapped := make([]api.Opaque, len(tensors))
	for i, t := range tensors {
		wrapped[i].Value = t
	}
	return value.With(wrapped)
}

// Leaks is the paths that a body's results have lost within it.
type Leaks struct {
	paths []lostPath
	// Any says that some result or variable has lost a path, which may lead to a parameter.
	Any bool
}

// LeaksOf is for the results of the open body.
func (g *Graph) LeaksOf(results []*Tensor) Leaks {
	var paths []lostPath
	for _, t := range results {
		paths = joinLostPaths(paths, t.lostPaths())
	}
	return Leaks{paths: paths, Any: len(paths) > 0 || len(g.OpenBody.lost) > 0}
}

// Outside is the leaks in one use of the body, once the assignments to its parameters have been emitted.
func (l Leaks) Outside(g *Graph) Leaks {
	return Leaks{paths: g.throughParameters(l.paths)}
}

// PassTo gives a result outside the body the leaks, and what has been lost in the variables that it was made from.
func (l Leaks) PassTo(result *Tensor, read []*views.Variable) {
	result.lost = l.paths
	for _, v := range read {
		result.lost = joinLostPaths(result.lost, result.Graph.lostIn(v))
	}
}

// throughParameters continues each path to a parameter with the paths of what was assigned to that.
func (g *Graph) throughParameters(paths []lostPath) []lostPath {
	all := paths
	for _, p := range paths {
		to := p.to.Value()
		if to == nil || !to.FromParameter || to.Tape != nil {
			continue
		}
		to.View.EachVariable(func(v *views.Variable) {
			further := slices.Clone(g.lostIn(v))
			for i := range further {
				further[i].write = p.write
			}
			all = joinLostPaths(all, further)
		})
	}
	return all
}
