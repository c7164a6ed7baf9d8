package onnx

import (
	"slices"
	"strings"

	"frepl/core/onnx/format"
)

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
