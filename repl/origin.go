package repl

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/viz/text"
	"frepl/viz/units"
)

// indexAtEnd is a last pair of brackets with no others inside it.
var indexAtEnd = regexp.MustCompile(`(?s)^(.*\S)\s*\[([^\[\]]*)\]$`)

func showOrigin(c *call) (text.Page, error) {
	label, written := c.arg, ""
	if c.subject != nil {
		c.arg, written = "", strings.Trim(c.arg, "[]")
	} else if found := indexAtEnd.FindStringSubmatch(c.arg); found != nil {
		c.arg, written = found[1], found[2]
	}
	t, err := c.tensor()
	if err != nil {
		return nil, err
	}
	position, err := c.positionIn(t.Shape(), written)
	if err != nil {
		return nil, err
	}
	history, err := core.History(t, position, c.namedTensors())
	if err != nil {
		return nil, err
	}
	return c.screen().Origin(cmp.Or(label, "the element"), c.engine.Target(), history, c.engine.Code), nil
}

// positionIn reads "i, j, …" as an element of a shape, and gives its place in row-major order.
// A negative index counts from the end.
func (c *call) positionIn(shape []int, written string) (position int, err error) {
	var words []string
	if strings.TrimSpace(written) != "" {
		words = strings.Split(written, ",")
	}
	if slices.Contains(shape, 0) {
		return 0, fault.New("%s has no elements", c.label())
	}
	if len(words) != len(shape) {
		return 0, fault.New("%s has the shape %s, so an element takes %s", c.label(), units.Shape(shape),
			units.Count(len(shape), "number")).
			WithFix("write :origin %s%s", c.arg, units.Shape(make([]int, len(shape))))
	}
	for dim, word := range words {
		index, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return 0, fault.New("the index %q is not a whole number", strings.TrimSpace(word))
		}
		if index < -shape[dim] || index >= shape[dim] {
			return 0, fault.New("%s has the shape %s, so there is no index %d in dimension %d", c.label(),
				units.Shape(shape), index, dim)
		}
		position = position*shape[dim] + (index+shape[dim])%shape[dim]
	}
	return position, nil
}
