package operators

import (
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func lookupOperators() []Operator {
	return []Operator{
		{Name: "Gather", Attributes: "axis", Build: func(c *call) *value {
			x := c.in(0)
			dim := c.axis(x, 0)
			return x.Gather(dim, c.in(1).Wrapped(x.Shape[dim]))
		}},
		{Name: "GatherElements", Attributes: "axis", Build: gatherElements},
		{Name: "GatherND", Attributes: "batch_dims", Build: gatherND},
		{Name: "OneHot", Attributes: "axis", Fixed: []int{1}, Build: oneHot},
	}
}

func gatherElements(c *call) *value {
	x, indices := c.in(0), c.in(1)
	along, last := c.axis(x, 0), x.Rank()-1
	indices.RequireRank("the indices", x.Rank(), x.Rank())
	if rows := wholeSlices(indices, x, along); rows != nil {
		return x.Gather(along, rows.Wrapped(x.Shape[along]))
	}
	for dim, size := range indices.Shape {
		if dim != along {
			x = x.Slice(dim, 0, size)
		}
	}
	indices = indices.Wrapped(x.Shape[along]).MoveDim(along, last)
	return x.MoveDim(along, last).TakeAlong(indices).MoveDim(last, along)
}

// wholeSlices is the list that some indices repeat over all the other dimensions of x, or nil. PyTorch's gather and
// scatter need an index for every element, so models expand one list, though the device can move whole rows.
func wholeSlices(indices, x *value, along int) *value {
	list, count := indices.Repeated(), indices.Shape[along]
	if list == nil || !slices.Equal(indices.Shape, network.With(x.Shape, along, count)) ||
		!slices.Equal(list.Shape, network.With(slices.Repeat([]int{1}, x.Rank()), along, count)) {
		return nil
	}
	return list.Reshape(count)
}

// rowsOf sees x as a matrix in which each list of indices, along their last dimension, names one row.
// The first batchDims dimensions of x are those of the indices. It returns the rows' numbers, and the shape of a row.
func rowsOf(x, indices *value, batchDims int) (matrix, rows *value, rowShape []int) {
	last := indices.Rank() - 1
	require(batchDims >= 0 && batchDims <= last && batchDims+indices.Shape[last] <= x.Rank() &&
		slices.Equal(x.Shape[:batchDims], indices.Shape[:batchDims]), "the indices %s do not fit %s", indices, x)
	net, indexed := x.Network(), batchDims+indices.Shape[last]
	rows = net.Scalar(format.Int64, 0).Broadcast(indices.Shape[:last]...)
	for dim, size := range x.Shape[:indexed] {
		if dim < batchDims {
			rows = rows.Times(float64(size)).Add(positions(net, rows.Shape, dim))
		} else {
			rows = rows.Times(float64(size)).Add(inRange(indices.Index(last, dim-batchDims), size))
		}
	}
	return x.Reshape(host.Count(x.Shape[:indexed]), host.Count(x.Shape[indexed:])), rows, x.Shape[indexed:]
}

// inRange is Wrapped, for an index that will be added to others. One that is out of range could then name another
// element, so it is looked up first, which the device checks.
func inRange(indices *value, size int) *value {
	indices = indices.Wrapped(size)
	if indices.Known != nil {
		return indices
	}
	return indices.Network().Iota(size).Gather(0, indices)
}

func gatherND(c *call) *value {
	matrix, rows, rowShape := rowsOf(c.in(0), c.in(1), c.int("batch_dims", 0))
	return matrix.Gather(0, rows).Reshape(slices.Concat(rows.Shape, rowShape)...)
}

// oneHot leaves a row off for an index that is out of range, as ONNX does.
func oneHot(c *call) *value {
	indices, depth, values := c.in(0).Cast(format.Int64), c.knownInt(1, "its depth"), c.in(2)
	values.RequireShape("the values", 2)
	dim := network.Axis(c.int("axis", -1), indices.Rank()+1)
	if c.Opset >= 11 {
		indices = indices.Compare("lt", 0).Select(indices.Plus(float64(depth)), indices)
	}
	hit := indices.Unsqueeze(dim).Binary("eq", c.net.Iota(depth).Along(dim, indices.Rank()+1))
	return hit.Select(values.Index(0, 1), values.Index(0, 0))
}
