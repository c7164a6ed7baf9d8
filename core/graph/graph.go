package graph

import (
	"reflect"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/dtype"
	"frepl/ipu/inspect"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Graph is the live graph, its device, and the state of the call that is adding to it.
type Graph struct {
	*ipu.Graph
	Session   *Session
	Device    *device.Device
	Inspector *inspect.Inspector

	OpenBody *Body        // that new steps go into
	Tiles    layout.Range // that new layouts and compute may use
	Mode     ipu.FloatMode
	Planning Planning
	OffTape  bool    // new results record no gradient
	region   *Region // of fr.recompute

	Variables       Registry[*Tensor]
	PlacedVariables []*Tensor // by ipu.addVariable

	// Refresher updates the steps that were changed after they were made. See Refresh.
	Refresher func(toRun *ipu.Program)

	token   *CallToken // of the present call; nil until it makes something
	calls   int
	tensors int
	states  map[reflect.Type]any

	// What the tape knows besides the links between tensors.
	notes        map[*ipu.Step]stepNote
	updatable    map[*views.Variable]bool // the parameters that stand for variables
	scratch      [][2]int                 // ranges of variables; see NoteScratch
	hasLostPaths bool                     // in any variable, ever
	lastStorage  storageSet
}

// New makes a graph that adds to an empty lowered graph, and runs it on a device.
func New(session *Session, lowered *ipu.Graph, device *device.Device) *Graph {
	return &Graph{
		Graph: lowered, Session: session, Device: device, Inspector: inspect.New(lowered, device),
		OpenBody: &Body{}, Tiles: lowered.Target.AllTiles(),
		states: map[reflect.Type]any{},
	}
}

// State is a feature's own state in a graph, found by its type. It starts as the zero value.
func State[T any](g *Graph) *T {
	state, ok := g.states[reflect.TypeFor[T]()].(*T)
	if !ok {
		state = new(T)
		g.states[reflect.TypeFor[T]()] = state
	}
	return state
}

// Refresh updates the steps that were changed after they were made, such as a compute set that has gained
// vertices. A step that is now invalid is an error only if it is part of toRun, which may be nil.
func (g *Graph) Refresh(toRun *ipu.Program) {
	if g.Refresher != nil {
		g.Refresher(toRun)
	}
}

// RunPending runs what main has not yet run.
func (g *Graph) RunPending() {
	if g.InMain() && !g.Device.Running() {
		if g.Device.Waiting() != nil {
			g.Refresh(g.Main)
		}
		g.Device.RunMain()
	}
}

// RequireIdle fails while the device is running, as it is in the user's callbacks.
func (g *Graph) RequireIdle() {
	if g.Device.Running() {
		fault.New("a codelet, a host function, a source or a sink cannot make ops or run programs").
			WithFix("work on the plain values that it is given").Throw()
	}
}

// Swap sets a field, and returns what sets it back.
func Swap[T any](field *T, value T) (restore func()) {
	old := *field
	*field = value
	return func() { *field = old }
}

// Stage adds a name to those of the new steps, until restore is called.
func (g *Graph) Stage(name string) (restore func()) {
	if g.Origin.Stage == "" && name == g.Origin.Op {
		name = ""
	}
	return Swap(&g.Origin.Stage, origin.JoinNames(g.Origin.Stage, name))
}

// Staged is Stage for the steps that build adds.
func (g *Graph) Staged(name string, build func() *Tensor) *Tensor {
	defer g.Stage(name)()
	return build()
}

// Untaped builds steps that get no gradient of their own.
func (g *Graph) Untaped(build func() *Tensor) *Tensor {
	defer Swap(&g.OffTape, true)()
	return build()
}

// LinearLayout is the default layout of n elements.
func (g *Graph) LinearLayout(t dtype.Type, n int) *layout.Layout {
	return g.Linear(t, n, -1, -1, g.Tiles)
}

// NewTemporary makes storage for a result, which is live only while steps need it.
func (g *Graph) NewTemporary(t dtype.Type, shape []int, l *layout.Layout, why reason.Reason) views.View {
	v := g.AddVariable(g.Origin.Name(), t, l.Len(), views.Temporary)
	g.Place(v, l, why)
	if !g.InMain() {
		g.OpenBody.Temporaries[v] = true
	}
	return views.Of(v, shape)
}

// NewResult is a temporary that users may see.
func (g *Graph) NewResult(t dtype.Type, shape []int, l *layout.Layout, why reason.Reason) *Tensor {
	return g.NewTensor(g.NewTemporary(t, shape, l, why))
}

// NewLinearResult is NewResult with the default layout.
func (g *Graph) NewLinearResult(t dtype.Type, shape []int) *Tensor {
	return g.NewResult(t, shape, g.LinearLayout(t, g.CheckSize(shape)), reason.Linear)
}
