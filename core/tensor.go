package core

import (
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
)

// Tensor is a view of variables on the device, with its place on the tape.
type Tensor struct {
	g      *Graph
	view   ipu.View // of an immediate, only its DType
	word   uint32   // an immediate's value: a number that is built into vertices
	name   string   // if the user gave one
	origin ipu.Origin
	made   *making
	body   *body // that it was made in; nil for a variable, which is global
	holds  []*ipu.Hold
	order  int // of making, which the tape replays backwards

	requiresGrad bool
	tape         *tapeEntry
}

var _ = declareClass[Tensor]("Tensor", "An array on the device.")

func (g *Graph) tensor(view ipu.View) *Tensor {
	g.tensors++
	t := &Tensor{g: g, view: view, origin: g.Origin, made: g.making(), body: g.body, order: g.tensors}
	view.EachVariable(func(v *ipu.Variable) {
		if v.Origin.Call == g.Origin.Call && v.Len == view.Len() {
			v.Shape = view.Shape
		}
		if hold := v.Hold(); hold != nil {
			t.holds = append(t.holds, hold)
		}
	})
	return t
}

// immediate is a number as a scalar of the given type, which must be able to hold it.
func (g *Graph) immediate(x float64, t dtype.Type) *Tensor {
	return &Tensor{g: g, view: ipu.View{DType: t}, word: wordOf(x, t)}
}

// number is an immediate for use with t.
func (t *Tensor) number(x float64) *Tensor { return t.g.immediate(x, t.dtype()) }

func (t *Tensor) isImmediate() bool { return !t.view.Exists() }
func (t *Tensor) shape() []int      { return t.view.Shape }
func (t *Tensor) dtype() dtype.Type { return t.view.DType }
func (t *Tensor) rank() int         { return len(t.view.Shape) }
func (t *Tensor) len() int          { return t.view.Len() }
func (t *Tensor) spec() Spec        { return Spec{t.shape(), t.dtype()} }

// label is the user's name for t, or else its role.
func (t *Tensor) label(role string) string {
	if t.name != "" {
		return t.name
	}
	return role
}

// blame points at the line that made t, if that is another line.
func (t *Tensor) blame(e *fault.Error) *fault.Error {
	at := t.origin.Source
	switch {
	case t.isImmediate() || at.String() == t.g.Origin.Source.String():
		return e
	case t.name != "":
		return e.WithNote("%s was declared at %s", t.name, at)
	}
	return e.WithNote("the %s %s tensor comes from %s at %s", t.dtype(), show(t.shape()), t.origin.Op, at)
}

// visible fails unless steps may use t here.
func (t *Tensor) visible() *Graph {
	if t.isImmediate() {
		return t.g
	}
	if t.made.require("tensor"); t.body != nil && t.body.closed {
		t.blame(staysInBody()).Throw()
	}
	return t.g
}

func staysInBody() *fault.Error {
	return fault.New("this tensor was made in the body of a loop, branch or program, and stays there").
		WithFix("bring it out through forN's carry, by assigning it to a variable, or with fr.output")
}

// use readies t for a step. A variable that has no layout gets the linear one.
func (t *Tensor) use() *Graph {
	return t.useAs("linear", func() *layout.Layout { return t.g.linear(t.dtype(), t.len()) })
}

// useAs is use, for an op that has its own idea of a layout.
func (t *Tensor) useAs(kind string, preferred func() *layout.Layout) *Graph {
	g := t.visible()
	if t.isImmediate() {
		return g
	}
	t.view.EachVariable(func(v *ipu.Variable) {
		switch {
		case v.Layout() != nil:
		case v.Class == ipu.Persistent && !v.PartlyMapped():
			g.Place(v, preferred(), kind)
		default:
			unmapped(v).Throw()
		}
	})
	return g
}

func unmapped(v *ipu.Variable) *fault.Error {
	how := "is not mapped to tiles"
	if v.PartlyMapped() {
		how = "is only partly mapped to tiles"
	}
	return fault.New("%s %s", v.Name, how).WithNote("it was declared at %s", v.Origin.Source).
		WithFix("map all of it with ipu.setTileMapping or ipu.mapLinearly")
}

