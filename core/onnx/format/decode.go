package format

import (
	"io"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"frepl/internal/fault"
)

// The limits on a file's structure.
const (
	MaxNesting = 32      // of branches, and of functions that call functions
	MaxNodes   = 1 << 20 // in the file, and again once its functions are written out
	maxParts   = 8 * MaxNodes
)

// decoder keeps count of what has been read, so that a small file cannot fill the memory.
type decoder struct {
	depth, nodes, parts int
	modules             map[string]string // the path of each module that PyTorch has named in full
}

// Decode reads a model's structure, and none of its tensors' data. It throws if the file is damaged.
func Decode(file io.ReaderAt, size int64) *Model {
	d, model := &decoder{modules: map[string]string{}}, &Model{Opsets: map[string]int{}}
	whole := field{window: &window{file: file, size: size}, wire: protowire.BytesType, end: size}
	for f := range whole.fields() {
		switch f.number {
		case 7:
			model.Graph = d.graph(f)
		case 8:
			readOpset(f, model.Opsets)
		case 25:
			model.Functions = append(model.Functions, d.function(f))
		}
	}
	if model.Graph == nil || len(model.Opsets) == 0 {
		fault.New("the file is cut short, or is not an ONNX model: it lacks a graph or an opset").Throw()
	}
	return model
}

// count notes one more tensor, attribute or other part.
func (d *decoder) count() {
	d.parts++
	if d.parts > maxParts {
		fault.New("it has more than %d tensors, names and attributes, which is the limit", maxParts).Throw()
	}
}

func readOpset(message field, opsets map[string]int) {
	domain, version := "", 0
	for f := range message.fields() {
		switch f.number {
		case 1:
			domain = domainOf(f)
		case 2:
			version = int(f.integer())
		}
	}
	opsets[domain] = version
}

// domainOf gives ONNX's own domain one of its two spellings.
func domainOf(f field) string {
	if domain := f.text(); domain != "ai.onnx" {
		return domain
	}
	return ""
}

func (d *decoder) graph(message field) *Graph {
	d.depth++
	if d.depth > MaxNesting {
		fault.New("its branches nest more than %d deep, which is the limit", MaxNesting).Throw()
	}
	g := &Graph{}
	for f := range message.fields() {
		d.count()
		switch f.number {
		case 1:
			g.Nodes = append(g.Nodes, d.node(f))
		case 5:
			g.Initializers = append(g.Initializers, d.tensor(f))
		case 11:
			g.Inputs = append(g.Inputs, d.valueInfo(f))
		case 12:
			g.Outputs = append(g.Outputs, d.valueInfo(f))
		case 13:
			if info := d.valueInfo(f); info.Role != "" {
				g.Described = append(g.Described, info)
			}
		case 15:
			fault.New("it has sparse initializers, which are not supported").WithFix("export the weights dense").Throw()
		}
	}
	d.placeStrays(g.Nodes)
	d.depth--
	return g
}

func (d *decoder) function(message field) *Function {
	function := &Function{Opsets: map[string]int{}}
	for f := range message.fields() {
		d.count()
		switch f.number {
		case 1:
			function.Name = f.text()
		case 4:
			function.Inputs = append(function.Inputs, f.text())
		case 5:
			function.Outputs = append(function.Outputs, f.text())
		case 7:
			function.Nodes = append(function.Nodes, d.node(f))
		case 9:
			readOpset(f, function.Opsets)
		case 10:
			function.Domain = domainOf(f)
		case 11:
			function.Defaults = append(function.Defaults, d.attribute(f))
		case 13:
			function.Overload = f.text()
		}
	}
	d.placeStrays(function.Nodes)
	return function
}

func (d *decoder) node(message field) *Node {
	n := &Node{Name: strconv.Itoa(d.nodes)}
	d.nodes++
	if d.nodes > MaxNodes {
		fault.New("it has more than %d nodes, which is the limit", MaxNodes).Throw()
	}
	for f := range message.fields() {
		d.count()
		switch f.number {
		case 1:
			n.Inputs = append(n.Inputs, f.text())
		case 2:
			n.Outputs = append(n.Outputs, f.text())
		case 3:
			n.setName(f.text())
		case 4:
			n.Op = f.text()
		case 5:
			n.Attributes = append(n.Attributes, d.attribute(f))
		case 6:
			n.Python = readDocString(f.text())
		case 7:
			n.Domain = domainOf(f)
		case 8:
			n.Overload = f.text()
		case 9:
			switch key, value := f.pair(); key {
			case "pkg.torch.onnx.name_scopes":
				d.readScopes(n, value.text())
			case "pkg.torch.onnx.stack_trace":
				n.Python = readTraceback(value.text())
			}
		}
	}
	return n
}

func (d *decoder) attribute(message field) *Attribute {
	a := &Attribute{}
	for f := range message.fields() {
		d.count()
		switch f.number {
		case 1:
			a.Name = f.text()
		case 2, 7:
			a.Floats = f.appendFloats(a.Floats)
		case 3, 8:
			a.Ints = f.appendInts(a.Ints)
		case 4, 9:
			a.Strings = append(a.Strings, f.text())
		case 5:
			a.Tensor = d.tensor(f)
		case 6:
			a.Graph = d.graph(f)
		case 20:
			a.Kind = AttributeKind(f.integer())
		case 21:
			a.Reference = f.text()
		}
	}
	// Some writers leave out a value that is zero.
	switch {
	case a.Kind == IntKind && a.Ints == nil:
		a.Ints = []int64{0}
	case a.Kind == FloatKind && a.Floats == nil:
		a.Floats = []float64{0}
	case a.Kind == StringKind && a.Strings == nil:
		a.Strings = []string{""}
	}
	return a
}
