package onnx

import (
	"regexp"
	"slices"
	"strings"

	"frepl/core/onnx/format"
	"frepl/core/onnx/operators"
)

// ONNX does not say which tensors are trained, and exporters store shapes, masks and tables beside the weights.
// So the role of each comes from what the exporter notes about it, and from how the nodes use it.
type role int

const (
	constantRole  role = iota
	fixedRole          // a constant that must be known while building, such as a shape
	statisticRole      // a variable without a gradient
	weightRole
)

// storedTensor is an initializer, or the value of a node's attribute.
type storedTensor struct {
	*format.Tensor
	name   string
	role   role
	module string // of the first node that uses it
	use    use
}

// madeUpName matches the names that exporters give to the weights that they transpose or merge. A bias that comes
// from a batch norm is named after the convolution's input: "relu_1_bias".
var madeUpName = regexp.MustCompile(`^((onnx::\w+|val)_\d+|\w+_bias)$`)

// plainName is what views call a weight whose name in the file says nothing, or else "".
func (t storedTensor) plainName() string {
	switch {
	case t.role != weightRole || t.module == "" || !madeUpName.MatchString(t.name):
		return ""
	case len(t.Shape) > 1 && !slices.Contains(t.Shape, t.Len()):
		return t.module + "/weight"
	case t.use.bias:
		return t.module + "/bias"
	}
	return t.module + "/" + t.name
}

// use is how a value is used, by a node or by those after it.
type use struct {
	module                  string
	fixed, statistic, layer bool
	elementwise, bias       bool
	// factor is for the weights of a product or a convolution, and otherwise for any other use.
	factor, otherwise bool
}

// layerInputs lists the inputs of an op that are a layer's weights.
func layerInputs(op string) []int {
	switch op {
	case "Gather":
		return []int{0}
	case "MatMul", "PRelu", "RMSNormalization":
		return []int{1}
	case "Gemm", "Conv", "ConvTranspose", "LayerNormalization", "BatchNormalization", "GroupNormalization":
		return []int{1, 2}
	case "LSTM", "GRU", "RNN":
		return []int{1, 2, 3}
	}
	return nil
}

// usesOf goes backwards through the nodes, so that a use is passed on to what a view was made from.
func usesOf(g *format.Graph) map[string]use {
	var nodes []*format.Node
	format.Walk(g.Nodes, func(node *format.Node) { nodes = append(nodes, node) })
	uses := map[string]use{}
	for _, output := range g.Outputs {
		uses[output.Name] = use{otherwise: true}
	}
	for _, node := range slices.Backward(nodes) {
		var result use
		if len(node.Outputs) > 0 {
			result = uses[node.Outputs[0]]
		}
		isView := slices.Contains([]string{"Identity", "Transpose", "Reshape", "Unsqueeze", "Squeeze", "Cast"}, node.Op)
		for i, name := range node.Inputs {
			u, passes := uses[name], isView && i == 0
			u.module = node.Module
			if node.Op == "Identity" {
				u.module = result.module
			}
			u.fixed = u.fixed || slices.Contains(operators.Find(node).Fixed, i) ||
				result.fixed && node.Op != "Shape" && node.Op != "Size"
			u.statistic = u.statistic || node.Op == "BatchNormalization" && i >= 3 || passes && result.statistic
			u.layer = u.layer || slices.Contains(layerInputs(node.Op), i) || passes && result.layer
			u.elementwise = u.elementwise || node.Op == "Add" || node.Op == "Mul"
			isFactor := i == 1 && slices.Contains([]string{"MatMul", "Gemm", "Conv", "ConvTranspose"}, node.Op)
			u.factor = u.factor || isFactor || passes && result.factor
			u.otherwise = u.otherwise || !isFactor && (!passes || result.otherwise)
			u.bias = u.bias || node.Op == "Add" || i == 2 && slices.Contains([]string{"Conv", "ConvTranspose", "Gemm"}, node.Op)
			uses[name] = u
		}
	}
	return uses
}

// storedTensors lists the tensors of a graph and of its branches, with their roles.
func storedTensors(g *format.Graph) []storedTensor {
	uses, notes := usesOf(g), map[string]string{}
	for _, info := range slices.Concat(g.Described, g.Inputs) {
		if info.Role != "" {
			notes[info.Name] = info.Role
		}
	}
	var list []storedTensor
	addInitializers := func(g *format.Graph) {
		for _, t := range g.Initializers {
			u := uses[t.Name]
			list = append(list, storedTensor{
				Tensor: t, name: t.Name, role: roleOf(t, u, notes), module: u.module, use: u,
			})
		}
	}
	addInitializers(g)
	seen := map[*format.Tensor]bool{} // all the calls of a function share its constants
	format.Walk(g.Nodes, func(node *format.Node) {
		for _, attribute := range node.Attributes {
			if attribute.Graph != nil {
				addInitializers(attribute.Graph)
			}
			if t := attribute.Tensor; t != nil && !seen[t] && len(node.Outputs) > 0 {
				seen[t] = true
				stored := storedTensor{Tensor: t, name: node.Outputs[0], module: node.Module, use: uses[node.Outputs[0]]}
				if u := uses[stored.name]; u.fixed {
					stored.role = fixedRole
				} else if u.layer && t.Type.IsFloat() && t.Len() > smallConstant {
					stored.role = statisticRole // so that its layer can lay it out
				}
				list = append(list, stored)
			}
		}
	})
	return list
}

// roleOf sorts an initializer. Notes holds what the dynamo exporter says of those that it did not compute itself.
func roleOf(t *format.Tensor, u use, notes map[string]string) role {
	name := strings.ToLower(t.Name)
	isVector := t.Len() > 1 && slices.Contains(t.Shape, t.Len())
	switch note, noted := notes[t.Name]; {
	case u.fixed && t.Len() <= smallConstant:
		return fixedRole
	case !t.Type.IsFloat():
		return constantRole
	case u.statistic || strings.HasSuffix(name, "running_mean") || strings.HasSuffix(name, "running_var"):
		return statisticRole
	case note == "PARAMETER":
		return weightRole
	case noted:
		return constantRole
	case u.layer:
		return weightRole
	case len(notes) > 0 && u.elementwise && isVector: // a scale or a bias that the exporter reshaped
		return weightRole
	case len(notes) > 0 || strings.Contains(name, "mask"):
		return constantRole
	case t.Len() > 1 || strings.Contains(name, "weight") || strings.Contains(name, "bias"):
		return weightRole
	}
	return constantRole
}
