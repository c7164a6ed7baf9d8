package memory

import (
	"slices"

	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// blockSteps is the length of the blocks in which a timeline's peaks are kept, so that a new line
// costs the blocks that it changes and not the whole program.
const blockSteps = 128

type peaks struct {
	blocks []block
	peak   layout.Vector
	stale  bool
}

// block sums up some positions, relative to the bytes that are live as it begins.
type block struct {
	intervals []*interval // that start or end here, or once did
	net, top  layout.Vector
	stale     bool
}

// invalidate notes that the bytes live at a position have changed.
func (p *peaks) invalidate(position int) {
	if position/blockSteps == len(p.blocks) {
		p.blocks = append(p.blocks, block{})
	}
	p.blocks[position/blockSteps].stale = true
	p.stale = true
}

// register lists an interval in the block of a position at which it starts or ends.
func (p *peaks) register(life *interval, position int) {
	b := &p.blocks[position/blockSteps]
	b.intervals = append(b.intervals, life)
}

// level is bytes by tile, and the highest that each has been.
type level struct{ now, top []int }

func (l level) reset() {
	clear(l.now)
	clear(l.top)
}

func (l level) raise(by layout.Vector, factor int) {
	now, top := l.now[by.First:][:len(by.Values)], l.top[by.First:][:len(by.Values)]
	for i, n := range by.Values {
		now[i] += n * factor
		top[i] = max(top[i], now[i])
	}
}

// spike raises the level for a moment.
func (l level) spike(by layout.Vector) {
	now, top := l.now[by.First:][:len(by.Values)], l.top[by.First:][:len(by.Values)]
	for i, n := range by.Values {
		top[i] = max(top[i], now[i]+n)
	}
}

func trimmed(values []int) layout.Vector {
	first := max(0, slices.IndexFunc(values, func(n int) bool { return n != 0 }))
	for len(values) > first && values[len(values)-1] == 0 {
		values = values[:len(values)-1]
	}
	return layout.Vector{First: first, Values: slices.Clone(values[first:])}
}

// highest is the most bytes of temporaries that are live at once on each tile.
func (t *Timeline) highest() layout.Vector {
	if !t.stale {
		return t.peak
	}
	l := t.analysis.scratch
	for i := range t.blocks {
		if t.blocks[i].stale {
			t.sumBlock(i, l)
		}
	}
	l.reset()
	for i := range t.blocks {
		l.spike(t.blocks[i].top)
		t.blocks[i].net.AddTo(l.now, 1)
	}
	t.peak, t.stale = trimmed(l.top), false
	return t.peak
}

func (t *Timeline) sumBlock(index int, l level) {
	b, first := &t.blocks[index], index*blockSteps
	var starts, ends [blockSteps][]*views.Variable
	for _, life := range b.intervals {
		if !life.removed && life.start/blockSteps == index {
			starts[life.start-first] = append(starts[life.start-first], life.variable)
		}
		if !life.removed && life.end/blockSteps == index {
			ends[life.end-first] = append(ends[life.end-first], life.variable)
		}
	}
	l.reset()
	for i, s := range t.Steps[first:min(first+blockSteps, len(t.Steps))] {
		for _, v := range starts[i] {
			l.raise(v.Layout().Counts(), v.DType.Size())
		}
		l.spike(s.Cost.Buffers)
		for _, v := range ends[i] {
			v.Layout().Counts().AddTo(l.now, -v.DType.Size())
		}
	}
	b.net, b.top, b.stale = trimmed(l.now), trimmed(l.top), false
}

// eachInterval visits every life, in the order of their starts.
func (t *Timeline) eachInterval(visit func(*interval)) {
	for index, b := range t.blocks {
		for _, life := range b.intervals {
			if !life.removed && life.start/blockSteps == index {
				visit(life)
			}
		}
	}
}
