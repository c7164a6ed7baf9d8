package viz

import (
	"cmp"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
)

// Module is a scope with all that lies inside it, or else the calls of one op in a scope. Scopes that do the same work
// under names that differ only in their numbers, as repeated layers do, are one module.
type Module struct {
	Name     string
	Copies   int // the scopes that were folded into it
	Steps    []profile.Superstep
	Children []*Module // the slowest first; none for an op
	figures  tally
}

// Modules arranges supersteps as a tree of scopes, with ops as its leaves.
func Modules(steps []profile.Superstep) *Module {
	return &Module{Steps: steps, figures: tallyOf(steps), Children: modulesAt(steps, 0)}
}

// Cycles is the module's time over all runs.
func (m *Module) Cycles() int { return m.figures.total() }

// Label is the module's name. A scope's ends in a slash or a star, and in the number of its copies.
func (m *Module) Label() text.Line {
	if len(m.Children) == 0 {
		return text.Normal.Line(m.Name)
	}
	if strings.HasSuffix(m.Name, "*") {
		return text.Join(scopeStyle.Line(m.Name), times(m.Copies))
	}
	return text.Join(scopeStyle.Line(m.Name+"/"), times(m.Copies))
}

// modulesAt groups steps by the part of their scope at a depth.
func modulesAt(steps []profile.Superstep, depth int) (modules []*Module) {
	frame := func(s profile.Superstep) string { return FrameAt(s.Scope, depth) }
	type key struct{ scope, op string }
	for _, group := range groupBy(steps, func(s profile.Superstep) key {
		if name := frame(s); name != "" {
			return key{scope: unnumbered(strings.ReplaceAll(name, "*", "0"))}
		}
		return key{op: s.Title()}
	}) {
		if frame(group[0]) == "" {
			modules = append(modules, &Module{Name: group[0].Title(), Steps: group, figures: tallyOf(group)})
			continue
		}
		stretches := equalStretches(scopesOf(group, frame))
		for _, stretch := range stretches {
			m := stretch.module(len(stretches) == 1)
			m.Children, m.figures = modulesAt(m.Steps, depth+1), tallyOf(m.Steps)
			modules = append(modules, m)
		}
	}
	largestFirst(modules, (*Module).Cycles)
	return modules
}

// FrameAt is the part of a scope's path at a depth, or "" if the path is shorter.
func FrameAt(scope string, depth int) string {
	for range depth {
		_, scope, _ = strings.Cut(scope, "/")
	}
	frame, _, _ := strings.Cut(scope, "/")
	return frame
}

// joinOnlyChildren makes one row of a scope and the only thing in it, because their figures are the same.
func (m *Module) joinOnlyChildren() {
	for _, child := range m.Children {
		for child.Copies == 1 && len(child.Children) == 1 {
			outer := child.Name
			*child = *child.Children[0]
			child.Name = outer + "/" + child.Name
		}
		child.joinOnlyChildren()
	}
}

// line is the place of an op whose steps all come from one line. The node of an imported model is not a line.
func (m *Module) line() profile.Place {
	first := m.Steps[0]
	isLine := strings.Trim(first.Source[len(first.File()):], ":0123456789") == ""
	if len(m.Children) > 0 || !isLine ||
		slices.ContainsFunc(m.Steps, func(s profile.Superstep) bool { return s.Source != first.Source }) {
		return profile.Place{}
	}
	return profile.Place{Source: first.Source}
}

// addModules lists the tree of modules, as much of it as there is room for.
func (l opsList) addModules(steps []profile.Superstep, room int) {
	root := Modules(steps)
	root.joinOnlyChildren()
	children := func(m *Module) []*Module { return m.Children }
	shown := costliest(root, room, children, func(a, b *Module) int { return cmp.Compare(b.Cycles(), a.Cycles()) })

	var list func(parent *Module, indent string)
	list = func(parent *Module, indent string) {
		kept, rest := shown.split(parent.Children)
		sortRows(kept, l, func(m *Module) (tally, string) { return m.figures, m.Name })
		for i, m := range kept {
			lead, below := "├ ", "│ "
			if parent == root {
				lead, below = "", ""
			} else if i == len(kept)-1 && len(rest) == 0 {
				lead, below = "└ ", "  "
			}
			l.add(text.Join(text.Dim.Line(indent+lead), m.Label()), m.figures, m.line())
			list(m, indent+below)
		}
		if len(kept) > 0 && len(rest) > 0 {
			if parent != root {
				indent += "└ "
			}
			l.addRest(indent, len(rest), sumOf(rest, (*Module).Cycles))
		}
	}
	list(root, "")
}
