package kernel

import "frepl/ipu/window"

// tapWalk is the taps that a class and a slab have in common along one axis, as offsets into both operands.
type tapWalk struct {
	count                 int
	input, weights        int // of the first
	inputStep, weightStep int
}

// moved is a run that starts at the walk's i-th tap instead.
func (w *tapWalk) moved(run termRun, i int) termRun {
	run.input += w.input + i*w.inputStep
	run.weights += w.weights + i*w.weightStep
	return run
}

func (c *convolver) walk(d int, class tapRange, slab window.Span) tapWalk {
	step := c.Axes[d].TapStep()
	skipped := ceilDiv(max(0, slab.Begin-class.first), step)
	before := min(class.count, ceilDiv(max(0, slab.End-class.first), step))
	inputStep := c.Axes[d].InputStep() * c.Input.Strides[inputField+d]
	return tapWalk{
		count: max(0, before-skipped), input: skipped * inputStep, inputStep: inputStep,
		weights: (class.first + skipped*step) * c.tapStrides[d], weightStep: step * c.tapStrides[d],
	}
}

// listRuns lists the chains of some slabs, for one class of outputs. It reuses the memory of runs.
func (c *convolver) listRuns(runs []termRun, class *outputClass, slabs []orderedSlab) []termRun {
	runs = runs[:0]
	for _, slab := range slabs {
		var along [window.MaxAxes]tapWalk
		for d := range along {
			along[d] = c.walk(d, class[d], slab.Taps[d])
		}
		start := len(runs)
		runs = c.appendChain(runs, slab.Channels, &along)
		if len(runs) == start {
			runs = append(runs, termRun{})
		}
		runs[len(runs)-1].chainEnd = slab.end
	}
	return runs
}

// appendChain adds the runs of one slab.
func (c *convolver) appendChain(runs []termRun, channels window.Span, along *[window.MaxAxes]tapWalk) []termRun {
	inputStride := c.Input.Strides[inputChannels]
	for channel := channels.Begin; channel < channels.End; channel += c.ChannelBlock {
		block := termRun{
			input: channel * inputStride, weights: channel * c.channelStride,
			inputStep: inputStride, weightStep: c.channelStride, count: min(c.ChannelBlock, channels.End-channel),
		}
		for depth := range along[0].count {
			for height := range along[1].count {
				runs = c.appendRow(runs, along[1].moved(along[0].moved(block, depth), height), &along[2])
			}
		}
	}
	return runs
}

// appendRow adds the runs of one row of taps, for one block of channels. A run goes along the channels,
// or if there is only one along the taps.
func (c *convolver) appendRow(runs []termRun, block termRun, row *tapWalk) []termRun {
	tapsInRun := 1
	if c.ChannelBlock == 1 || block.count == 1 && !c.HalfPartials {
		tapsInRun, block.inputStep, block.weightStep = row.count, row.inputStep, row.weightStep
		if c.HalfPartials {
			tapsInRun = halfPass
		}
	}
	for tap := 0; tap < row.count; tap += tapsInRun {
		run := row.moved(block, tap)
		run.count *= min(tapsInRun, row.count-tap)
		// Float16 partials are rounded after each run, so those stay apart.
		if len(runs) == 0 || c.HalfPartials || !runs[len(runs)-1].absorb(&run) {
			runs = append(runs, run)
		}
	}
	return runs
}

// absorb lengthens a run by the next, if their terms are evenly spaced together.
func (r *termRun) absorb(next *termRun) bool {
	if r.then != chainGoesOn {
		return false
	}
	inputStep, weightStep := r.inputStep, r.weightStep
	if r.count == 1 {
		inputStep, weightStep = next.input-r.input, next.weights-r.weights
	}
	follows := next.input == r.input+r.count*inputStep && next.weights == r.weights+r.count*weightStep
	if !follows || next.count > 1 && (next.inputStep != inputStep || next.weightStep != weightStep) {
		return false
	}
	r.inputStep, r.weightStep, r.count = inputStep, weightStep, r.count+next.count
	return true
}
