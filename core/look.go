package core

import (
	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
)

var _ = declare(
	api.Decl{
		Name: "Tensor.item", Params: "options?", Func: (*Tensor).item,
		Doc: "The value of a tensor with one element, on replica 0 or on `replica`.", Example: "fr.ones([5]).sum().item()",
	},
	api.Decl{
		Name: "Tensor.toArray", Params: "options?", Doc: "The values as a nested array.", Example: "fr.ones([2, 2]).toArray()",
		Func: func(t *Tensor, o replicaOption) host.Value { return host.Value{Array: t.array(t.load(o))} },
	},
	api.Decl{
		Name: "Tensor.data", Params: "options?", Example: "fr.ones([2, 2]).data()",
		Doc:  "A flat typed-array copy of the values. Both float types give a Float32Array.",
		Func: func(t *Tensor, o replicaOption) host.Value { return host.Value{Array: t.array(t.load(o)), Typed: true} },
	},
	api.Decl{
		Name: "Tensor.write", Params: "data, options?", Func: (*Tensor).write,
		Doc: "Writes host data to a variable at once, on every replica or on `replica`. It adds no step.", Example: `fr.variable("v", {shape: [2]}).write([1, 2])`,
	},
	api.Decl{
		Name: "Tensor.hostAccess", Func: (*Tensor).hostAccess,
		Doc: "Asks for host access as Poplar does, which makes the tensor always live. Looking at a tensor does not need it.", Example: "fr.ones([64]).hostAccess()",
	},
	api.Decl{
		Name: "Tensor.tileMapping", Func: (*Tensor).tileMapping,
		Doc: "For each tile, the [begin, end] intervals of row-major elements that lie on it.", Example: "fr.ones([100]).tileMapping().slice(0, 4)",
	},
)

// unavailable says why t has no values now, or is nil.
func (t *Tensor) unavailable(replica int) *fault.Error {
	g := t.g
	switch {
	case g.config.NoRun:
		return noData()
	case t.body != nil && t.body.closed:
		return staysInBody()
	case t.body != nil && t.body.parent != nil:
		return fault.New("this tensor has no values yet: a body is only being recorded, and runs later").
			WithFix("use fr.print or fr.output to see it as the body runs, and fr.if to branch on it")
	}
	var why *fault.Error
	t.view.EachVariable(func(v *ipu.Variable) {
		if paused := g.notYetMade(v); paused != nil {
			why = paused
		} else if read := g.device.Waiting(); read != nil && g.device.Pending(v) {
			why = pending("this tensor", read)
		} else if why == nil && !v.HasData(replica) {
			why = fault.New("this tensor has no values: the pass stopped before the step that makes it").WithFix("start another pass with fr.run()")
		}
	})
	return why
}

func pending(what string, read *ipu.Program) *fault.Error {
	return fault.New("%s is pending: main waits for the stream %q, read at %s", what, read.Label, read.Origin.Source).
		WithFix("give it data with fr.feed(%[1]q, …), fr.connect(%[1]q, …) or fr.run({%[1]q: …})", read.Label)
}

func noData() *fault.Error {
	return fault.New("there is no data, because of --no-run").WithFix("leave out --no-run to compute values")
}

// load is a copy of t's values, on replica 0 unless another is asked for.
func (t *Tensor) load(o replicaOption) []uint32 {
	g := t.made.require("tensor")
	replica, _ := g.replicas(o)
	if why := t.unavailable(replica); why != nil && !g.config.StandIns {
		why.Throw()
	}
	return g.device.Load(t.view, replica)
}

func (t *Tensor) item(o replicaOption) host.Value {
	if t.len() != 1 {
		fault.New("needs a tensor with one element, but the shape is %s", show(t.shape())).WithFix("use toArray() or data() for all of them").Throw()
	}
	return host.Value{Array: host.FromWords(t.dtype(), nil, t.load(o))}
}

func (t *Tensor) write(data host.Data, o replicaOption) {
	g := t.visible()
	t.requireVariable("declare one with fr.variable, or copy on the device with assign")
	t.requireWritable()
	first, end := g.replicas(o)
	words := t.spec().fill(t.label("the tensor"), data)
	t.view.EachVariable(func(v *ipu.Variable) {
		g.Pin(v)
		g.noteWrite(v)
	})
	for replica := first; replica < end && !g.config.NoRun; replica++ {
		g.device.Store(t.view, replica, words)
	}
}

func (t *Tensor) hostAccess() { t.view.EachVariable(t.use().Pin) }

func (t *Tensor) tileMapping() [][][]int {
	g := t.made.require("tensor")
	t.requireLayout()
	stored := 0
	if t.view.EachVariable(func(v *ipu.Variable) { stored += v.Len }); t.len() > stored {
		g.device.CheckSize(t.len()) // each repeat of an element may be an interval of its own
	}
	mapping, at := make([][][]int, g.Target.Tiles), 0
	t.view.Stretches(func(tile, count int) {
		if n := len(mapping[tile]); n > 0 && mapping[tile][n-1][1] == at {
			mapping[tile][n-1][1] += count
		} else {
			mapping[tile] = append(mapping[tile], []int{at, at + count})
		}
		at += count
	})
	return mapping
}

// requireLayout fails for a tensor that is not yet mapped, without choosing a layout for it.
func (t *Tensor) requireLayout() {
	if t.lazy() {
		t.blame(fault.New("%s has no layout yet", t.name)).WithFix("use it in an op, or choose one with fr.mapping.setDefault").Throw()
	}
	t.view.EachVariable(func(v *ipu.Variable) {
		if v.Layout() == nil {
			unmapped(v).Throw()
		}
	})
}

func (g *Graph) requireData() {
	if g.config.NoRun && !g.config.StandIns {
		noData().Throw()
	}
}
