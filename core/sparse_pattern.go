package core

import (
	"math"
	"strconv"

	"frepl/core/sparse"
	"frepl/internal/fault"
)

// partition deals blocks into the buckets, or says why they do not go in.
func (w *SparseWeights) partition(positions []sparse.Position) *sparse.Pattern {
	const roundingError = 1e-12
	l, elements := w.plan.Layer, len(positions)*w.plan.Block*w.plan.Block
	if density := l.Density(elements); density > l.MaxDensity*(1+roundingError) {
		err := w.values.blame(fault.New("the pattern stores %d elements, a density of %s, but %s was planned for a maxDensity of %s", elements, roundedUp(density), w.values.name, roundedUp(l.MaxDensity)))
		allowed, area := int(l.MaxDensity*(1+roundingError)*float64(l.Rows*l.Cols)), l.BlockSize*l.BlockSize
		if area == 1 {
			err.WithFix("keep at most %d, or declare it with maxDensity: %s", allowed, roundedUp(density)).Throw()
		}
		err.WithNote("a block with any element is stored whole").
			WithFix("keep at most %d of its %d blocks, or declare it with maxDensity: %s", allowed/area, elements/area, roundedUp(density)).Throw()
	}
	pattern, leftOver := w.plan.Partition(positions)
	if pattern == nil {
		w.values.blame(fault.New("the pattern overflows the buckets of %s: it is so uneven that %d of its %d elements find no room", w.values.name, leftOver*elements/len(positions), elements)).
			WithFix("spread it more evenly, or declare the matrix with a maxDensity above %s", roundedUp(l.MaxDensity)).Throw()
	}
	return pattern
}

// roundedUp shows a density in three digits that are sure to be enough.
func roundedUp(density float64) string {
	const slack = 1e-9
	unit := math.Pow(10, math.Floor(math.Log10(density))-2)
	return strconv.FormatFloat(math.Ceil(density/unit-slack)*unit, 'g', 3, 64)
}

// store is a host write to every replica. Without data, the words are never made.
func store(t *Tensor, words func() []uint32) {
	if t.g.noteWrite(t.view.Variable()); !t.g.config.NoRun {
		data := words()
		for replica := range t.g.Target.Replicas {
			t.g.device.Store(t.view, replica, data)
		}
	}
}

// replacePattern writes the meta-info, and moves whatever else is in bucket order along with it, but not the values.
func (w *SparseWeights) replacePattern(pattern *sparse.Pattern) {
	g, old := w.values.g, w.pattern
	g.device.OnUndo(func() { w.pattern = old })
	w.pattern = pattern
	store(w.meta, pattern.Meta)
	store(w.spill, func() []uint32 { return pattern.Spill })
	if w.transposedMeta != nil {
		store(w.transposedMeta, pattern.TransposedMeta)
	}
	main := g.body
	for main.parent != nil {
		main = main.parent
	}
	for _, t := range append(w.moments(), main.grads[w.values]) {
		for replica := 0; t != nil && replica < g.Target.Replicas && t.unavailable(replica) == nil; replica++ {
			g.device.Store(t.view, replica, pattern.Carry(g.device.Load(t.view, replica), old))
		}
	}
}

func (w *SparseWeights) setPattern(source SparseSource) {
	w.graph()
	w.setBlocks(source.blocks(w.plan.Layer))
}

func (w *SparseWeights) setBlocks(positions []sparse.Position, values []uint32) {
	w.replacePattern(w.partition(positions))
	store(w.values, func() []uint32 { return w.pattern.Pack(values) })
}

// moments are adamUpdate's variables, which are in bucket order as the values are.
func (w *SparseWeights) moments() []*Tensor {
	if state, known := w.values.g.adam[w.values]; known {
		return []*Tensor{state.momentum, state.variance}
	}
	return nil
}
