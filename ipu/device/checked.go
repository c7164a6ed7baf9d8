package device

import (
	"fmt"
	"math"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/storage"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// checker finds, in checked mode, the step at which a user's program first goes wrong.
type checker struct {
	data   *storage.Data
	target *target.Target
}

// onOwner, in place of a tile, stands for the one that holds the element.
const onOwner = -1

// requireDefined stops at a read of memory that nothing has written.
func (c checker) requireDefined(view views.View, replica, tile int) {
	if v, at := c.data.FirstUndefined(view, replica); v != nil {
		fault.New("%s reads element %d of %s, which is undefined", c.tileName(tile, replica, v, at), at, v.Name).
			WithFix("write it first: nothing has since it was declared, or since its WriteUndef").Throw()
	}
}

func (c checker) tileName(tile, replica int, v *views.Variable, element int) string {
	if tile == onOwner {
		tile = v.Layout().TileOf(element)
	}
	if c.target.Replicas > 1 {
		return fmt.Sprintf("tile %d of replica %d", tile, replica)
	}
	return fmt.Sprintf("tile %d", tile)
}

func (c checker) checkResults(cs *ipu.ComputeSet, v *ipu.Vertex, call *ipu.VertexCall) {
	for i, view := range v.Out {
		if view.DType.IsFloat() && !cs.Exact {
			r := result{
				maker:     cs.Codelets[v.Codelet].Name,
				view:      view,
				words:     call.Out[i],
				tile:      v.Tile,
				replica:   call.Replica,
				saturated: cs.Saturates,
			}
			c.checkValues(r, func() bool { return cs.GivenNaN || anyNaN(v.In, call.In) })
		}
	}
}

// result is floats on their way to a view, before they are rounded.
type result struct {
	maker         string
	view          views.View
	words         []uint32
	tile, replica int  // that made them; the tile may be onOwner
	saturated     bool // they are rounded already, so ±65504 is an overflow
}

// checkValues stops at a NaN that the maker was not given, and at a float16 overflow.
func (c checker) checkValues(r result, givenNaN func() bool) {
	values := kernel.Floats(r.words)
	describe := func(index int) string {
		variable, at := r.view.Locate(index)
		return fmt.Sprintf("on %s, in element %d of %s", c.tileName(r.tile, r.replica, variable, at), at, variable.Name)
	}
	if at := kernel.FirstNaN(values); at >= 0 && !givenNaN() {
		fault.New("%s made a NaN from inputs that had none, %s", r.maker, describe(at)).Throw()
	}
	if r.view.DType != dtype.Float16 { // casts to FP8 are expected to saturate
		return
	}
	t := r.view.DType
	_, largest := t.Range()
	roundsTooHigh := largest + t.Spacing(largest)/2
	for at, x := range values {
		size := math.Abs(float64(x))
		if size >= roundsTooHigh && !math.IsInf(size, 0) || r.saturated && size == largest {
			fault.New("%s overflow %s: %g is beyond ±%g", t, describe(at), x, largest).
				WithFix("scale the values down, or compute this in float32").Throw()
		}
	}
}

func anyNaN(list []views.View, fields [][]uint32) bool {
	for i, view := range list {
		if view.DType.IsFloat() && kernel.FirstNaN(kernel.Floats(fields[i])) >= 0 {
			return true
		}
	}
	return false
}
