package core

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/key"
)

type titleOrTensor struct {
	api.Union
	Title  *string
	Tensor *Tensor
}

var _ = declare(
	api.Decl{
		Name: "fr.print", Params: "title, t", Func: func(g *Graph, title string, t *Tensor) { g.emit(t.printProgram(title)) },
		Doc: "Prints `title: [1, 2, 3]` each time the step runs, a line for each replica.", Example: `fr.print("x", fr.arange(3))`,
	},
	api.Decl{
		Name: "ipu.PrintTensor", Params: "title, t?", Func: (*Graph).printTensor,
		Doc: "fr.print as a program. The title may be left out.", Example: `ipu.PrintTensor("x", fr.arange(3)).run()`,
	},
	api.Decl{
		Name: "ipu.WriteUndef", Params: "t", Example: `fr.emit(ipu.WriteUndef(fr.ones([64])))`,
		Doc: "Says that a tensor's contents are no longer needed, so that its memory is not kept before this point. It takes no cycles.",
		Func: func(t *Tensor) *Program {
			t.requireWritable()
			return t.use().value(t.g.WriteUndef(t.view))
		},
	},
	api.Decl{
		Name: "ipu.AssumeEqualAcrossReplicas", Params: "t", Func: (*Tensor).assumeEqual, Example: "ipu.AssumeEqualAcrossReplicas(fr.ones([2])).run()",
		Doc: "A device error unless the tensor has the same bits on every replica. It takes no cycles.",
	},
	api.Decl{
		Name: "ipu.ErrorProgram", Params: "message, t", Func: (*Graph).errorProgram, Example: `ipu.ErrorProgram("bad", fr.ones([2])).dump()`,
		Doc: "A device error that shows a message and a tensor's values.",
	},
	api.Decl{
		Name: "ipu.Abort", Params: "message?", Doc: "A device error.", Example: `ipu.Abort("stop").dump()`,
		Func: func(g *Graph, message string) *Program {
			return g.value(g.Check(ipu.Abort, message, nil, func(*ipu.Device) { aborted(message, "").Throw() }))
		},
	},
	api.Decl{
		Name: "ipu.AbortOnCondition", Params: "pred, message?", Func: (*Tensor).abortOnCondition, Example: "ipu.AbortOnCondition(fr.constant(false)).run()",
		Doc: "A device error if the predicate holds on any replica.",
	},
)

func (t *Tensor) printProgram(title string) *ipu.Program {
	g, view, spec := t.use(), t.view, t.spec()
	prefix := title + ": "
	if title == "" {
		prefix = ""
	}
	return g.Host(ipu.HostStep{Type: ipu.PrintTensor, Label: title, Reads: []ipu.View{view}, Peer: key.Of(title), Run: func(d *ipu.Device) {
		for replica := range d.Active() {
			fmt.Fprintln(g.config.Out, prefix+spec.format(d.Load(view, replica)))
		}
	}})
}

func (g *Graph) printTensor(first titleOrTensor, t *Tensor) *Program {
	switch {
	case first.Title != nil && t != nil:
		return g.value(t.printProgram(*first.Title))
	case first.Tensor == nil || t != nil:
		fault.New("takes a tensor, or a title and a tensor").Throw()
	}
	return g.value(first.Tensor.printProgram(""))
}

// onReplica names a replica, where there are several.
func (g *Graph) onReplica(replica int) string {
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

func (t *Tensor) abortOnCondition(message string) *Program {
	g, test := t.g, t.predicate()
	return g.value(g.Check(ipu.AbortOnCondition, message, []ipu.View{test}, func(d *ipu.Device) {
		for replica := range d.Active() {
			if d.Peek(test, replica, 0) != 0 {
				aborted(message, g.onReplica(replica)).Throw()
			}
		}
	}))
}

func (g *Graph) errorProgram(message string, t *Tensor) *Program {
	const mostShown = 64
	t.use()
	view, more := t.view, ""
	if t.len() > mostShown {
		view, more = view.Flatten().Slice(0, 0, mostShown), fmt.Sprintf(" and %d more", t.len()-mostShown)
	}
	return g.value(g.Check(ipu.ErrorProgram, message, []ipu.View{t.view}, func(d *ipu.Device) {
		for replica := range d.Active() {
			fault.New("%s: %s%s%s", message, Spec{view.Shape, view.DType}.format(d.Load(view, replica)), more, g.onReplica(replica)).Throw()
		}
	}))
}

func (t *Tensor) assumeEqual() *Program {
	g, view, name, scalar := t.use(), t.view, t.label("the tensor"), Spec{DType: t.dtype()}
	return g.value(g.Check(ipu.AssumeEqualAcrossReplicas, "", []ipu.View{view}, func(d *ipu.Device) {
		replicas := slices.Collect(d.Active())
		first := d.Load(view, replicas[0])
		for _, replica := range replicas[1:] {
			for i, word := range d.Load(view, replica) {
				if word != first[i] {
					fault.New("%s is not equal across replicas: element %d is %s on replica %d, and %s on replica %d",
						name, i, scalar.format(first[i:]), replicas[0], scalar.format([]uint32{word}), replica).Throw()
				}
			}
		}
	}))
}
