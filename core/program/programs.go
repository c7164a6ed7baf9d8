package program

import (
	"fmt"
	"strings"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/internal/escape"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
)

// Program is a program as a value. Adding to it replaces its root, so the copies in other programs stay as they were.
type Program struct {
	Root  *ipu.Program
	Token *graph.CallToken
	home  *graph.Body // the innermost body whose tensors it uses, and outside which it cannot run; or nil

	grown bool // programs have been added to it since its copies were merged

	writesOf *ipu.Program // the root that writes is for
	writes   []graph.Write
}

// Arg is a program, or a function that stands for fr.program of it.
type Arg struct {
	api.Union
	Program *Program
	Body    func()
}

func (a Arg) given() bool { return a.Program != nil || a.Body != nil }

func Resolve(g *graph.Graph, a Arg) *ipu.Program {
	if a.Body != nil {
		return g.RecordBody("", a.Body)
	}
	a.Program.Token.Require("program")
	requireOpen(a.Program.home)
	if a.Program.Root == g.Main {
		return g.Parent(ipu.Sequence, "main", g.Main.Children...)
	}
	a.Program.mergeCopies(g)
	return a.Program.Root.Keep()
}

// New hands a program to the user. It counts in the figures from now on.
func New(g *graph.Graph, p *ipu.Program) *Program {
	g.RequireIdle()
	g.Record(p)
	return &Program{Root: p, Token: g.Token(), home: homeOf(g, p, nil)}
}

// homeOf is the innermost open body that is atLeast, or that made a tensor which a program uses. For main it is nil.
func homeOf(g *graph.Graph, p *ipu.Program, atLeast *graph.Body) *graph.Body {
	for b := g.OpenBody; b.Parent != nil; b = b.Parent {
		found := b == atLeast
		p.EachUse(func(u ipu.Use) { found = found || b.Temporaries[u.Variable] })
		if found {
			return b
		}
	}
	return nil
}

func requireOpen(b *graph.Body) {
	if b != nil && b.Closed {
		fault.New("this program uses a tensor that was made in the body of a loop, branch or program, and stays there").
			WithFix("emit the program in that body, or assign the tensor to a variable and use that").Throw()
	}
}

type nameOrBody struct {
	api.Union
	Name *string
	Body func()
}

const stepExample = `() => fr.print("x", fr.ones([2]))`

func programsDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.program", Params: "name, body?", Func: recordProgram,
			Example: `fr.program("show", ` + stepExample + `).run()`,
			Doc:     "Records a body without running it. The name may be left out.",
		},
		{
			Name: "fr.emit", Params: "program", Func: func(g *graph.Graph, p Arg) { g.Emit(Resolve(g, p)) },
			Doc: "Appends a program to the one being built.", Example: "fr.emit(fr.program(" + stepExample + "))",
		},
		{Name: "fr.main", Property: true, Func: mainOf, Doc: "Main, as a program.", Example: "fr.main.dump()"},
		{
			Name: "Program.isEmpty", Func: func(p *Program) bool { return p.Root.Type == ipu.Null },
			Doc: "Whether this is the null program, ipu.Program().", Example: "ipu.Program().isEmpty()",
		},
		{
			Name: "Program.equals", Params: "other", Func: (*Program).equals,
			Doc: "Whether two programs have the same structure over the same tensors and compute sets. " +
				"Debug names do not count.",
			Example: "ipu.Sequence().equals(ipu.Sequence())",
		},
		{
			Name: "Program.dump", Func: (*Program).dump, Doc: "The tree as text.",
			Example: "ipu.Repeat(2, " + stepExample + ").dump()",
		},
		{
			Name: "Program.toJSON", Params: "key?", Func: (*Program).toJSON,
			Doc: "The tree as plain data: {type, children, …}.", Example: "ipu.Repeat(2, ipu.Sequence()).toJSON()",
		},
		{
			Name: "Program.add", Params: "programOrValue, program?", Func: (*Program).add,
			Example: "ipu.Sequence().add(" + stepExample + ").run()",
			Doc: "add(p) appends to a Sequence, and add(value, p) gives a Switch a case. " +
				"It returns its receiver; copies already in other programs do not change.",
		},
	}
}

func recordProgram(g *graph.Graph, first nameOrBody, body func()) *Program {
	name := ""
	if first.Name != nil {
		name = *first.Name
	} else if body == nil {
		body = first.Body
	} else {
		body = nil
	}
	if body == nil {
		fault.New("takes a body, or a name and a body").WithFix("write fr.program(() => { … })").Throw()
	}
	return New(g, g.RecordBody(name, body))
}

func (p *Program) equals(other Arg) bool {
	if other.Program != nil {
		return p.Root.Equal(other.Program.Root)
	}
	return p.Root.Equal(Resolve(p.Token.Require("program"), other))
}

