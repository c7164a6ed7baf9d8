package kernel

// windowTile is a block of a convolution's outputs, small enough to stay in registers: up to tileRows pixels
// by up to tileCols columns. Each output is a sum of chains, and each chain is some runs of terms. The first
// chain starts at the output's value if the tile resumes, and all others at zero.
// Unfinished sums wait on a stack, so the output is written only once.
type windowTile struct {
	input, weights, output []float32
	stack                  []float32
	rows                   []windowRow
	runs                   []termRun // the last one pauses or finishes
	cols                   int
	resumes                bool
	// The assembly prefetches the weights that later tiles need. It starts so many bytes after the first weight,
	// and moves on by aheadStep for each term.
	ahead, aheadStep int
}

// stackSlot is the room for one tile's sums.
const stackSlot = tileRows * maxTileCols

// windowRow says where one pixel's window starts, and where its outputs go.
type windowRow struct{ input, output int }

// termRun is so many evenly spaced terms. Its input is counted from the start of a row's window.
type termRun struct {
	input, weights        int
	inputStep, weightStep int
	count                 int
	chainEnd
}

// chainEnd says what becomes of a chain. First so many sums are taken off the stack, and added to it.
type chainEnd struct {
	then      int
	top, adds int // top is the words on the stack before that
}

// What follows a run.
const (
	chainGoesOn   = iota
	chainWaits    // on the stack, for the next chain
	chainPauses   // the same, but the next chain is left to another call
	chainFinishes // in the output
)

// convolveTileGo multiplies one input by the weights of all the columns.
func convolveTileGo(t *windowTile) { t.computeInGo(0) }

// depthwiseTileGo multiplies each column's own input by its weight.
func depthwiseTileGo(t *windowTile) { t.computeInGo(1) }

func (t *windowTile) computeInGo(colStride int) {
	var storage [maxTileCols]float32
	chains := storage[:t.cols]
	for i, row := range t.rows {
		output := t.output[row.output:][:t.cols]
		if t.resumes {
			copy(chains, output)
		}
		for _, run := range t.runs {
			for k := range run.count {
				input := t.input[row.input+run.input+k*run.inputStep:]
				for col, weight := range t.weights[run.weights+k*run.weightStep:][:t.cols] {
					chains[col] = fma(input[col*colStride], weight, chains[col])
				}
			}
			if run.then == chainGoesOn {
				continue
			}
			top := run.top + i*t.cols
			for range run.adds {
				top -= stackSlot
				addGo(chains, chains, t.stack[top:])
			}
			if run.then == chainFinishes {
				copy(output, chains)
			} else {
				copy(t.stack[top:], chains)
			}
			clear(chains)
		}
	}
}
