package core

import (
	"slices"
	"strings"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/profile"
)

var _ = declare(
	api.Decl{
		Name: "fr.target", Property: true, Func: func(g *Graph) profile.Target { return g.Target.Profile() },
		Doc: "The simulated machine. `tiles` counts one replica's.", Example: "fr.target.bytesPerTile",
	},
	api.Decl{
		Name: "fr.profile", Func: func(g *Graph) *profile.Profile { return g.engine.ProfileWithLines() },
		Doc: "The data behind the views: memory by tile, the variables, cycles and steps, for replica 0.", Example: "fr.profile().cycles",
	},
)

// current is the graph, brought up to date for looking at.
func (e *Engine) current() *Graph {
	e.graph.refreshSets(nil)
	return e.graph
}

// Target describes the machine.
func (e *Engine) Target() profile.Target { return e.graph.Target.Profile() }

// Summary is cheap enough to take after every cell.
func (e *Engine) Summary() profile.Summary { return e.current().Summary() }

// Profile is the data behind the views.
func (e *Engine) Profile() *profile.Profile {
	g := e.current()
	p := g.Profile()
	p.Variables = []profile.Variable{}
	add := func(name string, t *Tensor) {
		placement := t.view.Variable().Placement()
		entry := profile.Variable{Name: name, Source: t.origin.Source.String(), Shape: append([]int{}, t.shape()...), DType: t.dtype().String()}
		if placement.Layout != nil {
			entry.Bytes, entry.Tiles = t.len()*t.dtype().Size(), len(placement.Tiles())
			entry.Layout, entry.LayoutSource = placement.Kind, placement.ChosenAt.String()
		}
		p.Variables = append(p.Variables, entry)
	}
	for _, entry := range g.variables.entries {
		if latest, _ := g.variables.find(entry.name); latest != entry.value {
			entry.name += " (shadowed)"
		}
		add(entry.name, entry.value)
	}
	for _, t := range g.placed {
		add(t.name, t)
	}
	for _, w := range g.sparse {
		for _, t := range w.patternVariables() {
			add(t.name, t)
		}
	}
	return p
}

// Trace is all that has run. Without Config.Traced it is only summed by step.
func (e *Engine) Trace() []profile.Run { return e.current().device.Trace() }

// Tile lists what a tile holds at its peak.
func (e *Engine) Tile(index int) (tile profile.Tile, err error) {
	err = caught(func() { tile = e.current().Tile(e.graph.tile(index)) })
	return tile, err
}

func (g *Graph) tile(index int) int {
	if n := g.Target.Tiles; index < 0 || index >= n {
		fault.New("there is no tile %d: there are %d, from 0 to %d", index, n, n-1).Throw()
	}
	return index
}

// Programs is the tree of main, then of each program that runs on its own.
func (e *Engine) Programs() []profile.Node {
	var trees []profile.Node
	for _, p := range e.current().Roots() {
		trees = append(trees, p.Tree(e.graph.device.Waiting()))
	}
	return trees
}

// Variable finds a variable by its name, or returns nil.
func (e *Engine) Variable(name string) *Tensor {
	if t, ok := e.graph.variables.find(name); ok {
		return t
	}
	for _, t := range slices.Backward(e.graph.placed) {
		if t.name == name {
			return t
		}
	}
	return nil
}

// caught is fault.Catch for callers that want an error.
func caught(f func()) error {
	if thrown := fault.Catch(f); thrown != nil {
		return thrown
	}
	return nil
}

// Describe says where t lies and what it holds. It fails for a tensor from before a reset.
func (t *Tensor) Describe() (d profile.Tensor, err error) {
	err = caught(func() { d = t.describe() })
	return d, err
}

func (t *Tensor) describe() profile.Tensor {
	g, size := t.made.require("tensor"), t.dtype().Size()
	d := profile.Tensor{Name: t.title(), Source: t.origin.Source.String(), Shape: t.shape(), DType: t.dtype().String(), Kind: t.kind(), Bytes: t.len() * size}
	if t.view.Mapped() {
		bytes := t.view.TileBytes()
		d.Bytes, d.TileBytes = bytes.Sum(), make([]int, g.Target.Tiles)
		bytes.AddTo(d.TileBytes, 1)
		var kinds []string
		t.view.EachVariable(func(v *ipu.Variable) {
			if placement := v.Placement(); !slices.Contains(kinds, placement.Kind) {
				kinds, d.LayoutSource = append(kinds, placement.Kind), placement.ChosenAt.String()
			}
		})
		d.Layout = strings.Join(kinds, ", ")
		d.TileOf = func(index int) int {
			v, at := t.view.Locate(index)
			return v.Layout().TileOf(at)
		}
	}
	why := t.unavailable(0)
	if why == nil {
		// Showing a tensor reads every element, so a vast broadcast is refused as its copy would be.
		why = fault.Catch(func() {
			g.device.CheckSize(t.len())
			if t.len() > 0 {
				t.view.EachVariable(func(v *ipu.Variable) { g.device.Peek(ipu.ViewOf(v, []int{v.Len}), 0, 0) })
			}
		})
	}
	if why != nil {
		d.Unavailable = strings.TrimPrefix(why.Message, "this tensor is ") + "; " + why.Fix
		return d
	}
	d.At = func(index int) float64 { return t.dtype().Number(g.device.Peek(t.view, 0, index)) }
	return d
}

func (t *Tensor) kind() string {
	v := t.view.Variable()
	switch {
	case v == nil || v.Origin.Call != t.origin.Call || v.Len != t.len():
		return "view"
	case v.Class == ipu.Constant:
		return "constant"
	case v.Class == ipu.Temporary:
		return "result"
	}
	return "variable"
}

// Tree is the steps that t's value comes from.
func (t *Tensor) Tree() (tree profile.Node, err error) {
	err = caught(func() { tree = t.made.require("tensor").Ancestry(t.view).Tree(nil) })
	return tree, err
}

// Tree is the program and its steps.
func (p *Program) Tree() (tree profile.Node, err error) {
	err = caught(func() { tree = p.root.Tree(p.made.require("program").device.Waiting()) })
	return tree, err
}
