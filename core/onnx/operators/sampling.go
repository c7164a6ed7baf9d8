package operators

import (
	"slices"
	"strings"

	"frepl/core/host"
	"frepl/core/onnx/format"
)

func samplingOperators() []Operator {
	return []Operator{
		{Name: "GridSample", Attributes: "align_corners mode padding_mode", Build: gridSample},
		{Name: "AffineGrid", Attributes: "align_corners", Fixed: []int{1}, Build: affineGrid},
	}
}

// neighbour is one of the pixels that each sampled point is a mixture of.
type neighbour struct{ index, weight *value }

// gridSample sees the images as one table with a row for each pixel, and looks up each neighbour of the points in it.
func gridSample(c *call) *value {
	x, grid := c.in(0), c.in(1)
	x.RequireRank("the input", 3, 5)
	batch, channels, sizes, last := x.Shape[0], x.Shape[1], x.Shape[2:], x.Rank()-1
	require(x.Len() > 0 && x.Type.IsFloat() && grid.Type.IsFloat() && grid.Rank() == x.Rank() &&
		grid.Shape[0] == batch && grid.Shape[last] == len(sizes), "the grid %s does not fit %s", grid, x)
	corners := []neighbour{{index: positions(c.net, grid.Shape[:last], 0), weight: grid.Number(1)}}
	for dim, size := range sizes {
		var next []neighbour
		for _, near := range c.neighbours(grid.Index(last, len(sizes)-1-dim), size) { // a point lists x first
			for _, corner := range corners {
				next = append(next, neighbour{
					index: corner.index.Times(float64(size)).Add(near.index), weight: corner.weight.Mul(near.weight),
				})
			}
		}
		corners = next
	}
	table := x.MoveDim(1, last).Reshape(batch*host.Count(sizes), channels)
	shares := make([]*value, len(corners))
	for i, corner := range corners {
		shares[i] = table.Gather(0, corner.index).Mul(corner.weight.Unsqueeze(corner.weight.Rank()).Cast(x.Type))
	}
	return across("add", shares).MoveDim(last, 1)
}

// neighbours lists the pixels along one axis that are near each coordinate, which is from −1 to 1 within the image.
func (c *call) neighbours(coordinate *value, size int) []neighbour {
	low, high := -0.5, float64(size)-0.5
	if c.flag("align_corners") {
		low, high = 0, float64(size-1)
	}
	pixel := coordinate.Plus(1).Times((high - low) / 2).Plus(low)
	first, weights := c.interpolation(pixel)
	padding := c.choice("padding_mode", "zeros", "border", "reflection")
	near := make([]neighbour, len(weights))
	for i, weight := range weights {
		at := first.Plus(float64(i))
		if padding == "reflection" && size > 1 {
			span := high - low
			phase := at.Plus(-low).Unary("abs").Binary("rem", at.Number(2*span))
			at = at.Number(high).Sub(phase.Plus(-span).Unary("abs"))
		}
		within := at.Clamp(at.Number(0), at.Number(float64(size-1)))
		if padding == "zeros" {
			weight = within.Binary("eq", at).Select(weight, weight.Number(0))
		}
		near[i] = neighbour{index: within.Cast(format.Int64), weight: weight}
	}
	return near
}

// interpolation gives the first of some pixels in a row, and the weight of each.
func (c *call) interpolation(pixel *value) (first *value, weights []*value) {
	mode := strings.TrimPrefix(c.choice("mode", "linear", "nearest", "cubic", "bilinear", "bicubic"), "bi")
	one := pixel.Number(1)
	if mode == "nearest" {
		return pixel.Unary("round"), []*value{one}
	}
	first = pixel.Unary("floor")
	past := pixel.Sub(first)
	short := one.Sub(past)
	if mode == "linear" {
		return first, []*value{short, past}
	}
	const a = -0.75 // of the cubic convolution kernel
	inner := func(d *value) *value { return d.Times(a + 2).Plus(-a - 3).Mul(d).Mul(d).Plus(1) }
	both := past.Mul(short).Times(a)
	return first.Plus(-1), []*value{both.Mul(short), inner(past), inner(short), both.Mul(past)}
}

// affineGrid applies each matrix to the coordinates of every pixel.
func affineGrid(c *call) *value {
	theta, shape := c.in(0), c.shape(1)
	require(len(shape) == 4 || len(shape) == 5, "its size must have 4 or 5 numbers")
	sizes := shape[2:]
	theta.RequireShape("the matrices", shape[0], len(sizes), len(sizes)+1)
	columns := []*value{theta.Number(1).Broadcast(sizes...)}
	for dim, size := range sizes {
		at := positions(c.net, sizes, dim).Cast(theta.Type)
		if c.flag("align_corners") {
			at = at.Times(2 / float64(max(size-1, 1))).Plus(-1)
		} else {
			at = at.Plus(0.5).Times(2 / float64(size)).Plus(-1)
		}
		columns = slices.Insert(columns, 0, at.Broadcast(sizes...))
	}
	points := stack(columns, -1).Reshape(host.Count(sizes), len(columns))
	moved := points.MatMul(theta.Transpose())
	return moved.Reshape(slices.Concat(shape[:1], sizes, []int{len(sizes)})...)
}
