package conv

import (
	"frepl/core/graph"
	"frepl/core/plan"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

func planning(x *graph.Tensor, o Options) (partials dtype.Type, proportion float64, chosen bool) {
	partials, proportion = o.Partials.Or(dtype.Float32), plan.DefaultProportion
	if partials != dtype.Float32 && partials != x.DType() {
		fault.New("partials can be float32, or float16 for float16 operands, but not %s for %s",
			partials, x.DType()).Throw()
	}
	if o.Proportion != nil {
		proportion = *o.Proportion
	}
	if !(proportion >= 0 && proportion <= 1) {
		fault.New("availableMemoryProportion is a share of a tile, from 0 to 1, not %v", proportion).Throw()
	}
	return partials, proportion, o.Proportion != nil
}
