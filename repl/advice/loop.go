package advice

import (
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/viz/units"
)

// loop is a JavaScript loop, or the callback of a forEach, map or reduce, with the calls made in it.
type loop struct {
	*node
	method string // that calls it back
	body   *node
	paths  []*path
	frames []fault.Source // for each path, the place in the body that it goes through
}

// indexParameter says which parameter of an array method's callback is the index.
var indexParameter = map[string]int{"forEach": 1, "map": 1, "from": 1, "reduce": 2, "reduceRight": 2}

// bodyOf is the body of a loop or a function, or nil.
func bodyOf(n *node) *node {
	switch tree := n.Node.(type) {
	case *ast.ForStatement:
		return n.child(tree.Body)
	case *ast.ForOfStatement:
		return n.child(tree.Body)
	case *ast.ForInStatement:
		return n.child(tree.Body)
	case *ast.WhileStatement:
		return n.child(tree.Body)
	case *ast.DoWhileStatement:
		return n.child(tree.Body)
	case *ast.ArrowFunctionLiteral:
		return n.child(tree.Body)
	case *ast.FunctionLiteral:
		return n.child(tree.Body)
	}
	return nil
}

// loops lists the loops that made steps, each before those that it holds.
func (s *survey) loops() []*loop {
	var loops []*loop
	byNode, around := map[*node]*loop{}, map[fault.Source][]*node{}
	for _, p := range s.paths {
		method := ""
		for _, frame := range p.stack {
			if _, known := around[frame]; !known {
				around[frame] = s.bodiesAround(frame)
			}
			for _, n := range around[frame] {
				if _, iterates := indexParameter[method]; n.isFunction() && !iterates {
					continue
				}
				l := byNode[n]
				if l == nil {
					l = &loop{node: n, method: method, body: bodyOf(n)}
					byNode[n], loops = l, append(loops, l)
				}
				l.paths, l.frames = append(l.paths, p), append(l.frames, frame)
			}
			method = s.call(frame).callee()
		}
	}
	return slices.DeleteFunc(loops, func(l *loop) bool { return len(l.steps()) == 0 })
}

// bodiesAround lists the function that a place is in, and then that function's loops around it.
func (s *survey) bodiesAround(place fault.Source) (loops []*node) {
	for _, source := range s.sources {
		at, ok := source.offsetOf(place)
		if !ok || len(source.nodes) == 0 {
			continue
		}
		source.nodes[0].each(func(n *node) bool {
			if as[ast.CaseStatement](n) == nil && !n.holds(at) { // a case may be empty, and then has no end
				return false
			}
			if n.isFunction() {
				loops = nil
			}
			if body := bodyOf(n); body != nil && body.holds(at) {
				loops = append(loops, n)
			}
			return true
		})
	}
	return loops
}

func (l *loop) steps() (steps []*ipu.Step) {
	for _, p := range l.paths {
		steps = append(steps, p.steps...)
	}
	return steps
}

// turns is how often the body ran, in all.
func (l *loop) turns() int {
	byFrame := map[fault.Source]map[string]int{}
	for i, p := range l.paths {
		if byFrame[l.frames[i]] == nil {
			byFrame[l.frames[i]] = map[string]int{}
		}
		// The paths that differ only outside the loop are the same calls, on other visits to it.
		inside := ""
		for _, at := range p.stack[slices.Index(p.stack, l.frames[i]):] {
			inside += at.String() + ":" + units.Exact(at.Column) + " "
		}
		byFrame[l.frames[i]][inside+p.op] += p.calls()
	}
	var counts []int
	for _, calls := range byFrame {
		for _, n := range calls {
			counts = append(counts, n)
		}
	}
	// An inner loop makes some counts larger, and a branch some smaller. Take the least that divides most.
	slices.Sort(counts)
	for _, n := range counts {
		if n > 1 && 2*len(slices.DeleteFunc(slices.Clone(counts), func(m int) bool { return m%n != 0 })) > len(counts) {
			return n
		}
	}
	return 1
}

func (l *loop) calls(ops ...string) bool {
	return slices.ContainsFunc(l.paths, func(p *path) bool { return slices.Contains(ops, p.op) })
}

func (l *loop) contains(inner *loop) bool {
	return !slices.ContainsFunc(inner.paths, func(p *path) bool { return !slices.Contains(l.paths, p) })
}

// counted has the parts of `for (let index = 0; index < limit; index++)`, or nils for any other loop.
func (l *loop) counted() (index string, limit *node) {
	tree := as[ast.ForStatement](l.node)
	if tree == nil || tree.Test == nil || tree.Update == nil {
		return "", nil
	}
	first, declares := tree.Initializer.(*ast.ForLoopInitializerLexicalDecl)
	test, compares := tree.Test.(*ast.BinaryExpression)
	if !declares || !compares || len(first.LexicalDeclaration.List) != 1 || first.LexicalDeclaration.List[0].Initializer == nil {
		return "", nil
	}
	binding := first.LexicalDeclaration.List[0]
	index = l.child(binding.Target).code()
	if l.child(binding.Initializer).code() != "0" || test.Operator.String() != "<" || l.child(test.Left).code() != index ||
		!slices.Contains([]string{index + "++", "++" + index, index + " += 1"}, l.child(tree.Update).code()) {
		return "", nil
	}
	return index, l.child(test.Right)
}

// index is the name that counts the turns from 0, or empty.
func (l *loop) index() string {
	if l.isFunction() {
		list := l.children[slices.IndexFunc(l.children, func(n *node) bool { return as[ast.ParameterList](n) != nil })]
		if i := indexParameter[l.method]; i < len(list.children) && as[ast.Binding](list.children[i]) != nil {
			return list.children[i].children[0].code()
		}
	}
	index, _ := l.counted()
	return index
}

// escapes reports whether the body does what it could not do as a function of its own.
func (l *loop) escapes() (escapes bool) {
	l.body.each(func(n *node) bool {
		switch n.Node.(type) {
		case *ast.BranchStatement, *ast.AwaitExpression, *ast.YieldExpression:
			escapes = true
		case *ast.ReturnStatement, *ast.VariableStatement:
			escapes = escapes || !l.isFunction()
		}
		return !n.isFunction()
	})
	return escapes
}

// wrap puts each turn inside a wrapper, given as far as its function: "fr.recompute(".
func (s *survey) wrap(l *loop, wrapper string) edit {
	var working []fault.Source
	for i, p := range l.paths {
		if len(p.steps) > 0 && !slices.Contains(working, l.frames[i]) {
			working = append(working, l.frames[i])
		}
	}
	wrapper += "() => "
	switch {
	case len(working) == 1 && s.call(working[0]) != nil:
		return s.call(working[0]).surround(wrapper, ")")
	case l.escapes():
		return nil
	case as[ast.ExpressionStatement](l.body) != nil || as[ast.ExpressionBody](l.body) != nil:
		return l.body.children[0].surround(wrapper, ")")
	case as[ast.BlockStatement](l.body) == nil:
		return nil
	case as[ast.FunctionLiteral](l.node) != nil:
		return l.body.surround("{ return "+wrapper, ") }")
	case l.isFunction():
		return l.body.surround(wrapper, ")")
	}
	return all(l.body.surround(wrapper, ")"), l.source.terminate(offset(l.body.Idx1())))
}
