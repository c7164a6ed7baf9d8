package viz

import (
	"cmp"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// ruler names the stretches of a program under a chart of its steps.
type ruler []stretch

type stretch struct {
	names      []string // of one family
	first, end int      // columns
	runs       int      // of each step, or 0 if they differ
}

// add notes the next step, and the columns in which it is drawn.
func (r *ruler) add(place profile.Place, runs, first, end int) {
	frame, _, _ := strings.Cut(place.Scope, "/")
	name := cmp.Or(frame, place.Op)
	if place.Backward {
		name = "backward"
	}
	if len(*r) > 0 {
		if last := &(*r)[len(*r)-1]; unnumbered(last.names[0]) == unnumbered(name) {
			if last.end = end; last.names[len(last.names)-1] != name {
				last.names = append(last.names, name)
			}
			if last.runs != runs {
				last.runs = 0
			}
			return
		}
	}
	*r = append(*r, stretch{[]string{name}, first, end, runs})
}

// line gives the longest stretches their names first.
func (r ruler) line(width int) text.Line {
	largestFirst(r, func(s stretch) int { return s.end - s.first })
	labels, taken := make([]text.Line, width), make([]bool, width+1)
	for _, s := range r {
		if s.first >= width || taken[s.first] || s.names[0] == "" {
			continue
		}
		label := text.Dim.Line("╵" + familyName(s.names, func(name string) string { return name }))
		if s.runs > 1 {
			label = text.Join(label, text.Dim.Linef(" (%s runs)", units.Exact(s.runs)))
		}
		if end := s.first + label.Width(); end <= width && !slices.Contains(taken[s.first:end+1], true) {
			labels[s.first] = label
			copy(taken[s.first:], slices.Repeat([]bool{true}, label.Width()+1))
		}
	}
	var named text.Line
	for column, label := range labels {
		if label != nil {
			named = named.Place(column, label, width)
		}
	}
	return named
}
