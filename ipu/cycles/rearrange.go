package cycles

import "frepl/ipu/dtype"

// Transpose regroups a tile's elements, so that another dimension is the innermost.
// The rates are those of poplibs' vertices, for blocks of 16 × 16.
func Transpose(of dtype.Type) Loop {
	if of.Size() == 4 {
		return Loop{Supervisor: 20, Setup: 35, Rate: Rate{Cycles: 7, Elements: 4}}
	}
	return Loop{Supervisor: 20, Setup: 47, Rate: Rate{Cycles: 6, Elements: 16}}
}

// Slice copies a slice that is chosen as the program runs, out of a tensor or into it. The figures are poplibs'.
func Slice(width int) Loop {
	return Loop{Supervisor: 25, Setup: 63, Rate: Rate{Cycles: 2, Elements: width}}
}

// Reorder moves a tile's elements one by one, as where rows that are not whole vectors have to be padded.
// The rate is what poplibs' planner charges for that, and no transposition is slower.
func Reorder(of dtype.Type) Loop {
	loop := Transpose(of)
	if of.Size() < 4 {
		loop.Rate = Rate{Cycles: 5, Elements: 4}
	}
	return loop
}
