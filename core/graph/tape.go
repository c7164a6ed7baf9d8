package graph

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// PassThrough is the gradient of an op that changes no value.
func PassThrough(up *Tensor) *Tensor { return up }

// TapeEntry is how a tensor's gradient goes back to what it was made from. The tape is just these
// links, so what JavaScript drops is freed with it.
type TapeEntry struct {
	Edges    []Edge
	Origin   origin.Origin
	Tiles    layout.Range
	Planning Planning
	Region   *Region
	// Joint is set on the hidden tensor that stands for all the results of one op. See DeriveJointly.
	Joint *Joint
}

// Edge links a tensor to one of the tensors that it was made from.
type Edge struct {
	Input *Tensor
	// Back gives the input's share from the output's gradient. It may leave a broadcast to be summed.
	Back func(up *Tensor) *Tensor
	// AddTo, if not nil, adds factor × the same share to a sum, without making a tensor of the input's size.
	AddTo func(sum, up, factor *Tensor)
	// Without Back, the output is a part of the input: a slice from Begin along Dim, or result Begin of a joint.
	Dim, Begin int
	Needs      []NeededValue
	// IsView says that the output is the input's own storage, so that no value has been read yet.
	IsView bool

	variableVersion int // of the variables in Input, when it was read
}

// NeededValue is a tensor that a gradient reads, and how often it had been written when it was used.
type NeededValue struct {
	Tensor  *Tensor
	version int
}

func (t *Tensor) version() int {
	version := 0
	t.View.EachVariable(func(v *views.Variable) { version += v.Version })
	return version
}

// variableVersion is version, without the results of ops.
func (t *Tensor) variableVersion() int {
	version := 0
	t.View.EachVariable(func(v *views.Variable) {
		if t.Graph.isVariable(v) {
			version += v.Version
		}
	})
	return version
}

// OnTape reports whether the ops that use t record their gradients.
func (t *Tensor) OnTape() bool { return t.RequiresGrad || t.FromParameter }

// Derive notes how t's gradient goes back to one input, and returns t. An op calls it for every float input,
// after emitting its steps. needs lists all the tensors whose values back reads.
func (t *Tensor) Derive(input *Tensor, back func(up *Tensor) *Tensor, needs ...*Tensor) *Tensor {
	return t.addEdge(Edge{Input: input, Back: back}, needs)
}

// DeriveSparse is Derive for a gradient that is zero in most of the input. See Edge.AddTo.
func (t *Tensor) DeriveSparse(
	input *Tensor, back func(up *Tensor) *Tensor, addTo func(sum, up, factor *Tensor), needs ...*Tensor,
) *Tensor {
	return t.addEdge(Edge{Input: input, Back: back, AddTo: addTo}, needs)
}

// DeriveSlice is Derive for the part of input that starts at begin along dim.
func (t *Tensor) DeriveSlice(input *Tensor, dim, begin int) *Tensor {
	return t.addEdge(Edge{Input: input, Dim: dim, Begin: begin}, nil)
}

func (t *Tensor) addEdge(e Edge, needs []*Tensor) *Tensor {
	input := e.Input
	if t.Graph.OffTape || input.IsImmediate() || !t.DType().IsFloat() {
		return t
	}
	e.IsView = t.sharesStorageWith(input)
	t.inheritLostPaths(input, e.IsView)
	if input.OnTape() {
		e.Needs = neededValues(needs)
		t.link(e)
	}
	return t
}

func (t *Tensor) link(e Edge) {
	g := t.Graph
	if t.Tape == nil {
		t.Tape = &TapeEntry{Origin: g.Origin, Tiles: g.Tiles, Planning: g.Planning, Region: g.region}
	}
	if e.Input.View.Exists() && !e.IsView {
		e.variableVersion = e.Input.variableVersion()
	}
	t.Tape.Edges = append(t.Tape.Edges, e)
	t.RequiresGrad = t.RequiresGrad || e.Input.RequiresGrad
	t.FromParameter = t.FromParameter || e.Input.FromParameter
}

