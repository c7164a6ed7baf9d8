package drift

import (
	"cmp"
	"math"
	"slices"

	"frepl/ipu/dtype"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

const (
	// leastTolerance is twenty times the error of one rounding to float16, so that a long chain of ops stays within it.
	leastTolerance = 0.01
	// mostLost is the share of an update that rounding may take away.
	mostLost = 0.5
)

// toleranceOf is the error that is expected of data that has passed through a type.
func toleranceOf(t dtype.Type) float64 {
	if t.IsNarrowFloat() {
		return max(math.Ldexp(1, -t.FractionBits()), leastTolerance)
	}
	return leastTolerance
}

// judge keeps a step's float32 results as twins, and notes the first run in which one is too far from the real result.
func (w *Watcher) judge(o *outcome, results []result) {
	s, inherited := o.step, twin{tolerance: leastTolerance}
	for _, u := range s.Uses {
		inherited.tolerance = max(inherited.tolerance, toleranceOf(u.Variable.DType))
		if t := w.twins[u.Variable]; t != nil && u.Read {
			inherited.tolerance = max(inherited.tolerance, t.tolerance)
			inherited.flushed = cmp.Or(t.flushed, inherited.flushed)
		}
	}
	for _, r := range results {
		v := r.variable
		t := &twin{wide: r.wide, narrow: slices.Clone(w.device.Words(v, 0)), tolerance: inherited.tolerance}
		t.flushed, w.twins[v] = inherited.flushed, t
		if !v.DType.IsFloat() {
			continue
		}
		diff := differenceOf(t.narrow, t.wide, v.DType)
		describe := func(kind profile.DriftKind, among tally) profile.Departure {
			d := diff.departure(kind, among, v, t)
			d.Run, d.NarrowPartials = w.device.Counts.Of(s).Runs+1, s.Set != nil && s.Set.Saturates
			return d
		}
		if diff.flushed.count > 0 {
			t.flushed = &flush{s, describe(profile.Underflow, diff.flushed)}
		}
		if o.departure != nil {
			continue
		}
		switch size := diff.relative(); {
		case diff.overflowed.count > 0:
			w.depart(o, describe(profile.Overflow, diff.overflowed))
		case diff.broken.count > 0 && inherited.flushed != nil: // such as the log of a zero that should be tiny
			o.origin = inherited.flushed.step
			w.depart(o, inherited.flushed.departure)
		case size > t.tolerance && 2*diff.tiny.squares > diff.all.squares:
			w.depart(o, describe(profile.Underflow, diff.tiny))
		case size > t.tolerance:
			w.depart(o, describe(profile.Rounding, cmp.Or(diff.broken, diff.all)))
		case r.wideBefore != nil && (s.Set == nil || !s.Set.RoundsStochastically()) && lostShare(r, t) > mostLost:
			lost := describe(profile.LostUpdate, diff.all)
			lost.Error, lost.Tolerance = lostShare(r, t), mostLost
			w.depart(o, lost)
		default:
			o.worst = max(o.worst, size)
		}
	}
}

func number(word uint32) float64 { return float64(math.Float32frombits(word)) }

// tally is some elements' errors.
type tally struct {
	count   int
	squares float64
	worstAt int
	worst   float64
}

func (t *tally) add(at int, err float64) {
	if t.count == 0 || err > t.worst {
		t.worstAt, t.worst = at, err
	}
	t.count++
	t.squares += err * err
}

// difference is how a result departs from its twin.
type difference struct {
	all        tally // of the elements that differ
	overflowed tally // the twin is past the type's range
	tiny       tally // the twin is below the type's normal range
	flushed    tally // tiny, and zero in the result
	broken     tally // not finite, although the twin is

	squares, largest float64 // of the twin
}

// limitsOf is the smallest normal value of a float type, and its largest.
func limitsOf(t dtype.Type) (smallest, largest float64) {
	_, largest = t.Range()
	if t.IsNarrowFloat() {
		_, smallest = t.Smallest()
	}
	return smallest, largest
}

func differenceOf(narrow, wide []uint32, t dtype.Type) (d difference) {
	smallest, largest := limitsOf(t)
	for i := range narrow {
		got, want := number(narrow[i]), number(wide[i])
		size := math.Abs(want)
		if !(size <= math.MaxFloat32) { // float32 has no better answer
			if math.IsInf(want, 0) && math.Abs(got) == largest && t.IsNarrowFloat() {
				d.overflowed.add(i, size)
			}
			continue
		}
		d.squares += want * want
		d.largest = max(d.largest, size)
		err := math.Abs(got - want)
		if err == 0 {
			continue
		}
		isBroken := !(err <= math.MaxFloat64)
		switch {
		case size > largest*(1+leastTolerance) || size > largest && isBroken:
			d.overflowed.add(i, size)
		case isBroken:
			d.broken.add(i, size)
		case size < smallest && math.Abs(got) <= smallest:
			d.tiny.add(i, err)
			if got == 0 {
				d.flushed.add(i, err)
			}
		}
		if isBroken {
			err = math.Inf(1)
		}
		d.all.add(i, err)
	}
	return d
}

// relative is the size of the error over that of the twin.
func (d difference) relative() float64 {
	if d.all.squares == 0 {
		return 0
	}
	return math.Sqrt(d.all.squares / d.squares)
}

func (d difference) departure(kind profile.DriftKind, among tally, v *views.Variable, t *twin) profile.Departure {
	limit, largest := limitsOf(v.DType)
	if kind == profile.Overflow {
		limit = largest
	}
	shape := v.Shape
	if shape == nil && v.Len > 1 {
		shape = []int{v.Len}
	}
	return profile.Departure{
		Kind: kind, DType: v.DType.String(), Error: d.relative(), Tolerance: t.tolerance,
		Affected: among.count, Count: v.Len, Limit: limit, Largest: d.largest,
		Shape: shape, Position: among.worstAt, Narrow: number(t.narrow[among.worstAt]),
		Wide: number(t.wide[among.worstAt]),
	}
}

// lostShare is the part of the change to a variable that did not happen, or 0 if there was none to make.
func lostShare(r result, after *twin) float64 {
	var wanted, missing float64
	for i := range r.wide {
		change := number(after.wide[i]) - number(r.wideBefore[i])
		made := number(after.narrow[i]) - number(r.narrowBefore[i])
		if made == 0 {
			missing += change * change
		}
		wanted += change * change
	}
	if !(wanted > 0) {
		return 0
	}
	return math.Sqrt(missing / wanted)
}

// errorOf is how far a view is from its twin now. It is nil if the view has no floats to look at.
func (w *Watcher) errorOf(view views.View) *float64 {
	hasData := view.DType.IsFloat() && view.Mapped()
	view.EachVariable(func(v *views.Variable) { hasData = hasData && w.device.HasData(v, 0) })
	if !hasData {
		return nil
	}
	narrow := w.device.Load(view, 0)
	wide := twinData{watcher: w, read: map[*views.Variable][]uint32{}}.load(view)
	return new(differenceOf(narrow, wide, view.DType).relative())
}
