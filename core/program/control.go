package program

import (
	"frepl/core/api"
	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/memory"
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
	token    *graph.CallToken
	home     *graph.Body // as a Program's
}

// FunctionBuffer holds a function's code off the chip.
type FunctionBuffer struct{ of *Function }

func controlDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "ipu.Program", Doc: "The null program.", Example: "ipu.Program().run()",
			Func: func(g *graph.Graph) *Program { return New(g, g.Parent(ipu.Null, "")) },
		},
		{
			Name: "ipu.Sequence", Params: "...programs",
			Doc: "Programs, one after another. Wherever a program is expected, " +
				"a function stands for fr.program of it.",
			Example: "ipu.Sequence(" + stepExample + ", ipu.Sync()).run()", Func: sequence,
		},
		{
			Name: "ipu.Repeat", Params: "n, program", Doc: "A program n times. It is stored once.",
			Example: "ipu.Repeat(2, " + stepExample + ").run()",
			Func: func(g *graph.Graph, n int, p Arg) *Program {
				return New(g, g.Repeat(graph.AtLeast("n", n, 0), Resolve(g, p)))
			},
		},
		whileDecl(ipu.RepeatWhileTrue, "holds", "false"),
		whileDecl(ipu.RepeatWhileFalse, "does not hold", "true"),
		{
			Name: "ipu.Loop", Params: "program",
			Doc:     "A program over and over, until a device error, Ctrl-C or --timeout.",
			Example: "ipu.Loop(ipu.Sync()).dump()",
			Func:    func(g *graph.Graph, p Arg) *Program { return New(g, g.Parent(ipu.Loop, "", Resolve(g, p))) },
		},
		{
			Name: "ipu.If", Params: "pred, then, otherwise?",
			Doc:     "One program or the other, by a predicate on the device.",
			Example: "ipu.If(" + predExample + ", " + stepExample + ").run()",
			Func: func(g *graph.Graph, pred *graph.Tensor, then, otherwise Arg) *Program {
				return New(g, newIf(g, pred, then, otherwise))
			},
		},
		{
			Name: "ipu.Switch", Params: "control, cases?, otherwise?", Func: switchProgram,
			Example: "ipu.Switch(" + controlExample + ", [[1, " + stepExample + "]]).run()",
			Doc: "The program of the case [value, program] that matches an integer on the device; " +
				"with no match the default, or nothing.",
		},
		{
			Name: "ipu.Switch.withBoundsChecking", Params: "control, cases",
			Doc:     "A Switch for which no match is a device error.",
			Example: "ipu.Switch.withBoundsChecking(" + controlExample + ", [[1, " + stepExample + "]]).run()",
			Func: func(g *graph.Graph, control *graph.Tensor, cases []switchCase) *Program {
				return New(g, newSwitch(g, control, cases, Arg{}, true))
			},
		},
		{
			Name: "ipu.Switch.withUnreachableDefault", Params: "control",
			Doc:     "A Switch to add cases to. No match is a device error.",
			Example: "ipu.Switch.withUnreachableDefault(" + controlExample + ").add(1, " + stepExample + ").run()",
			Func: func(g *graph.Graph, control *graph.Tensor) *Program {
				return New(g, newSwitch(g, control, nil, Arg{}, true))
			},
		},
		{
			Name: "ipu.Block", Params: "name, program",
			Doc:     "A program as a named range in dumps, timelines and traces.",
			Example: `ipu.Block("warm-up", ipu.Sync()).dump()`,
			Func: func(g *graph.Graph, name string, p Arg) *Program {
				return New(g, g.Parent(ipu.Block, name, Resolve(g, p)))
			},
		},
		{
			Name: "ipu.Sync", Params: "kind?", Func: syncProgram, Example: `ipu.Sync("external").run()`,
			Doc: `Waits for every tile ("internal", the default), or for every replica too ("external").`,
		},
		{
			Name: "ipu.CycleCount", Params: "program, out", Func: cycleCount,
			Doc: "Runs a program, and writes its cycles to a uint32 [2], the low word first.",
			Example: `const out = fr.variable("out", {shape: [2], dtype: "uint32"}); ` +
				`ipu.CycleCount(ipu.Sync(), out).run(); out`,
		},
		{
			Name: "ipu.function", Params: "program", Doc: "A function for ipu.Call, whose code is stored once.",
			Example: "ipu.Call(ipu.function(" + stepExample + ")).run()",
			Func: func(g *graph.Graph, p Arg) *Function {
				root := Resolve(g, p)
				root.Share()
				return &Function{&ipu.Function{Body: root}, g.Token(), homeOf(g, root, nil)}
			},
		},
		{
			Name: "ipu.functionBuffer", Params: "f",
			Doc: "Moves a function's code off the chip. It then takes memory only from ipu.Copy(buffer, " +
				"f) to the last call.",
			Example: "const f = ipu.function(" + stepExample +
				"); ipu.Sequence(ipu.Copy(ipu.functionBuffer(f), f), ipu.Call(f)).run()",
			Func: func(f *Function) *FunctionBuffer {
				g := f.token.Require("function")
				g.Refresh(f.function.Body)
				g.Offload(f.function, memory.FunctionCode(g.Target, f.function))
				return &FunctionBuffer{f}
			},
		},
	}
}

func sequence(g *graph.Graph, programs ...Arg) *Program {
	children := make([]*ipu.Program, len(programs))
	for i, p := range programs {
		children[i] = Resolve(g, p)
	}
	return New(g, g.Parent(ipu.Sequence, "", mergeCopies(g, children)...))
}

func whileDecl(t ipu.Type, holds, stop string) api.Decl {
	return api.Decl{
		Name: "ipu." + string(t), Params: "cond, pred, body",
		Doc:     "Runs cond, and then body and cond again for as long as pred " + holds + ".",
		Example: "ipu." + string(t) + "(" + stepExample + ", fr.constant(" + stop + "), ipu.Program()).run()",
		Func: func(g *graph.Graph, cond Arg, pred *graph.Tensor, body Arg) *Program {
			first := Resolve(g, cond)
			return New(g, g.Branch(t, predicateOf(pred), first, Resolve(g, body)))
		},
	}
}

func switchProgram(g *graph.Graph, control *graph.Tensor, second casesOrDefault, otherwise Arg) *Program {
	// As in Poplar, the default may come second when there are no cases yet.
	if early := (Arg{Program: second.Program, Body: second.Body}); early.given() {
		if otherwise.given() {
			fault.New("the cases are an array of [value, program]").Throw()
		}
		otherwise = early
	}
	return New(g, newSwitch(g, control, second.Cases, otherwise, false))
}

func syncProgram(g *graph.Graph, kind *string) *Program {
	if kind != nil && *kind != "internal" && *kind != "external" {
		fault.New(`a sync is "internal" or "external", not %q`, *kind).Throw()
	}
	return New(g, g.Sync(kind != nil && *kind == "external"))
}

func cycleCount(g *graph.Graph, p Arg, out *graph.Tensor) *Program {
	if want := (graph.Spec{Shape: []int{2}, DType: dtype.Uint32}); !out.Spec().Equal(want) {
		out.Blame(fault.New("the count goes in a %s, not a %s", want, out.Spec())).Throw()
	}
	out.RequireWritable()
	out.Use()
	return New(g, g.CycleCount(Resolve(g, p), out.View))
}
