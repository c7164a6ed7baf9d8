package repl

import (
	"context"
	"time"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/repl/advice"
	"frepl/viz/text"
)

func adviceCommands() []command {
	return []command{
		{name: ":advise", params: "[all]", doc: "what to change, with each edit tried and measured", whole: true, view: showAdvice},
	}
}

func showAdvice(c *call) (text.Page, error) {
	if c.arg != "" && c.arg != "all" {
		return nil, fault.New("it takes no argument but `all`, not %q", c.arg)
	}
	found, err := c.advice(c.arg == "all")
	if err != nil {
		return nil, err
	}
	return c.screen().Advice(found, c.arg == "all"), nil
}

func (c *call) advice(thorough bool) (profile.Advice, error) {
	s, started := c.session, time.Now()
	defer s.task.Store(nil)
	found, err := advice.Advise(c.ctx, advice.Session{
		Engine: c.engine, NoRun: c.settings.NoRun, Paused: c.paused != nil, Replay: c.rehearse,
		Announce: func(task string) { s.task.Store(&Progress{Started: started, Task: text.Escape(task)}) },
	}, thorough)
	if c.ctx.Err() != nil {
		return found, context.Cause(c.ctx)
	}
	for _, cell := range c.cells {
		if cell.Interrupted {
			found.Notes = append(found.Notes, "A cell was interrupted, and an edit moves the place where its replay stops. So the cycles are rough.")
			break
		}
	}
	return found, err
}

func (c *call) rehearse(ctx context.Context, how advice.Replay) (*core.Engine, error) {
	chosen, err := c.settings.with(how.Flags)
	if err != nil {
		return nil, err
	}
	chosen.NoRun, chosen.Checked, chosen.Rehearsal, chosen.hooks = how.NoRun, false, how.Rehearsal, how.Hooks
	quiet := *c
	quiet.ctx, quiet.out = ctx, silence()
	return quiet.replayOn(chosen)
}
