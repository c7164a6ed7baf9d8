package graph

import (
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
	"frepl/ipu/storage"
	"frepl/ipu/views"
)

// Tensor is a view of variables on the device, with its place on the tape.
type Tensor struct {
	Graph  *Graph
	View   views.View // of an immediate, only its DType
	Word   uint32     // an immediate's value: a number that is built into vertices
	Name   string     // if the user gave one
	Origin origin.Origin
	Token  *CallToken
	Body   *Body // that it was made in; nil for a variable, which is global
	holds  *holds
	Order  int // of making, which the tape replays backwards

	RequiresGrad bool
	// FromParameter says that t depends on a loop's carry or a function's argument. Those may require grad in
	// a later turn or call, so t's gradient is noted in any case.
	FromParameter bool
	Tape          *TapeEntry

	lost       []lostPath
	ends       []lostPath // kept by tapeEnds
	attachment attachment
	terms      []term
}

// holds keeps a tensor's data on the host for as long as the tensor can be reached.
type holds struct {
	own   []*storage.Hold
	parts []*holds
}

func (g *Graph) newTensor(view views.View) *Tensor {
	g.tensors++
	return &Tensor{Graph: g, View: view, Origin: g.Origin, Token: g.Token(), Body: g.OpenBody, Order: g.tensors}
}

// NewTensor wraps a view as a result of the present call.
func (g *Graph) NewTensor(view views.View) *Tensor {
	t := g.newTensor(view)
	var own []*storage.Hold
	view.EachVariable(func(v *views.Variable) {
		if v.Origin.Call == g.Origin.Call && v.Len == view.Len() {
			v.Shape = view.Shape
		}
		if hold := g.Device.Hold(v); hold != nil {
			own = append(own, hold)
		}
	})
	if own != nil {
		t.holds = &holds{own: own}
	}
	return t
}

// NewJoinedTensor is NewTensor for a view of all of some tensors. It takes no longer if they have many variables.
func (g *Graph) NewJoinedTensor(view views.View, parts []*Tensor) *Tensor {
	t := g.newTensor(view)
	t.holds = &holds{}
	for _, part := range parts {
		t.holds.parts = append(t.holds.parts, part.holds)
	}
	return t
}

// Immediate is a number as a scalar of the given type, which must be able to hold it.
func (g *Graph) Immediate(x float64, t dtype.Type) *Tensor {
	word := WordOf(x, t)
	if watcher := g.Device.Watcher; watcher != nil && t.IsNarrowFloat() && x != 0 && t.Number(word) == 0 {
		watcher.LostNumber(x)
	}
	return &Tensor{Graph: g, View: views.View{DType: t}, Word: word}
}

// Number is an immediate for use with t.
func (t *Tensor) Number(x float64) *Tensor { return t.Graph.Immediate(x, t.DType()) }

func (t *Tensor) IsImmediate() bool { return !t.View.Exists() }
func (t *Tensor) Shape() []int      { return t.View.Shape }
func (t *Tensor) DType() dtype.Type { return t.View.DType }
func (t *Tensor) Rank() int         { return len(t.View.Shape) }
func (t *Tensor) Len() int          { return t.View.Len() }
func (t *Tensor) Spec() Spec        { return Spec{t.Shape(), t.DType()} }

// Label is the user's name for t, or else its role.
func (t *Tensor) Label(role string) string {
	if t.Name != "" {
		return t.Name
	}
	return role
}

// Blame points at the line that made t, if that is another line.
func (t *Tensor) Blame(e *fault.Error) *fault.Error {
	at := t.Origin.Source
	switch {
	case t.IsImmediate() || at.String() == t.Graph.Origin.Source.String():
		return e
	case t.Name != "":
		return e.WithNote("%s was declared at %s", t.Name, at)
	}
	return e.WithNote("the %s %s tensor comes from %s at %s", t.DType(), host.FormatShape(t.Shape()), t.Origin.Op, at)
}

// RequireLive returns t's graph. It fails if a reset or an undo has removed t.
func (t *Tensor) RequireLive() *Graph { return t.Token.Require("tensor") }

// RequireVisible fails unless steps may use t here.
func (t *Tensor) RequireVisible() *Graph {
	if t.IsImmediate() {
		return t.Graph
	}
	t.RequireLive()
	if t.Body != nil && t.Body.Closed {
		t.Blame(staysInBody()).Throw()
	}
	return t.Graph
}

func staysInBody() *fault.Error {
	return fault.New("this tensor was made in the body of a loop, branch or program, and stays there").
		WithFix("bring it out through forN's carry, by assigning it to a variable, or with fr.output")
}

