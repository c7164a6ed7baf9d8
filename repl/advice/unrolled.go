package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/viz/units"
)

// hostActions happen when they are called, so a recorded body would do them only once.
var hostActions = []string{
	"variable", "item", "toArray", "data", "write", "load", "run", "feed", "drain", "connect", "setPattern", "profile",
	"rng.save", "rng.restore", "rng.setSeed", "checkpoint.save", "checkpoint.load", "io.load", "io.save", "io.writeText",
}

// unrolledLoops finds the JavaScript loops that write the same steps out again and again.
func (s *survey) unrolledLoops() (found []candidate) {
	const fewestTurns, most = 4, 2
	var chosen []*loop
	for _, l := range s.loops() {
		turns := l.turns()
		if turns < fewestTurns || l.calls("variable", "ipu.addVariable") || !l.sameWeights(turns) || s.codeOf(s.withGradients(l.paths)) < s.Peak/worthMentioning ||
			slices.ContainsFunc(chosen, func(outer *loop) bool { return outer.contains(l) }) {
			continue
		}
		c := candidate{topic: "fr.forN", title: fmt.Sprintf("Loop with fr.forN: these steps are stored %s times", units.Exact(turns)), at: l.place()}
		if c.obstacle = s.whyNotForN(l, turns); c.obstacle == "" {
			c.ways, c.obstacle = ways(l.asForN()), notMechanical
		}
		chosen, found = append(chosen, l), append(found, c)
	}
	return found[:min(len(found), most)]
}

// codeOf is the most code and descriptors that some steps can take on one tile.
func (s *survey) codeOf(steps []*ipu.Step) (bytes int) {
	for _, step := range steps {
		bytes += step.Cost.VertexState.Max() + step.Cost.ControlCode.Max() + step.Cost.ExchangeCode.Max()
	}
	return bytes
}

// repeats reports whether a path is given the same in every turn. The first may differ, as a carry's start does.
func (p *path) repeats(turns int) bool {
	each := p.calls() / turns
	return p.calls()%turns == 0 && slices.Equal(p.arguments[each:p.calls()-each], p.arguments[2*each:])
}

// sameWeights tells a loop over time from one over layers.
func (l *loop) sameWeights(turns int) bool {
	return !slices.ContainsFunc(l.paths, func(p *path) bool {
		return (p.role == origin.Product || p.isLayer()) && !p.repeats(turns)
	})
}

// whyNotForN names what makes the turns differ, or is empty if recording one would do for all.
func (s *survey) whyNotForN(l *loop, turns int) (why string) {
	index, limit := l.counted()
	if limit == nil || l.escapes() {
		return "only a plain `for (let i = 0; i < n; i++)` can be rewritten"
	}
	for _, p := range l.paths {
		if slices.Contains(hostActions, p.op) || p.op == "constant" && !p.repeats(turns) {
			return fmt.Sprintf("each turn calls %s on the host (%s); use a stream for that", p.op, p.at())
		}
	}
	l.body.each(func(n *node) bool {
		switch tree := n.Node.(type) {
		case *ast.Identifier:
			if tree.Name.String() == index {
				why = fmt.Sprintf("the body uses %s, which in forN is a tensor", index)
			}
		case *ast.CallExpression:
			if !s.reachesEngine(l, n) && (n.callee() == "random" || !strings.HasPrefix(n.code(), "Math.")) {
				why = fmt.Sprintf("the body calls %s, which forN would do only once", n.children[0].code())
			}
		case *ast.UnaryExpression:
			if operator := tree.Operator.String(); (operator == "++" || operator == "--") && !l.declares(n.children[0].code()) {
				why = fmt.Sprintf("the body changes %s, which forN would do only once", n.children[0].code())
			}
		case *ast.AssignExpression:
			target := n.children[0]
			carries := tree.Operator.String() == "=" && as[ast.Identifier](target) != nil
			if !carries && !l.declares(target.code()) && !s.updatesTensor(l, n) {
				why = fmt.Sprintf("the body changes %s, which forN would do only once", target.code())
			}
		}
		return why == ""
	})
	if i := slices.IndexFunc(l.paths, func(p *path) bool { return !p.repeats(turns) }); why == "" && i >= 0 {
		why = fmt.Sprintf("%s at %s is not given the same in every turn", l.paths[i].op, l.paths[i].at())
	}
	return why
}

