package core

import (
	"fmt"
	"strings"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
)

// Program is a program as a value. Adding to it replaces its root, so the copies in other programs stay as they were.
type Program struct {
	root *ipu.Program
	made *making
	home *body // the innermost body whose tensors it uses, and outside which it cannot run; or nil

	writesOf *ipu.Program // the root that writes is for
	writes   []*ipu.Variable
}

var _ = declareClass[Program]("Program", "A program for the device, as a value.")

// programArg is a program, or a function that stands for fr.program of it.
type programArg struct {
	api.Union
	Program *Program
	Body    func()
}

func (a programArg) given() bool { return a.Program != nil || a.Body != nil }

func (g *Graph) program(a programArg) *ipu.Program {
	if a.Body != nil {
		return g.record("", a.Body)
	}
	a.Program.made.require("program")
	if a.Program.home.requireOpen(); a.Program.root == g.Main {
		return g.Parent(ipu.Sequence, "main", g.Main.Children...)
	}
	return a.Program.root
}

// value hands a program to the user. It counts in the figures from now on.
func (g *Graph) value(p *ipu.Program) *Program {
	g.requireIdle()
	g.Record(p)
	return &Program{root: p, made: g.making(), home: g.homeOf(p, nil)}
}

// homeOf is the innermost open body that is atLeast, or that made a tensor which a program uses. For main it is nil.
func (g *Graph) homeOf(p *ipu.Program, atLeast *body) *body {
	for b := g.body; b.parent != nil; b = b.parent {
		found := b == atLeast
		p.EachUse(func(u ipu.Use) { found = found || b.made[u.Variable] })
		if found {
			return b
		}
	}
	return nil
}

func (b *body) requireOpen() {
	if b != nil && b.closed {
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

var _ = declare(
	api.Decl{
		Name: "fr.program", Params: "name, body?", Func: (*Graph).recordProgram, Example: `fr.program("show", ` + stepExample + `).run()`,
		Doc: "Records a body without running it. The name may be left out.",
	},
	api.Decl{
		Name: "fr.emit", Params: "program", Func: func(g *Graph, p programArg) { g.emit(g.program(p)) },
		Doc: "Appends a program to the one being built.", Example: "fr.emit(fr.program(" + stepExample + "))",
	},
	api.Decl{Name: "fr.main", Property: true, Func: (*Graph).main, Doc: "Main, as a program.", Example: "fr.main.dump()"},
	api.Decl{
		Name: "Program.isEmpty", Func: func(p *Program) bool { return p.root.Type == ipu.Null },
		Doc: "Whether this is the null program, ipu.Program().", Example: "ipu.Program().isEmpty()",
	},
	api.Decl{
		Name: "Program.equals", Params: "other", Func: (*Program).equals,
		Doc: "Whether two programs have the same structure over the same tensors and compute sets. Debug names do not count.", Example: "ipu.Sequence().equals(ipu.Sequence())",
	},
	api.Decl{Name: "Program.dump", Func: (*Program).dump, Doc: "The tree as text.", Example: "ipu.Repeat(2, " + stepExample + ").dump()"},
	api.Decl{
		Name: "Program.toJSON", Params: "key?", Func: (*Program).toJSON,
		Doc: "The tree as plain data: {type, children, …}.", Example: "ipu.Repeat(2, ipu.Sequence()).toJSON()",
	},
	api.Decl{
		Name: "Program.add", Params: "programOrValue, program?", Func: (*Program).add, Example: "ipu.Sequence().add(" + stepExample + ").run()",
		Doc: "add(p) appends to a Sequence, and add(value, p) gives a Switch a case. It returns its receiver; copies already in other programs do not change.",
	},
)

func (g *Graph) recordProgram(first nameOrBody, body func()) *Program {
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
	return g.value(g.record(name, body))
}

func (p *Program) equals(other programArg) bool {
	if other.Program != nil {
		return p.root.Equal(other.Program.root)
	}
	return p.root.Equal(p.made.require("program").program(other))
}

func (g *Graph) main() *Program {
	if g.mainValue == nil {
		g.mainValue = &Program{root: g.Main, made: &making{graph: g}}
	}
	return g.mainValue
}

type addition struct {
	api.Union
	Value   *int
	Program *Program
	Body    func()
}

func (p *Program) add(first addition, body programArg) *Program {
	g := p.made.require("program")
	p.home.requireOpen()
	var next, child *ipu.Program
	switch {
	case p.root == g.Main:
		fault.New("main grows as you type").WithFix("use fr.emit(p)").Throw()
	case p.root.Type == ipu.Sequence && first.Value == nil && !body.given():
		child = g.program(programArg{Program: first.Program, Body: first.Body})
		next = g.Extend(p.root, child)
	case p.root.Type == ipu.Switch && first.Value != nil && body.given():
		wordOf(float64(*first.Value), p.root.Test.DType)
		child = g.program(body)
		next = g.AddCase(p.root, *first.Value, child)
	default:
		fault.New("a Sequence takes add(program) and a Switch add(value, program), but this is a %s", p.root.Type).Throw()
	}
	g.Record(next)
	ipu.Set(g.Graph, &p.root, next)
	ipu.Set(g.Graph, &p.home, g.homeOf(child, p.home))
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
	p.made.graph.refreshSets(nil)
	return toJSON(p.root)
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
	for _, child := range p.Shown() {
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
		for i, child := range p.Shown() {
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
	write(p.root, "", "")
	return strings.TrimSuffix(text.String(), "\n")
}

type switchCase struct {
	api.Tuple
	Value int
	Body  programArg
}

func (g *Graph) choice(control *Tensor, cases []switchCase, otherwise programArg, strict bool) *ipu.Program {
	if control.use(); control.len() != 1 || !control.dtype().IsInteger() && control.dtype() != dtype.Bool {
		control.blame(fault.New("the control is one integer, but this is %s", control.spec())).Throw()
	}
	var values []int
	var children []*ipu.Program
	seen := map[int]bool{}
	for _, c := range cases {
		if wordOf(float64(c.Value), control.dtype()); seen[c.Value] {
			fault.New("there is already a case for %d", c.Value).Throw()
		}
		seen[c.Value], values, children = true, append(values, c.Value), append(children, g.program(c.Body))
	}
	if otherwise.given() {
		children = append(children, g.program(otherwise))
	}
	p := g.Branch(ipu.Switch, control.view, children...)
	p.Cases, p.Strict = values, strict
	return p
}
