package kernel

import "frepl/ipu/window"

// tapRange is the taps along one axis that meet an input: so many, TapStep apart, from the first on.
type tapRange struct{ first, count int }

// outputClass is the taps that some pixels of the output use. The inside of an image is one class, and
// each edge and corner another. So padding needs neither a padded copy nor a test in the inner loop.
type outputClass [window.MaxAxes]tapRange

// axisPlace is one output along one axis: its class there, and its part of the offset of its window.
type axisPlace struct{ class, input int }

func classifyAxis(a window.Axis, inputStride int) (classes []tapRange, places []axisPlace) {
	index, at := map[tapRange]int{}, 0
	places = make([]axisPlace, a.Out)
	for output := range places {
		found := a.TapsOf(output)
		taps := tapRange{found.First, found.Count}
		if len(classes) == 0 || classes[at] != taps {
			var known bool
			at, known = index[taps]
			if !known {
				at, index[taps] = len(classes), len(classes)
				classes = append(classes, taps)
			}
		}
		places[output] = axisPlace{at, found.Input * inputStride}
	}
	return classes, places
}

// pixelBlock is the neighbouring pixels begin..end of the output, sorted by class.
type pixelBlock struct {
	begin, end int
	parts      []classRows
	tiles      int
	// passes is how often its tiles go through the weights. A tile at an edge skips some.
	passes float64
}

type classRows struct {
	class int
	rows  []windowRow
}

// classifyOutputs cuts the output into blocks of so many pixels.
func (c *convolver) classifyOutputs(height int) (classes []outputClass, blocks []pixelBlock) {
	var taps [window.MaxAxes][]tapRange
	var places [window.MaxAxes][]axisPlace
	for d, axis := range c.Axes {
		taps[d], places[d] = classifyAxis(axis, c.Input.Strides[inputField+d])
	}
	for _, z := range taps[0] {
		for _, y := range taps[1] {
			for _, x := range taps[2] {
				classes = append(classes, outputClass{z, y, x})
			}
		}
	}
	sorter := blockSorter{classes: classes, taps: c.taps(), byClass: make([][]windowRow, len(classes))}
	pixel := 0
	for image := range c.Input.Shape[inputBatch] {
		for _, z := range places[0] {
			for _, y := range places[1] {
				line := image*c.Input.Strides[inputBatch] + z.input + y.input
				class := (z.class*len(taps[1]) + y.class) * len(taps[2])
				for _, x := range places[2] {
					sorter.add(class+x.class, windowRow{line + x.input, pixel * c.products * c.cols})
					pixel++
					if sorter.count == height || pixel == c.pixels {
						blocks = append(blocks, sorter.block(pixel))
					}
				}
			}
		}
	}
	return classes, blocks
}

// blockSorter collects the pixels of one block after another.
type blockSorter struct {
	classes []outputClass
	taps    int // of the whole kernel
	byClass [][]windowRow
	present []int // the classes that have any
	count   int
}

func (s *blockSorter) add(class int, row windowRow) {
	if len(s.byClass[class]) == 0 {
		s.present = append(s.present, class)
	}
	s.byClass[class] = append(s.byClass[class], row)
	s.count++
}

func (s *blockSorter) block(end int) pixelBlock {
	b := pixelBlock{begin: end - s.count, end: end, parts: make([]classRows, len(s.present))}
	all := make([]windowRow, 0, s.count)
	for i, class := range s.present {
		rows, taps := s.byClass[class], s.classes[class]
		all = append(all, rows...)
		b.parts[i] = classRows{class, all[len(all)-len(rows):]}
		tiles := ceilDiv(len(rows), tileRows)
		b.tiles += tiles
		b.passes += float64(tiles*taps[0].count*taps[1].count*taps[2].count) / float64(max(1, s.taps))
		s.byClass[class] = rows[:0]
	}
	s.present, s.count = s.present[:0], 0
	return b
}
