package fn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"frepl/core/api"
	"frepl/core/autodiff"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// signature is what two calls must agree in to share their code.
type signature struct {
	specs, others string
	tiles         layout.Range
	mode          ipu.FloatMode
	planning      graph.Planning
	offTape       bool
}

// otherArguments is a call's arguments without their tensors.
type otherArguments struct {
	form    string
	objects []api.Opaque
}

func signatureOf(g *graph.Graph, args []*graph.Tensor, others otherArguments) signature {
	var specs strings.Builder
	for _, t := range args {
		fmt.Fprint(&specs, t.DType(), t.Shape())
	}
	return signature{
		specs: specs.String(), others: others.form,
		tiles: g.Tiles, mode: g.Mode, planning: g.Planning, offTape: g.OffTape,
	}
}

type variableSet = map[*views.Variable]bool

// recording is a function's code for one signature.
type recording struct {
	g       *graph.Graph
	name    string
	objects []api.Opaque
	code    *ipu.Function // nil while it is being recorded
	// Its own variables are those made after since, up to until.
	since, until int

	parameters, results []*graph.Tensor
	returned            api.Nested // the form of the results in JavaScript
	read, written       variableSet
	captured            []*views.Variable // what it reads from outside
	home                *graph.Body       // the innermost body whose tensors it captures, or nil

	// kinds is set if the code holds only for arguments of the same kinds: it updates one, or calls backward.
	kinds []kind

	route    *autodiff.Route
	leaks    graph.Leaks
	gradient gradient
}

type kind struct{ isVariable, requiresGrad bool }

func kindsOf(args []*graph.Tensor) []kind {
	kinds := make([]kind, len(args))
	for i, t := range args {
		kinds[i] = kind{t.IsVariable(), t.RequiresGrad}
	}
	return kinds
}

func (r *recording) suits(args []*graph.Tensor, others otherArguments) bool {
	return slices.Equal(r.objects, others.objects) && (r.home == nil || !r.home.Closed) &&
		(r.kinds == nil || slices.Equal(r.kinds, kindsOf(args)))
}

// owns reports whether v is a parameter, or a result in the function's body.
func (r *recording) owns(v *views.Variable) bool {
	return v.Class == views.Temporary && r.since < v.ID && v.ID <= r.until
}

func (r *recording) record(args []*graph.Tensor, body Body) {
	g := r.g
	r.since = g.LastVariable()
	steps := g.RecordSteps(func() {
		defer graph.Swap(&g.Origin.Scope, origin.JoinNames(g.Origin.Scope, r.name))()
		g.OpenBody.KeepsTape = true
		for _, arg := range args {
			r.parameters = append(r.parameters, newParameter(g, arg))
		}
		log := g.LogSteps()
		r.results = body(slices.Clone(r.parameters))
		for _, t := range r.results {
			t.Use()
		}
		r.until = g.LastVariable()
		r.route, r.leaks = autodiff.RouteThrough(g, r.results), g.LeaksOf(r.results)
		r.survey(g.OpenBody.Steps, args)
		r.planGradient(log)
	})
	outlasting := slices.Concat(r.route.Reads, slices.Collect(maps.Keys(r.parameterStorage())))
	for _, t := range r.results {
		t.View.EachVariable(func(v *views.Variable) { outlasting = append(outlasting, v) })
	}
	r.code = &ipu.Function{Body: g.Body(r.name, steps, r.since, outlasting...), FirstCall: new(g.Origin)}
	r.code.FirstCall.Scope = origin.JoinNames(g.Origin.Scope, r.name)
	r.code.Body.Share()
	g.NoteScratch(r.since, r.until)
}

// newParameter lies as its first argument does. If that has no layout yet, the parameter's first use chooses both.
func newParameter(g *graph.Graph, arg *graph.Tensor) *graph.Tensor {
	defer g.Stage(arg.Label("argument"))()
	var storage *graph.Tensor
	if arg.IsLazy() {
		storage = g.NewLazyResult(arg.Spec())
	} else {
		arg.Use()
		storage = lower.ResultBeside(g, arg.DType(), arg.Shape(), arg)
	}
	parameter := g.NewParameter(storage.View, arg)
	parameter.Name = arg.Name
	if arg.IsVariable() {
		parameter.AllowUpdates()
	}
	parameter.View.EachVariable(func(v *views.Variable) { g.NoteWrite(v, true) })
	return parameter
}

func (r *recording) parameterStorage() variableSet {
	set := variableSet{}
	for _, t := range r.parameters {
		set[t.View.Variable()] = true
	}
	return set
}

// survey finds what the function reads and writes.
func (r *recording) survey(steps []*ipu.Program, args []*graph.Tensor) {
	r.read, r.written = variableSet{}, variableSet{}
	note := func(v *views.Variable) {
		if !r.read[v] && !r.written[v] && !r.owns(v) {
			r.captured = append(r.captured, v)
		}
		r.read[v] = true
	}
	callsBackward := false
	for _, p := range steps {
		p.EachStep(func(s *ipu.Step) { callsBackward = callsBackward || s.Origin.Backward })
		p.EachUse(func(u ipu.Use) {
			if u.Read {
				note(u.Variable)
			}
			r.written[u.Variable] = r.written[u.Variable] || u.Write
		})
	}
	for _, t := range r.results {
		t.View.EachVariable(note)
	}
	if callsBackward || slices.ContainsFunc(r.parameters, r.updates) {
		r.kinds = kindsOf(args)
	}
	for b := r.g.OpenBody.Parent; b != nil && r.home == nil; b = b.Parent {
		for v := range r.written { // it has a key for every variable that a step uses
			if b.Temporaries[v] {
				r.home = b
			}
		}
		if slices.ContainsFunc(r.captured, func(v *views.Variable) bool { return b.Temporaries[v] }) {
			r.home = b
		}
	}
}

func (r *recording) updates(parameter *graph.Tensor) bool {
	return r.written[parameter.View.Variable()]
}

// requireSeparate fails if the copies would make a write in place mean something else than it does without fr.fn.
func (r *recording) requireSeparate(args []*graph.Tensor) {
	for i, arg := range args {
		updated, shared := r.updates(r.parameters[i]), false
		arg.View.EachVariable(func(v *views.Variable) { shared = shared || r.written[v] || updated && r.read[v] })
		for j := 0; updated && j < len(args); j++ {
			shared = shared || j != i && arg.View.Shares(args[j].View)
		}
		if shared {
			arg.Blame(fault.New("the function writes %s in place, and also gets it in another way",
				arg.Label("an argument"))).
				WithFix("arguments are copied in and out, so pass it once, and use only that argument").Throw()
		}
		if updated {
			arg.RequireWritable()
		}
	}
}