func mainOf(g *graph.Graph) *Program {
	main := &graph.State[mainProgram](g).Program
	if main.Root == nil {
		*main = Program{Root: g.Main, Token: &graph.CallToken{Graph: g}}
	}
	return main
}

// mainProgram is fr.main, which is always the same object.
type mainProgram struct{ Program }

type addition struct {
	api.Union
	Value   *int
	Program *Program
	Body    func()
}

func (p *Program) add(first addition, body Arg) *Program {
	g := p.Token.Require("program")
	requireOpen(p.home)
	var next, child *ipu.Program
	switch {
	case p.Root == g.Main:
		fault.New("main grows as you type").WithFix("use fr.emit(p)").Throw()
	case p.Root.Type == ipu.Sequence && first.Value == nil && !body.given():
		child = Resolve(g, Arg{Program: first.Program, Body: first.Body})
		next = g.Extend(p.Root, child)
		ipu.Set(g.Graph, &p.grown, true)
	case p.Root.Type == ipu.Switch && first.Value != nil && body.given():
		graph.WordOf(float64(*first.Value), p.Root.Test.DType)
		child = Resolve(g, body)
		next = g.AddCase(p.Root, *first.Value, child)
	default:
		fault.New("a Sequence takes add(program) and a Switch add(value, program), but this is a %s",
			p.Root.Type).Throw()
	}
	g.Record(next)
	ipu.Set(g.Graph, &p.Root, next)
	ipu.Set(g.Graph, &p.home, homeOf(g, child, p.home))
	return p
}

type programJSON struct {
	Type     string        `json:"type"`
	Name     string        `json:"name,omitempty"`
	Op       string        `json:"op,omitempty"`
	Source   string        `json:"source,omitempty"`
	Count    *int          `json:"count,omitempty"`
	Cases    []int         `json:"cases,omitempty"`
	Codelets []string      `json:"codelets,omitempty"`
	Children []programJSON `json:"children"`
}

func (p *Program) toJSON(api.Opaque) programJSON {
	p.Token.Graph.Refresh(nil)
	return toJSON(p.Root)
}

func toJSON(p *ipu.Program) programJSON {
	node := programJSON{Type: string(p.Type), Name: p.Label, Source: p.Origin.Source.String(), Cases: p.Cases}
	if p.Type == ipu.Repeat {
		node.Name, node.Count = "", new(p.Count)
	}
	if p.Step != nil {
		node.Op = p.Origin.Op
		for _, use := range p.Step.Cost.Codelets {
			node.Codelets = append(node.Codelets, use.Name)
		}
	}
	for _, child := range ipu.Unmerged(p.Shown()) {
		node.Children = append(node.Children, toJSON(child))
	}
	return node
}

func (p *Program) dump() string {
	var text strings.Builder
	var write func(p *ipu.Program, indent, prefix string)
	write = func(p *ipu.Program, indent, prefix string) {
		label := p.Label
		if p.Step != nil && p.Step.Set != nil && p.Origin.Op != string(p.Type) {
			label = p.Origin.Name()
		}
		fmt.Fprintln(&text, indent+strings.Join(strings.Fields(prefix+" "+string(p.Type)+" "+label), " "))
		for i, child := range ipu.Unmerged(p.Shown()) {
			switch {
			case p.Type != ipu.Switch:
				write(child, indent+"  ", "")
			case i < len(p.Cases):
				write(child, indent+"  ", fmt.Sprintf("case %d:", p.Cases[i]))
			default:
				write(child, indent+"  ", "default:")
			}
		}
	}
	write(p.Root, "", "")
	return escape.Text(strings.TrimSuffix(text.String(), "\n"))
}

type switchCase struct {
	api.Tuple
	Value int
	Body  Arg
}

func newSwitch(g *graph.Graph, control *graph.Tensor, cases []switchCase, otherwise Arg, strict bool) *ipu.Program {
	control.Use()
	if control.Len() != 1 || !control.DType().IsInteger() && control.DType() != dtype.Bool {
		control.Blame(fault.New("the control is one integer, but this is %s", control.Spec())).Throw()
	}
	var values []int
	var children []*ipu.Program
	seen := map[int]bool{}
	for _, c := range cases {
		graph.WordOf(float64(c.Value), control.DType())
		if seen[c.Value] {
			fault.New("there is already a case for %d", c.Value).Throw()
		}
		seen[c.Value], values, children = true, append(values, c.Value), append(children, Resolve(g, c.Body))
	}
	if otherwise.given() {
		children = append(children, Resolve(g, otherwise))
	}
	p := g.Branch(ipu.Switch, control.View, children...)
	p.Cases, p.Strict = values, strict
	return p
}
