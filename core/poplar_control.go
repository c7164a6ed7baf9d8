package core

import (
	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
)

const (
	predExample    = `fr.constant(true)`
	controlExample = `fr.constant(1, "int32")`
)

type casesOrDefault struct {
	api.Union
	Cases   []switchCase
	Program *Program
	Body    func()
}

// Function is a program whose code is stored once.
type Function struct {
	function *ipu.Function
	made     *making
	home     *body // as a Program's
}

// FunctionBuffer holds a function's code off the chip.
type FunctionBuffer struct{ of *Function }

var (
	_ = declareClass[Function]("DeviceFunction", "A program whose code is stored once, however many calls there are.")
	_ = declareClass[FunctionBuffer]("FunctionBuffer", "A function's code, kept off the chip.")
)

var _ = declare(
	api.Decl{
		Name: "ipu.Program", Doc: "The null program.", Example: "ipu.Program().run()",
		Func: func(g *Graph) *Program { return g.value(g.Parent(ipu.Null, "")) },
	},
	api.Decl{
		Name: "ipu.Sequence", Params: "...programs", Doc: "Programs, one after another. Wherever a program is expected, a function stands for fr.program of it.",
		Example: "ipu.Sequence(" + stepExample + ", ipu.Sync()).run()", Func: (*Graph).sequence,
	},
	api.Decl{
		Name: "ipu.Repeat", Params: "n, program", Doc: "A program n times. It is stored once.", Example: "ipu.Repeat(2, " + stepExample + ").run()",
		Func: func(g *Graph, n int, p programArg) *Program {
			return g.value(g.Repeat(atLeast("n", n, 0), g.program(p)))
		},
	},
	whileDecl(ipu.RepeatWhileTrue, "holds", "false"),
	whileDecl(ipu.RepeatWhileFalse, "does not hold", "true"),
	api.Decl{
		Name: "ipu.Loop", Params: "program", Doc: "A program over and over, until a device error, Ctrl-C or --timeout.", Example: "ipu.Loop(ipu.Sync()).dump()",
		Func: func(g *Graph, p programArg) *Program { return g.value(g.Parent(ipu.Loop, "", g.program(p))) },
	},
	api.Decl{
		Name: "ipu.If", Params: "pred, then, otherwise?", Doc: "One program or the other, by a predicate on the device.", Example: "ipu.If(" + predExample + ", " + stepExample + ").run()",
		Func: func(g *Graph, pred *Tensor, then, otherwise programArg) *Program {
			return g.value(g.branch(pred, then, otherwise))
		},
	},
	api.Decl{
		Name: "ipu.Switch", Params: "control, cases?, otherwise?", Func: (*Graph).switchProgram, Example: "ipu.Switch(" + controlExample + ", [[1, " + stepExample + "]]).run()",
		Doc: "The program of the case [value, program] that matches an integer on the device; with no match the default, or nothing.",
	},
	api.Decl{
		Name: "ipu.Switch.withBoundsChecking", Params: "control, cases", Doc: "A Switch for which no match is a device error.",
		Example: "ipu.Switch.withBoundsChecking(" + controlExample + ", [[1, " + stepExample + "]]).run()",
		Func: func(g *Graph, control *Tensor, cases []switchCase) *Program {
			return g.value(g.choice(control, cases, programArg{}, true))
		},
	},
	api.Decl{
		Name: "ipu.Switch.withUnreachableDefault", Params: "control", Doc: "A Switch to add cases to. No match is a device error.",
		Example: "ipu.Switch.withUnreachableDefault(" + controlExample + ").add(1, " + stepExample + ").run()",
		Func:    func(g *Graph, control *Tensor) *Program { return g.value(g.choice(control, nil, programArg{}, true)) },
	},
	api.Decl{
		Name: "ipu.Block", Params: "name, program", Doc: "A program as a named range in dumps, timelines and traces.", Example: `ipu.Block("warm-up", ipu.Sync()).dump()`,
		Func: func(g *Graph, name string, p programArg) *Program {
			return g.value(g.Parent(ipu.Block, name, g.program(p)))
		},
	},
	api.Decl{
		Name: "ipu.Sync", Params: "kind?", Func: (*Graph).sync, Example: `ipu.Sync("external").run()`,
		Doc: `Waits for every tile ("internal", the default), or for every replica too ("external").`,
	},
	api.Decl{
		Name: "ipu.CycleCount", Params: "program, out", Func: (*Graph).cycleCount, Doc: "Runs a program, and writes its cycles to a uint32 [2], the low word first.",
		Example: `const out = fr.variable("out", {shape: [2], dtype: "uint32"}); ipu.CycleCount(ipu.Sync(), out).run(); out`,
	},
	api.Decl{
		Name: "ipu.function", Params: "program", Doc: "A function for ipu.Call, whose code is stored once.", Example: "ipu.Call(ipu.function(" + stepExample + ")).run()",
		Func: func(g *Graph, p programArg) *Function {
			root := g.program(p)
			root.Share()
			return &Function{&ipu.Function{Body: root}, g.making(), g.homeOf(root, nil)}
		},
	},
	api.Decl{
		Name: "ipu.functionBuffer", Params: "f", Doc: "Moves a function's code off the chip. It then takes memory only from ipu.Copy(buffer, f) to the last call.",
		Example: "const f = ipu.function(" + stepExample + "); ipu.Sequence(ipu.Copy(ipu.functionBuffer(f), f), ipu.Call(f)).run()",
		Func: func(f *Function) *FunctionBuffer {
			g := f.made.require("function")
			g.refreshSets(f.function.Body)
			g.Offload(f.function)
			return &FunctionBuffer{f}
		},
	},
)

func (g *Graph) sequence(programs ...programArg) *Program {
	children := make([]*ipu.Program, len(programs))
	for i, p := range programs {
		children[i] = g.program(p)
	}
	return g.value(g.Parent(ipu.Sequence, "", children...))
}

func whileDecl(t ipu.Type, holds, stop string) api.Decl {
	return api.Decl{
		Name: "ipu." + string(t), Params: "cond, pred, body", Doc: "Runs cond, and then body and cond again for as long as pred " + holds + ".",
		Example: "ipu." + string(t) + "(" + stepExample + ", fr.constant(" + stop + "), ipu.Program()).run()",
		Func: func(g *Graph, cond programArg, pred *Tensor, body programArg) *Program {
			first := g.program(cond)
			return g.value(g.Branch(t, pred.predicate(), first, g.program(body)))
		},
	}
}

func (g *Graph) switchProgram(control *Tensor, second casesOrDefault, otherwise programArg) *Program {
	// As in Poplar, the default may come second when there are no cases yet.
	if early := (programArg{Program: second.Program, Body: second.Body}); early.given() {
		if otherwise.given() {
			fault.New("the cases are an array of [value, program]").Throw()
		}
		otherwise = early
	}
	return g.value(g.choice(control, second.Cases, otherwise, false))
}

func (g *Graph) sync(kind *string) *Program {
	if kind != nil && *kind != "internal" && *kind != "external" {
		fault.New(`a sync is "internal" or "external", not %q`, *kind).Throw()
	}
	return g.value(g.Sync(kind != nil && *kind == "external"))
}

func (g *Graph) cycleCount(p programArg, out *Tensor) *Program {
	if want := (Spec{[]int{2}, dtype.Uint32}); !out.spec().equal(want) {
		out.blame(fault.New("the count goes in a %s, not a %s", want, out.spec())).Throw()
	}
	out.requireWritable()
	out.use()
	return g.value(g.CycleCount(g.program(p), out.view))
}
