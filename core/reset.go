package core

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/drift"
	"frepl/ipu/target"
)

// start replaces the graph with an empty one.
func (e *Engine) start(c Config) error {
	target, err := target.New(c.Target, c.Tiles, c.IPUs, c.Replicas)
	if err == nil {
		e.replaceGraph(c, target)
	}
	return err
}

// config is what the live graph was made with.
func (e *Engine) config() Config { return *graph.State[Config](e.session.Live) }

// Reset starts a new graph with the same settings.
func (e *Engine) Reset() { e.replaceGraph(e.config(), e.session.Live.Target) }

func (e *Engine) replaceGraph(c Config, target *target.Target) {
	lowered := ipu.NewGraph(target)
	c.Memos.Share(lowered)
	device := device.New(lowered, c.Seed, device.Options{
		Checked: c.Checked, NoRun: c.NoRun, Traced: c.Traced, MaxBytes: c.MaxMemory, Pool: e.pool, Signals: &e.signals,
	})
	if c.WatchDrift {
		drift.Watch(lowered, device)
	}
	e.session.Live = graph.New(&e.session, lowered, device)
	e.session.Live.Inspector.SkipsOverflow = c.SkipsOverflow
	*graph.State[Config](e.session.Live) = c
}

type resetOptions struct {
	Target   *string `json:"target"`
	Tiles    *int    `json:"tiles"`
	IPUs     *int    `json:"ipus"`
	Replicas *int    `json:"replicas"`
	Seed     *int    `json:"seed"`
}

func (e *Engine) resetDecl() api.Decl {
	return api.Decl{
		Name: "fr.reset", Params: "options?", Func: e.reset,
		Doc: "Starts a new graph and device. What is left out keeps its setting, " +
			"but a new `ipus` without `replicas` means one replica per IPU.",
		Example: "fr.reset({tiles: 16})",
	}
}

func (e *Engine) reset(o resetOptions) {
	if e.depth > 1 {
		fault.New("the graph cannot be reset from inside a body, a wrapper or a callback").Throw()
	}
	c := e.config()
	count := func(name string, given, setting *int) {
		if given != nil {
			*setting = graph.AtLeast(name, *given, 1)
		}
	}
	if o.Target != nil {
		c.Target = *o.Target
	}
	if o.IPUs != nil {
		c.Replicas = 0
	}
	if o.Seed != nil {
		c.Seed = uint64(graph.AtLeast("seed", *o.Seed, 0))
	}
	count("tiles", o.Tiles, &c.Tiles)
	count("ipus", o.IPUs, &c.IPUs)
	count("replicas", o.Replicas, &c.Replicas)
	_, err := target.New(c.Target, c.Tiles, c.IPUs, c.Replicas)
	fault.Check(err)
	e.EndCell()
	fault.Check(e.start(c))
}
