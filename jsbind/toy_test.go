package jsbind

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/viz/text"
)

// toy is an engine whose tensors are the formulas that made them, so a test sees exactly what was called.
type toy struct {
	calls []fault.Source
	kept  *formula
}

type formula struct{ text string }

type sequence struct{ length int }

type operand struct {
	api.Union
	Tensor *formula
	Number *float64
	Bool   *bool
}

func (o operand) String() string {
	switch {
	case o.Tensor != nil:
		return o.Tensor.text
	case o.Number != nil:
		return fmt.Sprint(*o.Number)
	}
	return fmt.Sprint(*o.Bool)
}

type toySpec struct {
	Shape []int      `json:"shape" need:"yes"`
	DType dtype.Type `json:"dtype"`
}

type toyOptions struct {
	toySpec
	KeepDims bool    `json:"keepDims"`
	Seed     *uint32 `json:"seed"`
	Untagged int
}

type toyCase struct {
	api.Tuple
	Value int
	Name  string
}

type toyPlace struct {
	Line int `json:"line"`
}

type toyNode struct {
	toyPlace
	Name     string         `json:"name"`
	Note     string         `json:"note,omitempty"`
	Secret   int            `json:"-"`
	Counts   map[string]int `json:"counts"`
	Children []toyNode      `json:"children"`
}

type toySource struct {
	api.Union
	Function func() host.Data
	Items    *api.Iterator
	Array    *host.Array
}

func (e *toy) Context() any { return e }

func (e *toy) Classes() []api.Class {
	return []api.Class{{Name: "Tensor", Type: reflect.TypeFor[*formula]()}, {Name: "Program", Type: reflect.TypeFor[*sequence]()}}
}

func (e *toy) Call(decl *api.Decl, at fault.Source, _ *fault.Caller, f func()) error {
	if len(e.calls) < 100 {
		e.calls = append(e.calls, at)
	}
	thrown := fault.Catch(f)
	if thrown == nil {
		return nil
	}
	if thrown.Op == "" && thrown.Cause == nil {
		thrown.Op = strings.TrimPrefix(decl.Name, "fr.")
	}
	return thrown
}

func formulaf(format string, args ...any) *formula { return &formula{fmt.Sprintf(format, args...)} }

func showData(d host.Data) string {
	if d.Array == nil {
		return fmt.Sprint(d.Shape, d.Numbers, d.DType == dtype.Bool)
	}
	values := make([]float64, d.Array.Len())
	for i := range values {
		values[i] = d.Array.At(i)
	}
	return fmt.Sprint(d.Shape, values, " ", d.Array.DType)
}

func counting(t dtype.Type, shape []int) *host.Array {
	a := host.NewArray(t, shape)
	for i := range a.Len() {
		word, _ := t.Word(float64(i))
		a.SetWord(i, word)
	}
	return a
}

func toyOperators() (decls []api.Decl) {
	for op := range strings.FieldsSeq("+ - * / % ** & | < <= > >=") {
		decls = append(decls, api.Decl{Operator: op, Params: "a, b", Func: func(_ *toy, a, b operand) *formula { return formulaf("(%v %s %v)", a, op, b) }})
	}
	for op := range strings.FieldsSeq("+= -= *= /=") {
		decls = append(decls, api.Decl{Operator: op, Params: "v, x", Func: func(v *formula, x operand) { v.text += fmt.Sprintf(" %s %v", op, x) }})
	}
	return append(decls,
		api.Decl{Operator: "unary-", Func: func(t *formula) *formula { return formulaf("-%s", t.text) }},
		api.Decl{Operator: "~", Func: func(t *formula) *formula { return formulaf("~%s", t.text) }},
		api.Decl{Operator: "[]", Params: "t, index", Func: func(t *formula, i operand) *formula { return formulaf("%s[%v]", t.text, i) }})
}

