package cycles

import (
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/target"
)

// runSetup is the worker cycles before and after the loop that reduces one run.
const runSetup = 17

// ReduceRuns reduces some runs, of n elements in all, each to one value. A worker takes whole runs,
// unless it pays to cut them up among the workers and combine the pieces in a second vertex.
func ReduceRuns(t *target.Target, runs, n, width int, floatResult bool) int {
	const once = 5 // of runSetup, for a worker with several runs
	each := runSetup - once + layout.CeilDiv(n, runs*width)
	if !floatResult {
		each += 5
	}
	whole := once + layout.CeilDiv(runs, t.Workers)*each
	cut := runs * (runSetup + layout.CeilDiv(n, runs*width*t.Workers))
	return Launch + min(t.Workers*whole, t.Workers*cut+combineWorkers(t, runs))
}

// ReduceScattered reduces n single values, each from a tile of its own, to one. They are too narrow for
// the strided vertex, so the general one follows a pointer to each.
func ReduceScattered(t *target.Target, n int) int {
	const setup, each = 65, 16
	return Launch + min(t.Workers*(setup+each*n),
		t.Workers*(setup+each*layout.CeilDiv(n, t.Workers))+combineWorkers(t, 1))
}

// combineWorkers is the second vertex of a reduction whose runs were cut up among the workers.
func combineWorkers(t *target.Target, runs int) int {
	return Launch + t.Workers*layout.CeilDiv(runs, t.Workers)*(runSetup+t.Workers/2)
}

// ReduceRows reduces rows to one of the given number of outputs. It is the work of one worker; see Shared.
func ReduceRows(rows, outputs, width int) int { return layout.CeilDiv(outputs, width) * (rows + 11) }

// dispatch is what a compute set of vertices for single workers costs beyond Launch. It is derived:
// each stage of the reductions in poplibs' benchmarks takes about this much longer than its vertices' estimates.
const dispatch = 130

// Columns is the work of a tile that reduces blocks of rows, each to one row.
type Columns struct {
	Blocks, Rows, Cols int
	From               dtype.Type
	Adds               bool // sums go through the accumulators, which take two vectors at once
}

// Cycles shares whole groups of columns among the workers, so narrow blocks leave some idle. A long block's rows are
// then shared too, and a second vertex combines what the workers found.
func (c Columns) Cycles(t *target.Target) int {
	const leastToShare = 240 // elements, at which poplibs finds that sharing saves more than the second vertex costs
	vector := t.VectorWidth(c.From)
	group := vector
	if c.Adds {
		group *= 2
	}
	group = min(group, c.Cols)
	groups := c.Blocks * layout.CeilDiv(c.Cols, group)
	ways := min(t.Workers/groups, c.Rows/2)
	if ways < 2 || c.Rows*group <= leastToShare {
		vectors := layout.CeilDiv(groups, t.Workers) * layout.CeilDiv(group, vector)
		return strided(t, layout.CeilDiv(c.Blocks, t.Workers), vectors, c.Rows)
	}
	partialsVector := vector
	if c.Adds {
		partialsVector = t.VectorWidth(dtype.Float32)
	}
	return strided(t, 1, layout.CeilDiv(group, vector), layout.CeilDiv(c.Rows, ways)) +
		strided(t, 1, layout.CeilDiv(group, partialsVector), ways)
}

// strided is a compute set whose busiest worker runs some vertices, which take so many vectors down the rows in all.
func strided(t *target.Target, vertices, vectors, rows int) int {
	const vertexSetup, vectorSetup = 24, 6
	return Launch + dispatch + t.Workers*(vertices*vertexSetup+vectors*(vectorSetup+rows))
}

// Shared is the time for worker cycles that are shared evenly, after each worker's start.
func Shared(t *target.Target, work int) int {
	return Launch + t.Workers*(16+layout.CeilDiv(work, t.Workers))
}

// SumPartials makes n results of a matmul, each from so many partials. The accumulators take 128 bits
// in two loads. A single partial needs only a cast.
func SumPartials(t *target.Target, parts, n int, partials, result dtype.Type) int {
	if parts == 1 {
		return Cast(partials, result).Of(t, n)
	}
	store := 9
	if partials == dtype.Float32 {
		store = 7
	}
	if result == dtype.Float32 {
		store++
	}
	return Loop{
		Supervisor: 33, Setup: 20, Rate: Rate{Cycles: 2*parts + store, Elements: 2 * t.VectorWidth(partials)},
	}.Of(t, n)
}