// Use readies t for a step. A variable that has no layout gets the linear one.
func (t *Tensor) Use() *Graph {
	return t.UseAs(reason.Linear, func() *layout.Layout { return t.Graph.LinearLayout(t.DType(), t.Len()) })
}

// UseAs is Use for an op that prefers another layout. preferred is called only if t has none yet.
func (t *Tensor) UseAs(why reason.Reason, preferred func() *layout.Layout) *Graph {
	g := t.RequireVisible()
	if t.IsImmediate() {
		return g
	}
	t.View.EachVariable(func(v *views.Variable) {
		switch {
		case v.Layout() != nil:
		case awaitsLayout(v):
			g.Place(v, preferred(), why)
		default:
			unmapped(v).Throw()
		}
	})
	return g
}

func unmapped(v *views.Variable) *fault.Error {
	how := "is not mapped to tiles"
	if v.PartlyMapped() {
		how = "is only partly mapped to tiles"
	}
	return fault.New("%s %s", v.Name, how).WithNote("it was declared at %s", v.Origin.Source).
		WithFix("map all of it with ipu.setTileMapping or ipu.mapLinearly")
}

// IsLazy reports whether t is a variable whose first use will choose its layout.
func (t *Tensor) IsLazy() bool {
	v := t.View.Variable()
	return v != nil && awaitsLayout(v)
}

func awaitsLayout(v *views.Variable) bool {
	return (v.Class == views.Persistent || v.Class == views.Temporary) && v.Layout() == nil && !v.PartlyMapped()
}

// RequireWritable fails for constants, and for views that repeat elements.
func (t *Tensor) RequireWritable() {
	t.View.EachVariable(func(v *views.Variable) {
		if v.Class == views.Constant {
			t.Blame(fault.New("a constant cannot be written")).
				WithFix("use a variable: fr.variable(name, {shape, init})").Throw()
		}
	})
	if t.View.Repeats() {
		t.Blame(fault.New("this view repeats elements, so it cannot be written")).
			WithFix("write to its source, or to a clone()").Throw()
	}
}

// RequireVariable fails unless all of t belongs to variables.
func (t *Tensor) RequireVariable(fix string) {
	t.View.EachVariable(func(v *views.Variable) {
		if !t.Graph.isVariable(v) {
			what := "the result of an op"
			if v.Class == views.Constant {
				what = "a constant"
			}
			t.Blame(fault.New("this is for variables and their views, but the tensor is %s", what)).
				WithFix("%s", fix).Throw()
		}
	})
}

func property[T any](name, doc string, get func(*Tensor) T) api.Decl {
	return api.Decl{Name: "Tensor." + name, Doc: doc, Func: get, Property: true, Example: "fr.ones([2, 3])." + name}
}

func tensorDecls() []api.Decl {
	return []api.Decl{
		property("shape", "The size of each dimension.", func(t *Tensor) []int { return slices.Clone(t.Shape()) }),
		property("dtype", "The element type.", func(t *Tensor) dtype.Type { return t.DType().Unscaled() }),
		property("scale", "An FP8 element stands for its code times 2 to this power. It is 0 for other dtypes.",
			func(t *Tensor) int { return t.DType().Scale() }),
		property("rank", "The number of dimensions.", (*Tensor).Rank),
		property("numElements", "The number of elements.", (*Tensor).Len),
		property("name", "A variable's name, or else the scope and op that made the tensor.", (*Tensor).Title),
		property("spec", "The shape and the dtype.", (*Tensor).Spec),
		property("requiresGrad", "Whether backward gives it a gradient.", func(t *Tensor) bool {
			return t.RequiresGrad
		}),
		property("valid", "False until a variable has a layout.", func(t *Tensor) bool { return t.View.Mapped() }),
	}
}

// Title is the user's name for t, or else the scope and op that made it.
func (t *Tensor) Title() string { return t.Label(origin.JoinNames(t.Origin.Scope, t.Origin.Op)) }

// HostArray wraps words of t's type and shape for the host.
func (t *Tensor) HostArray(words []uint32) *host.Array {
	return host.FromWords(t.DType(), t.Shape(), words)
}

// Kind is "variable", "constant", "result" or "view".
func (t *Tensor) Kind() string {
	v := t.View.Variable()
	switch {
	case v == nil || v.Origin.Call != t.Origin.Call || v.Len != t.Len():
		return "view"
	case v.Class == views.Constant:
		return "constant"
	case v.Class == views.Temporary:
		return "result"
	}
	return "variable"
}

// UseForView readies t for a view. As in fructose, that gives a variable without a layout the linear one.
func (t *Tensor) UseForView() *Graph {
	if t.IsLazy() {
		return t.UseAs(reason.ForView, func() *layout.Layout { return t.Graph.LinearLayout(t.DType(), t.Len()) })
	}
	return t.RequireVisible()
}