func (s *survey) reachesEngine(l *loop, call *node) bool {
	for _, p := range l.paths {
		for _, frame := range p.stack {
			if s.call(frame) == call {
				return true
			}
		}
	}
	return false
}

func (s *survey) updatesTensor(l *loop, assignment *node) bool {
	return slices.ContainsFunc(l.paths, func(p *path) bool {
		at, ok := l.source.offsetOf(p.at())
		return ok && assignment.holds(at) && slices.Contains([]string{"+=", "-=", "*=", "/="}, p.op)
	})
}

// declares reports whether a name is the body's own.
func (l *loop) declares(name string) (declared bool) {
	l.body.each(func(n *node) bool {
		var declaration ast.Node
		if binding := as[ast.Binding](n); binding != nil {
			declaration = binding.Target
		} else if each := as[ast.ForDeclaration](n); each != nil {
			declaration = each.Target
		}
		if declaration != nil {
			n.child(declaration).each(func(target *node) bool {
				declared = declared || len(target.children) == 0 && target.code() == name
				return true
			})
		}
		return true
	})
	return declared
}

// assignedNames lists the outer names that the body assigns.
func (l *loop) assignedNames() []string {
	var names []string
	l.body.each(func(n *node) bool {
		if tree := as[ast.AssignExpression](n); tree != nil && tree.Operator.String() == "=" {
			if name := n.children[0].code(); !l.declares(name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return true
	})
	return names
}

// returning ends the body, which is a block, with the return of a value.
func (l *loop) returning(value string) edit {
	closing := offset(l.body.Idx1()) - 1
	inside, statement := strings.TrimRight(l.source.text[:closing], " \t"), "return "+value+" "
	if !strings.HasSuffix(inside, "\n") && !strings.HasSuffix(inside, ";") {
		statement = "; " + statement
	}
	return l.source.insert(closing, statement)
}

// asForN rewrites a counted loop. The outer names that the body assigns become its carry.
func (l *loop) asForN() edit {
	names := l.assignedNames()
	index, limit := l.counted()
	carry, body, s := strings.Join(names, ", "), l.body, l.source
	if as[ast.ExpressionStatement](body) != nil {
		body = body.children[0]
	} else if as[ast.BlockStatement](body) == nil {
		return nil
	}
	begin, end, whole := body.span()
	start, isBlock := offset(l.Idx0()), body == l.body
	if !whole {
		return nil
	}
	// The header is replaced up to its own parenthesis, so that a body on the next line stays there.
	header := func(text string) edit {
		return edit{{s, start, start + strings.LastIndex(s.text[start:begin], ")") + 1, text}}
	}
	if len(names) == 0 {
		return all(header(fmt.Sprintf("fr.forN(%s, () =>", limit.code())), s.insert(end, ")"), s.terminate(end))
	}
	lead := ""
	if len(names) > 1 {
		carry, lead = "["+carry+"]", ";"
	}
	recording := header(fmt.Sprintf("%s%s = fr.forN(%s, (%s, %[2]s) =>", lead, carry, limit.code(), index))
	if isBlock {
		return all(recording, l.returning(carry), s.insert(end, ", "+carry+")"), s.terminate(end))
	}
	if assignment := as[ast.AssignExpression](body); assignment == nil || body.children[0].code() != carry {
		return nil
	}
	value, _, _ := body.children[1].span()
	if strings.Count(s.text[begin:value], "(") > 0 {
		return nil
	}
	return all(recording, edit{{s, begin, value, ""}}, s.insert(end, ", "+carry+")"), s.terminate(end))
}
