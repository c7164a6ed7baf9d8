package views

// stepAlong is the variable of v's first element, and the distance in it to the next element along a dimension.
// It is 0 if there is no such element in that variable.
func (v View) stepAlong(dim int) (*Variable, int) {
	if v.Shape[dim] < 2 || v.Len() == 0 {
		return nil, 0
	}
	if variable := v.Variable(); variable != nil {
		return variable, v.strides[dim]
	}
	next := 1
	for _, size := range v.Shape[dim+1:] {
		next *= size
	}
	variable, first := v.Locate(0)
	if other, second := v.Locate(next); other == variable {
		return variable, max(second-first, first-second)
	}
	return nil, 0
}

// StoredAlong reports whether the tiles keep neighbours along a dimension side by side, so that a vertex can load
// them as one vector. That is not always the variable's own order, since a planner may have asked for another.
func (v View) StoredAlong(dim int) bool {
	variable, step := v.stepAlong(dim)
	return variable != nil && step == max(1, variable.Placement().Reason.InnerStride)
}

// InnermostDim is the dimension along which v's elements follow each other in their variable, or -1 if none is.
func (v View) InnermostDim() int {
	for dim := len(v.Shape) - 1; dim >= 0; dim-- {
		if _, step := v.stepAlong(dim); step == 1 {
			return dim
		}
	}
	return -1
}
