package program

import (
	"math"
	"slices"
	"strconv"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/loop"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/views"
)

// Carry is what forN hands from turn to turn.
type Carry struct {
	api.Union
	One  *graph.Tensor
	Many []*graph.Tensor
}

func (c Carry) list() []*graph.Tensor {
	if c.One != nil {
		return []*graph.Tensor{c.One}
	}
	return c.Many
}

// like has the tensors in c's form.
func (c Carry) like(tensors []*graph.Tensor) Carry {
	if c.One != nil {
		return Carry{One: tensors[0]}
	}
	return Carry{Many: tensors}
}

// TurnResult is what a body returns, which without a carry may be anything.
type TurnResult struct {
	api.Union
	One   *graph.Tensor
	Many  []TurnItem
	Other *api.Opaque
}

type TurnItem struct {
	api.Union
	Tensor *graph.Tensor
	Other  *api.Opaque
}

const counterExample = `const n = fr.variable("n", {shape: [], dtype: "int32"}); `

func loopsDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.forN", Params: "n, body, init?", Func: ForN,
			Example: "fr.forN(10, (i, x) => x * 2, fr.constant(1))",
			Doc: "A counted loop on the device. The body is called once, to record it, with a uint32 scalar i. " +
				"With init, a tensor or an array of them, " +
				"it also gets the carry and returns the next; forN returns the last. " +
				"Gradients pass through the result.",
		},
		{
			Name: "fr.if", Params: "pred, then, otherwise?",
			Example: counterExample + "fr.if(n < 1, () => { n += 5 }); n",
			Doc:     "A branch on the device. Results leave through variables.",
			Func: func(g *graph.Graph, pred *graph.Tensor, then, otherwise Arg) {
				g.Emit(newIf(g, pred, then, otherwise))
			},
		},
		{
			Name: "fr.while", Params: "condition, body", Func: whileLoop,
			Example: counterExample + "fr.while(() => n < 10, () => { n += 3 }); n",
			Doc:     "A loop on the device, for as long as the tensor that condition returns holds.",
		},
		{
			Name: "fr.switch", Params: "control, cases, otherwise?", Func: switchOn,
			Example: counterExample + "fr.switch(n, {0: () => { n += 7 }}); n",
			Doc:     "Runs the case that an integer on the device chooses, or else the default.",
		},
	}
}

// ForN emits a counted loop. With an init, it returns the last carry.
func ForN(g *graph.Graph, n int, build func(i *graph.Tensor, carried Carry) TurnResult, init Carry) Carry {
	if graph.AtLeast("n", n, 0) > math.MaxUint32 {
		fault.New("n is %d, but the loop's uint32 counter stops at %d", n, uint32(math.MaxUint32)).
			WithFix("nest two loops").Throw()
	}
	if init.list() == nil {
		loop.Run(g, n, nil, func(i *graph.Tensor, _ []*graph.Tensor) []*graph.Tensor {
			build(i, Carry{})
			return nil
		})
		return Carry{}
	}
	return init.like(loop.Run(g, n, init.list(), func(i *graph.Tensor, carried []*graph.Tensor) []*graph.Tensor {
		return build(i, init.like(carried)).checked(init)
	}))
}

// checked is the next carry, which must have the form of the first.
func (r TurnResult) checked(init Carry) []*graph.Tensor {
	next := []*graph.Tensor{r.One}
	if init.One == nil {
		next = nil
		for _, item := range r.Many {
			next = append(next, item.Tensor)
		}
	}
	firsts := init.list()
	if len(next) != len(firsts) || slices.Contains(next, nil) {
		want := "a tensor"
		if init.One == nil {
			want = "an array of " + strconv.Itoa(len(firsts)) + " tensors"
		}
		fault.New("the body must return the next carry, %s as init is", want).Throw()
	}
	for k, t := range next {
		t.Use()
		if !t.Spec().Equal(firsts[k].Spec()) {
			t.Blame(fault.New("the carry starts as %s, but the body returns %s", firsts[k].Spec(), t.Spec())).Throw()
		}
	}
	return next
}

func predicateOf(t *graph.Tensor) views.View {
	t.Use()
	if t.Len() != 1 || t.DType().IsFloat() {
		t.Blame(fault.New("a predicate has one element, bool or integer, but this is %s", t.Spec())).
			WithFix("compare a scalar, as in t.sum() > 0").Throw()
	}
	return t.View
}

func newIf(g *graph.Graph, pred *graph.Tensor, then, otherwise Arg) *ipu.Program {
	test, children := predicateOf(pred), []*ipu.Program{Resolve(g, then)}
	if otherwise.given() {
		children = append(children, Resolve(g, otherwise))
	}
	return g.Branch(ipu.If, test, children...)
}

func whileLoop(g *graph.Graph, condition func() *graph.Tensor, body Arg) {
	var test views.View
	first := g.RecordBody("", func() {
		pred := condition()
		if pred == nil {
			fault.New("the condition must return a tensor").Throw()
		}
		// Only a variable of its own outlasts the body that makes it.
		test = predicateOf(pred)
		if !test.IsWhole() {
			test = ops.Clone(pred).View
		}
	})
	g.Emit(g.Branch(ipu.RepeatWhileTrue, test, first, Resolve(g, body)))
}

func switchOn(g *graph.Graph, control *graph.Tensor, bodies api.Entries[Arg], otherwise Arg) {
	cases := make([]switchCase, len(bodies))
	for i, entry := range bodies {
		value, err := strconv.Atoi(entry.Key)
		if err != nil {
			fault.New("a case must be a whole number, not %q", entry.Key).
				WithFix("pass the default as the third argument").Throw()
		}
		cases[i] = switchCase{Value: value, Body: entry.Value}
	}
	g.Emit(newSwitch(g, control, cases, otherwise, false))
}
