package onnxtest

import (
	"fmt"
	"math"
	"strings"

	"frepl/core/onnx/format"
)

// Transformer is an encoder like BERT, broken into small ops as the TorchScript exporter does for opset 14.
type Transformer struct {
	Layers, Width, Heads, Length, Vocabulary int
}

// in adds the nodes of a sub-module.
func (g *Graph) in(module string, build func() string) string {
	outer := g.Module
	defer func() { g.Module = outer }()
	g.Module = strings.TrimPrefix(outer+"/"+module, "/")
	return build()
}

// parameter is a weight of the present module.
func (g *Graph) parameter(name string, shape ...int) string {
	return g.Weight(strings.ReplaceAll(g.Module, "/", ".")+"."+name, shape)
}

func (g *Graph) linear(module, x string, in, out int) string {
	return g.in(module, func() string {
		weight := g.Op("Transpose", Attributes{"perm": []int{1, 0}}, g.parameter("weight", out, in))
		return g.Op("Add", nil, g.parameter("bias", out), g.Op("MatMul", nil, x, weight))
	})
}

func (g *Graph) layerNorm(module, x string, width int) string {
	return g.in(module, func() string {
		mean := func(x string) string { return g.Op("ReduceMean", Attributes{"axes": []int{-1}}, x) }
		centred := g.Op("Sub", nil, x, mean(x))
		spread := g.Op("Sqrt", nil, g.Op("Add", nil, mean(g.Op("Pow", nil, centred, g.Float(2))), g.Float(1e-5)))
		scaled := g.Op("Mul", nil, g.Op("Div", nil, centred, spread), g.parameter("weight", width))
		return g.Op("Add", nil, scaled, g.parameter("bias", width))
	})
}

func (t Transformer) attention(g *Graph, x string) string {
	size := func(dim int) string {
		return g.Op("Unsqueeze", nil, g.Op("Gather", nil, g.Op("Shape", nil, x), g.Int(dim)), g.Ints(0))
	}
	reshape := func(y string, last ...int) string {
		return g.Op("Reshape", nil, y, g.Op("Concat", Attributes{"axis": 0}, size(0), size(1), g.Ints(last...)))
	}
	permute := func(y string, dims ...int) string { return g.Op("Transpose", Attributes{"perm": dims}, y) }
	heads := func(name string, dims ...int) string {
		return permute(reshape(g.linear(name, x, t.Width, t.Width), t.Heads, -1), dims...)
	}
	query := heads("query", 0, 2, 1, 3)
	key := heads("key", 0, 2, 3, 1)
	value := heads("value", 0, 2, 1, 3)
	scores := g.Op("Div", nil, g.Op("MatMul", nil, query, key), g.Float(math.Sqrt(float64(t.Width/t.Heads))))
	mixed := g.Op("MatMul", nil, g.Op("Softmax", Attributes{"axis": -1}, scores), value)
	return g.linear("out", reshape(permute(mixed, 0, 2, 1, 3), t.Width), t.Width, t.Width)
}

func (t Transformer) layer(g *Graph, x string) string {
	attended := g.in("attention", func() string { return t.attention(g, x) })
	x = g.layerNorm("norm1", g.Op("Add", nil, attended, x), t.Width)
	up := g.linear("up", x, t.Width, 4*t.Width)
	gate := g.Op("Add", nil, g.Op("Erf", nil, g.Op("Div", nil, up, g.Float(math.Sqrt2))), g.Float(1))
	down := g.linear("down", g.Op("Mul", nil, g.Op("Mul", nil, up, gate), g.Float(0.5)), 4*t.Width, t.Width)
	return g.layerNorm("norm2", g.Op("Add", nil, down, x), t.Width)
}

// Write adds the model to an empty graph. Its input is "tokens", [batch, Length], and its output is "y".
func (t Transformer) Write(g *Graph) *Graph {
	g.Opset = 14
	tokens := g.Input("tokens", format.Int64, "batch", t.Length)
	x := g.in("embedding", func() string {
		return g.Op("Gather", nil, g.parameter("weight", t.Vocabulary, t.Width), tokens)
	})
	for i := range t.Layers {
		x = g.in(fmt.Sprintf("encoder/layer.%d", i), func() string { return t.layer(g, x) })
	}
	g.Output("y", x)
	return g
}

// ConvNorm is a convolution without a bias, and its batch norm.
func (g *Graph) ConvNorm(module, x string, in, out, kernel, stride int) string {
	return g.in(module, func() string {
		window := Attributes{
			"strides": []int{stride, stride}, "pads": []int{kernel / 2, kernel / 2, kernel / 2, kernel / 2},
		}
		inputs := []string{g.Op("Conv", window, x, g.parameter("conv", out, in, kernel, kernel))}
		for _, name := range []string{"weight", "bias", "running_mean", "running_var"} {
			inputs = append(inputs, g.parameter(name, out))
		}
		return g.Op("BatchNormalization", Attributes{"epsilon": 1.0}, inputs...)
	})
}

func (g *Graph) bottleneck(x string, in, width, stride int) string {
	y := g.Op("Relu", nil, g.ConvNorm("1", x, in, width, 1, 1))
	y = g.Op("Relu", nil, g.ConvNorm("2", y, width, width, 3, stride))
	y = g.ConvNorm("3", y, width, 4*width, 1, 1)
	if in != 4*width {
		x = g.ConvNorm("downsample", x, in, 4*width, 1, stride)
	}
	return g.Op("Relu", nil, g.Op("Add", nil, y, x))
}

// ResNet50 adds that model to an empty graph. Its input is "image", [batch, 3, 224, 224], and its output is "y".
func ResNet50(g *Graph) *Graph {
	x := g.Op("Relu", nil, g.ConvNorm("stem", g.Input("image", format.Float32, "batch", 3, 224, 224), 3, 64, 7, 2))
	channels := 64
	x = g.Op("MaxPool", Attributes{"kernel_shape": []int{3, 3}, "strides": []int{2, 2}, "pads": []int{1, 1, 1, 1}}, x)
	for group, blocks := range []int{3, 4, 6, 3} {
		for block := range blocks {
			width, stride := 64<<group, 1
			if block == 0 && group > 0 {
				stride = 2
			}
			x = g.in(fmt.Sprintf("layer%d.%d", group+1, block), func() string {
				return g.bottleneck(x, channels, width, stride)
			})
			channels = 4 * width
		}
	}
	g.Output("y", g.linear("fc", g.Op("Flatten", nil, g.Op("GlobalAveragePool", nil, x)), channels, 1000))
	return g
}
