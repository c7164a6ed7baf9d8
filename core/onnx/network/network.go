// Package network is an imported model for one set of input shapes, as a list of our own ops.
//
// Each method of Value checks its arguments, works out the shape of its result, and adds an Op. If the operands are
// known while building it computes the result instead, so arithmetic on shapes never reaches the device. Finish then
// drops what is not needed and recognises the layers that an exporter broke up, and Repeats finds equal modules.
// Nothing here touches the graph: package emit does that. Start at Network and Value.
package network

import (
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/internal/fault"
)

// The limits on what is computed while building, in elements. Past them the device computes it.
const (
	MaxKnown      = 1 << 22 // in one array
	maxKnownInAll = 1 << 25
	alwaysKnown   = 1 << 6 // shapes must be worked out however much has been
)

const maxOps = 2 * format.MaxNodes

// Network is a list of ops, each after those that it reads from.
type Network struct {
	Ops []*Op
	// Origin is given to the ops that are added.
	Origin   Origin
	computed int // elements
}

// Origin is the place in the file that an op comes from.
type Origin struct {
	Module string
	Source fault.Source
	Python format.Trace
	Node   int // the index of the graph's node, outside any function or branch
}

// Op is one call of one of our ops.
type Op struct {
	Name    string   // as in fr or fr.nn
	Inputs  []*Value // nil for one that is left out
	Outputs []*Value
	// Settings is its other arguments: nil, or a value without pointers, so that printing it tells it from any other.
	Settings any
	Origin   Origin
}

// Value is a tensor: an input, a stored weight, a known array or an op's result.
type Value struct {
	Shape []int
	Type  format.Type // as in the file
	// Known is nil unless the values are known while building. It broadcasts to Shape, and has the same rank.
	Known *known.Array
	// Stored is the tensor in the file, for a weight or a large constant.
	Stored *format.Tensor

	net    *Network
	maker  *Op
	digest string // of Known
}

// Input is a tensor whose values arrive on the device.
func (n *Network) Input(t format.Type, shape []int) *Value {
	format.CheckShape(shape)
	return &Value{Shape: shape, Type: t, net: n}
}

// Weight is a tensor that is kept in a variable.
func (n *Network) Weight(t *format.Tensor) *Value {
	return &Value{Shape: t.Shape, Type: t.Type, Stored: t, net: n}
}

// Constant is a known array.
func (n *Network) Constant(a *known.Array) *Value { return n.repeated(a, a.Shape) }

// repeated is a known array, broadcast to a shape.
func (n *Network) repeated(a *known.Array, shape []int) *Value {
	format.CheckShape(shape)
	ones := slices.Repeat([]int{1}, len(shape)-len(a.Shape))
	return &Value{Shape: shape, Type: a.Type, Known: a.Reshape(append(ones, a.Shape...)), net: n}
}

// Ints is a known list of integers.
func (n *Network) Ints(values ...int) *Value {
	return n.Constant(known.Ints([]int{len(values)}, values))
}

// Scalar is a known number.
func (n *Network) Scalar(t format.Type, x float64) *Value { return n.Constant(known.Floats(t, nil, x)) }

// Iota is the int64 numbers from 0 to count − 1.
func (n *Network) Iota(count int) *Value {
	shape := []int{count}
	if !n.mayCompute(format.CheckShape(shape)) {
		return n.add("arange", nil, format.Int64, shape)
	}
	a := known.New(format.Int64, shape)
	for i := range a.Words {
		a.Words[i] = int64(i)
	}
	return n.Constant(a)
}

// add appends an op with one result.
func (n *Network) add(name string, settings any, t format.Type, shape []int, inputs ...*Value) *Value {
	return n.addMany(name, settings, inputs, n.Input(t, shape))[0]
}

