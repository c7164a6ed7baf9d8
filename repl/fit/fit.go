// Package fit searches for the quickest way to spread a model over IPUs that fits their memory.
//
// A subject is a chain of blocks: the layers of an ONNX model, or the stages of a script's fr.pipeline. A Setup puts
// the blocks on IPUs and chooses the options, and the subject writes it out as a script. One or two probes, with all
// blocks on one IPU, give an estimate for every setup. The most promising is built, the estimates are corrected by what
// that build measured, and so on. Estimates only choose what to build: every figure in a Result is a build's.
//
// Start at Model and Script, then search.go. estimate.go and split.go judge setups, and calibration.go learns.
package fit

import (
	"context"

	"frepl/core"
	"frepl/ipu"
	"frepl/ipu/profile"
	"frepl/repl/notebook"
)

// Session is what a search needs of the notebook.
type Session struct {
	// Build runs cells on a new engine without data, showing nothing and writing no file.
	Build func(ctx context.Context, cells []notebook.Cell, memos ipu.Memos) (*core.Engine, error)
	// Announce says what is being built now.
	Announce func(task string)
}

// Machine is the IPUs to fill. A count of 0 was not given.
type Machine struct {
	Chip           profile.Target // its IPUs and replicas are ignored
	IPUs, Replicas int
}

// Settings are the choices that hold for all IPUs.
type Settings struct {
	IPUs         int  `json:"ipus"`
	Replicas     int  `json:"replicas"`
	MicroBatch   int  `json:"microBatch,omitempty"` // 0 for a script, whose own it stays
	MicroBatches int  `json:"microBatches"`
	Recompute    bool `json:"recompute"`
	// RecomputeLast extends Recompute to the last stage, which has no stashes and so may not need it.
	RecomputeLast bool   `json:"recomputeLastStage"`
	State         string `json:"state,omitempty"` // of the optimiser
	Sharded       bool   `json:"sharded"`
	OverlapIO     bool   `json:"overlapIo"`
}

// Setup is one way to run the subject.
type Setup struct {
	Settings
	// Placement is each block's IPU. Proportions is each IPU's availableMemoryProportion.
	// A script as it was written has no proportions.
	Placement   []int     `json:"-"`
	Proportions []float64 `json:"availableMemoryProportion,omitempty"`
}

// Stage is the blocks that follow each other on one IPU.
type Stage struct {
	IPU    int      `json:"ipu"`
	Blocks []string `json:"blocks"`
}

// Plan is a setup that has been built.
type Plan struct {
	Fits             bool    `json:"fits"`
	SamplesPerSecond float64 `json:"samplesPerSecond"`
	Samples          int     `json:"samples"` // in one run, over all replicas
	FullestTile      int     `json:"fullestTileBytes"`
	Setup
	Stages    []Stage `json:"stages"`
	AsWritten bool    `json:"asWritten,omitempty"`
	// Script is all of a model's plan. For a script it is what goes above the user's code, and Ending goes below.
	Script   string `json:"script"`
	Ending   string `json:"ending,omitempty"`
	PopTorch string `json:"poptorch"`

	// Cells is the whole program.
	Cells    []notebook.Cell `json:"-"`
	obstacle Obstacle
}

// Obstacle is what fills the fullest tile of a plan.
type Obstacle struct {
	IPU         int      `json:"ipu"`
	Blocks      []string `json:"blocks"`
	Variables   int      `json:"variableBytes"`
	Temporaries int      `json:"temporaryBytes"`
	Code        int      `json:"codeBytes"`
	Largest     string   `json:"largest"` // the name of the largest tensor on the tile
	LargestSize int      `json:"largestBytes"`
}

// Result is what a search found.
type Result struct {
	// Plans has those that fit, the quickest first, and then the others, the nearest to fitting first.
	Plans []Plan `json:"plans"`
	// If none fits, Obstacle is the first plan's, and Larger is a plan that fits more IPUs, if one was found.
	Obstacle *Obstacle `json:"obstacle,omitempty"`
	Larger   *Plan     `json:"larger,omitempty"`
	Notes    []string  `json:"notes,omitempty"`

	title     string
	chip      profile.Target
	trains    bool
	isScript  bool
	mostTried int // IPUs, in the search for Larger
}

// Fits reports whether the first plan does.
func (r *Result) Fits() bool { return r.Plans[0].Fits }

// IsScript reports whether the plans are of the user's own cells, and not of a model.
func (r *Result) IsScript() bool { return r.isScript }

// stagesOf groups the blocks of a placement.
func stagesOf(placement []int, blocks []block) []Stage {
	var stages []Stage
	for i, on := range placement {
		if i == 0 || on != placement[i-1] {
			stages = append(stages, Stage{IPU: on})
		}
		last := &stages[len(stages)-1]
		last.Blocks = append(last.Blocks, blocks[i].name)
	}
	return stages
}