// lazy reports whether t is a variable whose first use will choose its layout.
func (t *Tensor) lazy() bool {
	v := t.view.Variable()
	return v != nil && v.Class == ipu.Persistent && v.Layout() == nil && !v.PartlyMapped()
}

// requireWritable fails for constants, and for views that repeat elements.
func (t *Tensor) requireWritable() {
	t.view.EachVariable(func(v *ipu.Variable) {
		if v.Class == ipu.Constant {
			t.blame(fault.New("a constant cannot be written")).WithFix("use a variable: fr.variable(name, {shape, init})").Throw()
		}
	})
	if t.view.Repeats() {
		t.blame(fault.New("this view repeats elements, so it cannot be written")).WithFix("write to its source, or to a clone()").Throw()
	}
}

// requireNoPickedRow fails for a write to t[i] with a tensor index, which would look like a write to t and be lost.
func (t *Tensor) requireNoPickedRow() {
	t.view.EachVariable(func(v *ipu.Variable) {
		if v.Origin.Op == operatorOps["[]"] {
			t.blame(fault.New("t[i] with a tensor index is a copy of the row, so writing to it would not change t")).
				WithFix("use fr.dynamicUpdate(t, i, row), or fr.scatterAdd(t, indices, rows)").Throw()
		}
	})
}

// requireVariable fails unless all of t belongs to variables.
func (t *Tensor) requireVariable(fix string) {
	t.view.EachVariable(func(v *ipu.Variable) {
		if v.Class != ipu.Persistent && v.Class != ipu.Placed {
			what := "the result of an op"
			if v.Class == ipu.Constant {
				what = "a constant"
			}
			t.blame(fault.New("this is for variables and their views, but the tensor is %s", what)).WithFix("%s", fix).Throw()
		}
	})
}

// resolve turns an operand into a tensor. A number takes the given dtype.
func (g *Graph) resolve(o Operand, t dtype.Type) *Tensor {
	switch {
	case o.Tensor != nil:
		o.Tensor.visible()
		return o.Tensor
	case o.Number != nil:
		return g.immediate(*o.Number, t)
	case o.Bool != nil && *o.Bool:
		return g.immediate(1, t)
	}
	return g.immediate(0, t)
}

// pair resolves two operands, which must have one dtype. Of two numbers, the first becomes a constant.
func (g *Graph) pair(x, y Operand) (a, b *Tensor) {
	switch {
	case x.Tensor != nil:
		a, b = g.resolve(x, dtype.None), g.resolve(y, x.Tensor.dtype())
	case y.Tensor != nil:
		a, b = g.resolve(x, y.Tensor.dtype()), g.resolve(y, dtype.None)
	default:
		t := dtype.Float32
		if x.Bool != nil {
			t = dtype.Bool
		}
		a, b = g.constantOf(t, nil, []uint32{g.resolve(x, t).word}), g.resolve(y, t)
	}
	requireSameDType(a, b)
	return a, b
}

func property[T any](name, doc string, get func(*Tensor) T) api.Decl {
	return api.Decl{Name: "Tensor." + name, Doc: doc, Func: get, Property: true, Example: "fr.ones([2, 3])." + name}
}

var _ = declare(
	property("shape", "The size of each dimension.", func(t *Tensor) []int { return slices.Clone(t.shape()) }),
	property("dtype", "The element type.", (*Tensor).dtype),
	property("rank", "The number of dimensions.", (*Tensor).rank),
	property("numElements", "The number of elements.", (*Tensor).len),
	property("name", "A variable's name, or else the scope and op that made the tensor.", (*Tensor).title),
	property("spec", "The shape and the dtype.", (*Tensor).spec),
	property("requiresGrad", "Whether backward gives it a gradient.", func(t *Tensor) bool { return t.requiresGrad }),
	property("valid", "False until a variable has a layout.", func(t *Tensor) bool { return t.view.Mapped() }),
)

func (t *Tensor) title() string { return t.label(ipu.JoinNames(t.origin.Scope, t.origin.Op)) }

// array wraps words of t's type and shape for the host.
func (t *Tensor) array(words []uint32) *host.Array {
	return host.FromWords(t.dtype(), t.shape(), words)
}
