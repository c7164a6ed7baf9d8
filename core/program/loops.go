package program

import (
	"math"
	"slices"
	"strconv"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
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
				"it also gets the carry and returns the next; forN returns the last.",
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

func ForN(g *graph.Graph, n int, build func(i *graph.Tensor, carried Carry) TurnResult, init Carry) Carry {
	if graph.AtLeast("n", n, 0) > math.MaxUint32 {
		fault.New("n is %d, but the loop's uint32 counter stops at %d", n, uint32(math.MaxUint32)).
			WithFix("nest two loops").Throw()
	}
	firsts := init.list()
	carried := make([]*graph.Tensor, len(firsts))
	for k, first := range firsts {
		carried[k] = g.Untaped(func() *graph.Tensor {
			return g.Staged("carry", func() *graph.Tensor { return ops.Clone(first) })
		})
	}
	restore := g.Stage("counter")
	counter := g.NewResult(dtype.Uint32, nil, layout.OneTile(1, g.Tiles.End-1), "one tile")
	restore()
	counted := false
	fromGrad := slices.ContainsFunc(firsts, func(t *graph.Tensor) bool { return t.RequiresGrad })
	body := g.RecordBody("", func() {
		inside := make([]*graph.Tensor, len(carried))
		for k, t := range carried {
			inside[k] = ops.StopGrad(t)
			inside[k].RequiresGrad = firsts[k].RequiresGrad
		}
		var given Carry
		if firsts != nil {
			given = init.like(inside)
		}
		if result := build(ops.StopGrad(counter), given); firsts != nil {
			next := result.checked(init)
			fromGrad = fromGrad || slices.ContainsFunc(next, func(t *graph.Tensor) bool { return t.RequiresGrad })
			carryOver(g, next, carried)
		}
		// A loop that never looks at its counter needs none.
		for _, p := range g.OpenBody.Steps {
			p.EachUse(func(u ipu.Use) { counted = counted || u.Variable == counter.View.Variable() })
		}
		if counted {
			defer g.Stage("count")()
			ops.UpdateWith(counter, ops.Adding, counter.Number(1))
		}
	})
	if counted {
		restore := g.Stage("counter")
		lower.Fill(g, counter.View, counter.Number(0))
		restore()
	}
	g.Emit(g.Repeat(n, body))
	if firsts == nil {
		return Carry{}
	}
	for _, t := range carried {
		if fromGrad && t.DType().IsFloat() {
			refuseGradient(t)
		}
	}
	return init.like(carried)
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

// carryOver copies each next value to its carry, as if all at once.
func carryOver(g *graph.Graph, next, carried []*graph.Tensor) {
	defer g.Stage("carry")()
	defer graph.Swap(&g.OffTape, true)()
	for k, t := range next {
		if slices.ContainsFunc(carried[:k], func(earlier *graph.Tensor) bool { return earlier.View.Shares(t.View) }) {
			next[k] = ops.Clone(t)
		}
	}
	for k, t := range next {
		if !t.View.Same(carried[k].View) {
			lower.EmitCopy(g, t.View, carried[k].View)
		}
	}
}

// refuseGradient makes it an error, and never a silent zero, for a backward to reach a loop's result.
func refuseGradient(t *graph.Tensor) {
	at := t.Graph.Origin.Source
	t.Derive(&graph.Tensor{Graph: t.Graph, RequiresGrad: true, Order: -1}, func(*graph.Tensor) *graph.Tensor {
		fault.New("gradients do not pass through the result of the forN loop at %s", at).
			WithFix("call backward inside the body, unroll the loop with a JS for, or use the result's stopGrad()").Throw()
		return nil
	})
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
