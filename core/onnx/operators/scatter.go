package operators

import (
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
)

func scatterOperators() []Operator {
	return []Operator{
		{Name: "ScatterElements", Attributes: "axis reduction", Build: scatterElements},
		{Name: "Scatter", Attributes: "axis", Build: scatterElements},
		{Name: "ScatterND", Attributes: "reduction", Build: func(c *call) *value {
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
	if rows := wholeSlices(indices, x, along); rows != nil {
		moved := x.MoveDim(along, 0)
		matrix := moved.Reshape(moved.Shape[0], host.Count(moved.Shape[1:]))
		changed := c.scatter(matrix, rows.Wrapped(moved.Shape[0]), updates.MoveDim(along, 0))
		return changed.Reshape(moved.Shape...).MoveDim(0, along)
	}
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
	case matrix.Type.Size() < 4 && !matrix.Type.IsFloat():
		return c.scatter(matrix.Cast(format.Int32), rows, updates.Cast(format.Int32)).Cast(matrix.Type)
	case reduction == "add" && (rows.Known == nil || matrix.Known == nil || updates.Known == nil):
		return matrix.IndexAdd(rows, updates)
	case reduction == "none" && (rows.Known == nil || matrix.Shape[0] > network.MaxKnown):
		return replaceRows(matrix, rows, updates)
	case rows.Known == nil:
		return combineRows(matrix, rows, updates, reduction)
	}
	pending := toInts(rows.Elements("the list of rows").Words)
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
	counts := timesNamed(matrix, rows)
	sums := matrix.Number(0).Broadcast(matrix.Shape...).IndexAdd(rows, updates)
	return counts.Compare("gt", 0).Select(sums.Div(counts.Clamp(counts.Number(1), nil).Cast(matrix.Type)), matrix)
}

// timesNamed counts how often each row of a matrix is among the rows.
func timesNamed(matrix, rows *value) *value {
	zero := matrix.Network().Scalar(format.Int32, 0)
	return zero.Broadcast(matrix.Shape[0], 1).IndexAdd(rows, zero.Number(1).Broadcast(rows.Len(), 1))
}

// combineRows applies mul, max or min where the device can only add. Sorting brings the updates of each row together.
// Each round then doubles how many of them an update has taken in, until the last holds them all.
func combineRows(matrix, rows, updates *value, op string) *value {
	count := rows.Len()
	sorted, order := rows.Smallest(count)
	running, keys := updates.Gather(0, order), sorted.Unsqueeze(1)
	sameRow := func(distance int) *value {
		return keys.Slice(0, distance, count).Binary("eq", keys.Slice(0, 0, count-distance))
	}
	for distance := 1; distance < count; distance *= 2 {
		later, earlier := running.Slice(0, distance, count), running.Slice(0, 0, count-distance)
		joined := sameRow(distance).Select(later.Binary(op, earlier), later)
		running = network.Concat(0, running.Slice(0, 0, distance), joined)
	}
	zero, followed := matrix.Number(0), sameRow(1)
	lasts := followed.Pad(0, 0, 1, followed.Number(0)).Select(zero, running)
	totals := zero.Broadcast(matrix.Shape...).IndexAdd(sorted, lasts)
	return timesNamed(matrix, rows).Compare("gt", 0).Select(matrix.Binary(op, totals), matrix)
}