func (n *Network) addMany(name string, settings any, inputs []*Value, outputs ...*Value) []*Value {
	if len(n.Ops) == maxOps {
		fault.New("the model needs more than %d ops, which is the limit", maxOps).Throw()
	}
	op := &Op{Name: name, Inputs: inputs, Outputs: outputs, Settings: settings, Origin: n.Origin}
	for _, output := range outputs {
		output.maker = op
	}
	n.Ops = append(n.Ops, op)
	return outputs
}

// mayCompute reports whether an array of this many elements may be made while building, and counts it if so.
func (n *Network) mayCompute(count int) bool {
	if count > alwaysKnown && (count > MaxKnown || n.computed+count > maxKnownInAll) {
		return false
	}
	n.computed += count
	return true
}

// folds reports whether a result of the given shape should be computed now from all the elements of the operands.
func (n *Network) folds(shape []int, operands ...*Value) bool {
	count := format.CheckShape(shape)
	for _, operand := range operands {
		if operand.Known == nil {
			return false
		}
		if len(operand.Known.Words) != operand.Len() {
			count = max(count, operand.Len())
		}
	}
	return n.mayCompute(count)
}

// Network is the one that v belongs to.
func (v *Value) Network() *Network { return v.net }

// Rank is the number of dimensions.
func (v *Value) Rank() int { return len(v.Shape) }

// Len is the number of elements.
func (v *Value) Len() int { return host.Count(v.Shape) }

// Number is a known scalar of v's type.
func (v *Value) Number(x float64) *Value { return v.net.Scalar(v.Type, x) }

func (v *Value) String() string { return v.Type.String() + " " + host.FormatShape(v.Shape) }

// dense is a known value with every element written out.
func (v *Value) dense() *known.Array { return v.Known.Broadcast(v.Shape) }

// Elements is the values of v, which must be known while building. Role says what they are for.
func (v *Value) Elements(role string) *known.Array {
	switch {
	case v.Stored != nil && v.Stored.External != "":
		fault.New("%s must be known while building, but is in %s, which was not read", role, v.Stored.External).
			WithFix("put that file in the model's folder").Throw()
	case v.Known == nil:
		fault.New("%s depends on data, and an IPU's program needs it while it is built", role).
			WithFix("export the model with fixed shapes; or, if it comes from an input, " +
				"give that input as a host array").
			Throw()
	case !v.net.folds(v.Shape, v):
		fault.New("%s has %d elements, which is too many to work with while building", role, v.Len()).Throw()
	}
	return v.dense()
}

// Uniform is the number that every element of v is known to hold.
func (v *Value) Uniform() (x float64, ok bool) {
	if v == nil || v.Known == nil || !v.Known.Uniform() {
		return 0, false
	}
	return v.Known.Float(0), true
}

// Is reports whether every element of v is known to be x.
func (v *Value) Is(x float64) bool {
	value, ok := v.Uniform()
	return ok && value == x
}

// Axis turns a dimension that may count from the end into one that counts from the start.
func Axis(dim, rank int) int {
	if dim < -rank || dim >= rank {
		fault.New("there is no axis %d in a tensor of %d dimensions", dim, rank).Throw()
	}
	if dim < 0 {
		return dim + rank
	}
	return dim
}

// RequireRank throws unless v has from least to most dimensions.
func (v *Value) RequireRank(role string, least, most int) {
	if v.Rank() < least || v.Rank() > most {
		fault.New("%s is %s, which has the wrong number of dimensions", role, v).Throw()
	}
}

// RequireShape throws unless v, if it is given, has the shape.
func (v *Value) RequireShape(role string, shape ...int) {
	if v != nil && !slices.Equal(v.Shape, shape) {
		fault.New("%s is %s, but must be %s", role, v, host.FormatShape(shape)).Throw()
	}
}

func requireSameType(first *Value, others ...*Value) {
	for _, other := range others {
		if other != nil && other.Type != first.Type {
			fault.New("its operands are %s and %s, but must have one type", first, other).Throw()
		}
	}
}

// With is a copy of a shape with one size changed.
func With(shape []int, dim, size int) []int {
	shape = slices.Clone(shape)
	shape[dim] = size
	return shape
}
