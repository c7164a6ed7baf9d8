package advice

import (
	"hash/maphash"
	"slices"
	"strings"

	"frepl/core"
	"frepl/core/graph"
	"frepl/core/onnx"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/views"
	"frepl/jsbind"
)

// survey is what an unchanged replay shows of a program: its text, and which calls made which steps.
type survey struct {
	sources []*source
	paths   []*path // in the order of their first calls
	opAt    map[fault.Source]string
	build

	seed    maphash.Seed
	byStack map[uint64]*path
	open    []*path // the calls in progress
	makers  []*path // of each step
}

// path is all the calls of one op that came through the same places in the user's code.
type path struct {
	op        string
	role      origin.Role
	stack     []fault.Source // the outermost first
	tensors   []views.View   // given to the first call
	model     *onnx.Model    // that it is a method of, if any
	arguments []uint64       // a hash for each call
	steps     []*ipu.Step
}

func (p *path) at() fault.Source { return p.stack[len(p.stack)-1] }

// noun is the op's name as a word in a sentence: "matmul", "conv".
func (p *path) noun() string { return strings.ToLower(strings.TrimPrefix(p.op, "nn.")) }

func (p *path) calls() int { return len(p.arguments) }

func newSurvey() *survey {
	return &survey{seed: maphash.MakeSeed(), opAt: map[fault.Source]string{}, byStack: map[uint64]*path{}}
}

func (s *survey) hooks() jsbind.Hooks {
	return jsbind.Hooks{Watch: s.watch, Revise: func(cell jsbind.Cell) string {
		if !slices.ContainsFunc(s.sources, func(known *source) bool { return known.cell == cell }) {
			s.sources = append(s.sources, parse(cell))
		}
		return cell.Text
	}}
}

func (s *survey) watch(call jsbind.Call) (ended func()) {
	engine, stack := call.Engine().(*core.Engine), call.Stack()
	if call.Op == "reset" {
		s.paths, s.makers = nil, nil
		clear(s.byStack)
	}
	if len(stack) == 0 || call.Op == "reset" {
		return func() {}
	}
	p := s.pathOf(call, stack)
	s.account(engine)
	s.open = append(s.open, p)
	return func() {
		s.account(engine)
		s.open = s.open[:len(s.open)-1]
	}
}

func (s *survey) pathOf(call jsbind.Call, stack []fault.Source) *path {
	var h maphash.Hash
	h.SetSeed(s.seed)
	for _, at := range stack {
		maphash.WriteComparable(&h, at)
	}
	maphash.WriteComparable(&h, call.Op)
	p := s.byStack[h.Sum64()]
	if p == nil {
		p = &path{op: call.Op, role: call.Decl.Role, stack: stack}
		for _, object := range call.Objects() {
			if t, ok := object.(*graph.Tensor); ok {
				p.tensors = append(p.tensors, t.View)
			}
			if model, ok := object.(*onnx.Model); ok {
				p.model = model
			}
		}
		s.byStack[h.Sum64()], s.paths, s.opAt[p.at()] = p, append(s.paths, p), call.Op
	}
	// A result stands for any other of its shape, since each turn of a loop has its own.
	call.HashArguments(&h, func(object any) {
		t, ok := object.(*graph.Tensor)
		if !ok {
			maphash.WriteComparable(&h, object)
			return
		}
		t.View.EachVariable(func(v *views.Variable) {
			if maphash.WriteComparable(&h, v.Len); v.Class != views.Temporary {
				maphash.WriteComparable(&h, t.View.Identity())
			}
		})
	})
	p.arguments = append(p.arguments, h.Sum64())
	return p
}

// account puts the steps that are new down to the innermost call in progress.
func (s *survey) account(engine *core.Engine) {
	var maker *path
	if len(s.open) > 0 {
		maker = s.open[len(s.open)-1]
	}
	s.makers = s.makers[:min(len(s.makers), engine.StepCount())]
	for len(s.makers) < engine.StepCount() {
		s.makers = append(s.makers, maker)
	}
}

func (s *survey) finish(b build) {
	s.build = b
	for i, step := range b.graph.Steps() {
		if i < len(s.makers) && s.makers[i] != nil {
			s.makers[i].steps = append(s.makers[i].steps, step)
		}
	}
}

// call is the call at a place, or nil if the place holds an operator or is in a source without nodes.
func (s *survey) call(at fault.Source) *node {
	for _, source := range slices.Backward(s.sources) {
		if n := source.calls[at]; n != nil {
			return n
		}
	}
	return nil
}

// within is the place of the innermost call of one of the ops that a path's calls were made inside.
func (s *survey) within(p *path, ops ...string) (fault.Source, bool) {
	for _, at := range slices.Backward(p.stack[:len(p.stack)-1]) {
		if slices.Contains(ops, s.opAt[at]) {
			return at, true
		}
	}
	return fault.Source{}, false
}

// sites has the first path to each place that calls an op.
func (s *survey) sites(op string) []*path {
	var first []*path
	seen := map[fault.Source]bool{}
	for _, p := range s.paths {
		if p.op == op && !seen[p.at()] {
			first, seen[p.at()] = append(first, p), true
		}
	}
	return first
}

// stepsFrom lists the steps of the op at a place, its gradient's too.
func (s *survey) stepsFrom(at fault.Source) []*ipu.Step {
	return slices.DeleteFunc(slices.Clone(s.graph.Steps()), func(step *ipu.Step) bool { return step.Origin.Source != at })
}

func (s *survey) cyclesOf(steps []*ipu.Step) (cycles int) {
	for _, step := range steps {
		cycles += s.engine.Ran(step).Cycles()
	}
	return cycles
}
