package profile

import "strings"

// Exploration is a whole graph, for the explorer to ask about. It holds only until the graph next changes.
// One that is made from a saved profile has no functions, here or in its timelines and supersteps.
type Exploration struct {
	Title     string
	Profile   *Profile
	Schedule  Schedule
	Timelines []Timeline
	Tensors   []Stored // those that are always live, or have a name

	// Chosen is the tensor to open on, if any.
	Chosen *Explored
	// Quote gives the code at "file:line", or "".
	Quote func(source string) string

	Liveness  func(tile int) Liveness         // without its Moments
	Addresses func(tile int) TileMap          // in the program that reaches highest
	Tensor    func(id int) Explored           // id is that of a Stored
	Vertices  func(step, tile int) []Vertices // step indexes Schedule.Steps
}

// Timeline is the supersteps of a program that runs on its own, with each loop and branch written out once.
// A position indexes its Steps.
type Timeline struct {
	Program string
	Steps   []int     // index Schedule.Steps
	Turns   []float64 // by position, of the counted loops round it; nil for a saved profile

	Temporaries func(position int) []int        // bytes, by tile
	Levels      func(tile int) []int            // bytes of temporaries, by position
	Held        func(tile, position int) []Held // the tensors and buffers in memory
	Addresses   func(tile int) TileMap
}

// Explored is a tensor, and what the supersteps do with its elements.
type Explored struct {
	Tensor
	IDs   []int // of the storage under it
	Steps []int // that read or write that storage, in the order of Schedule.Steps
	Reads []int // those of them that read it
	// ReadBy lists, in order, the elements that a tile's vertices read in a superstep.
	ReadBy func(step, tile int) []Interval
}

// Saved is what can be explored of a saved profile, which has figures for whole steps and for tiles at their peaks.
func Saved(p *Profile) *Exploration {
	code := map[string]string{}
	for _, line := range p.Lines {
		code[line.Source] = line.Code
	}
	e := &Exploration{Profile: p, Quote: func(source string) string { return code[source] }}
	for i, v := range p.Variables {
		e.Tensors = append(e.Tensors, Stored{
			Place: Place{Source: v.Source}, ID: i + 1, Name: v.Name, Category: "variables", DType: v.DType,
			Shape: v.Shape, Bytes: v.Bytes, Tiles: v.Tiles, Layout: v.Layout, LayoutSource: v.LayoutSource,
		})
	}
	e.Schedule = savedSchedule(p.Steps)
	e.Timelines = []Timeline{{Program: "all steps", Steps: e.Schedule.Order}}
	return e
}

// savedSchedule joins a profile's steps, each of which is one phase, into supersteps again.
func savedSchedule(steps []Step) (schedule Schedule) {
	for _, step := range steps {
		place := Place{Scope: step.Scope, Op: step.Op, Source: step.Source, Backward: step.Backward}
		place.Stage = strings.TrimPrefix(strings.TrimPrefix(step.Name, place.Path()), "/")
		last := len(schedule.Steps) - 1
		if last < 0 || schedule.Steps[last].Place != place || schedule.Steps[last].Runs != step.Count {
			last++
			schedule.Steps = append(schedule.Steps, Superstep{Place: place, Index: last, Runs: step.Count, Work: &Work{}})
			schedule.Order = append(schedule.Order, last)
		}
		work, runs := schedule.Steps[last].Work, max(step.Count, 1)
		work.Cycles += step.Cycles / runs
		work.Phases = append(work.Phases, Phase{
			Kind: step.Kind, Cycles: step.Cycles / runs, OddCycles: step.Cycles % runs,
			Flops: step.Flops / runs, OddFlops: step.Flops % runs, Bytes: step.Bytes / runs,
		})
	}
	return schedule
}
