package program

import (
	"fmt"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/views"
)

type RunOptions struct {
	Typed bool `json:"typed"`
}

type (
	runInputs  = api.Entries[host.Data]
	runOutputs = api.Entries[host.Value]
)

const doublingExample = `fr.output("y", fr.input("x", {shape: []}) * 2)`

func runDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.run", Params: "inputs?, options?", Func: RunMain, Example: doublingExample + "; fr.run({x: 21})",
			Doc: "One pass: queues the inputs, and runs main to its end, from where it waits or else from the top. " +
				"It returns the last value that each output stream got; as flat typed arrays if `typed`. " +
				"An input that the pass does not read is dropped.",
		},
		{
			Name: "Program.run", Params: "inputs?, options?", Func: (*Program).run,
			Example: "fr.program(() => " + doublingExample + ").run({x: 21})",
			Doc:     "Runs the program without growing the graph, and returns as fr.run does.",
		},
	}
}

// beginRun checks that a run can start, and queues its inputs.
func beginRun(g *graph.Graph, p *ipu.Program, inputs runInputs) givenInputs {
	g.RequireIdle()
	if !g.InMain() {
		fault.New("a program cannot be run while a body is being recorded").
			WithFix("use fr.emit(p) to make it part of the body").Throw()
	}
	g.Refresh(p)
	requireOwnRandomState(g, p)
	return queueInputs(g, p, inputs)
}

// requireOwnRandomState refuses a run inside an fr.rng.with that could not reach the program's draws.
func requireOwnRandomState(g *graph.Graph, p *ipu.Program) {
	if !g.Mode.RandomChosen {
		return
	}
	p.EachStep(func(s *ipu.Step) {
		draws := s.Set != nil && s.Set.Impure && s.Set.Together == nil
		if draws && !s.Set.Mode.RandomChosen && s.Set.Mode.Random != g.Mode.Random {
			fault.New("fr.rng.with cannot change the state of a program that is already recorded").
				WithNote("it draws at %s", s.Origin.Source).WithFix("call fr.rng.with inside its body").Throw()
		}
	})
}

// forgetOutputs starts a run's outputs afresh, dropping the values left from earlier runs.
func forgetOutputs(g *graph.Graph, forget func(*stream)) {
	for _, s := range streamsOf(g).all {
		if s.output {
			s.saveForUndo()
			s.written = nil
			s.standIns.take(s.g.Device.Counts)
			forget(s)
		}
	}
}

func collectOutputs(g *graph.Graph, last func(*stream) item, o RunOptions) runOutputs {
	var outputs runOutputs
	for _, s := range streamsOf(g).all {
		if s.output && last(s) != nil {
			outputs = append(outputs, api.Entry[host.Value]{Key: s.name, Value: s.value(last(s), o.Typed)})
		} else if s.standIns.total(s.g.Device.Counts) > 0 {
			outputs = append(outputs, api.Entry[host.Value]{Key: s.name, Value: s.value(s.zeros(), o.Typed)})
		}
	}
	return outputs
}

func RunMain(g *graph.Graph, inputs runInputs, o RunOptions) runOutputs {
	if outputs, finished := pausedOutputs(g); finished {
		return outputs
	}
	given := beginRun(g, g.Main, inputs)
	if g.Device.Waiting() == nil {
		for _, s := range streamsOf(g).all {
			s.saveForUndo()
			s.readInMain = false
		}
		forgetOutputs(g, func(s *stream) { s.lastInMain = nil })
		g.Device.Rewind()
	} else if streamsOf(g).programRan {
		forgetOutputs(g, func(*stream) {})
	}
	streamsOf(g).programRan = false
	defer graph.Swap(&streamsOf(g).inPass, true)()
	outputs := func() runOutputs { return collectOutputs(g, func(s *stream) item { return s.lastInMain }, o) }
	if pauses(g, g.Main, given, outputs) {
		return nil
	}
	defer given.drop()
	g.Device.RunMain()
	requireFinished(g, g.Device.Waiting())
	given.requireRead()
	return outputs()
}

func (p *Program) run(inputs runInputs, o RunOptions) runOutputs {
	g := p.Token.Require("program")
	if p.Root == g.Main {
		return RunMain(g, inputs, o)
	}
	requireNoPause(g)
	requireOpen(p.home)
	p.mergeCopies(g)
	requireNotPending(g, p.Root)
	given := beginRun(g, p.Root, inputs)
	g.RecordRun(p.Root)
	g.NoteRun(p.outerWrites(g))
	forgetOutputs(g, func(s *stream) { s.lastInRun = nil })
	streamsOf(g).programRan = true
	defer graph.Swap(&streamsOf(g).inPass, true)()
	defer graph.Swap(&streamsOf(g).inProgram, true)()
	outputs := func() runOutputs { return collectOutputs(g, func(s *stream) item { return s.lastInRun }, o) }
	if pauses(g, p.Root, given, outputs) {
		return nil
	}
	defer given.drop()
	requireFinished(g, g.Device.Run(p.Root))
	given.requireRead()
	return outputs()
}

// requireNotPending stops a program from reading a result that main, which waits, has yet to make.
func requireNotPending(g *graph.Graph, p *ipu.Program) {
	read := g.Device.Waiting()
	if read == nil || g.Session.NoRun {
		return
	}
	g.Refresh(p)
	written := map[*views.Variable]bool{}
	p.EachUse(func(u ipu.Use) {
		if v := u.Variable; g.Device.Pending(v) && !written[v] {
			if u.Read {
				graph.PendingError(fmt.Sprintf("the program uses the result of %s at %s, which",
					v.Origin.Op, v.Origin.Source), read).Throw()
			}
			written[v] = true
		}
	})
}

// outerWrites keeps its answer, as a program may be run very often.
func (p *Program) outerWrites(g *graph.Graph) []graph.Write {
	if p.writesOf != p.Root {
		p.writesOf, p.writes = p.Root, g.OuterWrites(p.Root)
	}
	return p.writes
}
