package program

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/internal/escape"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

type titleOrTensor struct {
	api.Union
	Title  *string
	Tensor *graph.Tensor
}

func checksDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.print", Params: "title, t",
			Func:    func(g *graph.Graph, title string, t *graph.Tensor) { g.Emit(printProgram(t, title)) },
			Doc:     "Prints `title: [1, 2, 3]` each time the step runs, a line for each replica.",
			Example: `fr.print("x", fr.arange(3))`,
		},
		{
			Name: "ipu.PrintTensor", Params: "title, t?", Func: printTensor,
			Doc:     "fr.print as a program. The title may be left out.",
			Example: `ipu.PrintTensor("x", fr.arange(3)).run()`,
		},
		{
			Name: "ipu.WriteUndef", Params: "t", Example: `fr.emit(ipu.WriteUndef(fr.ones([64])))`,
			Doc: "Says that a tensor's contents are no longer needed, " +
				"so that its memory is not kept before this point. It takes no cycles.",
			Func: func(t *graph.Tensor) *Program {
				t.RequireWritable()
				return New(t.Use(), t.Graph.WriteUndef(t.View))
			},
		},
		{
			Name: "ipu.AssumeEqualAcrossReplicas", Params: "t", Func: assumeEqual,
			Example: "ipu.AssumeEqualAcrossReplicas(fr.ones([2])).run()",
			Doc:     "A device error unless the tensor has the same bits on every replica. It takes no cycles.",
		},
		{
			Name: "ipu.ErrorProgram", Params: "message, t", Func: errorProgram,
			Example: `ipu.ErrorProgram("bad", fr.ones([2])).dump()`,
			Doc:     "A device error that shows a message and a tensor's values.",
		},
		{
			Name: "ipu.Abort", Params: "message?", Doc: "A device error.", Example: `ipu.Abort("stop").dump()`,
			Func: func(g *graph.Graph, message string) *Program {
				return New(g, g.Check(ipu.Abort, message, nil, func(ipu.HostAccess) { aborted(message, "").Throw() }))
			},
		},
		{
			Name: "ipu.AbortOnCondition", Params: "pred, message?", Func: abortOnCondition,
			Example: "ipu.AbortOnCondition(fr.constant(false)).run()",
			Doc:     "A device error if the predicate holds on any replica.",
		},
	}
}

func printProgram(t *graph.Tensor, title string) *ipu.Program {
	g, view, spec := t.Use(), t.View, t.Spec()
	prefix := escape.Text(title) + ": "
	if title == "" {
		prefix = ""
	}
	return g.Host(ipu.HostStep{
		Type: ipu.PrintTensor, Label: title, Reads: []views.View{view}, Peer: key.Of(title), Run: func(d ipu.HostAccess) {
			for replica := range d.Active() {
				fmt.Fprintln(g.Session.Out, prefix+spec.Format(d.Load(view, replica)))
			}
		},
	})
}

func printTensor(g *graph.Graph, first titleOrTensor, t *graph.Tensor) *Program {
	switch {
	case first.Title != nil && t != nil:
		return New(g, printProgram(t, *first.Title))
	case first.Tensor == nil || t != nil:
		fault.New("takes a tensor, or a title and a tensor").Throw()
	}
	return New(g, printProgram(first.Tensor, ""))
}

// OnReplica names a replica, where there are several.
func OnReplica(g *graph.Graph, replica int) string {
	if g.Target.Replicas == 1 {
		return ""
	}
	return fmt.Sprintf(" on replica %d", replica)
}

func aborted(message, where string) *fault.Error {
	if message == "" {
		return fault.New("the program aborted%s", where)
	}
	return fault.New("the program aborted%s: %s", where, message)
}

func abortOnCondition(t *graph.Tensor, message string) *Program {
	g, test := t.Graph, predicateOf(t)
	return New(g, g.Check(ipu.AbortOnCondition, message, []views.View{test}, func(d ipu.HostAccess) {
		for replica := range d.Active() {
			if d.Peek(test, replica, 0) != 0 {
				aborted(message, OnReplica(g, replica)).Throw()
			}
		}
	}))
}

func errorProgram(g *graph.Graph, message string, t *graph.Tensor) *Program {
	const mostShown = 64
	t.Use()
	view, more := t.View, ""
	if t.Len() > mostShown {
		view = view.Flatten().Slice(0, 0, mostShown)
		more = fmt.Sprintf(" and %d more", t.Len()-mostShown)
	}
	return New(g, g.Check(ipu.ErrorProgram, message, []views.View{t.View}, func(d ipu.HostAccess) {
		for replica := range d.Active() {
			fault.New("%s: %s%s%s",
				message, graph.Spec{Shape: view.Shape, DType: view.DType}.Format(d.Load(view, replica)), more,
				OnReplica(g, replica)).Throw()
		}
	}))
}

func assumeEqual(t *graph.Tensor) *Program {
	g, view, name, scalar := t.Use(), t.View, t.Label("the tensor"), graph.Spec{DType: t.DType()}
	return New(g, g.Check(ipu.AssumeEqualAcrossReplicas, "", []views.View{view}, func(d ipu.HostAccess) {
		replicas := slices.Collect(d.Active())
		first := d.Load(view, replicas[0])
		for _, replica := range replicas[1:] {
			for i, word := range d.Load(view, replica) {
				if word != first[i] {
					fault.New("%s is not equal across replicas: element %d is %s on replica %d, and %s on replica %d",
						name, i, scalar.Format(first[i:]), replicas[0], scalar.Format([]uint32{word}), replica).Throw()
				}
			}
		}
	}))
}
