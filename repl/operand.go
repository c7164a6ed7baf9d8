package repl

import (
	"slices"
	"strconv"
	"strings"

	"frepl/core"
	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/repl/syntax"
)

// hasOperand reports whether the command was given an EXPR, or an object in its place.
func (c *call) hasOperand() bool { return c.arg != "" || c.subject != nil }

// operand is what EXPR stands for: a *graph.Tensor, a *program.Program, a *host.Array or a jsbind.Value.
// Whatever an expression adds to the graph is taken back when the command ends.
func (c *call) operand() (any, error) {
	if c.subject != nil {
		return c.subject, nil
	}
	value, named := c.js.Lookup(c.arg)
	if named && value.Object() != nil {
		return value.Object(), nil
	}
	if variable := c.engine.Variable(c.arg); variable != nil {
		return variable, nil
	}
	isName := strings.TrimFunc(c.arg, syntax.InName) == "" && strings.Trim(c.arg[:1], "0123456789") != ""
	switch {
	case named:
		return value, nil
	case isName:
		return nil, fault.New("there is no top-level name or variable %q", c.arg).WithNearest(c.arg, c.js.Names())
	case c.running != nil:
		return nil, fault.New("%q is not a top-level name or a variable's name", c.arg).WithFix("pass the value itself, as the second argument of fr.command")
	}
	c.scratch = c.begin(true)
	err := c.interruptibly(c.ctx, func() (err error) {
		value, err = c.js.Evaluate(c.arg)
		return err
	})
	if err != nil {
		return nil, err
	}
	if value.Object() != nil {
		return value.Object(), nil
	}
	return value, nil
}

// label is what to call the operand.
func (c *call) label() string {
	if c.arg == "" {
		return "the value given"
	}
	return c.arg
}

// tensor is the operand, which must be a tensor.
func (c *call) tensor() (*graph.Tensor, error) {
	operand, err := c.operand()
	if err != nil {
		return nil, err
	}
	if t := core.TensorOf(operand); t != nil {
		return t, nil
	}
	return nil, fault.New("%s is not a tensor", c.label())
}

// tile is the argument, which must be a tile's number.
func (c *call) tile() (int, error) {
	tiles := c.engine.Target().Tiles
	index, err := strconv.Atoi(c.arg)
	if err != nil || index < 0 || index >= tiles {
		return 0, fault.New("there is no tile %s: the %d tiles are numbered 0 to %d", c.arg, tiles, tiles-1)
	}
	return index, nil
}

// namedTensors lists the tensors that have a top-level name.
func (c *call) namedTensors() []core.Named {
	var tensors []core.Named
	for _, name := range c.js.Names() {
		if value, ok := c.js.Lookup(name); ok && name != "_" {
			if t, ok := value.Object().(*graph.Tensor); ok {
				tensors = append(tensors, core.Named{Name: name, Tensor: t})
			}
		}
	}
	return tensors
}

func oneOf(what, given string, choices []string) error {
	if slices.Contains(choices, given) {
		return nil
	}
	return fault.New("%s is one of %s, not %q", what, strings.Join(choices, ", "), given)
}
