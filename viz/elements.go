package viz

import (
	"fmt"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/units"
)

// Elements describes some of a tensor's elements: as a slice, "[32:48, 8:16]", if they fill one.
func Elements(shape []int, runs []profile.Interval) string {
	count := sumOf(runs, profile.Interval.Len)
	switch {
	case count == 0:
		return "none"
	case count == elements(shape):
		return "all"
	}
	least, most := bounds(shape, runs)
	volume := 1
	slices := make([]string, len(shape))
	for dim := range shape {
		volume *= most[dim] - least[dim] + 1
		slices[dim] = fmt.Sprintf("%d:%d", least[dim], most[dim]+1)
		if least[dim] == most[dim] {
			slices[dim] = fmt.Sprint(least[dim])
		}
	}
	box := "[" + strings.Join(slices, ", ") + "]"
	switch {
	case volume == count:
		return box
	case len(runs) == 1:
		return units.Shape(IndexOf(shape, runs[0].Begin)) + " to " + units.Shape(IndexOf(shape, runs[0].End-1))
	}
	return units.Exact(count) + " of " + box
}

// bounds is the least and the greatest index, in each dimension, of some runs of elements.
func bounds(shape []int, runs []profile.Interval) (least, most []int) {
	least, most = IndexOf(shape, runs[0].Begin), IndexOf(shape, runs[0].Begin)
	for _, run := range runs {
		first, last := IndexOf(shape, run.Begin), IndexOf(shape, run.End-1)
		wraps := false // a run that steps on in one dimension passes both ends of all later ones
		for dim := range shape {
			low, high := first[dim], last[dim]
			if wraps {
				low, high = 0, shape[dim]-1
			}
			wraps = wraps || low != high
			least[dim], most[dim] = min(least[dim], low), max(most[dim], high)
		}
	}
	return least, most
}

// IndexOf turns a position in row-major order into an index for each dimension.
func IndexOf(shape []int, position int) []int {
	index := make([]int, len(shape))
	for dim := len(shape) - 1; dim >= 0; dim-- {
		index[dim] = position % shape[dim]
		position /= shape[dim]
	}
	return index
}
