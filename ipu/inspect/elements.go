package inspect

import (
	"slices"
	"sort"

	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// spansOf is the distinct elements under some views, in order.
func spansOf(list ...views.View) views.Spans {
	var spans views.Spans
	for _, view := range list {
		view.Footprint().Runs(spans.Add)
	}
	return spans.Merged()
}

// elementsOf finds the elements of a view that are among some merged spans, by their row-major indices in the view.
func elementsOf(view views.View, spans views.Spans) (found []profile.Interval) {
	if len(spans) == 0 {
		return nil
	}
	at := 0
	view.Runs(func(v *views.Variable, start, stride, count int) {
		last := start + (count-1)*stride
		first := sort.Search(len(spans), func(i int) bool {
			return spans[i].Variable.ID > v.ID || spans[i].Variable == v && spans[i].End > min(start, last)
		})
		var inRun []profile.Interval
		for _, span := range spans[first:] {
			if span.Variable != v || span.Begin > max(start, last) {
				break
			}
			if steps := stepsWithin(span, start, stride, count); steps.Len() > 0 {
				inRun = append(inRun, profile.Interval{Begin: at + steps.Begin, End: at + steps.End})
			}
		}
		if stride < 0 {
			slices.Reverse(inRun)
		}
		for _, interval := range inRun {
			found = profile.AppendInterval(found, interval)
		}
		at += count
	})
	return found
}

// stepsWithin is the values of i for which start + i × stride lies in a span, which the run must touch.
func stepsWithin(span views.Span, start, stride, count int) profile.Interval {
	from, to := span.Begin-start, span.End-start
	switch {
	case stride == 0:
		return profile.Interval{End: count}
	case stride < 0:
		from, to, stride = 1-to, 1-from, -stride
	}
	return profile.Interval{Begin: (max(from, 0) + stride - 1) / stride, End: min((to+stride-1)/stride, count)}
}
