// Package drift finds where a run with narrow floats, such as float16, leaves the same run in float32.
//
// The host holds every float as a float32, and rounds a narrow result after computing it. So the float32 run is the
// same program with that rounding left out. A Watcher runs each superstep's vertices a second time in that way, on
// twins of the variables, and compares the two results. Both runs therefore have the same inputs, layouts, random
// numbers and branches, and any difference is the arithmetic's. It follows replica 0.
//
// Start at Watcher.Around. twin.go runs the twins, and compare.go judges a result.
package drift

import (
	"maps"
	"slices"

	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Watcher follows every step of one device.
type Watcher struct {
	graph  *ipu.Graph
	device *device.Device

	twins       map[*views.Variable]*twin
	sweepAt     int // the number of twins at which those of released variables are next dropped
	outcomes    map[*ipu.Step]*outcome
	departures  []*outcome      // in the order in which they were found
	lostNumbers map[int]float64 // by the call of the op that was given one
}

// outcome is what has been seen of one step.
type outcome struct {
	step      *ipu.Step
	worst     float64
	departure *profile.Departure
	origin    *ipu.Step // of the departure, which may be an earlier step's underflow
}

// Watch starts to follow a device that has run nothing yet.
func Watch(g *ipu.Graph, d *device.Device) *Watcher {
	w := &Watcher{
		graph: g, device: d,
		twins: map[*views.Variable]*twin{}, outcomes: map[*ipu.Step]*outcome{}, lostNumbers: map[int]float64{},
	}
	d.Watcher = w
	return w
}

// LostNumber notes that the op being built was given a number which is zero in its type.
func (w *Watcher) LostNumber(x float64) { w.lostNumbers[w.graph.Origin.Call] = x }

// Around is given each step that replica 0 is about to run, and calls run to run it.
func (w *Watcher) Around(s *ipu.Step, run func()) {
	matters := slices.ContainsFunc(s.Uses, func(u ipu.Use) bool {
		return u.Variable.DType.IsNarrowFloat() || w.twins[u.Variable] != nil
	})
	var results []result
	if matters {
		results = w.runTwins(s)
	}
	run()
	if len(results) == 0 {
		return
	}
	o := w.outcomes[s]
	if o == nil {
		o = &outcome{step: s, origin: s}
		w.outcomes[s] = o
		w.noteLostNumber(o)
	}
	w.judge(o, results)
	w.sweep()
}

func (w *Watcher) noteLostNumber(o *outcome) {
	x, lost := w.lostNumbers[o.step.Origin.Call]
	at := slices.IndexFunc(o.step.Uses, func(u ipu.Use) bool { return u.Variable.DType.IsNarrowFloat() })
	if lost && at >= 0 {
		delete(w.lostNumbers, o.step.Origin.Call)
		t := o.step.Uses[at].Variable.DType
		w.depart(o, profile.Departure{Kind: profile.LostNumber, Run: 1, DType: t.String(), Wide: x,
			Limit: t.Spacing(0x1p-100)})
	}
}

func (w *Watcher) depart(o *outcome, d profile.Departure) {
	o.departure = &d
	w.departures = append(w.departures, o)
}

// sweep drops the twins of results that the device has released. It waits until their number has doubled.
func (w *Watcher) sweep() {
	if len(w.twins) > w.sweepAt {
		maps.DeleteFunc(w.twins, func(v *views.Variable, _ *twin) bool { return !w.device.HasData(v, 0) })
		w.sweepAt = 2*len(w.twins) + 16
	}
}

// Report gives what has been found. If the view exists, it keeps to the steps that its value comes from.
func (w *Watcher) Report(of views.View, place func(*ipu.Step) profile.Place) (drift profile.Drift) {
	wanted := w.graph.Has
	if of.Exists() {
		steps := w.ancestors(of)
		wanted = func(s *ipu.Step) bool { return steps[s] }
		drift.Final = w.errorOf(of)
	}
	for s, o := range w.outcomes {
		if wanted(s) {
			drift.Steps++
			drift.Worst = max(drift.Worst, o.worst)
		}
	}
	for _, o := range w.departures {
		if !wanted(o.step) {
			continue
		}
		departure := *o.departure
		departure.Place = place(o.origin)
		if o.origin != o.step {
			departure.ShowsAt = new(place(o.step))
		}
		if departure.Kind == profile.LostNumber { // the twin was given the same zero, so it is no measure
			drift.Final = nil
		}
		drift.Departures = append(drift.Departures, departure)
	}
	return drift
}

// ancestors is the steps that a view's value may come from. Unlike Graph.Ancestry, it goes on through variables,
// because an error in a weight's update reaches all that the weight is used for.
func (w *Watcher) ancestors(of views.View) map[*ipu.Step]bool {
	writers := map[*views.Variable][]*ipu.Step{}
	for _, s := range w.graph.Steps() {
		for _, u := range s.Uses {
			if u.Write {
				writers[u.Variable] = append(writers[u.Variable], s)
			}
		}
	}
	var queue []*views.Variable
	of.EachVariable(func(v *views.Variable) { queue = append(queue, v) })
	steps := map[*ipu.Step]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, s := range writers[queue[0]] {
			steps[s] = true
			for _, u := range s.Uses {
				if u.Read {
					queue = append(queue, u.Variable)
				}
			}
		}
		delete(writers, queue[0])
	}
	return steps
}
