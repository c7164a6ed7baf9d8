package operators

import (
	"math"
	"slices"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func resizeOperators() []Operator {
	return []Operator{
		{
			Name: "Resize", Fixed: []int{1, 2, 3}, Build: resize, Limits: "`linear` only from opset 11",
			Attributes: "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside " +
				"extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
		},
		{
			Name: "Upsample", Since: 7, Attributes: "mode scales", Fixed: []int{1}, Build: resize,
			Limits: "only `nearest`",
		},
	}
}

// stretch is how one axis is resized.
type stretch struct {
	from, to   int
	scale      float64
	start, end float64 // of the region, as shares of the axis
}

func resize(c *call) *value {
	x, method := c.in(0), c.resizeMethod()
	stretches := c.stretches(x)
	taps, outside := make([][][]network.Tap, x.Rank()), c.net.Scalar(format.Bool, 0)
	var changed []int
	for dim, s := range stretches {
		c.translator.spend(s.to + s.from)
		require(s.from > 0 || s.to == 0, "axis %d of %s has nothing to resize", dim, x)
		beyond, same := make([]int, s.to), s.to == s.from
		for position := range s.to {
			at := method.source(s, position)
			if method.transform == "tf_crop_and_resize" && !(at >= 0 && at <= float64(s.from-1)) {
				beyond[position], at = 1, 0
			}
			taps[dim] = append(taps[dim], method.taps(s, at))
			same = same && slices.Equal(taps[dim][position], []network.Tap{{Index: position, Weight: 1}})
		}
		if !same {
			changed = append(changed, dim)
		}
		if slices.Contains(beyond, 1) {
			outside = outside.Binary("or", c.net.Ints(beyond...).Along(dim, x.Rank()).Cast(format.Bool))
		}
	}
	return outside.Select(x.Number(c.float("extrapolation_value", 0)),
		resample(x, taps, changed, method.mode == "nearest"))
}

func resample(x *value, taps [][][]network.Tap, changed []int, nearest bool) *value {
	if len(changed) > 0 && changed[0] >= 2 && x.Rank() <= 5 && x.Type.IsFloat() {
		return x.Resample(taps[2:])
	}
	for _, dim := range changed {
		if nearest {
			indices := make([]int, len(taps[dim]))
			for i, one := range taps[dim] {
				indices[i] = one[0].Index
			}
			x = x.Gather(dim, x.Network().Ints(indices...))
			continue
		}
		rows := x.MoveDim(dim, x.Rank()-1)
		resized := rows.Reshape(1, host.Count(rows.Shape[:x.Rank()-1]), x.Shape[dim]).Resample(taps[dim : dim+1])
		x = resized.Reshape(network.With(rows.Shape, x.Rank()-1, len(taps[dim]))...).MoveDim(x.Rank()-1, dim)
	}
	return x
}

// stretches has one item for each dimension of x.
func (c *call) stretches(x *value) []stretch {
	var region, scales []float64
	var sizes []int
	switch old := c.attribute("scales", format.FloatsKind); {
	case old != nil:
		scales = old.Floats
	case c.Opset <= 10:
		scales = c.knownFloats(1, "its scales")
	default:
		region = c.knownFloats(1, "its region")
		scales = c.knownFloats(2, "its scales")
		sizes = c.knownInts(3, "its sizes")
	}
	dims := axesOrAll(c.ints("axes"), x.Rank())
	require(len(scales)+len(sizes) == len(dims) && len(scales)*len(sizes) == 0,
		"it needs a scale or a size for each axis")
	stretches := make([]stretch, x.Rank())
	for dim, size := range x.Shape {
		stretches[dim] = stretch{from: size, to: size, scale: 1, end: 1}
	}
	for i, size := range sizes {
		scales = append(scales, float64(size)/float64(x.Shape[dims[i]]))
	}
	policy := c.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
	for i, dim := range dims {
		s := &stretches[dim]
		s.scale = scales[i]
		length := math.Floor(float64(float32(s.scale) * float32(s.from)))
		switch {
		case len(sizes) > 0 && policy == "stretch":
			length = float64(sizes[i])
		case len(sizes) > 0:
			s.scale = slices.Max(scales)
			if policy == "not_larger" {
				s.scale = slices.Min(scales)
			}
			length = math.Round(s.scale * float64(s.from))
		}
		require(s.scale > 0 && length >= 1 && length <= network.MaxKnown, "axis %d of %s cannot be resized so", dim, x)
		s.to = int(length)
		if len(region) == 2*len(dims) {
			s.start, s.end = region[i], region[len(dims)+i]
		}
	}
	return stretches
}
