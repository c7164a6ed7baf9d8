package views

// ElementSet is a growing set of elements. It looks at single elements only for views that share a variable.
type ElementSet struct{ of map[*Variable]*elementsOf }

// elementsOf is a set's part of one variable.
type elementsOf struct {
	pending []View         // not yet marked
	marked  map[int]uint64 // a bit for each element, 64 to an entry
}

// Add adds the elements of some views.
func (s *ElementSet) Add(list ...View) {
	if s.of == nil {
		s.of = map[*Variable]*elementsOf{}
	}
	for _, view := range list {
		view.EachVariable(func(v *Variable) {
			if s.of[v] == nil {
				s.of[v] = &elementsOf{marked: map[int]uint64{}}
			}
			s.of[v].pending = append(s.of[v].pending, view)
		})
	}
}

// Meets reports whether a view has an element of the set.
func (s *ElementSet) Meets(view View) (meets bool) {
	view.EachVariable(func(v *Variable) {
		have := s.of[v]
		if have == nil || meets {
			return
		}
		if view.IsWhole() {
			meets = true
			return
		}
		for _, added := range have.pending {
			added.eachWord(v, func(word int, bits uint64) { have.marked[word] |= bits })
		}
		have.pending = nil
		view.eachWord(v, func(word int, bits uint64) { meets = meets || have.marked[word]&bits != 0 })
	})
	return meets
}

// eachWord visits the elements that v has of one variable, as bits of 64-bit words.
func (v View) eachWord(of *Variable, visit func(word int, bits uint64)) {
	const wordBits = 64
	v.Footprint().Runs(func(variable *Variable, at, stride, count int) {
		for variable == of && count > 0 {
			n := 1
			if stride == 1 {
				n = min(count, wordBits-at%wordBits)
			}
			visit(at/wordBits, ^uint64(0)>>(wordBits-n)<<(at%wordBits))
			at, count = at+n*stride, count-n
		}
	})
}
