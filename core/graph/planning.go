package graph

import (
	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// PlanningOptions are the choices that an op, or fr.planning, may give to the planners.
type PlanningOptions struct {
	Partials   dtype.Type `json:"partials"`
	Proportion *float64   `json:"availableMemoryProportion"`
}

// Planning is the choices that have been made. The zero value leaves all to the planners.
type Planning struct {
	Partials      dtype.Type
	Proportion    float64
	HasProportion bool
}

// With is p, but for the options that are given.
func (p Planning) With(o PlanningOptions) Planning {
	p.Partials = o.Partials.Or(p.Partials)
	if o.Proportion != nil {
		p.Proportion, p.HasProportion = *o.Proportion, true
		if !(p.Proportion >= 0 && p.Proportion <= 1) {
			fault.New("availableMemoryProportion is a share of a tile, from 0 to 1, not %v", p.Proportion).Throw()
		}
	}
	return p
}

func planningDecl() api.Decl {
	return api.Decl{
		Name: "fr.planning", Params: "options, f", Wrapper: true, Func: WithPlanning,
		Doc: "Calls f, with `partials` and `availableMemoryProportion` as the defaults of every matmul, convolution " +
			"and layer made in it, and of their gradients. An op's own options come first, and then the innermost " +
			"fr.planning's. float16 partials apply to float16 operands only.",
		Example: "fr.planning({availableMemoryProportion: 0.2}, () => fr.ones([2, 3]).matMul(fr.ones([3, 4])))",
	}
}

// WithPlanning calls f with other defaults for the planners.
func WithPlanning(g *Graph, o PlanningOptions, f Wrapped) api.Opaque {
	if partials := o.Partials.Or(dtype.Float32); partials != dtype.Float32 && partials != dtype.Float16 {
		fault.New("partials can be float32 or float16, not %s", partials).Throw()
	}
	defer Swap(&g.Planning, g.Planning.With(o))()
	return f()
}
