package network

import "slices"

// A recogniser looks back from an op. If the ops behind it make up one of our layers, it adds that layer and returns
// its result; otherwise it returns nil.
type recogniser func(root *Op, readers map[*Value]int) *Value

func recognisers() []recogniser {
	return []recogniser{
		recogniseAttention, recogniseGroupNorm, recogniseNorm, recogniseActivation, recogniseBias, recogniseConvNorm,
	}
}

// Finish keeps only the ops that the outputs need, and puts back together the layers that an exporter broke up.
func (n *Network) Finish(outputs []*Value) {
	n.sweep(outputs, func(*Op) {})
	readers := map[*Value]int{}
	for _, op := range n.Ops {
		for _, input := range op.Inputs {
			readers[input]++
		}
	}
	for _, output := range outputs {
		readers[output]++
	}
	// Going backwards finds a whole layer before any part of it.
	all := recognisers()
	n.sweep(outputs, func(root *Op) {
		n.Origin = root.Origin
		for _, recognise := range all {
			if result := recognise(root, readers); result != nil {
				root.Name, root.Inputs, root.Settings = "same", []*Value{result}, nil
				return
			}
		}
	})
}

// sweep visits the ops that the outputs need, from the last to the first, and drops the others.
// Ops that a visit adds come before the visited one.
func (n *Network) sweep(outputs []*Value, visit func(*Op)) {
	needed := map[*Op]bool{}
	for _, output := range outputs {
		needed[output.maker] = true
	}
	var kept []*Op
	for len(n.Ops) > 0 {
		op := n.Ops[len(n.Ops)-1]
		n.Ops = n.Ops[:len(n.Ops)-1]
		if !needed[op] {
			continue
		}
		visit(op)
		kept = append(kept, op)
		for _, input := range op.Inputs {
			if input != nil {
				needed[input.maker] = true
			}
		}
	}
	slices.Reverse(kept)
	n.Ops = kept
}

// orders lists the two operands of a commutative op in both orders, or nothing if v was not made by that op.
func (v *Value) orders(name string) [][2]*Value {
	op := v.madeBy(name)
	if op == nil {
		return nil
	}
	return [][2]*Value{{op.Inputs[0], op.Inputs[1]}, {op.Inputs[1], op.Inputs[0]}}
}

// operandOf is the first operand of the op that made v, if it has that name.
func (v *Value) operandOf(name string) *Value {
	if op := v.madeBy(name); op != nil {
		return op.Inputs[0]
	}
	return nil
}

// withNumber takes apart x + c or x · c, where c is one known number that does not change the shape.
func (v *Value) withNumber(name string) (x *Value, c float64) {
	for _, pair := range v.orders(name) {
		if c, ok := pair[1].Uniform(); ok && slices.Equal(pair[0].Shape, v.Shape) {
			return pair[0], c
		}
	}
	return nil, 0
}

// scaled takes apart x · c or x / c.
func (v *Value) scaled() (x *Value, factor float64) {
	if op := v.madeBy("div"); op != nil && v.Type.IsFloat() && slices.Equal(op.Inputs[0].Shape, v.Shape) {
		if c, ok := op.Inputs[1].Uniform(); ok {
			return op.Inputs[0], 1 / c
		}
	}
	return v.withNumber("mul")
}

// uncast looks through a change from one float type to another.
func (v *Value) uncast() *Value {
	if from := v.operandOf("astype"); from != nil && from.Type.IsFloat() && v.Type.IsFloat() {
		return from
	}
	return v
}
