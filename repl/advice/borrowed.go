package advice

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"frepl/ipu"
	"frepl/ipu/views"
)

// A tensor that is made before a pipeline, such as a mask, lies on other IPUs than the stages that read it.
// They then wait for each other at every read. The cure is to make it again at each use.

// borrowedByStages is for pipelines that exist.
func (s *survey) borrowedByStages() []candidate {
	if !slices.ContainsFunc(s.graph.Stages(), func(stage ipu.Stage) bool { return stage.Borrows != "" }) {
		return nil
	}
	inStages := slices.DeleteFunc(slices.Clone(s.paths), func(p *path) bool {
		_, inside := s.within(p, "pipeline")
		return !inside
	})
	e, names := s.makeAtEachUse(inStages)
	if len(names) == 0 {
		return nil
	}
	listed := strings.Join(names, ", ")
	return []candidate{{
		topic: "making " + listed + " in the stages", title: "Make " + listed + " in the stages, so that no IPU waits for it",
		at: s.sites("pipeline")[0].at(), ways: ways(e),
	}}
}

// makeAtEachUse turns each `const t = …` that the paths read into a function, if it is made from numbers alone.
func (s *survey) makeAtEachUse(readers []*path) (e edit, names []string) {
	var seen []*node
	for _, p := range readers {
		for _, t := range p.tensors {
			t.EachVariable(func(v *views.Variable) {
				binding := s.bindingOf(v)
				if binding == nil || slices.Contains(seen, binding) {
					return
				}
				seen = append(seen, binding)
				if made := binding.asFunction(); made != nil && s.needsOnlyNumbers(binding) {
					e, names = append(e, made...), append(names, binding.children[0].code())
				}
			})
		}
	}
	return e, names
}

// bindingOf is the `name = value` of the top-level const whose value made a variable, or nil.
func (s *survey) bindingOf(v *views.Variable) *node {
	if v.Class != views.Temporary && v.Class != views.Constant {
		return nil
	}
	i := slices.IndexFunc(s.paths, func(p *path) bool { return p.at() == v.Origin.Source })
	if i < 0 {
		return nil
	}
	if _, inBody := s.within(s.paths[i], "pipeline", "program"); inBody {
		return nil
	}
	for n := s.nodeAt(s.paths[i].stack[0]); n != nil && !n.isFunction(); n = n.parent {
		if declaration := as[ast.LexicalDeclaration](n.parent); declaration != nil {
			if declaration.Token.String() == "const" && as[ast.Identifier](n.children[0]) != nil {
				return n
			}
			return nil
		}
	}
	return nil
}

// needsOnlyNumbers reports whether a binding's value would be the same each time: it reads no variable or stream,
// and draws nothing.
func (s *survey) needsOnlyNumbers(binding *node) bool {
	own := slices.DeleteFunc(slices.Clone(s.paths), func(p *path) bool { return !binding.holdsPlace(p.stack[0]) })
	isForeign := func(use ipu.Use) bool {
		v := use.Variable
		madeHere := slices.ContainsFunc(own, func(p *path) bool { return p.at() == v.Origin.Source })
		return !madeHere || v.Class != views.Temporary && v.Class != views.Constant
	}
	for _, p := range own {
		for _, step := range p.steps {
			if _, withHost := step.Action.(*ipu.HostStep); withHost || slices.ContainsFunc(step.Uses, isForeign) {
				return false
			}
		}
		if p.op == "variable" || p.op == "input" {
			return false
		}
	}
	return true
}

// asFunction makes a binding's value a function, and each use of its name a call. It is nil unless they are all plain.
func (n *node) asFunction() edit {
	target, value := n.children[0], n.children[len(n.children)-1]
	if as[ast.ObjectLiteral](value) != nil || strings.Contains(value.code(), "random") {
		return nil
	}
	name, parts := target.code(), []edit{value.surround("() => ", "")}
	for _, use := range n.source.nodes {
		if short := as[ast.PropertyShort](use); short != nil && short.Name.Name.String() == name {
			return nil
		}
		if identifier := as[ast.Identifier](use); identifier == nil || identifier.Name.String() != name || use == target {
			continue
		}
		isTarget := as[ast.Binding](use.parent) != nil || as[ast.AssignExpression](use.parent) != nil
		isWritten := use.parent.parent.callee() == "assign"
		if isTarget && use == use.parent.children[0] || isWritten {
			return nil
		}
		parts = append(parts, use.surround("", "()"))
	}
	return all(parts...)
}
