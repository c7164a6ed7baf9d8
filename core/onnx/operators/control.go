package operators

import (
	"slices"

	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func controlOperators() []Operator {
	return []Operator{
		{Name: "If", Attributes: "then_branch else_branch", Fixed: []int{0}, BuildAll: branch},
		{Name: "Loop", Attributes: "body", Fixed: []int{0, 1}, Limits: "it is unrolled", BuildAll: loop},
		{
			Name: "Scan", Since: 9, Limits: "it is unrolled", BuildAll: scan,
			Attributes: "body num_scan_inputs scan_input_axes scan_input_directions " +
				"scan_output_axes scan_output_directions",
		},
		sequenceOperator("SequenceEmpty", "dtype", func(*call) []*value { return nil }),
		sequenceOperator("SequenceConstruct", "", (*call).all),
		sequenceOperator("SequenceInsert", "", func(c *call) []*value {
			items := c.wholeSequence(0)
			at := len(items)
			if c.given(2) && c.knownInt(2, "the position") != at {
				at = c.position(2, items)
			}
			return slices.Insert(items, at, c.in(1))
		}, 2),
		sequenceOperator("SequenceErase", "", func(c *call) []*value {
			items := c.wholeSequence(0)
			at := c.position(1, items)
			return slices.Delete(items, at, at+1)
		}, 1),
		sequenceOperator("SplitToSequence", "axis keepdims", splitToSequence, 1),
		{Name: "SequenceAt", Fixed: []int{1}, Build: func(c *call) *value {
			items := c.sequence(0)
			return items[c.position(1, items)]
		}},
		{Name: "SequenceLength", Build: func(c *call) *value { return c.net.Ints(len(c.sequence(0))).Reshape() }},
		{Name: "ConcatFromSequence", Attributes: "axis new_axis", Build: func(c *call) *value {
			axis := c.needs("axis").int("axis", 0)
			if c.flag("new_axis") {
				return stack(c.wholeSequence(0), axis)
			}
			return concat(c.wholeSequence(0), axis)
		}},
	}
}

func sequenceOperator(name, attributes string, build func(c *call) []*value, fixed ...int) Operator {
	return Operator{Name: name, Attributes: attributes, Fixed: fixed, BuildAll: func(c *call) []operand {
		return []operand{{items: build(c)}}
	}}
}

// position is an index into a sequence: the last by default.
func (c *call) position(input int, items []*value) int {
	at := -1
	if c.given(input) {
		at = c.knownInt(input, "the position")
	}
	require(at >= -len(items) && at < len(items), "a sequence of %d has no position %d", len(items), at)
	return network.Axis(at, len(items))
}

func splitToSequence(c *call) []*value {
	x := c.in(0)
	dim, size := c.axis(x, 0), 1
	if c.given(1) && c.in(1).Rank() > 0 {
		return splitInto(x, dim, c.knownInts(1, "its split"))
	}
	if c.given(1) {
		size = c.knownInt(1, "its split")
		require(size > 0, "its split must be more than 0")
	}
	count := ceilDiv(x.Shape[dim], size)
	c.translator.spend(count)
	parts := splitInto(x, dim, evenParts(x.Shape[dim], size, count))
	if !c.given(1) && c.int("keepdims", 1) == 0 {
		for i, part := range parts {
			parts[i] = part.Squeeze(dim)
		}
	}
	return parts
}

func (c *call) graph(name string) *format.Graph {
	g := c.needs(name).attribute(name, format.GraphKind).Graph
	require(g != nil, "its attribute %s holds no graph", name)
	return g
}

// holds reads a condition, which must be known while building.
func holds(condition *value) bool {
	require(condition != nil && condition.Len() == 1, "its condition must be one bool")
	return condition.Elements("its condition").Float(0) != 0
}

func branch(c *call) []operand {
	if holds(c.in(0)) {
		return c.translator.subgraph(c.graph("then_branch"), c.scope, nil)
	}
	return c.translator.subgraph(c.graph("else_branch"), c.scope, nil)
}

const maxTurns = 1 << 14

// loop writes out each turn. The body takes the turn, the condition and the carried values. It gives the next
// condition and carried values, and then values to be stacked.
func loop(c *call) []operand {
	body, turns := c.graph("body"), farthest
	require(c.given(0) || c.given(1), "it never ends")
	if c.given(0) {
		turns = c.knownInt(0, "its number of turns")
	}
	carried := tensors(c.net.Scalar(format.Bool, 1))
	if c.given(1) {
		carried = tensors(c.in(1))
	}
	for i := 2; i < len(c.Inputs); i++ {
		carried = append(carried, c.operand(i))
	}
	require(len(body.Outputs) >= len(carried), "its body has too few outputs")
	stacked := make([][]*value, len(body.Outputs)-len(carried))
	for turn := 0; turn < turns && (!c.given(1) || holds(carried[0].tensor)); turn++ {
		require(turn < maxTurns, "it takes more than %d turns, which is the limit for unrolling it", maxTurns)
		carried = c.turn(body, append(tensors(c.net.Ints(turn).Reshape()), carried...), stacked)
	}
	outputs := carried[1:]
	for _, parts := range stacked {
		outputs = append(outputs, operand{tensor: stack(parts, 0)})
	}
	return outputs
}

// scan writes out each turn. The body takes the states and a slice of each scanned input. It gives the next states,
// and then values to be stacked.
func scan(c *call) []operand {
	body, inputs, count := c.graph("body"), c.all(), c.needs("num_scan_inputs").int("num_scan_inputs", 0)
	states := len(inputs) - count
	require(count > 0 && states >= 0 && len(body.Outputs) >= states, "its num_scan_inputs does not fit its body")
	setting := func(name string, i int) int {
		list := c.ints(name)
		require(list == nil || i < len(list), "its %s are too few", name)
		if list == nil {
			return 0
		}
		return list[i]
	}
	scanned := inputs[states:]
	for i, x := range scanned {
		scanned[i] = x.MoveDim(network.Axis(setting("scan_input_axes", i), x.Rank()), 0)
		if setting("scan_input_directions", i) != 0 {
			scanned[i] = scanned[i].Flip(0)
		}
		require(scanned[i].Shape[0] == scanned[0].Shape[0], "its scanned inputs differ in length")
	}
	require(scanned[0].Shape[0] <= maxTurns, "it takes more than %d turns, which is the limit for unrolling it", maxTurns)
	carried, stacked := tensors(inputs[:states]...), make([][]*value, len(body.Outputs)-states)
	for turn := range scanned[0].Shape[0] {
		for _, x := range scanned {
			carried = append(carried, operand{tensor: x.Index(0, turn)})
		}
		carried = c.turn(body, carried, stacked)
	}
	for i, parts := range stacked {
		if setting("scan_output_directions", i) != 0 {
			slices.Reverse(parts)
		}
		carried = append(carried, operand{tensor: stack(parts, setting("scan_output_axes", i))})
	}
	return carried
}

// turn translates a loop's body once. It adds the body's last results to the stacks, and returns the others.
func (c *call) turn(body *format.Graph, inputs []operand, stacked [][]*value) []operand {
	results := c.translator.subgraph(body, c.scope, inputs)
	carried := len(results) - len(stacked)
	for i, result := range results[carried:] {
		require(result.tensor != nil, "it cannot stack sequences")
		stacked[i] = append(stacked[i], result.tensor)
	}
	return results[:carried]
}