func neededValues(tensors []*Tensor) []NeededValue {
	var values []NeededValue
	for _, t := range tensors {
		if !t.IsImmediate() {
			values = append(values, NeededValue{t, t.version()})
		}
	}
	return values
}

// storageSet is the variables of one tensor. The last one is kept, as an op asks about it for each of its inputs.
type storageSet struct {
	order     int // of the tensor
	variables map[*views.Variable]bool
}

func (t *Tensor) sharesStorageWith(input *Tensor) (shares bool) {
	if t.holds != nil && t.holds.parts != nil {
		return true // t joins its inputs
	}
	if own := t.View.Variable(); own != nil {
		input.View.EachVariable(func(v *views.Variable) { shares = shares || v == own })
		return shares
	}
	set := &t.Graph.lastStorage
	if set.order != t.Order {
		*set = storageSet{t.Order, map[*views.Variable]bool{}}
		t.View.EachVariable(func(v *views.Variable) { set.variables[v] = true })
	}
	input.View.EachVariable(func(v *views.Variable) { shares = shares || set.variables[v] })
	return shares
}

// Joint is the gradient of an op that has several results, such as a loop or a call.
type Joint struct {
	Inputs []*Tensor
	// Back gets each result's gradient, or nil for one that the root does not depend on.
	// It returns each input's, or nil for zero.
	Back  func(ups []*Tensor) []*Tensor
	Needs []NeededValue
	// Sources has, for each result, the inputs from which it has a gradient.
	Sources [][]*Tensor
}

// DeriveJointly is Derive for an op whose gradients are all worked out at once. Use the tensors that it
// returns in place of results.
func (g *Graph) DeriveJointly(
	results, inputs []*Tensor, back func(ups []*Tensor) []*Tensor, needs ...*Tensor,
) []*Tensor {
	return g.DeriveEach(results, inputs, slices.Repeat([][]*Tensor{inputs}, len(results)), back, needs...)
}

// DeriveEach is DeriveJointly for an op whose results each have a gradient from only some of the inputs.
// No gradient is not the same as one of zeros: an optimiser decays a weight that has zeros.
func (g *Graph) DeriveEach(
	results, inputs []*Tensor, sources [][]*Tensor, back func(ups []*Tensor) []*Tensor, needs ...*Tensor,
) []*Tensor {
	if g.OffTape {
		return results
	}
	g.tensors++
	joint := &Tensor{Graph: g, Origin: g.Origin, Body: g.OpenBody, Order: g.tensors}
	for _, input := range inputs {
		joint.inheritLostPaths(input, false)
		if input.OnTape() {
			joint.link(Edge{Input: input})
		}
	}
	if joint.Tape != nil {
		joint.Tape.Joint = &Joint{Inputs: inputs, Back: back, Needs: neededValues(needs), Sources: sources}
	}
	derived := make([]*Tensor, len(results))
	for i, result := range results {
		derived[i] = g.NewTensor(result.View)
		if !result.DType().IsFloat() {
			continue
		}
		derived[i].lost = joinLostPaths(result.lost, joint.lost)
		if slices.ContainsFunc(sources[i], (*Tensor).OnTape) {
			derived[i].link(Edge{Input: joint, Begin: i})
			derived[i].RequiresGrad = slices.ContainsFunc(sources[i], func(t *Tensor) bool { return t.RequiresGrad })
		}
	}
	return derived
}

// RequireUnchanged fails if a value that t's gradient needs has been overwritten.
func (t *Tensor) RequireUnchanged(needs []NeededValue) {
	for _, need := range needs {
		if need.Tensor.version() == need.version {
			continue
		}
		overwritten := fault.New("the gradient of %s at %s needs the value of %s, "+
			"which has been overwritten in place since",
			t.Tape.Origin.Op, t.Tape.Origin.Source, need.Tensor.Label("a tensor"))
		need.Tensor.Blame(overwritten).WithFix("call backward before the update, or use a clone() of the value").Throw()
	}
}
