package core

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
)

type runOptions struct {
	Typed bool `json:"typed"`
}

type (
	runInputs  = api.Entries[host.Data]
	runOutputs = api.Entries[host.Value]
)

const doublingExample = `fr.output("y", fr.input("x", {shape: []}) * 2)`

var _ = declare(
	api.Decl{
		Name: "fr.run", Params: "inputs?, options?", Func: (*Graph).runMain, Example: doublingExample + "; fr.run({x: 21})",
		Doc: "One pass: queues the inputs, and runs main to its end, from where it waits or else from the top. " +
			"It returns the last value that each output stream got; as flat typed arrays if `typed`.",
	},
	api.Decl{
		Name: "Program.run", Params: "inputs?, options?", Func: (*Program).run, Example: "fr.program(() => " + doublingExample + ").run({x: 21})",
		Doc: "Runs the program without growing the graph, and returns as fr.run does.",
	},
)

// beginRun checks that a run can start, and queues its inputs, all or none.
func (g *Graph) beginRun(p *ipu.Program, inputs runInputs) []*stream {
	if g.requireIdle(); !g.inMain() {
		fault.New("a program cannot be run while a body is being recorded").WithFix("use fr.emit(p) to make it part of the body").Throw()
	}
	g.refreshSets(p)
	fed, items := make([]*stream, len(inputs)), make([]item, len(inputs))
	for i, input := range inputs {
		if fed[i] = g.knownStream(input.Key); !fed[i].declared {
			fault.New("nothing reads the stream %q", input.Key).Throw()
		}
		fed[i].requireInput()
		items[i] = fed[i].item(input.Value)
	}
	for i, s := range fed {
		s.enqueue(items[i])
	}
	return fed
}

// forgetOutputs starts a run's outputs afresh, dropping the values left from earlier runs.
func (g *Graph) forgetOutputs(forget func(*stream)) {
	for _, s := range g.streams.all {
		if s.output {
			s.changing()
			s.written = nil
			s.standIns.take()
			forget(s)
		}
	}
}

func (g *Graph) outputs(last func(*stream) item, o runOptions) runOutputs {
	var outputs runOutputs
	for _, s := range g.streams.all {
		if s.output && last(s) != nil {
			outputs = append(outputs, api.Entry[host.Value]{Key: s.name, Value: s.value(last(s), o.Typed)})
		} else if s.standIns.total() > 0 {
			outputs = append(outputs, api.Entry[host.Value]{Key: s.name, Value: s.value(s.zeros(), o.Typed)})
		}
	}
	return outputs
}

func (g *Graph) requireFinished(waiting *ipu.Program) {
	if waiting == nil {
		return
	}
	dry := fault.New("the stream %q ran dry", waiting.Label).WithNote("it is read at %s", waiting.Origin.Source)
	for _, s := range g.streams.all {
		if !s.declared && (len(s.early) > 0 || s.endpoint != nil) {
			dry = dry.WithNote("%q was fed or connected, but no stream has that name", s.name)
		}
	}
	dry.WithFix("give it an item for each read, as in run({%[1]q: …}), or a source with fr.connect(%[1]q, …)", waiting.Label).Throw()
}

func (g *Graph) runMain(inputs runInputs, o runOptions) runOutputs {
	if outputs, finished := g.pausedOutputs(); finished {
		return outputs
	}
	g.beginRun(g.Main, inputs)
	if g.device.Waiting() == nil {
		g.forgetOutputs(func(s *stream) { s.lastInMain = nil })
		g.device.Rewind()
	} else if g.streams.programRan {
		g.forgetOutputs(func(*stream) {})
	}
	g.streams.programRan = false
	defer swap(&g.streams.inPass, true)()
	outputs := func() runOutputs { return g.outputs(func(s *stream) item { return s.lastInMain }, o) }
	if g.pauses(g.Main, outputs) {
		return nil
	}
	g.device.RunMain()
	g.requireFinished(g.device.Waiting())
	return outputs()
}

func (p *Program) run(inputs runInputs, o runOptions) runOutputs {
	g := p.made.require("program")
	if p.root == g.Main {
		return g.runMain(inputs, o)
	}
	g.requireNoPause()
	p.home.requireOpen()
	g.requireNotPending(p.root)
	fed, finished := g.beginRun(p.root, inputs), false
	defer func() {
		// What a failed run did not read must not turn up in the next one.
		for _, s := range fed {
			if n := len(s.queue); !finished && n > 0 && (s.taken == nil || slices.Max(s.taken) < n) {
				s.queue = slices.Clip(s.queue[:n-1])
			}
		}
	}()
	g.RecordRun(p.root)
	for _, v := range p.written() {
		g.noteWrite(v)
	}
	g.forgetOutputs(func(s *stream) { s.lastInRun = nil })
	g.streams.programRan = true
	defer swap(&g.streams.inPass, true)()
	defer swap(&g.streams.inProgram, true)()
	outputs := func() runOutputs { return g.outputs(func(s *stream) item { return s.lastInRun }, o) }
	if finished = g.pauses(p.root, outputs); finished {
		return nil
	}
	g.requireFinished(g.device.Run(p.root))
	finished = true
	return outputs()
}

// requireNotPending stops a program from reading a result that main, which waits, has yet to make.
func (g *Graph) requireNotPending(p *ipu.Program) {
	read := g.device.Waiting()
	if read == nil || g.config.NoRun {
		return
	}
	g.refreshSets(p)
	written := map[*ipu.Variable]bool{}
	p.EachUse(func(u ipu.Use) {
		if v := u.Variable; g.device.Pending(v) && !written[v] {
			if u.Read {
				pending(fmt.Sprintf("the program uses the result of %s at %s, which", v.Origin.Op, v.Origin.Source), read).Throw()
			}
			written[v] = true
		}
	})
}

// written lists the variables from outside the program that it changes.
func (p *Program) written() []*ipu.Variable {
	if p.writesOf != p.root {
		seen := map[*ipu.Variable]bool{}
		p.writesOf, p.writes = p.root, nil
		p.root.EachUse(func(u ipu.Use) {
			// A body's own results have the version 0, as nothing outside has ever seen them written.
			if v := u.Variable; u.Write && !seen[v] && (v.Class != ipu.Temporary || v.Version > 0) {
				seen[v], p.writes = true, append(p.writes, v)
			}
		})
	}
	return p.writes
}
