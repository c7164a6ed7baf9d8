package network

import (
	"slices"

	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/internal/fault"
)

// maxRuns is the most slices that known indices are turned into. Slices are views, and so cost no step.
const maxRuns = 8

// Wrapped is indices into a dimension of the given size, with those that count from the end turned round.
func (v *Value) Wrapped(size int) *Value {
	if v.Type.IsFloat() || v.Type == format.Bool {
		fault.New("the indices are %s, but must be integers", v).Throw()
	}
	indices := v.Cast(format.Int64)
	if v.Known != nil {
		for _, index := range v.Known.Words {
			if v.Len() > 0 && (index < -int64(size) || index >= int64(size)) {
				fault.New("the index %d is out of range for an axis of size %d", index, size).Throw()
			}
		}
	}
	return indices.Compare("lt", 0).Select(indices.Plus(float64(size)), indices)
}

// Gather picks along a dimension, as NumPy's take does. No index is negative.
func (v *Value) Gather(dim int, indices *Value) *Value {
	shape := slices.Concat(v.Shape[:dim], indices.Shape, v.Shape[dim+1:])
	if format.CheckShape(shape) == 0 {
		return v.Number(0).Broadcast(shape...)
	}
	if indices.Known == nil {
		return v.net.add("gather", dim, v.Type, shape, v, indices)
	}
	distinct := indices.Known.Compact()
	if slices.Min(distinct.Words) < 0 || slices.Max(distinct.Words) >= int64(v.Shape[dim]) {
		fault.New("an index is out of range for axis %d of %s", dim, v).Throw()
	}
	return v.gatherKnown(dim, distinct).Broadcast(shape...)
}

func (v *Value) gatherKnown(dim int, indices *known.Array) *Value {
	shape := slices.Concat(v.Shape[:dim], indices.Shape, v.Shape[dim+1:])
	if v.net.folds(shape, v) {
		return v.net.Constant(v.dense().Gather(dim, indices, shape))
	}
	runs := runsOf(indices.Words)
	if len(runs) > maxRuns {
		return v.net.add("gather", dim, v.Type, shape, v, v.net.Constant(indices))
	}
	parts := make([]*Value, len(runs))
	for i, r := range runs {
		if r.step == 0 {
			parts[i] = v.Slice(dim, r.begin, r.begin+1).Broadcast(With(v.Shape, dim, r.count)...)
		} else {
			parts[i] = v.Strided(dim, r.begin, r.count, r.step)
		}
	}
	return Concat(dim, parts...).Reshape(shape...)
}

// run is indices that are an equal step apart.
type run struct{ begin, count, step int }

// runsOf stops once there are too many.
func runsOf(indices []int64) []run {
	var runs []run
	for start := 0; start < len(indices) && len(runs) <= maxRuns; {
		r := run{begin: int(indices[start]), count: 1, step: 1}
		if start+1 < len(indices) {
			r.step = int(indices[start+1]) - r.begin
		}
		for start+r.count < len(indices) && int(indices[start+r.count]) == r.begin+r.count*r.step {
			r.count++
		}
		runs = append(runs, r)
		start += r.count
	}
	return runs
}

// TakeAlong picks from the last dimension: out[…, j] = v[…, indices[…, j]]. No index is negative.
func (v *Value) TakeAlong(indices *Value) *Value {
	last := v.Rank() - 1
	v.RequireShape("the data", With(indices.Shape, last, v.Shape[last])...)
	if v.net.folds(indices.Shape, v, indices) {
		return v.net.Constant(v.dense().TakeAlong(indices.dense()))
	}
	return v.net.add("takeAlong", nil, v.Type, indices.Shape, v, indices)
}

// IndexAdd is a copy of the matrix v, with each of the rows added to the row that its index names.
func (v *Value) IndexAdd(indices, rows *Value) *Value {
	requireSameType(v, rows)
	rows.RequireShape("the updates", indices.Len(), v.Shape[1])
	return v.net.add("indexAdd", nil, v.Type, v.Shape, v, indices, rows)
}
