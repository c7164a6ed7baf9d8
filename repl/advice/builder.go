package advice

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"frepl/core"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
	"frepl/jsbind"
)

// Session is what advice needs of the notebook.
type Session struct {
	Engine *core.Engine // as the user has it, and only looked at
	NoRun  bool
	Paused bool // in a pass, which is no cell yet, and so no replay has
	// Replay runs the session's cells again on a new engine, showing nothing and writing no file.
	Replay func(context.Context, Replay) (*core.Engine, error)
	// Announce says what is being built now.
	Announce func(task string)
}

// Replay is how one replay differs from the session.
type Replay struct {
	Flags []string
	Hooks jsbind.Hooks
	NoRun bool
	core.Rehearsal
}

// measurement is a build's figures.
type measurement struct {
	profile.Outcome
	capacity      int
	bytes, excess int // over all tiles: at their peaks, and beyond their capacity
	fullestIPU    int
	unplaced      int // variables that nothing has laid out, and so take no memory yet
}

type build struct {
	engine *core.Engine
	graph  *ipu.Graph
	measurement
}

// builder replays a session, all its replays in the same way.
type builder struct {
	Session
	ctx      context.Context
	memos    ipu.Memos
	withData bool
	builds   int
	unplaced int // in the unchanged build
	notes    []string
	measured map[string]measurement // by the text and the flags that were built
}

// survey replays the session unchanged, and checks that this gives the session's own figures.
func (b *builder) survey(thorough bool) (*survey, error) {
	b.Announce("looking for changes")
	b.memos = b.Engine.Lowered().Memos()
	s, faithful, err := b.surveyOnce()
	if !faithful && !b.NoRun && (thorough || quickToRun(b.Engine)) {
		b.withData, b.notes = true, nil
		s, faithful, err = b.surveyOnce()
	}
	hadData := b.withData || b.NoRun
	switch {
	case err != nil && hadData:
		return nil, fault.New("no change can be tried, because the cells do not run a second time: %v", err)
	case err != nil:
		return nil, fault.New("no change can be tried without data, because with zeros for its values %v", err).
			WithFix(":advise all runs the cells with data, once for each change")
	case !faithful && hadData:
		b.notes = append(b.notes, "A replay of the cells does not give the session's figures, so these are the replay's.")
	case !faithful:
		b.notes = append(b.notes, "The program follows its data, and zeros stood in, so these are not the session's figures. :advise all uses the data.")
	}
	if b.Paused {
		b.notes = append(b.notes, "The paused pass is left out.")
	}
	for _, source := range s.sources {
		if len(source.nodes) == 0 {
			b.notes = append(b.notes, source.cell.Name+" is measured, but has syntax that :advise cannot edit, so changes to it may be missed.")
		}
	}
	b.unplaced = s.unplaced
	return s, nil
}

func (b *builder) surveyOnce() (s *survey, faithful bool, err error) {
	s = newSurvey()
	engine, err := b.replay(nil, s.hooks())
	if err != nil {
		return nil, false, err
	}
	own, replayed := b.Engine.Summary(), engine.Summary()
	replayed.Overflow = own.Overflow // the same graph has the same gaps, so the allocator need not run again
	faithful = b.Paused || replayed == own
	if replayed != own {
		replayed.Overflow = engine.Overflow()
	}
	if !b.withData {
		some, err := engine.RunTheRest()
		if err != nil {
			return nil, false, err
		}
		if some {
			b.notes = []string{"The cycles count one run of what has not yet run."}
		}
	}
	s.finish(build{engine, engine.Lowered(), measured(engine).withOverflow(replayed.Overflow)})
	return s, faithful, nil
}

// quickToRun reports whether a dozen replays with data would take no more than seconds.
func quickToRun(engine *core.Engine) bool {
	const flopsOfAStep, flopsOfACodelet, most = 20_000, 100_000, 2e9 // guesses of the host's time, in flops
	g, work := engine.Lowered(), 0.0
	for _, step := range g.Steps() {
		runs := float64(engine.Ran(step).Runs)
		if step.Set != nil && step.Origin.Role == origin.UserSet {
			work += runs * float64(step.Set.Count) * flopsOfACodelet
		}
		for _, phase := range step.Cost.Phases {
			work += runs * float64(phase.Flops+phase.Bytes+flopsOfAStep)
		}
	}
	return work*float64(g.Target.Replicas) < most
}

// measure builds the session with a change made. Its error is one line.
// If the change saves next to nothing of a build that fits, it will not be shown, so its gaps are not looked for.
func (b *builder) measure(task string, w way, before measurement) (measurement, error) {
	texts, ok := w.edit.revised()
	if !ok {
		return measurement{}, errors.New("it would overlap another edit")
	}
	key := fmt.Sprint(w.flags, w.edit.lines(nil))
	if m, known := b.measured[key]; known {
		return m, nil
	}
	b.builds++
	b.Announce(fmt.Sprintf("trial %d: %s", b.builds, task))
	engine, err := b.replay(w.flags, jsbind.Hooks{Revise: reviser(texts)})
	if err == nil && !b.withData {
		_, err = engine.RunTheRest()
	}
	if err != nil {
		return measurement{}, err
	}
	m := measured(engine)
	if m.unplaced > b.unplaced {
		return measurement{}, errors.New("a variable that no op uses has no layout, and would not be counted")
	}
	if before.Fits && gainOf(before, m, w.microBatches) < 1.0/worthMentioning {
		return m, nil
	}
	m = m.withOverflow(engine.Overflow())
	b.measured[key] = m
	return m, nil
}

var errRunaway = errors.New("the code goes on far longer than it did")

// replay stops code that calls the engine much more often than the session did: it may be waiting for a value that never comes.
func (b *builder) replay(flags []string, hooks jsbind.Hooks) (*core.Engine, error) {
	ctx, stop := context.WithCancelCause(b.ctx)
	defer stop(nil)
	left, watch := 4*b.Engine.Calls()+10_000, hooks.Watch
	hooks.Watch = func(call jsbind.Call) func() {
		if left--; left == 0 {
			stop(errRunaway)
		}
		if watch == nil {
			return func() {}
		}
		return watch(call)
	}
	rehearsal := core.Rehearsal{Memos: b.memos, StandIns: !b.withData && !b.NoRun, SkipsOverflow: true}
	engine, err := b.Replay(ctx, Replay{flags, hooks, !b.withData, rehearsal})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if inCell, ok := errors.AsType[*jsbind.Error](err); ok {
		return nil, fmt.Errorf("%s fails: %s", inCell.Fault.At, inCell.Fault.Headline())
	}
	return engine, err
}

// measured goes by the bytes alone.
func measured(engine *core.Engine) measurement {
	peaks, capacity := engine.Peaks().Peak, engine.Target().BytesPerTile
	m := measurement{Outcome: profile.Outcome{Peak: slices.Max(peaks), Cycles: engine.Summary().Cycles}, capacity: capacity}
	m.Rate, m.fullestIPU = engine.Rate(), slices.Index(peaks, m.Peak)/engine.Target().TilesPerIPU
	for _, peak := range peaks {
		m.bytes, m.excess = m.bytes+peak, m.excess+max(peak-capacity, 0)
	}
	m.Fits, m.unplaced = m.excess == 0, engine.Unplaced()
	return m
}

// withOverflow counts the gaps, where they alone keep a build from fitting.
func (m measurement) withOverflow(overflow profile.Overfull) measurement {
	if m.Fits && overflow.Needs > 0 {
		m.Fits, m.Peak, m.excess = false, overflow.Needs, overflow.Needs-m.capacity
	}
	return m
}
