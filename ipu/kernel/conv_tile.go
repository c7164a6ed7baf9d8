package kernel

// windowTile is a block of a convolution's outputs, small enough to stay in registers: up to tileRows pixels
// by up to tileCols columns. Each output is some chains of runs of terms. The first chain starts at zero, or at
// the output's value if the tile resumes. It then replaces the output, or is added to it. The other chains
// start at zero and are added.
type windowTile struct {
	input, weights, output []float32
	rows                   []windowRow
	runs                   []termRun // the last one ends a chain
	inputStep, weightStep  int       // between the terms of a run
	cols                   int
	resumes                bool
	adds                   bool // the routines overwrite it
	runsLeft               int  //nolint:unused // a counter for the assembly, which has no register left
}

// windowRow says where one pixel's window starts, and where its outputs go.
type windowRow struct{ input, output int }

// termRun is so many evenly spaced terms. Its input is counted from the start of a row's window.
type termRun struct {
	input, weights, count int
	endsChain             bool
}

func (r termRun) plus(offsets termRun) termRun {
	r.input += offsets.input
	r.weights += offsets.weights
	return r
}

// convolveTileGo multiplies one input by the weights of all the columns.
func convolveTileGo(t *windowTile) { t.computeInGo(0) }

// depthwiseTileGo multiplies each column's own input by its weight.
func depthwiseTileGo(t *windowTile) { t.computeInGo(1) }

func (t *windowTile) computeInGo(colStride int) {
	var storage [maxTileCols]float32
	chains := storage[:t.cols]
	for _, row := range t.rows {
		output, adds := t.output[row.output:][:t.cols], t.adds
		if t.resumes {
			copy(chains, output)
		}
		for _, run := range t.runs {
			for k := range run.count {
				input := t.input[row.input+run.input+k*t.inputStep:]
				for col, weight := range t.weights[run.weights+k*t.weightStep:][:t.cols] {
					chains[col] = fma(input[col*colStride], weight, chains[col])
				}
			}
			if run.endsChain {
				if adds {
					addGo(chains, chains, output)
				}
				copy(output, chains)
				clear(chains)
				adds = true
			}
		}
	}
}
