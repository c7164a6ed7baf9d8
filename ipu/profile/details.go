package profile

// Summary is the few figures that are cheap enough to take after every cell.
type Summary struct {
	Steps        int
	Cycles       int // elapsed
	StepCycles   int // as if no two steps ran at the same time
	Samples      int // counted so far, over all replicas
	FullestTile  int
	FullestBytes int // that tile's peak
	Capacity     int
	Overflow     Overfull
}

// Tensor describes one tensor and where it lies.
type Tensor struct {
	Name         string // a variable's name, or else the op that made it
	Source       string
	Shape        []int
	DType        string
	Kind         string // "variable", "constant", "result" or "view"
	Bytes        int    // of its distinct elements
	Layout       string // empty if it has none yet
	LayoutSource string
	TileBytes    []int  // per tile; nil without a layout
	Unavailable  string // why it has no values now (pending, made in a body, --no-run), with the cure; else empty

	// TileOf and At take a row-major index. TileOf is nil without a layout, and At when Unavailable.
	// They hold only until the graph next changes.
	TileOf func(index int) int
	At     func(index int) float64
	// ReplicasThatDiffer lists those with other values than At gives. It may be nil.
	ReplicasThatDiffer func() []int
	// ElementsOn lists the elements that a tile holds, in order. It is nil without a layout, or for a vast broadcast.
	ElementsOn func(tile int) []Interval
}

// Interval is the elements from Begin up to, but without, End, in row-major order.
type Interval struct{ Begin, End int }

// Len is the number of elements.
func (i Interval) Len() int { return i.End - i.Begin }

// AppendInterval adds to a list in order, and joins intervals that touch.
func AppendInterval(list []Interval, next Interval) []Interval {
	if last := len(list) - 1; last >= 0 && list[last].End == next.Begin {
		list[last].End = next.End
		return list
	}
	return append(list, next)
}

// Tile lists what one tile holds at its peak.
type Tile struct {
	Index    int
	PeakStep string // the name of the step where the peak falls; empty if nothing is temporary
	PeakAt   string // that step's source
	Holdings []Holding
}

// Holding is one tensor's share of a tile, or a step's buffer for what it receives.
type Holding struct {
	Name         string
	Type         string // equal for tensors of one dtype and shape
	Category     string // "variables", "constants" or "temporaries"
	Source       string
	Layout       string
	LayoutSource string
	Bytes        int
}

// Node is a program, as a tree. Its leaves are supersteps, which have Steps.
type Node struct {
	Type     string // the program class: "Sequence", "Repeat", "Execute", "Copy", …
	Label    string // a program's or block's name, a loop's count ("×17"), a stream's name, a stage ("max")
	Op       string // on a leaf, as in Step
	Scope    string
	Source   string
	Call     int  // leaves that one call of an op made share a number
	Backward bool // made by backward()
	Waiting  bool // main waits here for a stream
	Repeats  int  // of a Repeat
	// Steps are the figures of all the runs of a superstep, which may come at several places. Those share a StepID.
	Steps    []Step
	StepID   int
	Children []Node
}
