package graph

import (
	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/views"
)

func hostAccessDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "Tensor.item", Params: "options?", Func: item,
			Doc:     "The value of a tensor with one element, on replica 0 or on `replica`.",
			Example: "fr.ones([5]).sum().item()",
		},
		{
			Name: "Tensor.toArray", Params: "options?", Doc: "The values as a nested array.",
			Example: "fr.ones([2, 2]).toArray()",
			Func:    func(t *Tensor, o ReplicaOption) host.Value { return host.Value{Array: t.HostArray(t.Load(o))} },
		},
		{
			Name: "Tensor.data", Params: "options?", Example: "fr.ones([2, 2]).data()",
			Doc: "A flat typed-array copy of the values. Every float type gives a Float32Array.",
			Func: func(t *Tensor, o ReplicaOption) host.Value {
				return host.Value{Array: t.HostArray(t.Load(o)), Typed: true}
			},
		},
		{
			Name: "Tensor.write", Params: "data, options?", Func: write,
			Doc:     "Writes host data to a variable at once, on every replica or on `replica`. It adds no step.",
			Example: `fr.variable("v", {shape: [2]}).write([1, 2])`,
		},
		{
			Name: "Tensor.hostAccess", Func: hostAccess,
			Doc: "Asks for host access as Poplar does, which makes the tensor always live. " +
				"Looking at a tensor does not need it.",
			Example: "fr.ones([64]).hostAccess()",
		},
		{
			Name: "Tensor.tileMapping", Func: tileMapping,
			Doc:     "For each tile, the [begin, end] intervals of row-major elements that lie on it.",
			Example: "fr.ones([100]).tileMapping().slice(0, 4)",
		},
	}
}

// WhyUnavailable says why t has no values now, or is nil.
func (t *Tensor) WhyUnavailable(replica int) *fault.Error {
	g := t.Graph
	switch {
	case g.Session.NoRun:
		return noData()
	case t.Body != nil && t.Body.Closed:
		return staysInBody()
	case t.Body != nil && t.Body.Parent != nil:
		return fault.New("this tensor has no values yet: a body is only being recorded, and runs later").
			WithFix("use fr.print or fr.output to see it as the body runs, and fr.if to branch on it")
	}
	var why *fault.Error
	t.View.EachVariable(func(v *views.Variable) {
		if paused := g.notYetMade(v); paused != nil {
			why = paused
		} else if read := g.Device.Waiting(); read != nil && g.Device.Pending(v) {
			why = PendingError("this tensor", read)
		} else if why == nil && !g.Device.HasData(v, replica) {
			why = fault.New("this tensor has no values: the pass stopped before the step that makes it").
				WithFix("start another pass with fr.run()")
		}
	})
	return why
}

func PendingError(what string, read *ipu.Program) *fault.Error {
	return fault.New("%s is pending: main waits for the stream %q, read at %s", what, read.Label, read.Origin.Source).
		WithFix("give it data with fr.feed(%[1]q, …), fr.connect(%[1]q, …) or fr.run({%[1]q: …})", read.Label)
}

func noData() *fault.Error {
	return fault.New("there is no data, because of --no-run").WithFix("leave out --no-run to compute values")
}

// Load is a copy of t's values, on replica 0 unless another is asked for.
func (t *Tensor) Load(o ReplicaOption) []uint32 {
	g := t.RequireLive()
	replica, _ := g.ChosenReplicas(o)
	if why := t.WhyUnavailable(replica); why != nil && !g.Session.StandIns {
		why.Throw()
	}
	g.NoteHostRead(t.View)
	return g.Device.Load(t.View, replica)
}

func item(t *Tensor, o ReplicaOption) host.Value {
	if t.Len() != 1 {
		fault.New("needs a tensor with one element, but the shape is %s", host.FormatShape(t.Shape())).
			WithFix("use toArray() or data() for all of them").Throw()
	}
	return host.Value{Array: host.FromWords(t.DType(), nil, t.Load(o))}
}

func write(t *Tensor, data host.Data, o ReplicaOption) {
	g := t.RequireVisible()
	g.RequireOutsideBody("assign(x) writes as the body runs; for a first value, use init, or write before the body")
	t.RequireVariable("declare one with fr.variable, or copy on the device with assign")
	t.RequireWritable()
	first, end := g.ChosenReplicas(o)
	words := t.Spec().Words(t.Label("the tensor"), data)
	t.View.EachVariable(func(v *views.Variable) {
		g.Pin(v)
		g.NoteWrite(v, t.Len() == v.Len && end-first == g.Target.Replicas)
	})
	for replica := first; replica < end && !g.Session.NoRun; replica++ {
		g.Device.Store(t.View, replica, words)
	}
}

func hostAccess(t *Tensor) { t.View.EachVariable(t.Use().Pin) }

func tileMapping(t *Tensor) [][][]int {
	g := t.RequireLive()
	t.RequireLayout()
	stored := 0
	t.View.EachVariable(func(v *views.Variable) { stored += v.Len })
	if t.Len() > stored {
		g.Device.CheckSize(t.Len()) // each repeat of an element may be an interval of its own
	}
	mapping, at := make([][][]int, g.Target.Tiles), 0
	t.View.Stretches(func(tile, count int) {
		if n := len(mapping[tile]); n > 0 && mapping[tile][n-1][1] == at {
			mapping[tile][n-1][1] += count
		} else {
			mapping[tile] = append(mapping[tile], []int{at, at + count})
		}
		at += count
	})
	return mapping
}

// RequireLayout fails for a tensor that is not yet mapped, without choosing a layout for it.
func (t *Tensor) RequireLayout() {
	if t.IsLazy() {
		t.Blame(fault.New("%s has no layout yet", t.Name)).
			WithFix("use it in an op, or choose one with fr.mapping.setDefault").Throw()
	}
	t.View.EachVariable(func(v *views.Variable) {
		if v.Layout() == nil {
			unmapped(v).Throw()
		}
	})
}

func (g *Graph) RequireData() {
	if g.Session.NoRun && !g.Session.StandIns {
		noData().Throw()
	}
}

// LoadEveryReplica is a view's values on each replica, along a new first dimension.
func (g *Graph) LoadEveryReplica(view views.View) *host.Array {
	g.RequireData()
	words := g.Device.Load(view, 0)
	for replica := 1; replica < g.Target.Replicas; replica++ {
		words = append(words, g.Device.Load(view, replica)...)
	}
	return host.FromWords(view.DType, append([]int{g.Target.Replicas}, view.Shape...), words)
}

func (g *Graph) StoreEveryReplica(view views.View, words []uint32) {
	for replica := 0; replica < g.Target.Replicas && !g.Session.NoRun; replica++ {
		g.Device.Store(view, replica, words[replica*view.Len():][:view.Len()])
	}
}
