package repl

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/shlex"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/viz"
	"frepl/viz/text"
)

// maxTrials bounds a sweep, since each trial runs all the cells again.
const maxTrials = 64

func whatIf(c *call) (text.Page, error) {
	words, err := shlex.Split(c.arg)
	if err != nil {
		return nil, fault.New("a quote is not closed")
	}
	if strings.Contains(c.arg, ",") {
		return c.sweep(words)
	}
	other, err := c.otherSettings(words)
	if err != nil {
		return nil, err
	}
	engine, err := c.replayOn(other)
	if err != nil {
		return nil, err
	}
	c.warnIfOverridden(other, engine)
	return c.screen().Compare("now", c.arg, c.engine.Profile(), engine.Profile()), nil
}

// otherSettings applies flags to the session's. A pipeline could not run with a replica on each IPU, so unless the
// flags say otherwise, its replicas keep their size.
func (c *call) otherSettings(words []string) (settings, error) {
	other, err := c.settings.with(words)
	if now := c.engine.Target(); other.Replicas == 0 && now.IPUs > now.Replicas && len(c.engine.Lowered().Stages()) > 0 {
		other.Replicas = 1
		if size := now.IPUs / now.Replicas; other.IPUs%size == 0 {
			other.Replicas = other.IPUs / size
		}
	}
	return other, err
}

func (c *call) warnIfOverridden(other settings, engine *core.Engine) (warned bool) {
	if other.sameMachine(c.settings) || other.Seed != c.settings.Seed || engine.Target() != c.engine.Target() {
		return false
	}
	c.out.warn("the machine is the same under these flags; fr.reset in a cell overrides them")
	return true
}

// sweep runs the cells under every combination of the values that the flags list.
func (c *call) sweep(words []string) (text.Page, error) {
	swept, trials, err := trialsOf(words)
	if err != nil {
		return nil, err
	}
	// A slip in the last value should not cost the time of all the runs before it.
	for i, trial := range trials {
		if trials[i].settings, err = c.otherSettings(trial.words); err != nil {
			return nil, err
		}
	}
	var results []viz.Trial
	warned := false
	for _, trial := range trials {
		label := strings.Join(trial.values, " ")
		engine, err := c.replayOn(trial.settings)
		if c.ctx.Err() != nil {
			return nil, cmp.Or(err, context.Cause(c.ctx))
		} else if err != nil {
			results = append(results, viz.Trial{Setting: label, Failure: asCellError(err).Error()})
			continue
		}
		warned = warned || c.warnIfOverridden(trial.settings, engine)
		results = append(results, viz.NewTrial(label, engine.Profile()))
	}
	return c.screen().Sweep(strings.Join(swept, " "), results), nil
}

// trial is one combination of a sweep's values.
type trial struct {
	words, values []string // all the flags, and the value taken from each list
	settings      settings
}

// trialsOf gives the flags that have a list of values, and a trial for each combination.
func trialsOf(words []string) (swept []string, trials []trial, err error) {
	trials = []trial{{}}
	var flag string
	for _, word := range words {
		before, list := "", word
		if strings.HasPrefix(word, "-") {
			flag, list, _ = strings.Cut(word, "=")
			before = strings.TrimSuffix(word, list)
		}
		values := strings.Split(list, ",")
		if len(values) > 1 {
			swept = append(swept, flag)
			if slices.Contains(values, "") {
				return nil, nil, fault.New("the list %s has an empty value",
					list).WithFix("write it without spaces, as in 1,2,4")
			}
		}
		if len(trials)*len(values) > maxTrials {
			return nil, nil, fault.New("a sweep can have at most %d combinations",
				maxTrials).WithFix("list fewer values")
		}
		var longer []trial
		for _, t := range trials {
			for _, value := range values {
				next := trial{words: append(slices.Clip(t.words), before+value), values: t.values}
				if len(values) > 1 {
					next.values = append(slices.Clip(t.values), value)
				}
				longer = append(longer, next)
			}
		}
		trials = longer
	}
	return swept, trials, nil
}
