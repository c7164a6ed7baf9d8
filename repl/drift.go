package repl

import (
	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/viz/text"
)

func showDrift(c *call) (text.Page, error) {
	switch {
	case c.settings.NoRun:
		return nil, fault.New("it compares values, and this session has none").
			WithFix("leave out --no-run, and open an ONNX model with --input FILE.npz")
	case c.paused != nil:
		return nil, whilePaused()
	case c.subject != nil:
		return nil,
			fault.New("it runs the cells again, so it needs the tensor's name").WithFix(`write fr.command(":drift NAME")`)
	}
	if c.arg != "" { // a slip in the name should not cost a whole run
		if _, err := c.tensor(); err != nil {
			return nil, err
		}
	}
	watched := c.settings
	watched.WatchDrift, watched.Checked = true, false
	w, err := c.replayWith(watched)
	if err != nil {
		return nil, err
	}
	var of *graph.Tensor
	if c.arg != "" {
		if of, err = (&call{workspace: w, ctx: c.ctx, out: silence(), arg: c.arg}).tensor(); err != nil {
			return nil, err
		}
	}
	found, err := w.engine.Drift(of)
	if err != nil {
		return nil, err
	}
	return c.screen().Drift(c.arg, found, c.engine.Code), nil
}
