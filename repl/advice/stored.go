package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"frepl/internal/fault"
	"frepl/ipu"
)

const fnCaveat = "it is then called once, so all that differs between its calls must be in its arguments"

// repeatedLayers finds the function or loop whose calls or turns write out the most code, to store that once.
func (s *survey) repeatedLayers() []candidate {
	const fewestTimes = 3
	var best candidate
	most := 0
	// Of two parts with about the same code the earlier is taken: it is the outer one, or a function rather than its loop.
	consider := func(paths []*path, times int, c func() candidate) {
		code := s.codeOf(s.withGradients(paths))
		if times >= fewestTimes && code > most+most/20 && !s.storedOnce(paths) {
			most, best = code, c()
		}
	}
	for _, f := range s.functions() {
		consider(f.paths, f.times(), func() candidate { return s.storeFunction(f) })
	}
	for _, l := range s.loops() {
		if !l.sameWeights(max(l.turns(), 1)) {
			consider(l.paths, l.turns(), func() candidate { return s.storeTurn(l) })
		}
	}
	if most < s.Peak/worthMentioning {
		return nil
	}
	best.topic, best.caveat = "fr.fn", fnCaveat
	return []candidate{best}
}

// withGradients lists the steps of some paths, and of their gradients.
func (s *survey) withGradients(paths []*path) []*ipu.Step {
	calls := map[int]bool{}
	for _, p := range paths {
		for _, step := range p.steps {
			calls[step.Origin.Call], calls[-step.Origin.Call] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.graph.Steps()), func(step *ipu.Step) bool { return !calls[step.Origin.Call] })
}

func (s *survey) storedOnce(paths []*path) bool {
	return slices.ContainsFunc(paths, func(p *path) bool { return p.op == "fn" || p.op == "pipeline" || p.op == "program" })
}

func (s *survey) storeFunction(f *function) candidate {
	name := f.calls[0].callee()
	c := candidate{title: fmt.Sprintf("Store %s(…) once with fr.fn: it is written out %d times", name, f.times())}
	c.at, c.obstacle = f.calls[0].place(), "pass the function to fr.fn; "+notMechanical
	l := s.definitionOf(f)
	if l == nil {
		return c
	}
	if why := s.whyNotFn(l, nil); why != "" {
		c.obstacle = why
	} else if as[ast.FunctionDeclaration](l.parent) != nil {
		c.ways = ways(all(l.surround("const "+name+" = fr.fn(", ")"), l.source.terminate(offset(l.Idx1()))))
	} else if as[ast.Binding](l.parent) != nil {
		c.ways = ways(l.surround("fr.fn(", ")"))
	}
	return c
}

// storeTurn makes the body of `for (const w of weights) { x = … }` a function of x and w.
func (s *survey) storeTurn(l *loop) candidate {
	c := candidate{title: fmt.Sprintf("Store the loop's body once with fr.fn: it is written out %d times", l.turns())}
	c.at, c.obstacle = l.place(), "make the body a function of its tensors, and pass that to fr.fn; "+notMechanical
	tree, carried := as[ast.ForOfStatement](l.node), l.assignedNames()
	if tree == nil || as[ast.BlockStatement](l.body) == nil || len(carried) != 1 || l.escapes() {
		return c
	}
	declaration, declares := tree.Into.(*ast.ForDeclaration)
	if !declares {
		return c
	}
	if why := s.whyNotFn(l, carried); why != "" {
		c.obstacle = why
		return c
	}
	start, source := offset(l.Idx0()), l.source
	begin, end, _ := l.body.span()
	header := strings.TrimSpace(source.text[start:begin])
	arguments := carried[0] + ", " + l.child(declaration.Target).code()
	c.ways = ways(all(
		edit{{source, start, start + len(header), "const layer = fr.fn((" + arguments + ") =>"}},
		l.returning(carried[0]),
		source.insert(end, fmt.Sprintf("); %s %s = layer(%s)", header, carried[0], arguments)),
		source.terminate(end),
	))
	return c
}

// whyNotFn names what would go wrong if a body were called only once, or is empty. passed is the names that
// become its arguments.
func (s *survey) whyNotFn(l *loop, passed []string) (why string) {
	for _, p := range l.paths {
		if p.op == "variable" {
			return fmt.Sprintf("it declares variables (%s); declare them outside, and pass them in", p.at())
		}
		if slices.Contains(hostActions, p.op) {
			return fmt.Sprintf("each call does %s on the host (%s)", p.op, p.at())
		}
	}
	changed, own := s.reassignedNames(), &loop{node: l.node, body: l.node}
	l.body.each(func(n *node) bool {
		if name := as[ast.Identifier](n); name != nil {
			if word := name.Name.String(); changed[word] && !own.declares(word) && !slices.Contains(passed, word) {
				why = fmt.Sprintf("it uses %s, which changes between its calls; pass that in", word)
			}
		}
		if call := as[ast.CallExpression](n); call != nil && slices.Contains(statefulCalls, n.callee()) {
			why = fmt.Sprintf("it calls %s, which fr.fn would do only once", n.children[0].code())
		}
		return why == ""
	})
	return why
}

// statefulCalls give another answer each time, or are there for their effect.
var statefulCalls = []string{"random", "push", "pop", "shift", "next", "now"}

// reassignedNames is the JavaScript variables that are assigned or counted anywhere, besides their declarations.
func (s *survey) reassignedNames() map[string]bool {
	names := map[string]bool{}
	for _, source := range s.sources {
		for _, n := range source.nodes {
			unary := as[ast.UnaryExpression](n)
			counts := unary != nil && (unary.Operator.String() == "++" || unary.Operator.String() == "--")
			if counts || as[ast.AssignExpression](n) != nil && !s.updatesVariable(n) {
				n.children[0].each(func(target *node) bool {
					if name := as[ast.Identifier](target); name != nil {
						names[name.Name.String()] = true
					}
					return true
				})
			}
		}
	}
	return names
}

// updatesVariable reports whether an assignment is a tensor's += or its kin, which leaves the name as it is.
func (s *survey) updatesVariable(assignment *node) bool {
	return s.updatesTensor(&loop{node: assignment, paths: s.paths}, assignment)
}

// definitionOf is the function that some calls go into, with their paths; or nil if it is not always the same.
func (s *survey) definitionOf(f *function) *loop {
	l := &loop{}
	for _, p := range f.paths {
		call := slices.IndexFunc(p.stack, func(at fault.Source) bool { return slices.Contains(f.calls, s.call(at)) })
		inside := p.stack[call+1]
		around := s.bodiesAround(inside)
		if len(around) == 0 || l.node != nil && l.node != around[0] {
			return nil
		}
		l.node, l.body = around[0], bodyOf(around[0])
		l.paths, l.frames = append(l.paths, p), append(l.frames, inside)
	}
	return l
}
