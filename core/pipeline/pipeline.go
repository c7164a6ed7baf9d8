// Package pipeline lowers fr.pipeline to ordinary programs.
//
// Each stage is recorded once, as a function, and so is its gradient. These are the pipeline's phases: the forward
// stages in order, then the backward ones in reverse. In cycle c, phase p works on micro batch c − p. A cycle calls
// its active phases, and then copies what they made to the next ones. The cycles in which all are active are one
// loop; those that fill and drain the pipeline are written out. Start reading at Build.
package pipeline

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/optim"
	"frepl/core/program"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// StageFunc builds a stage from what the one before it returned.
type StageFunc = func(api.Opaque) api.Nested

// Stage is a function, or a function and its IPU.
type Stage struct {
	api.Union
	Run    StageFunc
	Placed *PlacedStage
}

// PlacedStage is a stage that may name its IPU.
type PlacedStage struct {
	Run StageFunc `json:"run" need:"yes"`
	IPU *int      `json:"ipu"`
}

// Options is the options of fr.pipeline.
type Options struct {
	MicroBatches int              `json:"microBatches" need:"yes"`
	Optimizer    *optim.Optimizer `json:"optimizer"`
	Recompute    bool             `json:"recompute"`
	OverlapIO    bool             `json:"overlapIo"`
}

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return []api.Decl{{
		Name: "fr.pipeline", Params: "stages, options", Func: Build,
		Doc: "A program that takes `microBatches` micro batches through the stages, which work at the same time. " +
			"A stage is a " +
			"function or {run, ipu}; stage i is on IPU i by default, " +
			"and gets what the stage before it returned. With an " +
			"`optimizer`, the last returns a scalar loss, and a run ends with one update by the mean gradient. With " +
			"`recompute`, a stage stashes only its input and its checkpoints. " +
			"`overlapIo` moves the streams' data while the stages compute.",
		Example: `const w = fr.variable("w", {shape: [], init: 3}); ` +
			`fr.pipeline([() => w * w], {microBatches: 4, optimizer: fr.optim.sgd({lr: 0.25})}).run(); w`,
	}}
}

// builder is one pipeline while it is being lowered.
type builder struct {
	Options
	g      *graph.Graph
	stages []*stage
	since  int // the last variable from before the pipeline

	start   []*ipu.Program    // the steps before the first cycle
	lasting []*views.Variable // temporaries that pass values from one phase or cycle to another

	trained      []*graph.Tensor // in the order of their declaring
	accumulators map[*graph.Tensor]*graph.Tensor
}

// Build records the stages, and returns the program that runs them.
func Build(g *graph.Graph, given []Stage, o Options) *program.Program {
	graph.AtLeast("microBatches", o.MicroBatches, 1)
	if len(given) == 0 {
		fault.New("needs at least one stage").Throw()
	}
	b := &builder{Options: o, g: g, since: g.LastVariable(), accumulators: map[*graph.Tensor]*graph.Tensor{}}
	b.place(given)
	var handed api.Nested
	for _, s := range b.stages {
		handed = s.record(handed)
		g.AddStage(ipu.Stage{Name: s.span(), IPU: s.ipu, Borrows: s.borrowed()})
	}
	b.requireOrderKept()
	if b.trains() {
		b.recordBackward()
	}
	cycles := b.schedule(b.phases())
	steps := slices.Concat(b.start, cycles)
	if b.trains() {
		steps = append(steps, g.Parent(ipu.Block, "update", g.RecordBody("", b.update)))
	}
	b.remember()
	return program.New(g, g.Body("pipeline", steps, b.since))
}

func (b *builder) trains() bool { return b.Optimizer != nil }

// place gives each stage its IPU. Neighbours on one IPU cannot work at the same time, so they become one stage.
func (b *builder) place(given []Stage) {
	ipus := b.g.Target.Tiles / b.g.Target.TilesPerIPU
	for i, s := range given {
		run, on := s.Run, i
		if s.Placed != nil {
			run = s.Placed.Run
			if s.Placed.IPU != nil {
				on = *s.Placed.IPU
			}
		}
		if on < 0 || on >= ipus {
			fault.New("stage %d is on IPU %d, but a replica has %d, numbered from 0", i, on, ipus).
				WithFix("give the stage as {ipu, run}, or give a replica more IPUs, as with --ipus %d --replicas 1",
					max(on, ipus)+1).Throw()
		}
		if n := len(b.stages); n == 0 || b.stages[n-1].ipu != on {
			b.stages = append(b.stages, &stage{builder: b, index: n, number: i, ipu: on})
		}
		last := b.stages[len(b.stages)-1]
		last.runs = append(last.runs, run)
	}
}

// tilesOf splits an IPU into the tiles that compute and those that move the streams' data.
func (b *builder) tilesOf(ipu int) (compute, io layout.Range) {
	const ioTiles = 32 // the fewest that PopART takes
	each, aside := b.g.Target.TilesPerIPU, 0
	if b.OverlapIO {
		aside = min(ioTiles, each/2)
	}
	begin, end := ipu*each, (ipu+1)*each
	return layout.Range{Begin: begin, End: end - aside}, layout.Range{Begin: end - aside, End: end}
}

// keep notes that a temporary outlasts the phase that makes it, and returns it.
func (b *builder) keep(t *graph.Tensor) *graph.Tensor {
	t.View.EachVariable(func(v *views.Variable) { b.lasting = append(b.lasting, v) })
	return t
}

// atStart records steps that run once, before the first cycle.
func (b *builder) atStart(build func()) { b.start = append(b.start, b.g.RecordSteps(build)...) }
