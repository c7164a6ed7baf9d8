package profile

// MaxTraced is how many supersteps a trace gives one by one. It bounds the trace of a long loop.
const MaxTraced = 10_000

// Run is one superstep as it ran. Its phases have a Count above 1 where it stands for many runs.
type Run struct {
	Call   int   // as in Node
	Within *Span // nil in main itself
	Phases []Step
	// Slices say when each IPU was in each phase. Without them, each run follows the one before.
	Slices []Slice
}

// Span is one entry into a named program, a block, a branch, a loop or a turn of one.
// The runs inside it share the pointer.
type Span struct {
	Name, Source string
	Within       *Span
}
