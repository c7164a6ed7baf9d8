package window

// Sampling says which inputs each output of a pool or a resize reads, along one dimension.
// Unlike an Axis, its windows need not be alike, or evenly spaced.
type Sampling struct {
	In, Out int
	Step    int // between the inputs of a window
	// WindowOf gives one output's window, without its padding.
	WindowOf func(output int) Window
}

// Window is so many inputs, from the first on.
type Window struct {
	First, Count int
	Weights      []float32 // of each input in a sum; nil for ones
	Divisor      int       // of the sum
}

// Covered is the stretch of the input that one output's window lies over.
func (s Sampling) Covered(output int) Span {
	w := s.WindowOf(output)
	if w.Count == 0 {
		return Span{}
	}
	return Span{w.First, w.First + (w.Count-1)*s.Step + 1}
}

// Reach is the stretch of the input that some outputs' windows lie over.
func (s Sampling) Reach(outputs Span) Span {
	var reach Span
	for output := outputs.Begin; output < outputs.End; output++ {
		reach = reach.And(s.Covered(output))
	}
	return reach
}

// And is the shortest span that holds both.
func (s Span) And(other Span) Span {
	switch {
	case s.Len() == 0:
		return other
	case other.Len() == 0:
		return s
	}
	return Span{min(s.Begin, other.Begin), max(s.End, other.End)}
}
