package kernel

// stagedSum adds up arrays as the stages of a reduction over tiles do. Each stage adds runs of neighbouring
// totals, in ascending order.
type stagedSum struct {
	level level
	pool  *Pool
	// term computes one of the arrays that the first stage adds.
	term func(index int, into []float32)
	// halfPartials rounds a total after each addition.
	halfPartials, nanOnOverflow bool
}

// compute adds the terms from first on, in stages with the given fan-ins.
func (s *stagedSum) compute(total []float32, first int, fanIns []int) {
	if len(fanIns) == 0 {
		s.term(first, total)
		return
	}
	earlier, fanIn := fanIns[:len(fanIns)-1], fanIns[len(fanIns)-1]
	s.compute(total, first, earlier)
	if fanIn == 1 {
		return
	}
	termsEach := 1
	for _, n := range earlier {
		termsEach *= n
	}
	space := workspaces.Get().(*workspace)
	defer workspaces.Put(space)
	more := reserve(&space.a, len(total))[:len(total)]
	for i := 1; i < fanIn; i++ {
		s.compute(more, first+i*termsEach, earlier)
		s.add(total, more)
	}
}

func (s *stagedSum) add(total, more []float32) {
	s.pool.For(len(total), copyGrain, func(_, begin, end int) {
		piece := total[begin:end]
		s.level.add(piece, piece, more[begin:end])
		if s.halfPartials {
			s.level.roundHalf(piece, halfOverflow(s.nanOnOverflow))
		}
	})
}
