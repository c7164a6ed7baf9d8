package kernel

import "frepl/ipu/window"

// tapRange is the taps along one axis that meet an input: so many, TapStep apart, from the first on.
type tapRange struct{ first, count int }

// outputClass is the pixels of the output that use the same taps. The inside of an image is one class, and
// each edge and corner another. So padding needs neither a padded copy nor a test in the inner loop.
type outputClass struct {
	taps [window.MaxAxes]tapRange
	rows []windowRow
}

// axisClass is an outputClass along one axis. Its rows' offsets are that axis's part.
type axisClass struct {
	taps tapRange
	rows []windowRow
}

func classifyAxis(a window.Axis, inputStride, outputStride int) []axisClass {
	var classes []axisClass
	index, at := map[tapRange]int{}, 0
	for output := range a.Out {
		found := a.TapsOf(output)
		taps := tapRange{found.First, found.Count}
		if len(classes) == 0 || classes[at].taps != taps {
			var known bool
			at, known = index[taps]
			if !known {
				at, index[taps] = len(classes), len(classes)
				classes = append(classes, axisClass{taps: taps})
			}
		}
		classes[at].rows = append(classes[at].rows, windowRow{found.Input * inputStride, output * outputStride})
	}
	return classes
}

func (c *convolver) classifyOutputs() []outputClass {
	var along [window.MaxAxes][]axisClass
	imageSize := c.products * c.cols
	for d := len(along) - 1; d >= 0; d-- {
		along[d] = classifyAxis(c.Axes[d], c.Input.Strides[inputField+d], imageSize)
		imageSize *= c.Axes[d].Out
	}
	images := make([]windowRow, c.Input.Shape[inputBatch])
	for i := range images {
		images[i] = windowRow{i * c.Input.Strides[inputBatch], i * imageSize}
	}
	var classes []outputClass
	for _, depth := range along[0] {
		planes := everySum(images, depth.rows)
		for _, height := range along[1] {
			lines := everySum(planes, height.rows)
			for _, width := range along[2] {
				taps := [...]tapRange{depth.taps, height.taps, width.taps}
				classes = append(classes, outputClass{taps, everySum(lines, width.rows)})
			}
		}
	}
	return classes
}

func everySum(outer, inner []windowRow) []windowRow {
	sums := make([]windowRow, 0, len(outer)*len(inner))
	for _, a := range outer {
		for _, b := range inner {
			sums = append(sums, windowRow{a.input + b.input, a.output + b.output})
		}
	}
	return sums
}

// tapWalk is the taps that a class and a slab have in common along one axis, as offsets into both operands.
type tapWalk struct {
	count                 int
	input, weights        int // of the first
	inputStep, weightStep int
}

func (w *tapWalk) at(i int) termRun {
	return termRun{input: w.input + i*w.inputStep, weights: w.weights + i*w.weightStep}
}

func (p *panel) walk(d int, class tapRange, slab window.Span) tapWalk {
	step := p.Axes[d].TapStep()
	skipped := ceilDiv(max(0, slab.Begin-class.first), step)
	before := min(class.count, ceilDiv(max(0, slab.End-class.first), step))
	inputStep := p.Axes[d].InputStep() * p.Input.Strides[inputField+d]
	return tapWalk{
		count: max(0, before-skipped), input: skipped * inputStep, inputStep: inputStep,
		weights:    (class.first + skipped*step - p.packed.Taps[d].Begin) * p.tapStrides[d],
		weightStep: step * p.tapStrides[d],
	}
}

// listRuns sets the tile's runs to the chains of some slabs, for one class of outputs.
func (p *panel) listRuns(t *windowTile, class *outputClass, slabs []Slab) {
	t.runs = t.runs[:0]
	for _, slab := range slabs {
		var along [window.MaxAxes]tapWalk
		for d := range along {
			along[d] = p.walk(d, class.taps[d], slab.Taps[d])
		}
		// A run goes along the channels of a block, or else along a row of taps.
		t.inputStep, t.weightStep = p.Input.Strides[inputChannels], p.channelStride
		if p.ChannelBlock == 1 {
			t.inputStep, t.weightStep = along[2].inputStep, along[2].weightStep
		}
		start := len(t.runs)
		t.runs = p.appendChain(t.runs, slab.Channels, &along)
		if len(t.runs) == start {
			t.runs = append(t.runs, termRun{})
		}
		t.runs[len(t.runs)-1].endsChain = true
	}
}

// appendChain adds the runs of one slab. Those of its later blocks of channels are the first block's, moved along.
func (p *panel) appendChain(runs []termRun, channels window.Span, along *[window.MaxAxes]tapWalk) []termRun {
	if channels.Len() == 0 {
		return runs
	}
	inputStride := p.Input.Strides[inputChannels]
	block := termRun{
		input: channels.Begin * inputStride, weights: (channels.Begin - p.packed.Channels.Begin) * p.channelStride,
		count: min(p.ChannelBlock, channels.Len()),
	}
	start := len(runs)
	for depth := range along[0].count {
		for height := range along[1].count {
			runs = p.appendRow(runs, block.plus(along[0].at(depth)).plus(along[1].at(height)), &along[2])
		}
	}
	first := runs[start:]
	for done := p.ChannelBlock; done < channels.Len(); done += p.ChannelBlock {
		runs = append(runs, first...)
		moved := runs[len(runs)-len(first):]
		for i := range moved {
			moved[i].input += done * inputStride
			moved[i].weights += done * p.channelStride
			if p.ChannelBlock > 1 {
				moved[i].count = min(p.ChannelBlock, channels.Len()-done)
			}
		}
	}
	return runs
}

// appendRow adds the runs of one row of taps, for one block of channels.
func (p *panel) appendRow(runs []termRun, block termRun, row *tapWalk) []termRun {
	tapsInRun := 1
	if p.ChannelBlock == 1 {
		tapsInRun = row.count
		if p.HalfPartials {
			tapsInRun = halfPass
		}
	}
	for tap := 0; tap < row.count; tap += tapsInRun {
		run := block.plus(row.at(tap))
		run.count *= min(tapsInRun, row.count-tap)
		runs = append(runs, run)
	}
	return runs
}
