// Package cycles estimates how long a library vertex takes on its tile.
//
// The figures are those of poplibs' own estimators, not measurements. A worker's cycle lasts as
// many tile cycles as there are workers, and every function here returns tile cycles.
package cycles

import (
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/target"
)

// Launch is the control code that starts a vertex and waits for it, which the estimators leave out.
// It is derived: single vertices timed on a Bow take about this much longer than their estimates.
const Launch = 40

// Rate is so many worker cycles for each so many elements.
type Rate struct{ Cycles, Elements int }

// Rates are an op's inner loop for float32, float16 and the integers.
type Rates struct{ Float32, Float16, Integer Rate }

// Floats are rates for an op that has no integer form.
func Floats(cycles32, elements32, cycles16, elements16 int) Rates {
	return Rates{Float32: Rate{cycles32, elements32}, Float16: Rate{cycles16, elements16}}
}

// Uniform is one rate for every type.
func Uniform(cycles, elements int) Rates {
	return Floats(cycles, elements, cycles, elements).Integers(cycles, elements)
}

// Integers adds the rate for integers and bools.
func (r Rates) Integers(cycles, elements int) Rates {
	r.Integer = Rate{cycles, elements}
	return r
}

// For is the rate for one type.
func (r Rates) For(t dtype.Type) Rate {
	switch t {
	case dtype.Float32:
		return r.Float32
	case dtype.Float16:
		return r.Float16
	}
	return r.Integer
}

// Loop is a vertex that shares its elements among the workers.
type Loop struct {
	Supervisor int // tile cycles to start the workers
	Setup      int // worker cycles
	Rate
}

// Of is the time for n elements.
func (l Loop) Of(t *target.Target, n int) int {
	return Launch + l.Supervisor + t.Workers*(l.Setup+l.Cycles*layout.CeilDiv(layout.CeilDiv(n, t.Workers), l.Elements))
}

// Unary is an element-wise op of one operand.
func Unary(rate Rate, inPlace bool) Loop {
	if inPlace {
		return Loop{20, 55, rate}
	}
	return Loop{20, 17, rate}
}

// Binary is an element-wise op of several operands.
func Binary(rate Rate, t dtype.Type, inPlace, scalar bool) Loop {
	switch {
	case scalar:
		return Loop{11, 20, rate}
	case inPlace:
		return Loop{11, 58, rate}
	case t == dtype.Float32:
		return Loop{11, 29, rate}
	}
	return Loop{11, 26, rate}
}

// Cast converts between types.
func Cast(from, to dtype.Type) Loop {
	switch {
	case from == dtype.Float32 && to == dtype.Float16:
		return Loop{12, 38, Rate{2, 4}}
	case from == dtype.Float16 && to == dtype.Float32:
		return Loop{12, 38, Rate{1, 2}}
	}
	return Loop{12, 38, Rate{2, 1}}
}

// ScaledAdd is x += a·y.
func ScaledAdd(width int) Loop { return Loop{57, 21, Rate{3, width}} }

// Fill stores one value.
func Fill(width int) Loop { return Loop{0, 25, Rate{1, width}} }

// Random draws numbers. The published figure is for normal ones, and is assumed for the rest.
func Random(width int) Loop { return Loop{140, 0, Rate{4, width}} }

// Fixed costs, in tile cycles. Only SetSeed is published.
const (
	SetSeed   = 176
	SwapSeeds = 96
	CopyStart = 60
)

// Gather looks up rows of the given 32-bit words. A miss is an index whose row is on another tile.
func Gather(t *target.Target, hits, misses, words int) int {
	return Launch + t.Workers*(30+layout.CeilDiv(hits, t.Workers)*(19+2*layout.CeilDiv(words, 2))+8*layout.CeilDiv(misses, t.Workers))
}

// ScatterAdd adds to rows, counted as Gather does.
func ScatterAdd(t *target.Target, hits, misses, words int) int {
	return Launch + t.Workers*(36+layout.CeilDiv(hits, t.Workers)*(8+3*words)+5*layout.CeilDiv(misses, t.Workers))
}
