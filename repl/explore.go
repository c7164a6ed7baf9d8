package repl

import (
	"errors"

	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu/profile"
)

// ErrNoTerminal is the cause of the error that :explore gives where there is no terminal to draw on.
var ErrNoTerminal = errors.New("no terminal")

// NoTerminal is that error.
func NoTerminal() error {
	failure := fault.New("the explorer needs a terminal for both its input and its output").
		WithFix("run it at one; elsewhere, :tiles, :mem and :cycles print pictures, and frepl report writes a page")
	failure.Cause = ErrNoTerminal
	return failure
}

func explore(c *call) (string, error) {
	if c.session.options.Explore == nil {
		return "", NoTerminal()
	}
	var chosen *graph.Tensor
	var err error
	if c.hasOperand() {
		if chosen, err = c.tensor(); err != nil {
			return "", err
		}
	}
	exploration, err := c.exploration(chosen)
	if err != nil {
		return "", err
	}
	return "", c.session.options.Explore(c.ctx, exploration)
}

func (c *call) exploration(chosen *graph.Tensor) (*profile.Exploration, error) {
	exploration, err := c.engine.Explore(chosen, c.namedTensors())
	if err != nil {
		return nil, err
	}
	exploration.Quote = c.engine.Code
	if chosen != nil {
		exploration.Chosen.Name = c.arg
	}
	return exploration, nil
}

// Exploration is the session's graph, for the explorer.
func (s *Session) Exploration() (*profile.Exploration, error) {
	return (&call{workspace: s.live}).exploration(nil)
}
