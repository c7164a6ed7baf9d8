package format

import (
	"slices"
	"strconv"
	"strings"

	"frepl/internal/fault"
)

type functionName struct{ domain, name, overload string }

// inliner writes out the calls of a model's own functions.
type inliner struct {
	decoder   // whose limits hold for the result too
	functions map[functionName]*Function
	renamed   int
}

// frame is one call of a function, or else the model's graph.
type frame struct {
	call      *Node
	opsets    map[string]int
	names     map[string]string // what the function's values are called outside it
	arguments []*Attribute      // the call's, then the function's defaults
	ownModule string            // the part of its nodes' module paths that the call's path replaces
}

// Inline replaces each call of a function with that function's nodes, and gives every node its Opset.
func (m *Model) Inline() {
	in := &inliner{functions: map[functionName]*Function{}}
	for _, f := range m.Functions {
		in.functions[functionName{f.Domain, f.Name, f.Overload}] = f
	}
	m.Graph, m.Functions = in.graph(m.Graph, &frame{opsets: m.Opsets}), nil
}

func (in *inliner) enter() (leave func()) {
	in.depth++
	if in.depth > MaxNesting {
		fault.New("its functions and branches nest more than %d deep, which is the limit", MaxNesting).Throw()
	}
	return func() { in.depth-- }
}

// rename gives a function's value a name that no other call uses.
func (in *inliner) rename(name string, f *frame) string {
	in.count()
	if f.call == nil || name == "" {
		return name
	}
	outside, seen := f.names[name]
	if !seen {
		in.renamed++
		outside = name[:min(len(name), 64)] + " (" + strconv.Itoa(in.renamed) + " in a function)"
		f.names[name] = outside
	}
	return outside
}

func (in *inliner) renameAll(names []string, f *frame) []string {
	outside := make([]string, len(names))
	for i, name := range names {
		outside[i] = in.rename(name, f)
	}
	return outside
}

func (in *inliner) graph(g *Graph, f *frame) *Graph {
	defer in.enter()()
	out := &Graph{Inputs: slices.Clone(g.Inputs), Outputs: slices.Clone(g.Outputs), Described: g.Described}
	for _, infos := range [][]ValueInfo{out.Inputs, out.Outputs} {
		for i := range infos {
			infos[i].Name = in.rename(infos[i].Name, f)
		}
	}
	for _, initializer := range g.Initializers {
		renamed := *initializer
		renamed.Name = in.rename(initializer.Name, f)
		out.Initializers = append(out.Initializers, &renamed)
	}
	out.Nodes = in.appendNodes(nil, g.Nodes, f)
	return out
}

func (in *inliner) appendNodes(list, nodes []*Node, f *frame) []*Node {
	for _, written := range nodes {
		in.nodes++
		if in.nodes > MaxNodes {
			fault.New("with its functions written out it has more than %d nodes, which is the limit", MaxNodes).Throw()
		}
		node := in.node(written, f)
		if function := in.functions[functionName{node.Domain, node.Op, node.Overload}]; function != nil {
			// When the TorchScript exporter writes modules as functions, only the names of their calls tell them apart.
			if f.call != nil && !written.placed && !isNumber(written.Name) {
				node.setModule(append(strings.Split(node.Module, "/"), written.Name))
			}
			list = in.appendCall(list, node, function)
		} else {
			list = append(list, node)
		}
	}
	return list
}

// node is a copy of a function's node for one call.
func (in *inliner) node(written *Node, f *frame) *Node {
	node := *written
	node.Inputs, node.Outputs = in.renameAll(written.Inputs, f), in.renameAll(written.Outputs, f)
	node.Opset, node.Attributes = f.opsets[node.Domain], nil
	for _, attribute := range written.Attributes {
		in.count()
		copied := *attribute
		if attribute.Reference != "" {
			given := (&Node{Attributes: f.arguments}).Attribute(attribute.Reference)
			if given == nil {
				continue
			}
			copied = *given
			copied.Name = attribute.Name
		} else if attribute.Graph != nil {
			copied.Graph = in.graph(attribute.Graph, f)
		}
		node.Attributes = append(node.Attributes, &copied)
	}
	if f.call != nil {
		node.setModule(strings.Split(f.call.Module+"/"+strings.TrimPrefix(written.Module, f.ownModule), "/"))
		if node.Python == nil {
			node.Name, node.Python = f.call.Name, f.call.Python
		}
	}
	return &node
}

func (in *inliner) appendCall(list []*Node, call *Node, function *Function) []*Node {
	defer in.enter()()
	if len(call.Inputs) > len(function.Inputs) || len(call.Outputs) > len(function.Outputs) {
		fault.New("node %s has more inputs or outputs than its function %s", call.Name, function.Name).Throw()
	}
	if call.Module == "" && isNumber(call.Name) {
		call.setModule([]string{call.Op + "." + call.Name})
	} else if call.Module == "" {
		call.setModule([]string{call.Name})
	}
	f := &frame{
		call: call, opsets: function.Opsets, names: map[string]string{},
		arguments: slices.Concat(call.Attributes, function.Defaults),
	}
	for i, node := range function.Nodes {
		if i == 0 {
			f.ownModule = node.Module
		}
		f.ownModule = CommonModule(f.ownModule, node.Module)
	}
	for i, name := range function.Inputs {
		in.count()
		f.names[name] = ""
		if i < len(call.Inputs) {
			f.names[name] = call.Inputs[i]
		}
	}
	list = in.appendNodes(list, function.Nodes, f)
	for i, name := range call.Outputs {
		result := in.rename(function.Outputs[i], f)
		list = append(list, &Node{
			Name: call.Name, Op: "Identity", Opset: 1, Module: call.Module, Inputs: []string{result},
			Outputs: []string{name},
		})
	}
	return list
}
