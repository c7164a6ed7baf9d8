package device_test

import (
	"slices"
	"strings"
	"testing"

	"frepl/internal/fault"
	"frepl/internal/iputest"
	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/dtype"
	"frepl/ipu/exchange"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

func TestARepeatRunsAndIsCounted(t *testing.T) {
	g := iputest.NewGraph(t, 4, 1)
	d := iputest.NewDevice(g, device.Options{Checked: true})
	in, out := iputest.Words(g, "in", 100, 0, views.Persistent), iputest.Words(g, "out", 1, 3, views.Temporary)
	d.Store(in, 0, slices.Repeat([]uint32{3}, 100))
	sum := g.Execute(iputest.Sum(in, out, 3, 1000))
	g.Append(g.Repeat(5, sum))
	d.RunMain()
	if got := d.Peek(out, 0, 0); got != 300 {
		t.Errorf("the sum is %d, want 300", got)
	}
	// After a sync of 150 cycles and a path of 60, 400 bytes take 100.
	if runs, cycles := d.Counts.Of(sum.Step).Runs, d.Counts.Cycles(); runs != 5 || cycles != 5*1310 {
		t.Errorf("%d runs took %d cycles, want 5 and %d", runs, cycles, 5*1310)
	}
}

func TestTwoDevicesRunOneProgramApart(t *testing.T) {
	g := iputest.NewGraph(t, 4, 1)
	first, second := iputest.NewDevice(g, device.Options{}), iputest.NewDevice(g, device.Options{})
	in, out := iputest.Words(g, "in", 2, 0, views.Persistent), iputest.Words(g, "out", 1, 0, views.Persistent)
	sum := g.Execute(iputest.Sum(in, out, 0, 10))
	first.Store(in, 0, []uint32{1, 2})
	first.Run(sum)
	if first.Peek(out, 0, 0) != 3 || second.Peek(out, 0, 0) != 0 || second.Counts.HasRun(sum.Step) {
		t.Error("a run on one device shows on the other")
	}
}

func TestWithoutDataNestedLoopsAreMultiplied(t *testing.T) {
	g := iputest.NewGraph(t, 4, 1)
	d := iputest.NewDevice(g, device.Options{NoRun: true})
	sync := g.Sync(false)
	d.Run(g.Repeat(1e6, g.Repeat(1e6, sync)))
	if runs := d.Counts.Of(sync.Step).Runs; runs != 1e12 {
		t.Errorf("it ran %d times", runs)
	}
}

func requireFault(t *testing.T, want string, f func()) {
	t.Helper()
	if err := fault.Catch(f); err == nil || !strings.Contains(err.Message, want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestCheckedModeCatchesFiguresThatAreNotWhatMoves(t *testing.T) {
	for want, spoil := range map[string]func(*ipu.Step){
		"tile 2 receives inputs of 400 bytes, but its figures say 396": func(s *ipu.Step) { s.Cost.Phases[1].Received.Add(2, -4) },

		"tile 0 sends inputs of 400 bytes":    func(s *ipu.Step) { s.Cost.Phases[1].Sent.Add(0, 400) },
		"tile 2 needs buffers of 400 bytes":   func(s *ipu.Step) { s.Cost.Buffers = layout.Vector{} },
		"in, which the step does not declare": func(s *ipu.Step) { s.Uses = s.Uses[1:] },
	} {
		g := iputest.NewGraph(t, 4, 1)
		d := iputest.NewDevice(g, device.Options{Checked: true})
		in, out := iputest.Words(g, "in", 100, 0, views.Persistent), iputest.Words(g, "out", 1, 2, views.Temporary)
		p := g.Execute(iputest.Sum(in, out, 2, 10))
		spoil(p.Step)
		requireFault(t, want, func() { d.Run(p) })
	}
}

// Each case makes two sets that differ, but whose Plan says that they are alike, so the second gets the first's Cost.
func TestCheckedModeCatchesACacheKeyThatLeavesSomethingOut(t *testing.T) {
	for want, second := range map[string]struct{ slice, cycles, flops int }{
		"tile 1 receives inputs of 0 bytes, but its figures say 4": {slice: 1, cycles: 10},
		"it takes 222 cycles, but its figures say 221":             {cycles: 11},
		"its phases differ": {cycles: 10, flops: 1},
	} {
		g := iputest.NewGraph(t, 2, 1)
		d := iputest.NewDevice(g, device.Options{Checked: true})
		v := g.AddVariable("in", dtype.Uint32, 2, views.Persistent)
		g.Place(v, layout.Linear(2, 1, 0, g.Target.AllTiles()), reason.Fixed("test"))
		out := iputest.Words(g, "out", 1, 1, views.Persistent)
		step := func(slice, cycles, flops int) *ipu.Program {
			cs := iputest.Sum(v.Whole().Slice(0, slice, slice+1), out, 1, cycles)
			vertex := cs.Vertex(0)
			vertex.Flops = flops
			cs.Vertex = func(int) ipu.Vertex { return vertex }
			cs.Reads, cs.Plan = []views.View{v.Whole()}, key.Of("too little")
			return g.Execute(cs)
		}
		d.Run(step(0, 10, 0))
		requireFault(t, want, func() { d.Run(step(second.slice, second.cycles, second.flops)) })
	}
}

func TestCheckedModeAuditsStepsWithoutVertices(t *testing.T) {
	g := iputest.NewGraph(t, 2, 1)
	d := iputest.NewDevice(g, device.Options{Checked: true})
	send := func(words int) *ipu.Program {
		from := iputest.Words(g, "from", words, 0, views.Persistent)
		return g.Host(ipu.HostStep{Type: ipu.Copy, Reads: []views.View{from}, Run: func(ipu.HostAccess) {}})
	}
	short, long := send(3), send(300)
	d.Run(short)
	long.Step.Cost = short.Step.Cost
	requireFault(t, "cycles, but its figures say", func() { d.Run(long) })
}

func TestAnInputThatTheStepOverwritesIsCopiedAside(t *testing.T) {
	for name, c := range map[string]struct{ tile, read, copied int }{
		"half of it":                 {tile: 0, read: 20, copied: 80},
		"none of it":                 {tile: 0, read: 40},
		"in place":                   {tile: 0, read: 0},
		"received from another tile": {tile: 1, read: 20},
	} {
		g := iputest.NewGraph(t, 2, 1)
		x := iputest.Words(g, "x", 80, 0, views.Persistent)
		p := g.Execute(iputest.Sum(x.Slice(0, c.read, c.read+40), x.Slice(0, 0, 40), c.tile, 100))
		iputest.NewDevice(g, device.Options{Checked: true}).Run(p)
		cost := p.Step.Cost
		compute := cost.Phases[slices.IndexFunc(cost.Phases, func(p exchange.Phase) bool { return p.Kind == profile.KindCompute })]
		if cost.Buffers.At(0) != c.copied || compute.Cycles != 100+c.copied/8 {
			t.Errorf("%s: %d bytes and %d cycles, want a copy of %d", name, cost.Buffers.At(0), compute.Cycles, c.copied)
		}
	}
}
