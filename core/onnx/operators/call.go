package operators

import (
	"slices"
	"strings"

	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
	"frepl/internal/fault"
)

// call is one node, with its inputs and attributes as an operator asks for them.
type call struct {
	*format.Node
	translator *Translator
	net        *network.Network
	scope      *scope
	read       []bool // an input that is given and never read is refused
}

// require throws unless something holds.
func require(holds bool, message string, args ...any) {
	if !holds {
		fault.New(message, args...).Throw()
	}
}

func (c *call) given(i int) bool { return i < len(c.Inputs) && c.Inputs[i] != "" }

func (c *call) operand(i int) operand {
	require(c.given(i), "it lacks its input %d", i+1)
	c.read[i] = true
	return c.scope.find(c.Inputs[i])
}

// in is a tensor that must be given.
func (c *call) in(i int) *value {
	tensor := c.operand(i).tensor
	require(tensor != nil, "its input %d is a sequence, but must be a tensor", i+1)
	return tensor
}

// optional is a tensor, or nil.
func (c *call) optional(i int) *value {
	if !c.given(i) {
		return nil
	}
	return c.in(i)
}

// all is every input. There is at least one.
func (c *call) all() []*value {
	values := []*value{c.in(0)}
	for i := 1; i < len(c.Inputs); i++ {
		values = append(values, c.in(i))
	}
	return values
}

func (c *call) sequence(i int) []*value {
	o := c.operand(i)
	require(o.tensor == nil, "its input %d is a tensor, but must be a sequence", i+1)
	return o.items
}

// wholeSequence is a copy of a sequence, for an op whose work grows with its length.
func (c *call) wholeSequence(i int) []*value {
	c.translator.spend(len(c.sequence(i)))
	return slices.Clone(c.sequence(i))
}

// farthest stands in for the largest int64, which files use for "to the end", so that sums cannot overflow.
const farthest = 1 << 61

func toInts(numbers []int64) []int {
	ints := make([]int, len(numbers))
	for i, n := range numbers {
		ints[i] = int(max(-farthest, min(n, farthest)))
	}
	return ints
}

// knownInts is the integers in an input that must be known while building, or nil if it is not given.
func (c *call) knownInts(i int, role string) []int {
	if !c.given(i) {
		return nil
	}
	return toInts(c.in(i).Elements(role).Cast(format.Int64).Words)
}

func (c *call) knownFloats(i int, role string) []float64 {
	if !c.given(i) {
		return nil
	}
	a := c.in(i).Elements(role)
	floats := make([]float64, len(a.Words))
	for j := range floats {
		floats[j] = a.Float(j)
	}
	return floats
}

// knownInt is an input of one element.
func (c *call) knownInt(i int, role string) int {
	require(c.in(i).Len() == 1, "%s is %s, but must be one number", role, c.in(i))
	return c.knownInts(i, role)[0]
}

// scalar is an input of one element, without dimensions, or nil.
func (c *call) scalar(i int) *value {
	if !c.given(i) {
		return nil
	}
	return c.in(i).Reshape()
}

// list is integers that older opsets give as an attribute, and newer ones as an input. It is nil for neither.
func (c *call) list(name string, input int) []int {
	if c.Attribute(name) != nil {
		return c.ints(name)
	}
	return c.knownInts(input, "its "+name)
}

// attribute is nil if the node lacks it. It throws if it is of another kind.
func (c *call) attribute(name string, kind format.AttributeKind) *format.Attribute {
	a := c.Attribute(name)
	require(a == nil || a.Kind == kind, "its attribute %s is of the wrong kind", name)
	return a
}

// needs throws unless the node has an attribute.
func (c *call) needs(name string) *call {
	require(c.Attribute(name) != nil, "it lacks its attribute %s", name)
	return c
}

func (c *call) int(name string, fallback int) int {
	if a := c.attribute(name, format.IntKind); a != nil {
		return toInts(a.Ints)[0]
	}
	return fallback
}

func (c *call) flag(name string) bool { return c.int(name, 0) != 0 }

func (c *call) ints(name string) []int {
	if a := c.attribute(name, format.IntsKind); a != nil {
		return toInts(a.Ints)
	}
	return nil
}

func (c *call) float(name string, fallback float64) float64 {
	if a := c.attribute(name, format.FloatKind); a != nil {
		return a.Floats[0]
	}
	return fallback
}

// choice is a text attribute that must be one of the choices. The first is its default.
func (c *call) choice(name string, choices ...string) string {
	a := c.attribute(name, format.StringKind)
	if a == nil {
		return choices[0]
	}
	require(slices.Contains(choices, a.Strings[0]), "its %s %q is not supported, only %s",
		name, a.Strings[0], strings.Join(choices, ", "))
	return a.Strings[0]
}

// axis is the attribute of that name, counted from the start of x's dimensions.
func (c *call) axis(x *value, fallback int) int {
	return network.Axis(c.int("axis", fallback), x.Rank())
}

// distinctAxes counts each axis from the start, and refuses one that is named twice.
func distinctAxes(axes []int, rank int) []int {
	dims := make([]int, 0, rank)
	for _, axis := range axes {
		dim := network.Axis(axis, rank)
		require(!slices.Contains(dims, dim), "it names axis %d twice", dim)
		dims = append(dims, dim)
	}
	return dims
}

// axesOrAll is distinctAxes, with every axis if none is given.
func axesOrAll(axes []int, rank int) []int {
	if len(axes) == 0 {
		return network.Upto(rank)
	}
	return distinctAxes(axes, rank)
}
