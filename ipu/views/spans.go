package views

import (
	"cmp"
	"slices"
)

// Span is the elements Begin to End of one variable.
type Span struct {
	Variable   *Variable
	Begin, End int
}

// Len is the number of elements.
func (s Span) Len() int { return s.End - s.Begin }

// Spans is a set of elements. Until it is merged, an element may be in it twice.
type Spans []Span

// Add adds count elements of a variable: start, start+stride, …
func (all *Spans) Add(v *Variable, start, stride, count int) {
	if stride > 1 {
		for i := range count {
			all.Add(v, start+i*stride, 1, 1)
		}
		return
	}
	end := start + 1 + (count-1)*stride
	if n := len(*all); n > 0 {
		if last := &(*all)[n-1]; last.Variable == v && start >= last.Begin && start <= last.End {
			last.End = max(last.End, end)
			return
		}
	}
	*all = append(*all, Span{v, start, end})
}

// AddRepeated is Add for spans that mostly repeat. It merges the list whenever that is full, which keeps it short.
func (all *Spans) AddRepeated(v *Variable, start, count int) {
	const worthMerging = 64
	if n := len(*all); n == cap(*all) && n >= worthMerging {
		*all = all.Merged()
		*all = slices.Grow(*all, 3*len(*all))
	}
	all.Add(v, start, 1, count)
}

func compareSpans(a, b Span) int { return cmp.Or(a.Variable.ID-b.Variable.ID, a.Begin-b.Begin) }

// Merged sorts the spans and joins those that touch, in place.
func (all Spans) Merged() Spans {
	slices.SortFunc(all, compareSpans)
	out := all[:0]
	for _, s := range all {
		out.Add(s.Variable, s.Begin, 1, s.Len())
	}
	return out
}

// Intersection is the elements that are in both sets. It reorders them.
func (all Spans) Intersection(other Spans) (both Spans) {
	for a, b := all.Merged(), other.Merged(); len(a) > 0 && len(b) > 0; {
		common := Span{a[0].Variable, max(a[0].Begin, b[0].Begin), min(a[0].End, b[0].End)}
		if a[0].Variable == b[0].Variable && common.Len() > 0 {
			both = append(both, common)
		}
		if cmp.Or(a[0].Variable.ID-b[0].Variable.ID, a[0].End-b[0].End) < 0 {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}

// EachOwner visits the bytes of the distinct elements by the tile that holds them. A tile may come up often.
func (all Spans) EachOwner(visit func(owner, bytes int)) {
	for _, s := range all.Merged() {
		size := s.Variable.DType.Size()
		s.Variable.Layout().Walk(s.Begin, 1, s.Len(), func(owner, _, count int) { visit(owner, count*size) })
	}
}

// Overlap finds two of the views that share an element, or one that repeats it.
func Overlap(list []View) (first, second int, variable *Variable, element int, found bool) {
	type owned struct {
		Span
		view int
	}
	var all []owned
	for i, view := range list {
		view.Runs(func(v *Variable, start, stride, count int) {
			if stride == 1 {
				all = append(all, owned{Span{v, start, start + count}, i})
				return
			}
			for j := range count {
				all = append(all, owned{Span{v, start + j*stride, start + j*stride + 1}, i})
			}
		})
	}
	slices.SortStableFunc(all, func(a, b owned) int { return compareSpans(a.Span, b.Span) })
	for i := 1; i < len(all); i++ {
		if a, b := all[i-1], all[i]; a.Variable == b.Variable && b.Begin < a.End {
			return min(a.view, b.view), max(a.view, b.view), b.Variable, b.Begin, true
		}
	}
	return 0, 0, nil, 0, false
}