func (e *toy) Decls() []api.Decl {
	return append(toyOperators(), []api.Decl{
		{Name: "fr.named", Params: "name", Func: func(name string) *formula { return &formula{name} }},
		{Name: "fr.kept", Func: func(e *toy) *formula {
			if e.kept == nil {
				e.kept = &formula{"kept"}
			}
			return e.kept
		}},
		{Name: "fr.nothing", Func: func() *formula { return nil }},
		{Name: "fr.target", Property: true, Func: func() toyPlace { return toyPlace{4} }},
		{Name: "Tensor.shape", Property: true, Func: func(*formula) []int { return []int{2, 3} }},
		{Name: "Tensor.dtype", Property: true, Func: func(*toy, *formula) dtype.Type { return dtype.Float32 }},
		{Name: "fr.sum", Params: "t, dims?", Method: true, Doc: "Adds up.", Func: func(t *formula, dims []int) *formula { return formulaf("sum(%s, %v)", t.text, dims) }},
		{Name: "fr.nn.relu", Params: "t", Func: func(t *formula) *formula { return formulaf("relu(%s)", t.text) }},
		{Name: "fr.options", Params: "options", Func: func(o toyOptions) string { return fmt.Sprint(o.Shape, o.DType, o.KeepDims, o.Seed != nil) }},
		{Name: "fr.titled", Params: "title?, n", Func: func(title string, n int) string { return fmt.Sprintf("%q %d", title, n) }},
		{Name: "fr.data", Params: "data", Func: showData},
		{Name: "fr.cases", Params: "cases", Func: func(cases []toyCase) []toyCase { return cases }},
		{Name: "fr.entries", Params: "entries", Func: func(entries api.Entries[int]) api.Entries[int] { return entries }},
		{Name: "fr.tree", Func: func() *toyNode {
			return &toyNode{toyPlace: toyPlace{3}, Name: "a", Secret: 1, Counts: map[string]int{"y": 2, "x": 1}, Children: []toyNode{{Note: "leaf"}}}
		}},
		{Name: "fr.array", Params: "dtype, shape", Func: counting},
		{Name: "fr.value", Params: "dtype, shape, typed?, absent?", Func: func(t dtype.Type, shape []int, typed bool, absent []int) host.Value {
			return host.Value{Array: counting(t, shape), Typed: typed, Absent: absent}
		}},
		{Name: "fr.first", Params: "source", Func: func(s toySource) string {
			switch {
			case s.Function != nil:
				return showData(s.Function())
			case s.Array != nil:
				return "array"
			}
			item, more := s.Items.Next()
			return fmt.Sprint(showData(item), " ", more)
		}},
		{Name: "fr.scope", Params: "f", Func: func(f func() api.Opaque) api.Opaque { return f() }},
		{Name: "fr.spread", Params: "f", Func: func(f func(int, ...string) int) int { return f(1, "a", "b") }},
		{Name: "fr.wrapped", Params: "f", Func: func(f func()) {
			if inner := fault.Catch(f); inner != nil {
				(&fault.Error{At: inner.At, Message: "on tile 3: " + inner.Message, Cause: inner}).Throw()
			}
		}},
		{Name: "fr.fail", Func: func() { fault.New("no good").WithNote("a note").WithFix("a fix").Throw() }},
		{Name: "fr.failAt", Params: "line", Func: func(line int) {
			(&fault.Error{At: fault.Source{File: "[1]", Line: line, Column: 1}, Message: "on the device"}).Throw()
		}},
		{Name: "fr.stop", Func: func() { (&fault.Error{Message: "interrupted", Cause: fault.ErrInterrupted}).Throw() }},
		{Name: "fr.bug", Func: func() { panic("oops") }},
		{Name: "ipu.Sequence", Params: "...programs", Func: func(ps ...*sequence) *sequence { return &sequence{len(ps)} }},
		{Name: "ipu.Sequence.empty", Func: func() *sequence { return &sequence{} }},
		{Name: "Program.toJSON", Func: func(p *sequence) int { return p.length }},
		{Name: "ipu.codelet", Params: "literal", Func: func(c api.Codelet) int { return len(c.Fields) }},
	}...)
}

type session struct {
	*Runtime
	engine *toy
	out    strings.Builder
	dir    string
	cells  int
}

func newSession(options Options) *session {
	s := &session{engine: &toy{}}
	options.Engine, options.Stdout, options.Stderr = s.engine, &s.out, &s.out
	options.Show = func(object any) text.Page {
		if t, ok := object.(*formula); ok {
			return text.Normal.Page(t.text)
		}
		return nil
	}
	s.Runtime = New(options)
	return s
}

// cell runs text as the prompt does, and gives what is shown, or the error's report.
func (s *session) cell(text string) string {
	s.cells++
	s.out.Reset()
	before := s.Snapshot()
	value, err := s.Run(Cell{Name: fmt.Sprintf("[%d]", s.cells), Text: text, Dir: s.dir})
	if failure, ok := errors.AsType[*Error](err); ok {
		s.Restore(before)
		return s.out.String() + failure.Report(false)
	}
	if value.Shown() {
		return s.out.String() + s.Inspect(value)
	}
	return s.out.String()
}

// expect runs pairs of a cell and what it shows. In the second, each … stands for any text.
func (s *session) expect(t *testing.T, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := s.cell(pairs[i]); !matches(got, pairs[i+1]) {
			t.Errorf("%.200s\n got: %.1000s\nwant: %s", pairs[i], got, pairs[i+1])
		}
	}
}

func matches(text, pattern string) bool {
	parts := strings.Split(pattern, "…")
	rest, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, after, found := strings.Cut(rest, part)
		rest, ok = after, ok && found
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// expect runs the pairs in a fresh session, in which a, b and i are tensors.
func expect(t *testing.T, pairs ...string) {
	t.Helper()
	s := newSession(Options{})
	s.cell(`const a = fr.named("a"), b = fr.named("b"), i = fr.named("i")`)
	s.expect(t, pairs...)
}
