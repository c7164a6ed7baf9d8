package onnx

import (
	"slices"
	"strings"

	"frepl/core/onnx/format"
	"frepl/core/onnx/operators"
	"frepl/internal/fault"
)

// This file undoes what PyTorch's exporters do to a model's weights.

// untie gives back their own storage to the biases and scales that the TorchScript exporter stored once, with an Identity
// node for each other name, because they were equal. Before training they all are, and they must not stay so.
// Equal matrices are left tied, as their authors mean them to be.
func untie(g *format.Graph) {
	vectors := map[string]*format.Tensor{}
	for _, t := range g.Initializers {
		if t.Type.IsFloat() && slices.Contains(t.Shape, t.Len()) {
			vectors[t.Name] = t
		}
	}
	g.Nodes = slices.DeleteFunc(g.Nodes, func(node *format.Node) bool {
		if !isAlias(node) || vectors[node.Inputs[0]] == nil {
			return false
		}
		own := *vectors[node.Inputs[0]]
		own.Name = node.Outputs[0]
		g.Initializers = append(g.Initializers, &own)
		return true
	})
}

// isAlias knows the exporter's own Identity nodes by their names. Those of a model's code are named after its modules.
func isAlias(node *format.Node) bool {
	return node.Op == "Identity" && strings.HasPrefix(node.Name, "Identity_") &&
		len(node.Inputs) == 1 && len(node.Outputs) == 1
}

// restoreBiases makes up for a fault of some versions of the newer exporter. When it joins two convolutions of one input
// with their norms, as in a ResNet, it names both biases after that input, and keeps only the second.
// The first one's values are lost, but its size is known, and that is all that a run without data needs.
func restoreBiases(g *format.Graph) {
	stored := map[string]*format.Tensor{}
	for _, t := range g.Initializers {
		stored[t.Name] = t
	}
	for _, node := range g.Nodes {
		if node.Op != "Conv" || len(node.Inputs) != 3 || !strings.HasSuffix(node.Inputs[2], "_bias") {
			continue
		}
		weight, other := stored[node.Inputs[1]], stored[node.Inputs[2]]
		if weight == nil || other == nil || len(weight.Shape) == 0 || other.Len() == weight.Shape[0] {
			continue
		}
		own := &format.Tensor{Name: node.Name + "_bias", Type: other.Type, Shape: []int{weight.Shape[0]}}
		own.Lost = fault.New("the exporter has lost the bias of the convolution %s", operators.Place(node)).
			WithFix("export it with optimize=False; or use --no-run, which needs no weights")
		if stored[own.Name] == nil {
			stored[own.Name], node.Inputs[2] = own, own.Name
			g.Initializers = append(g.Initializers, own)
		}
	}
}
