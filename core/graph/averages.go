package graph

import (
	"math"
	"slices"

	"frepl/ipu/views"
)

// `sum += loss` and `mean += 0.1 * (w - mean)` both write a value that depends on w. The first is a part of a
// loss, whose gradient must not be lost. The second is a moving average, which no gradient is meant to pass.
// They differ in the share of its old value that the variable keeps, so sums and multiples track those shares.

// term says that a tensor is weight × variable, plus something else. The weight is NaN if the device holds it.
type term struct {
	variable *views.Variable
	weight   float64
}

// mostTerms is more than any moving average has.
const mostTerms = 4

func (t *Tensor) linearTerms() []term {
	if t.IsImmediate() {
		return nil
	}
	if v := t.View.Variable(); v != nil && t.Graph.isVariable(v) {
		return []term{{v, 1}}
	}
	return t.terms
}

// AddsMultiple notes that factor × input is a term of t, and returns t.
func (t *Tensor) AddsMultiple(input *Tensor, factor float64) *Tensor {
	if t.Graph.OffTape || input.Len() != t.Len() {
		return t
	}
	for _, added := range input.linearTerms() {
		i := slices.IndexFunc(t.terms, func(known term) bool { return known.variable == added.variable })
		if i >= 0 {
			t.terms[i].weight += factor * added.weight
		} else if len(t.terms) < mostTerms {
			t.terms = append(t.terms, term{added.variable, factor * added.weight})
		}
	}
	return t
}

// AsFactor is t's value for AddsMultiple, if t is a number or a scalar that no gradient goes to.
func (t *Tensor) AsFactor() (factor float64, ok bool) {
	if t.IsImmediate() {
		return t.DType().Number(t.Word), true
	}
	return math.NaN(), t.Len() == 1 && (t.Tape == nil || t.madeOfScalarVariables())
}

// madeOfScalarVariables holds for 1 − beta, where beta requires grad only because that is the default.
func (t *Tensor) madeOfScalarVariables() bool {
	return !slices.ContainsFunc(t.Tape.Edges, func(e Edge) bool { return e.Input.Tape != nil || e.Input.Len() != 1 })
}

// ShareOf is the weight of the variable v among t's terms.
func (t *Tensor) ShareOf(v *Tensor) float64 {
	for _, known := range t.linearTerms() {
		if known.variable == v.View.Variable() {
			return known.weight
		}
	}
	return 0
}

// Update is Assign for a write after which target is kept × its old value, plus a part that comes from source.
// With a share between 0 and 1, in this write or just before it, that is a moving average and loses no path.
func (g *Graph) Update(target, source *Tensor, kept float64, emit func()) {
	v := target.View.Variable()
	if v == nil || !g.isVariable(v) {
		g.Assign(target, source, emit)
		return
	}
	decayedAt, decayed := g.OpenBody.decayed[v]
	switch {
	case isFraction(kept):
		emit()
		setEntry(g, &g.OpenBody.decayed, v, v.Version)
	case kept == 1 && decayed && decayedAt == v.Version:
		emit()
	default:
		g.Assign(target, source, emit)
	}
}

func isFraction(x float64) bool { return math.IsNaN(x) || 0 < x && x < 1 }
