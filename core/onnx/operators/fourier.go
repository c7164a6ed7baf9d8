package operators

import (
	"math"

	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
)

// maxTransform is the longest transform. Its table has up to 4 · maxTransform² elements.
const maxTransform = 2048

const fourierLimits = "a product with a table, so at most 2,048 long"

func fourierOperators() []Operator {
	return []Operator{
		{
			Name: "DFT", Attributes: "axis inverse onesided", Fixed: []int{1, 2}, Build: dft,
			Limits: fourierLimits + "; not both `inverse` and `onesided`",
		},
		{Name: "STFT", Attributes: "onesided", Fixed: []int{1, 3}, Build: stft, Limits: fourierLimits},
	}
}

func dft(c *call) *value {
	x, axis := c.in(0), -2
	if c.Opset < 20 {
		axis = c.int("axis", 1)
	} else if c.given(2) {
		axis = c.knownInt(2, "its axis")
	}
	dim, last := network.Axis(axis, x.Rank()), x.Rank()-1
	require(dim < last, "its axis must not be the last, which holds the parts of each number")
	require(!c.flag("inverse") || !c.flag("onesided"), "inverse is not supported with onesided")
	length := x.Shape[dim]
	if c.given(1) {
		length = c.knownInt(1, "its length")
	}
	signals := x.Slice(dim, 0, min(length, x.Shape[dim])).MoveDim(dim, last-1)
	return c.transform(signals, length, c.flag("onesided")).MoveDim(last-1, dim)
}

func stft(c *call) *value {
	x, step, window := c.in(0), c.knownInt(1, "its step"), c.optional(2)
	x.RequireRank("the signal", 2, 3)
	if x.Rank() == 2 { // as PyTorch writes a real one
		x = x.Unsqueeze(2)
	}
	length := x.Shape[1]
	if c.given(3) {
		length = c.knownInt(3, "its length")
	} else if window != nil {
		length = window.Len()
	}
	require(step > 0 && length > 0 && length <= x.Shape[1], "its frames do not fit %s", x)
	starts := c.net.Iota((x.Shape[1]-length)/step + 1).Times(float64(step))
	frames := x.Gather(1, starts.Unsqueeze(1).Add(c.net.Iota(length)))
	if window != nil {
		window.RequireShape("the window", length)
		frames = frames.Mul(window.Unsqueeze(1))
	}
	return c.transform(frames, length, c.int("onesided", 1) != 0)
}

// transform takes […, samples, 1 or 2] to […, frequencies, 2]. The last dimension has the real and imaginary parts.
func (c *call) transform(x *value, length int, oneSided bool) *value {
	last := x.Rank() - 1
	samples, parts, frequencies := x.Shape[last-1], x.Shape[last], length
	require(x.Type.IsFloat() && (parts == 1 || parts == 2), "%s holds neither real nor complex numbers", x)
	require(length >= 1 && length <= maxTransform, "its length must be from 1 to %d", maxTransform)
	if oneSided {
		frequencies = length/2 + 1
	}
	turn, scale := -2*math.Pi/float64(length), 1.0
	if c.flag("inverse") {
		turn, scale = -turn, 1/float64(length)
	}
	table := c.translator.fourierTable(fourierShape{
		of: x.Type, samples: samples, parts: parts, frequencies: frequencies, turn: turn, scale: scale,
	})
	spectra := x.Reshape(network.With(x.Shape[:last], last-1, samples*parts)...).MatMul(table)
	return spectra.Reshape(network.With(network.With(x.Shape, last-1, frequencies), last, 2)...)
}

// fourierShape is all that a transform's table depends on.
type fourierShape struct {
	of                          format.Type
	samples, parts, frequencies int
	turn, scale                 float64
}

// fourierTable has a row for each part of each sample, and a column for each part of each frequency.
func (t *Translator) fourierTable(s fourierShape) *value {
	if t.tables[s] != nil {
		return t.tables[s]
	}
	shape := []int{s.samples * s.parts, 2 * s.frequencies}
	const elementsPerNode = 8 // that take about as long to work out as a node takes
	t.spend(format.CheckShape(shape) / elementsPerNode)
	table := known.New(s.of, shape)
	for row := range shape[0] {
		quarterTurns := float64(row % s.parts) // which multiply by i
		for frequency := range s.frequencies {
			sin, cos := math.Sincos(s.turn*float64(row/s.parts*frequency) + quarterTurns*math.Pi/2)
			table.SetFloat(row*shape[1]+2*frequency, s.scale*cos)
			table.SetFloat(row*shape[1]+2*frequency+1, s.scale*sin)
		}
	}
	t.tables[s] = t.Network.Constant(table)
	return t.tables[s]
}
