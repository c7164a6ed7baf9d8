package operators

import (
	"slices"

	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
)

const scatterLimits = "`mul`, `max` and `min` need indices that are known while building"

func scatterOperators() []Operator {
	return []Operator{
		{Name: "ScatterElements", Attributes: "axis reduction", Limits: scatterLimits, Build: scatterElements},
		{Name: "ScatterND", Attributes: "reduction", Limits: scatterLimits, Build: func(c *call) *value {
			x, updates := c.in(0), c.in(2)
			matrix, rows, rowShape := rowsOf(x, c.in(1), 0)
			updates.RequireShape("the updates", slices.Concat(rows.Shape, rowShape)...)
			return c.scatter(matrix, rows, updates).Reshape(x.Shape...)
		}},
	}
}

func scatterElements(c *call) *value {
	x, indices, updates := c.in(0), c.in(1), c.in(2)
	along := c.axis(x, 0)
	indices.RequireRank("the indices", x.Rank(), x.Rank())
	updates.RequireShape("the updates", indices.Shape...)
	strides := known.Strides(x.Shape)
	places := inRange(indices, x.Shape[along]).Times(float64(strides[along]))
	for dim, stride := range strides {
		if dim != along {
			require(indices.Shape[dim] <= x.Shape[dim], "the indices %s do not fit %s", indices, x)
			places = places.Add(positions(c.net, indices.Shape, dim).Times(float64(stride)))
		}
	}
	return c.scatter(x.Reshape(x.Len(), 1), places, updates).Reshape(x.Shape...)
}

// scatter puts updates into the given rows of a matrix, or combines them with those rows.
func (c *call) scatter(matrix, rows, updates *value) *value {
	reduction := c.choice("reduction", "none", "add", "mul", "max", "min")
	rows, updates = rows.Reshape(rows.Len()), updates.Reshape(rows.Len(), matrix.Shape[1])
	switch {
	case updates.Len() == 0:
		return matrix
	case reduction == "add" && (rows.Known == nil || matrix.Known == nil || updates.Known == nil):
		return matrix.IndexAdd(rows, updates)
	case reduction == "none" && (rows.Known == nil || matrix.Shape[0] > network.MaxKnown):
		return replaceRows(matrix, rows, updates)
	}
	pending := toInts(rows.Elements("with this reduction, each index").Words)
	if reduction == "none" {
		return c.withRows(matrix, pending, updates)
	}
	// Each round applies the first update that is left for each row.
	for left := network.Upto(len(pending)); len(left) > 0; {
		c.translator.spend(len(left))
		var round, targets []int
		taken := map[int]bool{}
		left = slices.DeleteFunc(left, func(update int) bool {
			if taken[pending[update]] {
				return false
			}
			taken[pending[update]] = true
			round, targets = append(round, update), append(targets, pending[update])
			return true
		})
		combined := matrix.Gather(0, c.net.Ints(targets...)).Binary(reduction, updates.Gather(0, c.net.Ints(round...)))
		matrix = c.withRows(matrix, targets, combined)
	}
	return matrix
}

// withRows replaces known rows, by picking each row from either the matrix or the updates.
func (c *call) withRows(matrix *value, rows []int, updates *value) *value {
	sources := c.net.Iota(matrix.Shape[0]).Elements("the list of rows") // a new array, so it may be changed
	for update, row := range rows {
		sources.Words[row] = int64(matrix.Shape[0] + update)
	}
	return network.Concat(0, matrix, updates).Gather(0, c.net.Constant(sources))
}

// replaceRows adds the updates into zeros. ONNX does not say which of several updates to one row wins, and PyTorch
// writes equal ones, so such a row gets their mean.
func replaceRows(matrix, rows, updates *value) *value {
	if matrix.Type.Size() < 4 && !matrix.Type.IsFloat() {
		return replaceRows(matrix.Cast(format.Int32), rows, updates.Cast(format.Int32)).Cast(matrix.Type)
	}
	zero, one := matrix.Network().Scalar(format.Int32, 0), matrix.Network().Scalar(format.Int32, 1)
	counts := zero.Broadcast(matrix.Shape[0], 1).IndexAdd(rows, one.Broadcast(rows.Len(), 1))
	sums := matrix.Number(0).Broadcast(matrix.Shape...).IndexAdd(rows, updates)
	return counts.Compare("gt", 0).Select(sums.Div(counts.Binary("max", one).Cast(matrix.Type)), matrix)
}
