// Package operators says what each ONNX op means, in terms of our own ops.
//
// An op is one Operator in its family's file. Check refuses a model that needs more than they implement, and Translate
// runs a graph's nodes through them, into a network. Start at Operator, then elementwise.go.
package operators

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
	"frepl/internal/fault"
)

// NewestOpset is the last version of ONNX whose changes to these ops have been taken into account.
const NewestOpset = 26

type value = network.Value

// Operator is one ONNX op.
type Operator struct {
	Name string
	// Since is the first opset in which the op means what Build does. Zero stands for all.
	Since int
	// Attributes lists, with spaces between, those that Build implements. Any other is refused.
	Attributes string
	// Fixed lists the inputs that must be known while building, such as a shape.
	Fixed []int
	// Limits tells users what is not implemented.
	Limits string
	// Build makes the one result. An op with several, or with a sequence, has BuildAll instead.
	Build    func(c *call) *value
	BuildAll func(c *call) []operand
}

// All lists the operators by name.
func All() []Operator {
	all := slices.Concat(
		elementwiseOperators(), activationOperators(), constantOperators(), shapeOperators(), sliceOperators(),
		lookupOperators(), scatterOperators(), reduceOperators(), productOperators(), attentionOperators(),
		windowOperators(), resizeOperators(), normOperators(), recurrentOperators(), lossOperators(),
		controlOperators(), poolOperators(), samplingOperators(), trigonometryOperators(), fourierOperators(),
	)
	slices.SortFunc(all, func(a, b Operator) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

var table struct {
	once   sync.Once
	byName map[string]*Operator
}

// Find is the operator of a node, or nil.
func Find(node *format.Node) *Operator {
	table.once.Do(func() {
		table.byName = map[string]*Operator{}
		for _, operator := range All() {
			table.byName[operator.Name] = &operator
		}
	})
	if node.Domain != "" {
		return nil
	}
	return table.byName[node.Op]
}

// Check throws one error that lists every op, version and attribute of a graph that is not implemented.
func Check(g *format.Graph) {
	uses := map[string][]*format.Node{}
	format.Walk(g.Nodes, func(node *format.Node) {
		if what := unsupported(node); what != "" {
			uses[what] = append(uses[what], node)
		}
	})
	if len(uses) == 0 {
		return
	}
	var items []string
	for _, what := range slices.Sorted(maps.Keys(uses)) {
		items = append(items, fmt.Sprintf("%s ×%d (%s)", what, len(uses[what]), Place(uses[what][0])))
	}
	fault.New("it uses ops that are not supported: %s", strings.Join(items, ", ")).
		WithFix("export the model without those modules, or with another opset_version").
		WithNote("docs/onnx-ops.md lists the ops").Throw()
}

func unsupported(node *format.Node) string {
	operator := Find(node)
	switch {
	case operator == nil && node.Domain != "":
		return node.Domain + "." + node.Op
	case operator == nil:
		return node.Op
	case node.Opset < max(operator.Since, 1) || node.Opset > NewestOpset:
		return fmt.Sprintf("%s of opset %d", node.Op, node.Opset)
	}
	for _, attribute := range node.Attributes {
		if !slices.Contains(strings.Fields(operator.Attributes), attribute.Name) {
			return fmt.Sprintf("%s with the attribute %s", node.Op, attribute.Name)
		}
	}
	return ""
}

// Place tells users where to look for a node.
func Place(node *format.Node) string {
	if node.Module == "" {
		return "at node " + node.Name
	}
	return "in " + node.Module
}
