package operators

import (
	"math"

	"frepl/core/onnx/network"
)

// resizeMethod is how Resize finds the elements that make up each new one.
type resizeMethod struct {
	mode, transform, rounding string
	cubic                     float64
	antialias, excludeOutside bool
}

func (c *call) resizeMethod() resizeMethod {
	if c.Opset <= 10 {
		return resizeMethod{mode: c.choice("mode", "nearest"), transform: "asymmetric", rounding: "floor"}
	}
	return resizeMethod{
		mode: c.choice("mode", "nearest", "linear", "cubic"),
		transform: c.choice("coordinate_transformation_mode", "half_pixel", "half_pixel_symmetric",
			"pytorch_half_pixel",
			"align_corners", "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"),
		rounding: c.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
		cubic:    c.float("cubic_coeff_a", -0.75), antialias: c.flag("antialias"),
		excludeOutside: c.flag("exclude_outside"),
	}
}

// source is where in the input a position of the output lies.
func (m resizeMethod) source(s stretch, position int) float64 {
	at, from, to := float64(position), float64(s.from), float64(s.to)
	halfPixel := (at+0.5)/s.scale - 0.5
	switch m.transform {
	case "half_pixel_symmetric":
		return from/2*(1-to/(s.scale*from)) + halfPixel
	case "pytorch_half_pixel":
		if s.to == 1 {
			return 0
		}
	case "align_corners":
		return at * (from - 1) / max(to-1, 1)
	case "asymmetric":
		return at / s.scale
	case "tf_half_pixel_for_nn":
		return (at + 0.5) / s.scale
	case "tf_crop_and_resize":
		if s.to == 1 {
			return (s.start + s.end) * (from - 1) / 2
		}
		return s.start*(from-1) + at*(s.end-s.start)*(from-1)/(to-1)
	}
	return halfPixel
}

// taps weighs the elements around a place. Those past an edge count as the edge, unless they are excluded.
func (m resizeMethod) taps(s stretch, at float64) []network.Tap {
	held := func(index int) int { return max(0, min(index, s.from-1)) }
	if m.mode == "nearest" {
		// Runtimes round a float32, in which 3 / 0.6 is exactly 5.
		return []network.Tap{{Index: held(int(m.nearest(float64(float32(at))))), Weight: 1}}
	}
	radius, spread := 1.0, 1.0
	if m.mode == "cubic" {
		radius = 2
	}
	if m.antialias {
		spread = max(1/s.scale, 1)
	}
	var taps []network.Tap
	total := 0.0
	for index := int(math.Ceil(at - radius*spread)); float64(index) < at+radius*spread; index++ {
		weight := m.weight(math.Abs(float64(index)-at) / spread)
		if weight == 0 || m.excludeOutside && index != held(index) {
			continue
		}
		total += weight
		if len(taps) > 0 && taps[len(taps)-1].Index == held(index) {
			taps[len(taps)-1].Weight += weight
		} else {
			taps = append(taps, network.Tap{Index: held(index), Weight: weight})
		}
	}
	for i := range taps {
		taps[i].Weight /= total
	}
	return taps
}

func (m resizeMethod) nearest(at float64) float64 {
	switch m.rounding {
	case "round_prefer_floor":
		return math.Ceil(at - 0.5)
	case "round_prefer_ceil":
		return math.Floor(at + 0.5)
	case "ceil":
		return math.Ceil(at)
	}
	return math.Floor(at)
}

// weight is the share of an element at a distance: a triangle, or Keys's cubic.
func (m resizeMethod) weight(distance float64) float64 {
	a, d := m.cubic, distance
	switch {
	case m.mode == "linear":
		return max(1-d, 0)
	case d <= 1:
		return ((a+2)*d-(a+3))*d*d + 1
	case d < 2:
		return a * (((d-5)*d+8)*d - 4)
	}
	return 0
}
