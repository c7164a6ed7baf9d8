package emit

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/onnx/network"
	"frepl/core/ops"
	"frepl/ipu/dtype"
)

// tensors finds the tensors of some values, with their whole shapes. It leaves nil for nil.
func (e *Emitter) tensors(values []*network.Value, f frame) []*tensor {
	tensors := make([]*tensor, len(values))
	for i, v := range values {
		if v == nil {
			continue
		}
		tensors[i] = e.tensor(v, f)
		if !slices.Equal(tensors[i].Shape(), v.Shape) {
			tensors[i] = ops.BroadcastTo(tensors[i], v.Shape)
		}
	}
	return tensors
}

// tensor leaves out the dimensions along which a known value only repeats.
func (e *Emitter) tensor(v *network.Value, f frame) *tensor {
	if v.Known != nil {
		return e.constant(v)
	}
	t := f[v]
	if t == nil {
		t = e.weights[v.Stored]
	}
	return e.asValue(t, v)
}

// operands is tensors for an element-wise op, which broadcasts, and takes a known number as part of its vertices.
func (e *Emitter) operands(op *network.Op, f frame) []*tensor {
	tensors := make([]*tensor, len(op.Inputs))
	onDevice := slices.ContainsFunc(op.Inputs, func(v *network.Value) bool { return v.Known == nil })
	for i, v := range op.Inputs {
		x, uniform := v.Uniform()
		if !uniform || !onDevice {
			tensors[i] = ops.Widen(e.tensor(v, f))
			continue
		}
		of := e.types.Of(v.Type)
		switch low, high := of.Range(); {
		case of.IsFloat():
			x = of.Number(FloatWord(x, of))
		case op.Name == "min" || op.Name == "max":
			x = max(low, min(x, high)) // files write the largest int64 for "no bound"
		default:
			x = of.Number(IntWord(v.Known.Int(0), of))
		}
		tensors[i] = e.g.Immediate(x, of)
	}
	return tensors
}

type constantKey struct {
	digest string
	dtype  dtype.Type
}

// constant puts a known value on the device once.
func (e *Emitter) constant(v *network.Value) *tensor {
	of := e.types.Of(v.Type)
	key := constantKey{digest: v.Digest(), dtype: of}
	if e.constants[key] == nil {
		a := v.Known.Compact()
		words := make([]uint32, len(a.Words))
		for i := range words {
			if of.IsFloat() {
				words[i] = FloatWord(a.Float(i), of)
			} else {
				words[i] = IntWord(a.Int(i), of)
			}
		}
		data := host.Data{Shape: a.Shape, Array: host.FromWords(of, a.Shape, words)}
		e.constants[key] = e.g.NewConstant(data, graph.ConstantOptions{})
	}
	return e.constants[key]
}
