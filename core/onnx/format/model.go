// Package format reads ONNX files into plain structures.
//
// A model's file is mostly weights, so Read only notes where each tensor's data lies. The data is read later, through
// Source, and only if it is needed. Start at Read and Model. The field numbers are those of ONNX's onnx.proto.
package format

import "frepl/internal/fault"

// Model is a decoded file.
type Model struct {
	Graph     *Graph
	Opsets    map[string]int // the version of each domain; ONNX's own domain is ""
	Functions []*Function
}

// Graph is the whole model's nodes, or a branch's.
type Graph struct {
	Nodes        []*Node // each after those that it reads from
	Initializers []*Tensor
	Inputs       []ValueInfo
	Outputs      []ValueInfo
	Described    []ValueInfo // what the exporter says of other values
}

// Function is an op that the file defines with other ops.
type Function struct {
	Domain, Name, Overload string
	Inputs, Outputs        []string
	Defaults               []*Attribute
	Opsets                 map[string]int
	Nodes                  []*Node
}

// Node is one use of an op. An optional input or output that is left out has an empty name.
type Node struct {
	Name                 string // its number, if the file gives none
	Domain, Op, Overload string
	Inputs, Outputs      []string
	Attributes           []*Attribute
	Module               string // the path of the PyTorch module that made it: "encoder/layer.0"
	Python               Trace  // nil unless the file records it
	Opset                int    // the version of its domain, once Inline has run
	placed               bool   // whether the file says which module it belongs to
}

// Attribute is a fixed argument of a node. A single number or string is a list of one.
type Attribute struct {
	Name    string
	Kind    AttributeKind
	Ints    []int64
	Floats  []float64
	Strings []string
	Tensor  *Tensor
	Graph   *Graph
	// Reference names the attribute of the enclosing function that gives the value.
	Reference string
}

// AttributeKind says which field of an Attribute holds its value.
type AttributeKind int

// The kinds of attribute that we read.
const (
	FloatKind   AttributeKind = 1
	IntKind     AttributeKind = 2
	StringKind  AttributeKind = 3
	TensorKind  AttributeKind = 4
	GraphKind   AttributeKind = 5
	FloatsKind  AttributeKind = 6
	IntsKind    AttributeKind = 7
	StringsKind AttributeKind = 8
)

// ValueInfo describes an input, an output or another value.
type ValueInfo struct {
	Name     string
	Type     Type // Undefined if it is not a tensor
	Shape    []Dim
	HasShape bool
	Role     string // what PyTorch says it was: "PARAMETER", "BUFFER", "USER_INPUT" and so on
}

// Dim is a size, or the name of one that the user chooses. Size is -1 for the latter, and Name may be empty.
type Dim struct {
	Size int
	Name string
}

// Tensor is an array in the file. Its data is read with Source.
type Tensor struct {
	Name  string
	Type  Type
	Shape []int
	// External is the file that holds its data, relative to the model's folder, or "" for the model's own file.
	External string
	// Lost says why the file has no data for it, or is nil.
	Lost   *fault.Error
	pieces []piece
}

// piece is a stretch of a tensor's data.
type piece struct {
	offset, length int64
	varints        bool // the elements are protobuf's varints, not little-endian words
}

// Len is the number of elements.
func (t *Tensor) Len() int {
	count := 1
	for _, size := range t.Shape {
		count *= size
	}
	return count
}

// Attribute finds one by name, or returns nil.
func (n *Node) Attribute(name string) *Attribute {
	for _, attribute := range n.Attributes {
		if attribute.Name == name {
			return attribute
		}
	}
	return nil
}

// Walk visits each node, and after it the nodes of its branches.
func Walk(nodes []*Node, visit func(*Node)) {
	for _, node := range nodes {
		visit(node)
		for _, attribute := range node.Attributes {
			if attribute.Graph != nil {
				Walk(attribute.Graph.Nodes, visit)
			}
		}
	}
}
