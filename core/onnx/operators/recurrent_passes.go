package operators

import (
	"slices"

	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

// recur runs a cell over the sequence in each direction. It gives every step's output, then the last states.
func (c *call) recur(kind cell) []operand {
	x, batchFirst := c.in(0), c.flag("layout")
	x.RequireRank("the input", 3, 3)
	if batchFirst {
		x = x.Permute(1, 0, 2)
	}
	directions, lengths := c.directions(kind, x), c.optional(4)
	if lengths.Is(float64(x.Shape[0])) {
		lengths = nil
	}
	results := make([][]*value, 1+kind.states) // each has one tensor for each direction
	for _, d := range directions {
		states := make([]*value, kind.states)
		for i := range states {
			states[i] = x.Number(0).Broadcast(x.Shape[1], d.hidden)
			if given := c.optional(5 + i); given != nil {
				if batchFirst {
					given = given.Permute(1, 0, 2)
				}
				given.RequireShape("an initial state", len(directions), x.Shape[1], d.hidden)
				states[i] = given.Index(0, d.index)
			}
		}
		var pass []*value
		if kind.ours != "" && lengths == nil && d.clip == nil {
			pass = kind.onDevice(d, x, states)
		} else {
			pass = c.unroll(kind, d, x, states, lengths)
		}
		for i := range results {
			results[i] = append(results[i], pass[i])
		}
	}
	outputs := []*value{stack(results[0], 1)}
	if batchFirst {
		outputs[0] = outputs[0].Permute(2, 0, 1, 3)
	}
	for _, states := range results[1:] {
		outputs = append(outputs, stack(states, c.int("layout", 0)))
	}
	return tensors(outputs...)
}

func (c *call) directions(kind cell, x *value) []direction {
	way, count := c.choice("direction", "forward", "reverse", "bidirectional"), 1
	if way == "bidirectional" {
		count = 2
	}
	weight, recurrence, bias := c.in(1), c.in(2), c.optional(3)
	recurrence.RequireRank("the recurrence weights", 3, 3)
	hidden := recurrence.Shape[2]
	rows := kind.gates * hidden
	require(c.int("hidden_size", hidden) == hidden, "its hidden_size is not that of its weights")
	weight.RequireShape("the weights", count, rows, x.Shape[2])
	recurrence.RequireShape("the recurrence weights", count, rows, hidden)
	bias.RequireShape("the bias", count, 2*rows)
	directions := make([]direction, count)
	for i := range directions {
		d := &directions[i]
		d.index, d.hidden, d.reverse = i, hidden, way == "reverse" || i == 1
		d.weight, d.recurrence = weight.Index(0, i), recurrence.Index(0, i)
		if bias != nil {
			d.inputBias = bias.Index(0, i).Slice(0, 0, rows)
			d.recurrenceBias = bias.Index(0, i).Slice(0, rows, 2*rows)
		}
		if c.Attribute("clip") != nil {
			d.clip = x.Number(c.float("clip", 0))
		}
	}
	return directions
}

// onDevice is one pass as a loop on the device.
func (kind cell) onDevice(d direction, x *value, states []*value) []*value {
	reordered := func(v *value) *value {
		if v == nil {
			return nil
		}
		gates := make([]*value, len(kind.order))
		for i, gate := range kind.order {
			gates[i] = v.Slice(0, gate*d.hidden, (gate+1)*d.hidden)
		}
		return network.Concat(0, gates...)
	}
	r := network.Recurrence{
		WeightIh: reordered(d.weight), WeightHh: reordered(d.recurrence),
		BiasIh: reordered(d.inputBias), BiasHh: reordered(d.recurrenceBias), H0: states[0], Reverse: d.reverse,
	}
	if len(states) > 1 {
		r.C0 = states[1]
	}
	return x.Recur(kind.ours, r)
}

// unroll is one pass with its steps written out. Past its length, a sequence keeps its states and gives zeros.
func (c *call) unroll(kind cell, d direction, x *value, states []*value, lengths *value) []*value {
	c.translator.spend(x.Shape[0])
	lengths.RequireShape("the lengths", x.Shape[1])
	inputs := withBias(x.MatMul(d.weight.Transpose()), d.inputBias)
	times, outputs := network.Upto(x.Shape[0]), make([]*value, x.Shape[0])
	if d.reverse {
		slices.Reverse(times)
	}
	for _, time := range times {
		active := c.net.Scalar(format.Bool, 1)
		if lengths != nil {
			active = lengths.Compare("gt", float64(time)).Unsqueeze(1)
		}
		next := kind.step(d, inputs.Index(0, time), states)
		outputs[time] = active.Select(next[0], x.Number(0))
		for i := range states {
			states[i] = active.Select(next[i], states[i])
		}
	}
	return append([]*value{stack(outputs, 0)}, states...)
}
