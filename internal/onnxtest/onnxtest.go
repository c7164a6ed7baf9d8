// Package onnxtest writes ONNX files, for tests and benchmarks.
//
// Start at Graph. The field numbers are those of ONNX's onnx.proto.
package onnxtest

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"frepl/core/host"
	"frepl/core/onnx/format"
)

// Message is an encoded protobuf message.
type Message []byte

// Int adds an integer field.
func (m Message) Int(number protowire.Number, value int) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), uint64(value))
}

// Bytes adds a field of bytes, or an inner message.
func (m Message) Bytes(number protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), value)
}

// Text adds a string field for each of the values.
func (m Message) Text(number protowire.Number, values ...string) Message {
	for _, value := range values {
		m = m.Bytes(number, []byte(value))
	}
	return m
}

// Pair adds a key and its value.
func (m Message) Pair(number protowire.Number, key, value string) Message {
	return m.Bytes(number, Message{}.Text(1, key).Text(2, value))
}

// Attributes holds a node's: each an int, a float64, a string, an []int, a *Graph or a Reference.
type Attributes map[string]any

// Reference names an attribute of the enclosing function.
type Reference string

// Graph is a model, a branch or a function that is being written.
type Graph struct {
	Opset int // 20 if it is left out
	// Module is put in the name of each node that is added, as the TorchScript exporter does.
	Module string
	// External, if set, is the file that weights without values are said to lie in.
	External     string
	ExternalSize int // what that file must hold

	nodes           []Message
	fields          Message
	functions       Message
	inputs, outputs []string
	prefix          string
	names           int
}

// Branch is a new graph whose names differ from g's.
func (g *Graph) Branch() *Graph { return &Graph{prefix: g.name() + "."} }

func (g *Graph) name() string {
	g.names++
	return g.prefix + "v" + strconv.Itoa(g.names)
}

func valueInfo(name string, t format.Type, shape []any) Message {
	var dims Message
	for _, size := range shape {
		if named, ok := size.(string); ok {
			dims = dims.Bytes(1, Message{}.Text(2, named))
		} else {
			dims = dims.Bytes(1, Message{}.Int(1, size.(int)))
		}
	}
	return Message{}.Text(1, name).Bytes(2, Message{}.Bytes(1, Message{}.Int(1, int(t)).Bytes(2, dims)))
}

// Input declares one. Each size is an int or a name.
func (g *Graph) Input(name string, t format.Type, shape ...any) string {
	g.fields, g.inputs = g.fields.Bytes(11, valueInfo(name, t, shape)), append(g.inputs, name)
	return name
}

// Output returns a value under a name.
func (g *Graph) Output(name, value string) {
	g.Node("Identity", nil, []string{value}, []string{name})
	g.fields = g.fields.Bytes(12, valueInfo(name, format.Float32, nil))
	g.outputs = append(g.outputs, name)
}

func tensor(name string, t format.Type, shape []int) Message {
	m := Message{}.Text(8, name).Int(2, int(t))
	for _, size := range shape {
		m = m.Int(1, size)
	}
	return m
}

// Weight adds a float32 initializer. Without values it is external, or else holds a fixed pattern of small numbers.
func (g *Graph) Weight(name string, shape []int, values ...float32) string {
	m, bytes := tensor(name, format.Float32, shape), 4*host.Count(shape)
	if values == nil && g.External != "" {
		m = m.Int(14, 1).Pair(13, "location", g.External).Pair(13, "offset", strconv.Itoa(g.ExternalSize))
		g.ExternalSize += bytes
		g.fields = g.fields.Bytes(5, m)
		return name
	}
	for i := len(values); i < bytes/4; i++ {
		values = append(values, float32(math.Sin(float64(i*i+len(g.fields))))/4)
	}
	g.fields = g.fields.Bytes(5, m.Bytes(9, host.As[byte](values)))
	return name
}

// Ints adds a constant list of int64.
func (g *Graph) Ints(values ...int) string { return g.Op("Constant", Attributes{"value_ints": values}) }

// Int adds a constant int64 scalar.
func (g *Graph) Int(value int) string { return g.Op("Constant", Attributes{"value_int": value}) }

// Float adds a constant float32 scalar.
func (g *Graph) Float(value float64) string {
	return g.Op("Constant", Attributes{"value_float": value})
}

// Op adds a node with one output, and returns the output's name.
func (g *Graph) Op(op string, attributes Attributes, inputs ...string) string {
	output := g.name()
	g.Node(op, attributes, inputs, []string{output})
	return output
}

// Node adds a node. Extra holds any further fields.
func (g *Graph) Node(op string, attributes Attributes, inputs, outputs []string, extra ...Message) {
	m := Message{}.Text(1, inputs...).Text(2, outputs...).Text(4, op)
	if g.Module != "" {
		m = m.Text(3, fmt.Sprintf("/%s/%s_%d", g.Module, op, len(g.nodes)))
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		m = m.Bytes(5, attribute(name, attributes[name]))
	}
	g.nodes = append(g.nodes, append(m, slices.Concat(extra...)...))
}

func attribute(name string, value any) Message {
	m := Message{}.Text(1, name)
	switch value := value.(type) {
	case int:
		return m.Int(20, int(format.IntKind)).Int(3, value)
	case float64:
		m = protowire.AppendTag(m.Int(20, int(format.FloatKind)), 2, protowire.Fixed32Type)
		return protowire.AppendFixed32(m, math.Float32bits(float32(value)))
	case string:
		return m.Int(20, int(format.StringKind)).Text(4, value)
	case []int:
		for _, item := range value {
			m = m.Int(8, item)
		}
		return m.Int(20, int(format.IntsKind))
	case *Graph:
		return m.Int(20, int(format.GraphKind)).Bytes(6, value.withNodes(value.fields, 1))
	}
	return m.Text(21, string(value.(Reference)))
}

func (g *Graph) withNodes(m Message, number protowire.Number) Message {
	m = slices.Clone(m)
	for _, node := range g.nodes {
		m = m.Bytes(number, node)
	}
	return m
}

func (g *Graph) opset() Message {
	if g.Opset == 0 {
		return Message{}.Int(2, 20)
	}
	return Message{}.Int(2, g.Opset)
}

// Define adds a function, which nodes can then use as an op.
func (g *Graph) Define(name string, body *Graph) {
	m := Message{}.Text(1, name).Text(4, body.inputs...).Text(5, body.outputs...).Bytes(9, g.opset())
	g.functions = g.functions.Bytes(25, body.withNodes(m, 7))
}

// Encode is the model's file.
func (g *Graph) Encode() []byte {
	return append(Message{}.Int(1, 10).Bytes(7, g.withNodes(g.fields, 1)).Bytes(8, g.opset()), g.functions...)
}

// Save writes the model in a new folder, and returns its path.
func (g *Graph) Save(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "model.onnx")
	if err := os.WriteFile(path, g.Encode(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
