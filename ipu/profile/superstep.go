package profile

import "frepl/ipu/reason"

// Stored is one piece of storage on the tiles: a variable, a constant or an op's result.
type Stored struct {
	Place
	ID       int
	Name     string
	Category string // "variables", "constants" or "temporaries"
	DType    string
	Shape    []int
	Bytes    int // on all tiles
	Tiles    int // that hold a part
	// Layout and LayoutSource are those of the choice that it goes back to. If it only took its layout
	// from an operand, LaidOutAs is the user's name, if any, for the tensor for which the choice was made.
	Layout, LayoutSource, LaidOutAs string
	LayoutKind                      reason.Kind
}

// Superstep is a sync, an exchange and a compute phase, as far as it needs them.
type Superstep struct {
	Place
	Index int // in Schedule.Steps; only an Exploration sets it
	Runs  int
	*Work
	// Uses lists what it reads and writes, and Transfers who sends what to whom in one run.
	// They hold only until the graph next changes.
	Uses      func() []Use
	Transfers func(visit func(id, from, to, bytes int))
	// Charges shares its runs out among the calls that led to it. It may be nil, and holds as long as Uses does.
	Charges func() []Charge
}

// Charge is some of a superstep's runs, with the scope and the calls of the user's functions that they ran under.
type Charge struct {
	Scope   string
	Callers []string // the innermost first
	Runs    int
}

// Use is what a superstep does to one piece of storage.
type Use struct {
	Stored
	Read, Write bool
}

// Work is one run of a superstep. Those that are alike share one.
type Work struct {
	Phases []Phase
	Cycles int
	// PeakFlops is the most that one tile can do in a cycle, in the operands' dtype.
	PeakFlops int
	// TileBytes is the most that one tile needs for what the step receives and writes.
	TileBytes int
	Messages  int // sent and received, which is a measure of how long Transfers takes
}

// Phase is a part of a superstep that is all of one kind. It lasts as long as its slowest tile.
type Phase struct {
	Kind                 Kind
	Cycles, Flops, Bytes int
	// Where runs differ, the figures are their mean, rounded down. These are what that leaves out of all the runs.
	OddCycles, OddFlops int
	Busy                PerTile // cycles, in a compute or an exchange phase
	Sent, Received      PerTile // bytes; a multicast counts once at its sender
	// Involved is the IPUs that take part. The others do not wait for it. Nil stands for all of them.
	Involved []TileSpan
}

// PerTile is a number for each of some neighbouring tiles, and zero for the others.
type PerTile struct {
	First  int
	Values []int
}

// Schedule is a graph's supersteps.
type Schedule struct {
	Steps []Superstep
	// Order indexes Steps as the programs list them, main first. A step that is recomputed comes twice.
	Order   []int
	Waiting string // the stream that main waits for, if any
	Elapsed Cycles // as in Profile
	Lanes   []Lane // for each IPU
	// Throughput is as in Profile.
	Throughput *Throughput
}

// Liveness is one tile's memory over the supersteps of the program in which it peaks.
type Liveness struct {
	Tile    int
	Program string
	Moments []Moment
	Peak    int    // indexes Moments
	Held    []Held // at the peak
}

// Moment is the bytes of temporaries that are live on a tile during one superstep.
type Moment struct {
	Place
	Results, Gradients, Buffers int
}

// Held is one tensor's share of a tile.
type Held struct {
	Stored
	Here        int
	Buffer      bool // it is no tensor, but what the step receives or has yet to send
	Working     bool // a product's partials, or its buffer
	ForBackward bool // a forward result that a gradient has yet to read
	Recomputed  bool // it was made under fr.recompute, or a pipeline's recompute
	MadeAgain   bool // by the second run of that
	Stashed     bool // in a pipeline's ring buffer
}
