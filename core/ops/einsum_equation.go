package ops

import (
	"maps"
	"slices"
	"strings"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
)

// label names a dimension in an equation. It is a letter, or for one that "..." covers, its place from the end: −1, −2…
type label rune

func (l label) String() string {
	if l < 0 {
		return `"..."`
	}
	return string(l)
}

// equation has the labels of each operand's dimensions, and of the result's.
type equation struct {
	inputs [][]label
	output []label
	sizes  map[label]int
}

func parseEquation(text string, operands []*graph.Tensor) equation {
	left, right, explicit := strings.Cut(strings.Join(strings.Fields(text), ""), "->")
	terms := strings.Split(left, ",")
	if len(terms) != len(operands) {
		fault.New("the equation %q has %d operands, but the call has %d", text, len(terms), len(operands)).Throw()
	}
	e, uses, unnamed := equation{sizes: map[label]int{}}, map[label]int{}, 0
	for i, t := range operands {
		covered := max(0, t.Rank()-len(strings.Replace(terms[i], "...", "", 1)))
		labels := parseTerm(terms[i], covered)
		if len(labels) != t.Rank() {
			t.Blame(fault.New("%q names %d dimensions, but %s has the shape %s",
				terms[i], len(labels), t.Label("its operand"), host.FormatShape(t.Shape()))).Throw()
		}
		for d, l := range labels {
			e.noteSize(l, t, d, slices.Index(labels, l))
			uses[l]++
		}
		e.inputs = append(e.inputs, labels)
		unnamed = max(unnamed, covered)
	}
	if !explicit {
		right = "..."
		for _, l := range slices.Sorted(maps.Keys(uses)) {
			if l > 0 && uses[l] == 1 {
				right += l.String()
			}
		}
	}
	e.output = parseTerm(right, unnamed)
	for d, l := range e.output {
		if uses[l] == 0 {
			fault.New("the result has the label %s, which no operand has", l).Throw()
		}
		if slices.Index(e.output, l) < d {
			fault.New("the result has the label %s twice", l).Throw()
		}
	}
	return e
}

// parseTerm reads one operand's labels. Its "...", if it has one, covers so many dimensions.
func parseTerm(term string, covered int) (labels []label) {
	before, after, hasDots := strings.Cut(term, "...")
	for _, c := range before + after {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') {
			fault.New(`%q has %q, but a label is a letter from a to z or A to Z, or one "..."`, term, c).Throw()
		}
		labels = append(labels, label(c))
	}
	for place := 1; hasDots && place <= covered; place++ {
		labels = slices.Insert(labels, len(before), label(-place))
	}
	return labels
}

// noteSize records that dimension d of t has a label, which t has first at another. Between operands, 1 broadcasts.
func (e equation) noteSize(l label, t *graph.Tensor, d, first int) {
	size := t.Shape()[d]
	known, seen := e.sizes[l]
	clashes := seen && size != known && size != 1 && known != 1
	if size != t.Shape()[first] {
		known, clashes = t.Shape()[first], true
	}
	if clashes {
		t.Blame(fault.New("the label %s stands for the sizes %d and %d, which must be equal", l, known, size)).Throw()
	}
	if !seen || known == 1 {
		e.sizes[l] = size
	}
}

func (e equation) shapeOf(labels []label) (shape []int) {
	for _, l := range labels {
		shape = append(shape, e.sizes[l])
	}
	return shape
}
