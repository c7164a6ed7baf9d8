package device

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/fusion"
	"frepl/ipu/storage"
	"frepl/ipu/views"
)

// prepared is what the device remembers about a step, to run it again more quickly.
// Most of main runs once, so vertices and plans are kept only from the second run.
type prepared struct {
	set      *ipu.ComputeSet // for which the rest holds
	audited  bool
	hasRun   bool
	vertices []ipu.Vertex
	plan     *fusion.Plan
}

func (d *Device) preparedFor(s *ipu.Step) *prepared {
	d.prepared = grownTo(d.prepared, s.Index)
	p := &d.prepared[s.Index]
	if p.set != s.Set {
		*p = prepared{set: s.Set}
	}
	return p
}

// step runs one superstep, and counts it.
func (d *Device) step(s *ipu.Step, active ipu.Mask, weight int) {
	d.current, d.active = s, active
	d.SetReplicasParted(active != d.allReplicas())
	if d.beforeStep != nil {
		d.beforeStep(s)
	}
	if d.Watcher != nil && active.Has(0) {
		d.Watcher.Around(s, func() { d.runStep(s) })
	} else {
		d.runStep(s)
	}
	d.Counts.addRuns(s, active, weight)
}

func (d *Device) runStep(s *ipu.Step) {
	switch {
	case d.NoRun:
		d.actWithoutData(s)
	case d.Checked:
		d.runChecked(s)
	case s.Set != nil:
		d.execute(s)
	default:
		d.act(s)
	}
}

// actWithoutData does the little that must happen even when only counting.
func (d *Device) actWithoutData(s *ipu.Step) {
	if load, ok := s.Action.(ipu.LoadCode); ok {
		d.load(load.Function)
	} else if port := s.Port(); port != nil {
		for replica := range d.Active() {
			port.Take(replica)
		}
	}
}

// act runs a step that has no vertices.
func (d *Device) act(s *ipu.Step) {
	switch action := s.Action.(type) {
	case *ipu.HostStep:
		if action.Port == nil {
			action.Run(d)
			return
		}
		for replica := range d.Active() {
			d.Store(action.Writes[0], replica, action.Port.Take(replica))
		}
	case *ipu.LinkStep:
		d.trade(action)
	case ipu.Barrier:
		if action.External {
			d.meet()
		}
	case ipu.LoadCode:
		d.load(action.Function)
	case ipu.Undefine:
		for replica := range d.Active() {
			d.MarkUndefined(action.View, replica)
		}
	case ipu.Assertion:
		action(d)
	}
}

func (d *Device) load(f *ipu.Function) {
	if before := d.loaded[f]; d.active&^before != 0 {
		d.loaded[f] = before | d.active
		d.OnUndo(func() { d.loaded[f] = before })
	}
}

// execute runs a compute set in the quickest way that it has.
func (d *Device) execute(s *ipu.Step) {
	switch cs := s.Set; {
	case cs.RoundsStochastically() || cs.Merged == nil && cs.Pieces == nil:
		d.runVertices(s)
	case cs.Merged != nil:
		for replica := range d.Active() {
			d.frame.Run(cs.Merged, replica, storage.RoundingOf(cs))
		}
	default:
		kept := d.preparedFor(s)
		plan := kept.plan
		if plan == nil {
			plan = fusion.PlanAlone(cs)
		}
		if kept.hasRun {
			kept.plan = plan
		}
		kept.hasRun = true
		d.fuser.Run(plan, d.frame, d.active, 1)
	}
}

func (d *Device) runVertices(s *ipu.Step) {
	kept := d.preparedFor(s)
	vertices := kept.vertices
	if vertices == nil {
		vertices = s.Set.Vertices()
	}
	if kept.hasRun {
		kept.vertices = vertices
	}
	kept.hasRun = true
	if d.Checked && !kept.audited {
		auditVertices(d.graph, s, vertices)
		kept.audited = true
	}
	for replica := range d.Active() {
		d.Counts.addWork(s, 1<<replica, d.vertices.run(s, vertices, replica), 1)
	}
}

// runChecked runs a step with every check.
func (d *Device) runChecked(s *ipu.Step) {
	if s.Set != nil {
		d.runVertices(s)
	} else {
		if kept := d.preparedFor(s); !kept.audited {
			auditCost(s, d.graph.Remeasure(s))
			kept.audited = true
		}
		readers := d.active
		if link, ok := s.Action.(*ipu.LinkStep); ok {
			readers &= link.Senders()
		}
		for _, view := range s.Reads {
			for replica := range readers.All() {
				d.vertices.requireDefined(view, replica, onOwner)
			}
		}
		d.act(s)
	}
	for _, u := range s.Uses {
		if u.Write {
			d.DropSpentMarks(u.Variable)
		}
	}
}

// meet fails unless every replica has reached the step that is running. Those that are early wait for the last.
func (d *Device) meet() {
	for replica := range d.graph.Target.Replicas {
		if !d.active.Has(replica) {
			fault.New("replica %d does not reach this collective, so the others would wait for ever", replica).
				WithFix("move it out of the branch or loop, or make the condition the same on every replica").Throw()
		}
	}
	d.Counts.waitForAll(d.current)
}

// trade runs a collective, or a copy between replicas.
func (d *Device) trade(l *ipu.LinkStep) {
	d.meet()
	defer d.frame.Close()
	in := make([][]uint32, d.graph.Target.Replicas)
	overlaps := l.In.Shares(l.Out)
	for replica := range in {
		d.frame.MoveTo(replica)
		if replica == 0 || overlaps {
			in[replica] = d.frame.Snapshot(l.In)
		} else {
			in[replica] = d.frame.Dense(l.In)
		}
	}
	checks := d.Checked && l.Adds > 0 && l.In.DType.IsFloat()
	givenNaN := checks && anyNaN(slices.Repeat([]views.View{l.In}, len(in)), in)
	results := l.Trade(in)
	for replica := 0; checks && replica < len(results); replica++ {
		sums := result{maker: l.Label, view: l.Out, words: results[replica], tile: onOwner, replica: replica}
		d.vertices.checkValues(sums, func() bool { return givenNaN })
	}
	for replica, out := range results {
		if l.Adds > 0 {
			l.Out.DType.Round(out, l.NaNOnOverflow)
		}
		if out != nil {
			d.Store(l.Out, replica, out)
		}
	}
}
