package operators

import (
	"fmt"

	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
	"frepl/internal/fault"
)

// operand is what a name stands for: a tensor, or else a sequence of them. The zero operand is an empty sequence.
type operand struct {
	tensor *value
	items  []*value
	unmade string // names an output that is not supported
}

func tensors(values ...*value) []operand {
	operands := make([]operand, len(values))
	for i, v := range values {
		operands[i].tensor = v
	}
	return operands
}

// scope holds the values of a graph, which may also read those of the graphs around it.
type scope struct {
	values map[string]operand
	outer  *scope
}

func (s *scope) find(name string) operand {
	for ; s != nil; s = s.outer {
		if found, ok := s.values[name]; ok {
			require(found.unmade == "", "it needs %s, which is not supported", found.unmade)
			return found
		}
	}
	panic(fault.New("it reads %q, which no earlier node makes", name))
}

// Translator adds a model's nodes to a network.
type Translator struct {
	Network *network.Network
	// File names the model in the source of a node that has no line of Python.
	File string
	// Constants holds the tensors of the file that are known while building. The others become weights.
	Constants map[*format.Tensor]*known.Array

	stored map[*format.Tensor]*value
	tables map[fourierShape]*value
	work   int // nodes and tensors, which a loop may multiply
}

// Translate gives the outputs of the model's graph, for inputs by name.
func (t *Translator) Translate(g *format.Graph, inputs map[string]*value) []*value {
	t.stored, t.tables = map[*format.Tensor]*value{}, map[fourierShape]*value{}
	s := t.newScope(g, nil)
	for name, input := range inputs {
		s.values[name] = operand{tensor: input}
	}
	for index, node := range g.Nodes {
		t.Network.Origin.Node = index
		if thrown := fault.Catch(func() { t.node(node, s) }); thrown != nil {
			thrown.Message = node.Op + " " + Place(node) + ": " + thrown.Message
			thrown.WithNote("the node is at %s", t.source(node)).Throw()
		}
	}
	outputs := make([]*value, len(g.Outputs))
	for i, output := range g.Outputs {
		outputs[i] = s.find(output.Name).tensor
		if outputs[i] == nil {
			fault.New("the output %q is a sequence, and only tensors can be returned", output.Name).Throw()
		}
	}
	return outputs
}

func (t *Translator) newScope(g *format.Graph, outer *scope) *scope {
	s := &scope{values: map[string]operand{}, outer: outer}
	t.spend(len(g.Initializers))
	for _, initializer := range g.Initializers {
		s.values[initializer.Name] = operand{tensor: t.tensor(initializer)}
	}
	return s
}

// tensor is the value of one that the file stores.
func (t *Translator) tensor(stored *format.Tensor) *value {
	if t.stored[stored] == nil {
		if array := t.Constants[stored]; array != nil {
			t.stored[stored] = t.Network.Constant(array)
		} else {
			t.stored[stored] = t.Network.Weight(stored)
		}
	}
	return t.stored[stored]
}

func (t *Translator) source(node *format.Node) fault.Source {
	if node.Python != nil {
		return node.Python.Line()
	}
	return fault.Source{File: t.File, Node: node.Name}
}

// spend counts work before it is done, so that a small file cannot ask for an endless amount.
func (t *Translator) spend(work int) {
	const limit = 8 * format.MaxNodes
	t.work += min(work, limit+1)
	if t.work > limit {
		fault.New("written out in full, the model has more than %d nodes and tensors, which is the limit",
			limit).Throw()
	}
}

func (t *Translator) node(node *format.Node, s *scope) {
	t.spend(1 + len(node.Inputs) + len(node.Outputs))
	t.Network.Origin.Module, t.Network.Origin.Source = node.Module, t.source(node)
	t.Network.Origin.Python = node.Python
	c := &call{Node: node, translator: t, net: t.Network, scope: s, read: make([]bool, len(node.Inputs))}
	var results []operand
	if operator := Find(node); operator.Build != nil {
		results = tensors(operator.Build(c))
	} else {
		results = operator.BuildAll(c)
	}
	for i, name := range node.Inputs {
		if name != "" && !c.read[i] {
			fault.New("its input %d is not supported", i+1).Throw()
		}
	}
	// Exporters name outputs that nothing reads, so one that we cannot make is an error only when it is read.
	for i, name := range node.Outputs {
		if i < len(results) {
			s.values[name] = results[i]
		} else {
			s.values[name] = operand{unmade: fmt.Sprintf("output %d of %s %s", i+1, node.Op, Place(node))}
		}
	}
}

// subgraph translates a branch, or one turn of a loop.
func (t *Translator) subgraph(g *format.Graph, outer *scope, inputs []operand) []operand {
	if len(inputs) != len(g.Inputs) {
		fault.New("its body takes %d inputs, and is given %d", len(g.Inputs), len(inputs)).Throw()
	}
	t.spend(1 + len(g.Inputs) + len(g.Outputs))
	s := t.newScope(g, outer)
	for i, input := range g.Inputs {
		s.values[input.Name] = inputs[i]
	}
	origin := t.Network.Origin
	for _, node := range g.Nodes {
		inner := *node
		if inner.Module == "" {
			inner.Module = origin.Module
		}
		t.node(&inner, s)
	}
	t.Network.Origin = origin
	outputs := make([]operand, len(g.Outputs))
	for i, output := range g.Outputs {
		outputs[i] = s.find(output.Name)
	}
	return outputs
}
