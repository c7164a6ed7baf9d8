// Package fn is fr.fn: functions whose code is stored once.
//
// A function is recorded once for each signature, on storage of its own. A call copies the arguments in, runs
// that code and copies the results out. The gradient is a second function. What it needs from the first is
// copied out at each call, and copied back in before it runs. Start reading at Function.Call.
package fn

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/internal/fault"
)

// Body builds a function's steps from its parameters, and returns its results.
type Body func(parameters []*graph.Tensor) []*graph.Tensor

// Function is a body with its recordings.
type Function struct {
	name       string
	recordings map[signature][]*recording
	graph      *graph.Graph // that the recordings are in
}

// New makes a function. Its name, which may be empty, is the scope of its steps.
func New(name string) *Function { return &Function{name: name} }

// Call adds a call, and returns its results. It calls body only if no recording suits the arguments.
func (f *Function) Call(g *graph.Graph, args []*graph.Tensor, body Body) []*graph.Tensor {
	return f.recordingFor(g, args, otherArguments{}, body).call(args)
}

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return []api.Decl{{
		Name: "fr.fn", Params: "name?, f", Func: declare,
		Doc: "A function whose code is stored once, however often it is called. " +
			"Arguments and results are tensors, or " +
			"arrays or plain objects of them; other arguments are compared by value. " +
			"f is called once for each set of " +
			"shapes, dtypes, other arguments, tiles and planning options. Gradients pass through it.",
		Example: "const twice = fr.fn((x) => x * 2); twice(twice(fr.ones([2])))",
	}}
}

func declare(name string, user func(...api.Opaque) api.Nested) api.Callable {
	f := New(name)
	return api.Callable{Decl: &api.Decl{
		Name: "fr.fn", Params: "...args",
		Func: func(g *graph.Graph, args ...api.Nested) api.Opaque { return f.callFromJavaScript(g, user, args) },
	}}
}

func (f *Function) callFromJavaScript(
	g *graph.Graph, user func(...api.Opaque) api.Nested, args []api.Nested,
) api.Opaque {
	var tensors []*graph.Tensor
	var others otherArguments
	for _, arg := range args {
		tensors = append(tensors, graph.TensorsIn(arg)...)
		others.form += arg.Form + ","
		others.objects = append(others.objects, arg.Objects...)
	}
	var returned api.Nested
	r := f.recordingFor(g, tensors, others, func(parameters []*graph.Tensor) []*graph.Tensor {
		given := make([]api.Opaque, len(args))
		for i, arg := range args {
			given[i] = graph.WithTensors(arg, parameters[:len(arg.Tensors)])
			parameters = parameters[len(arg.Tensors):]
		}
		returned = user(given...)
		return graph.TensorsIn(returned)
	})
	if returned.With != nil {
		r.returned = returned
	}
	return graph.WithTensors(r.returned, r.call(tensors))
}

func (f *Function) recordingFor(g *graph.Graph, args []*graph.Tensor, others otherArguments, body Body) *recording {
	if f.graph != g {
		f.graph, f.recordings = g, map[signature][]*recording{}
	}
	for _, t := range args {
		t.RequireVisible()
	}
	s, recordings := signatureOf(g, args, others), f.recordings
	known := recordings[s]
	if i := slices.IndexFunc(known, func(r *recording) bool { return r.suits(args, others) }); i >= 0 {
		if known[i].code == nil {
			fault.New("a function cannot call itself with the same shapes and arguments, as the device has no stack").
				WithFix("use fr.forN or fr.while").Throw()
		}
		return known[i]
	}
	r := &recording{g: g, name: f.name, objects: others.objects}
	recordings[s] = append(slices.Clip(known), r)
	g.OnUndo(func() { recordings[s] = known })
	r.record(args, body)
	return r
}
