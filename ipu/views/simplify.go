package views

// Views of views would cost more and more to walk. So a view that is nested deeply, or that is a small
// part of many, is replaced as it is made by a plain list of its runs.
const (
	// mostLayers is the depth at which a view is listed.
	mostLayers = 8
	// mostLeaves is the number of parts beyond which a slice is listed, if it has fewer runs than that.
	mostLeaves = 16
	// mostRuns bounds a list, and with that the time and memory of making a view.
	mostRuns = 1 << 12
)

// nesting says how involved a source is.
type nesting struct {
	depth   int // of the composites between it and its variables
	leaves  int // the windows on variables that a walk over all of it would meet
	triedAt int // the depth at which it had too many runs to list
}

func (n *nesting) nested() nesting  { return *n }
func (n *nesting) noteTooManyRuns() { n.triedAt = n.depth }

// simplified is v, as a list of runs if it is nested deeply.
func (v View) simplified() View {
	n := v.source.nested()
	// Waiting for twice the depth keeps the failed attempts from adding up.
	if n.depth < max(mostLayers, 2*n.triedAt) {
		return v
	}
	if listed, ok := v.listed(mostRuns); ok {
		return listed
	}
	if composite, ok := v.source.(interface{ noteTooManyRuns() }); ok {
		composite.noteTooManyRuns()
	}
	return v
}

// narrowed is a slice, without the many parts of its source that it has no element of.
func (v View) narrowed() View {
	if leaves := v.source.nested().leaves; leaves > mostLeaves {
		if listed, ok := v.listed(min(leaves/2, mostRuns)); ok {
			return listed
		}
	}
	return v
}

// listed is v as one concatenation of windows on variables, unless that takes more than limit parts.
func (v View) listed(limit int) (View, bool) {
	var parts []View
	add := func(variable *Variable, start, stride, count int) {
		n := len(parts)
		if n > limit || n > 0 && parts[n-1].extend(variable, start, stride, count) {
			return
		}
		parts = append(parts, View{[]int{count}, v.DType, variable, start, []int{stride}})
	}
	// A walk cannot be stopped, so it goes in stretches, which grow for as long as they add few parts.
	for done, stretch := 0, 16; done < v.Len() && len(parts) <= limit; {
		before, count := len(parts), min(stretch, v.Len()-done)
		v.runsOf(done, count, add)
		done += count
		if len(parts) <= before+2 {
			stretch *= 2
		}
	}
	if len(parts) == 0 || len(parts) > limit {
		return View{}, false
	}
	return join(parts, 0).Reshape(v.Shape...), true
}

// extend lengthens a window of one dimension by a run, if the run carries it on.
func (v *View) extend(variable *Variable, start, stride, count int) bool {
	step := v.strides[0]
	if v.Shape[0] == 1 {
		step = start - v.offset
	}
	if v.source != variable || step < 0 || start != v.offset+v.Shape[0]*step || count > 1 && stride != step {
		return false
	}
	v.Shape[0] += count
	v.strides[0] = step
	return true
}
