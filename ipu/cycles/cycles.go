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
		return Loop{Supervisor: 20, Setup: 55, Rate: rate}
	}
	return Loop{Supervisor: 20, Setup: 17, Rate: rate}
}

// Binary is an element-wise op of several operands.
func Binary(rate Rate, t dtype.Type, inPlace, scalar bool) Loop {
	switch {
	case scalar:
		return Loop{Supervisor: 11, Setup: 20, Rate: rate}
	case inPlace:
		return Loop{Supervisor: 11, Setup: 58, Rate: rate}
	case t == dtype.Float32:
		return Loop{Supervisor: 11, Setup: 29, Rate: rate}
	}
	return Loop{Supervisor: 11, Setup: 26, Rate: rate}
}

// Cast converts between types.
func Cast(from, to dtype.Type) Loop {
	switch {
	case from == dtype.Float32 && to == dtype.Float16:
		return Loop{Supervisor: 12, Setup: 38, Rate: Rate{Cycles: 2, Elements: 4}}
	case from == dtype.Float16 && to == dtype.Float32:
		return Loop{Supervisor: 12, Setup: 38, Rate: Rate{Cycles: 1, Elements: 2}}
	case from == dtype.Float16 && to.IsFloat8():
		return Loop{Supervisor: 12, Setup: 38, Rate: Rate{Cycles: 2, Elements: 8}}
	case from.IsFloat8() && to == dtype.Float16:
		return Loop{Supervisor: 12, Setup: 38, Rate: Rate{Cycles: 1, Elements: 4}}
	case from.IsFloat8() && to.IsFloat8():
		return Loop{Supervisor: 12, Setup: 24, Rate: Rate{Cycles: 13, Elements: 8}}
	}
	return Loop{Supervisor: 12, Setup: 38, Rate: Rate{Cycles: 2, Elements: 1}}
}

// ScaledAdd is x += a·y.
func ScaledAdd(width int) Loop {
	return Loop{Supervisor: 57, Setup: 21, Rate: Rate{Cycles: 3, Elements: width}}
}

// Fill stores one value.
func Fill(width int) Loop {
	return Loop{Supervisor: 0, Setup: 25, Rate: Rate{Cycles: 1, Elements: width}}
}

// Fixed costs, in tile cycles. Only SetSeed is published.
const (
	SetSeed   = 176
	SwapSeeds = 96
	CopyStart = 60
)

// Gather looks up rows of the given 32-bit words. A miss is an index whose row is on another tile.
func Gather(t *target.Target, hits, misses, words int) int {
	const setup, eachMiss = 30, 8
	eachHit := 19 + 2*layout.CeilDiv(words, 2)
	busiest := layout.CeilDiv(hits, t.Workers)*eachHit + layout.CeilDiv(misses, t.Workers)*eachMiss
	return Launch + t.Workers*(setup+busiest)
}

// ScatterAdd adds to rows, counted as Gather does. Two indices may name the same row, so the workers cannot share them
// out: one takes them all, as in the release of poplibs whose benchmarks are published.
func ScatterAdd(t *target.Target, hits, misses, words int) int {
	const setup, eachMiss = 36, 5
	if hits+misses == 1 {
		words = layout.CeilDiv(words, t.Workers) // they can share a single row
	}
	eachHit := 8 + 3*words
	return Launch + t.Workers*(setup+hits*eachHit+misses*eachMiss)
}
