package sparse

import (
	"math"
	"strconv"

	"frepl/core/graph"
	"frepl/core/optim"
	"frepl/core/sparse/buckets"
	"frepl/internal/fault"
	"frepl/ipu"
)

// partition deals blocks into the buckets, or says why they do not go in.
func (w *Weights) partition(positions []buckets.Position) *buckets.Pattern {
	const roundingError = 1e-12
	l, elements := w.plan.Layer, len(positions)*w.plan.Block*w.plan.Block
	if density := l.Density(elements); density > l.MaxDensity*(1+roundingError) {
		err := w.Values.Blame(fault.New("the pattern stores %d elements, a density of %s, "+
			"but %s was planned for a maxDensity of %s",
			elements, roundedUp(density), w.Values.Name, roundedUp(l.MaxDensity)))
		allowed := int(l.MaxDensity * (1 + roundingError) * float64(l.Rows*l.Cols))
		area := l.BlockSize * l.BlockSize
		if area == 1 {
			err.WithFix("keep at most %d, or declare it with maxDensity: %s", allowed, roundedUp(density)).Throw()
		}
		err.WithNote("a block with any element is stored whole").
			WithFix("keep at most %d of its %d blocks, or declare it with maxDensity: %s",
				allowed/area, elements/area, roundedUp(density)).Throw()
	}
	pattern, leftOver := w.plan.Partition(positions)
	if pattern == nil {
		w.Values.Blame(fault.New("the pattern overflows the buckets of %s: it is so uneven that %d of its %d "+
			"elements find no room",
			w.Values.Name, leftOver*elements/len(positions), elements)).
			WithFix("spread it more evenly, or declare the matrix with a maxDensity above %s",
				roundedUp(l.MaxDensity)).Throw()
	}
	return pattern
}

// roundedUp shows a density in three digits that are sure to be enough.
func roundedUp(density float64) string {
	const slack = 1e-9
	unit := math.Pow(10, math.Floor(math.Log10(density))-2)
	return strconv.FormatFloat(math.Ceil(density/unit-slack)*unit, 'g', 3, 64)
}

// storeWords is a host write to every replica. Without data, the words are never made.
func storeWords(t *graph.Tensor, words func() []uint32) {
	t.Graph.NoteWrite(t.View.Variable(), true)
	if !t.Graph.Session.NoRun {
		data := words()
		for replica := range t.Graph.Target.Replicas {
			t.Graph.Device.Store(t.View, replica, data)
		}
	}
}

// ReplacePattern writes the meta-info, and moves whatever else is in bucket order along with it, but not the values.
func (w *Weights) ReplacePattern(pattern *buckets.Pattern) {
	g, old := w.Values.Graph, w.Pattern
	ipu.Set(g.Device, &w.Pattern, pattern)
	storeWords(w.meta, pattern.Meta)
	storeWords(w.spill, func() []uint32 { return pattern.Spill })
	if w.transposedMeta != nil {
		storeWords(w.transposedMeta, pattern.TransposedMeta)
	}
	main := g.OpenBody
	for main.Parent != nil {
		main = main.Parent
	}
	for _, t := range append(w.moments(), main.Grads[w.Values]) {
		for replica := 0; t != nil && replica < g.Target.Replicas && t.WhyUnavailable(replica) == nil; replica++ {
			g.Device.Store(t.View, replica, pattern.Carry(g.Device.Load(t.View, replica), old))
		}
	}
}

func (w *Weights) setPattern(source Source) {
	w.liveGraph().RequireOutsideBody("set the pattern between runs of the body")
	w.setBlocks(source.blocks(w.plan.Layer))
}

func (w *Weights) setBlocks(positions []buckets.Position, values []uint32) {
	w.ReplacePattern(w.partition(positions))
	storeWords(w.Values, func() []uint32 { return w.Pattern.Pack(values) })
}

// moments are adamUpdate's variables, which are in bucket order as the values are.
func (w *Weights) moments() []*graph.Tensor { return optim.Moments(w.Values) }
