package operators

import (
	"slices"

	"frepl/core/onnx/format"
)

const (
	recurrentAttributes = "activations clip direction hidden_size layout"
	recurrentLimits     = "only the usual activations; what PyTorch's layer lacks is unrolled"
)

func recurrentOperators() []Operator {
	return []Operator{
		{Name: "LSTM", Attributes: recurrentAttributes + " input_forget", Limits: recurrentLimits, BuildAll: lstm},
		{Name: "GRU", Attributes: recurrentAttributes + " linear_before_reset", Limits: recurrentLimits, BuildAll: gru},
		{Name: "RNN", Attributes: recurrentAttributes, Limits: "only `Tanh` and `Relu`; it is unrolled", BuildAll: rnn},
	}
}

// cell is one kind of recurrent layer.
type cell struct {
	gates, states int
	// ours names the layer of fr.nn that does the same, if there is one. Its gate i is ONNX's gate order[i].
	ours  string
	order []int
	// step gives the next states, the output first. Input is the step's share of each gate, with its bias.
	step func(d direction, input *value, states []*value) []*value
}

// direction is the weights of one pass over the sequence, with the gates in ONNX's order.
type direction struct {
	index, hidden             int
	weight, recurrence        *value
	inputBias, recurrenceBias *value // nil if there are none
	clip                      *value // nil if there is none
	reverse                   bool
}

// gate is one gate's columns of x.
func (d direction) gate(x *value, i int) *value {
	return x.Slice(x.Rank()-1, i*d.hidden, (i+1)*d.hidden)
}

// recurrent is the state's share of each gate.
func (d direction) recurrent(h *value) *value {
	return withBias(h.MatMul(d.recurrence.Transpose()), d.recurrenceBias)
}

func withBias(x, bias *value) *value {
	if bias == nil {
		return x
	}
	return x.Add(bias)
}

func (d direction) activate(name string, x *value) *value {
	if d.clip != nil {
		x = x.Clamp(d.clip.Unary("neg"), d.clip)
	}
	return x.Unary(name)
}

// activations is those of the first direction. It refuses a second direction with others.
func (c *call) activations(usual ...string) []string {
	given := c.attribute("activations", format.StringsKind)
	if given == nil {
		return usual
	}
	first := given.Strings[:min(len(usual), len(given.Strings))]
	require(slices.Equal(given.Strings, first) || slices.Equal(given.Strings, slices.Concat(first, first)),
		"its directions have different activations, which is not supported")
	return first
}

func (c *call) requireActivations(usual ...string) {
	require(slices.Equal(c.activations(usual...), usual), "only the activations %v are supported", usual)
}

func lstm(c *call) []operand {
	c.requireActivations("Sigmoid", "Tanh", "Tanh")
	require(!c.flag("input_forget"), "input_forget is not supported")
	kind := cell{gates: 4, states: 2, ours: "lstm", order: []int{0, 2, 3, 1}}
	peepholes := c.optional(7)
	if peepholes != nil {
		peepholes.RequireRank("the peepholes", 2, 2)
		kind.ours = ""
	}
	kind.step = func(d direction, input *value, states []*value) []*value {
		sums := input.Add(d.recurrent(states[0]))
		gate := func(i int, memory *value) *value {
			sum := d.gate(sums, i)
			if peepholes != nil {
				sum = sum.Add(memory.Mul(d.gate(peepholes.Index(0, d.index), i)))
			}
			return d.activate("sigmoid", sum)
		}
		old := states[1]
		memory := gate(2, old).Mul(old).Add(gate(0, old).Mul(d.activate("tanh", d.gate(sums, 3))))
		return []*value{gate(1, memory).Mul(memory.Unary("tanh")), memory}
	}
	return c.recur(kind)
}

func gru(c *call) []operand {
	c.requireActivations("Sigmoid", "Tanh")
	kind := cell{gates: 3, states: 1, order: []int{1, 0, 2}}
	if c.flag("linear_before_reset") {
		kind.ours = "gru"
	}
	kind.step = func(d direction, input *value, states []*value) []*value {
		h := states[0]
		fromState := d.recurrent(h)
		gate := func(i int) *value { return d.activate("sigmoid", d.gate(input, i).Add(d.gate(fromState, i))) }
		update, reset := gate(0), gate(1)
		remembered := reset.Mul(d.gate(fromState, 2))
		if !c.flag("linear_before_reset") {
			remembered = d.gate(d.recurrent(reset.Mul(h)), 2)
		}
		candidate := d.activate("tanh", d.gate(input, 2).Add(remembered))
		return []*value{candidate.Add(update.Mul(h.Sub(candidate)))}
	}
	return c.recur(kind)
}

func rnn(c *call) []operand {
	activation := "relu"
	if !slices.Equal(c.activations("Tanh"), []string{"Relu"}) {
		c.requireActivations("Tanh")
		activation = "tanh"
	}
	return c.recur(cell{gates: 1, states: 1, step: func(d direction, input *value, states []*value) []*value {
		return []*value{d.activate(activation, input.Add(d.recurrent(states[0])))}
	}})
}
