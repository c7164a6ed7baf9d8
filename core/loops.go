package core

import (
	"math"
	"slices"
	"strconv"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
)

// carry is what forN hands from turn to turn.
type carry struct {
	api.Union
	One  *Tensor
	Many []*Tensor
}

func (c carry) list() []*Tensor {
	if c.One != nil {
		return []*Tensor{c.One}
	}
	return c.Many
}

// like has the tensors in c's form.
func (c carry) like(tensors []*Tensor) carry {
	if c.One != nil {
		return carry{One: tensors[0]}
	}
	return carry{Many: tensors}
}

// turnResult is what a body returns, which without a carry may be anything.
type turnResult struct {
	api.Union
	One   *Tensor
	Many  []turnItem
	Other *api.Opaque
}

type turnItem struct {
	api.Union
	Tensor *Tensor
	Other  *api.Opaque
}

const counterExample = `const n = fr.variable("n", {shape: [], dtype: "int32"}); `

var _ = declare(
	api.Decl{
		Name: "fr.forN", Params: "n, body, init?", Func: (*Graph).forN, Example: "fr.forN(10, (i, x) => x * 2, fr.constant(1))",
		Doc: "A counted loop on the device. The body is called once, to record it, with a uint32 scalar i. With init, a tensor or an array of them, " +
			"it also gets the carry and returns the next; forN returns the last.",
	},
	api.Decl{
		Name: "fr.if", Params: "pred, then, otherwise?", Example: counterExample + "fr.if(n < 1, () => { n += 5 }); n",
		Doc:  "A branch on the device. Results leave through variables.",
		Func: func(g *Graph, pred *Tensor, then, otherwise programArg) { g.emit(g.branch(pred, then, otherwise)) },
	},
	api.Decl{
		Name: "fr.while", Params: "condition, body", Func: (*Graph).while, Example: counterExample + "fr.while(() => n < 10, () => { n += 3 }); n",
		Doc: "A loop on the device, for as long as the tensor that condition returns holds.",
	},
	api.Decl{
		Name: "fr.switch", Params: "control, cases, otherwise?", Func: (*Graph).switchOn, Example: counterExample + "fr.switch(n, {0: () => { n += 7 }}); n",
		Doc: "Runs the case that an integer on the device chooses, or else the default.",
	},
)

func (g *Graph) forN(n int, build func(i *Tensor, carried carry) turnResult, init carry) carry {
	if atLeast("n", n, 0) > math.MaxUint32 {
		fault.New("n is %d, but the loop's uint32 counter stops at %d", n, uint32(math.MaxUint32)).WithFix("nest two loops").Throw()
	}
	firsts := init.list()
	carried := make([]*Tensor, len(firsts))
	for k, first := range firsts {
		carried[k] = g.untaped(func() *Tensor { return g.staged("carry", first.clone) })
	}
	restore := g.stage("counter")
	counter := g.result(dtype.Uint32, nil, layout.OneTile(1, g.tiles.End-1), "one tile")
	restore()
	counted, fromGrad := false, slices.ContainsFunc(firsts, func(t *Tensor) bool { return t.requiresGrad })
	body := g.record("", func() {
		inside := make([]*Tensor, len(carried))
		for k, t := range carried {
			inside[k] = t.stopGrad()
			inside[k].requiresGrad = firsts[k].requiresGrad
		}
		var given carry
		if firsts != nil {
			given = init.like(inside)
		}
		if result := build(counter.stopGrad(), given); firsts != nil {
			next := result.checked(init)
			fromGrad = fromGrad || slices.ContainsFunc(next, func(t *Tensor) bool { return t.requiresGrad })
			g.carryOver(next, carried)
		}
		// A loop that never looks at its counter needs none.
		for _, p := range g.body.steps {
			p.EachUse(func(u ipu.Use) { counted = counted || u.Variable == counter.view.Variable() })
		}
		if counted {
			defer g.stage("count")()
			counter.updateWith(adding, counter.number(1))
		}
	})
	if counted {
		restore := g.stage("counter")
		g.fill(counter.view, counter.number(0))
		restore()
	}
	g.emit(g.Repeat(n, body))
	if firsts == nil {
		return carry{}
	}
	for _, t := range carried {
		if fromGrad && t.dtype().IsFloat() {
			t.refuseGradient()
		}
	}
	return init.like(carried)
}

// checked is the next carry, which must have the form of the first.
func (r turnResult) checked(init carry) []*Tensor {
	next := []*Tensor{r.One}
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
		if t.use(); !t.spec().equal(firsts[k].spec()) {
			t.blame(fault.New("the carry starts as %s, but the body returns %s", firsts[k].spec(), t.spec())).Throw()
		}
	}
	return next
}

// carryOver copies each next value to its carry, as if all at once.
func (g *Graph) carryOver(next, carried []*Tensor) {
	defer g.stage("carry")()
	defer swap(&g.offTape, true)()
	for k, t := range next {
		if slices.ContainsFunc(carried[:k], func(earlier *Tensor) bool { return earlier.view.Shares(t.view) }) {
			next[k] = t.clone()
		}
	}
	for k, t := range next {
		if !t.view.Same(carried[k].view) {
			g.emitCopy(t.view, carried[k].view)
		}
	}
}

// refuseGradient makes it an error, and never a silent zero, for a backward to reach a loop's result.
func (t *Tensor) refuseGradient() {
	at := t.g.Origin.Source
	t.derive(&Tensor{g: t.g, requiresGrad: true, order: -1}, func(*Tensor) *Tensor {
		fault.New("gradients do not pass through the result of the forN loop at %s", at).
			WithFix("call backward inside the body, unroll the loop with a JS for, or use the result's stopGrad()").Throw()
		return nil
	})
}

func (t *Tensor) predicate() ipu.View {
	if t.use(); t.len() != 1 || t.dtype().IsFloat() {
		t.blame(fault.New("a predicate has one element, bool or integer, but this is %s", t.spec())).WithFix("compare a scalar, as in t.sum() > 0").Throw()
	}
	return t.view
}

func (g *Graph) branch(pred *Tensor, then, otherwise programArg) *ipu.Program {
	test, children := pred.predicate(), []*ipu.Program{g.program(then)}
	if otherwise.given() {
		children = append(children, g.program(otherwise))
	}
	return g.Branch(ipu.If, test, children...)
}

func (g *Graph) while(condition func() *Tensor, body programArg) {
	var test ipu.View
	first := g.record("", func() {
		pred := condition()
		if pred == nil {
			fault.New("the condition must return a tensor").Throw()
		}
		// Only a variable of its own outlasts the body that makes it.
		if test = pred.predicate(); !test.IsWhole() {
			test = pred.clone().view
		}
	})
	g.emit(g.Branch(ipu.RepeatWhileTrue, test, first, g.program(body)))
}

func (g *Graph) switchOn(control *Tensor, bodies api.Entries[programArg], otherwise programArg) {
	cases := make([]switchCase, len(bodies))
	for i, entry := range bodies {
		value, err := strconv.Atoi(entry.Key)
		if err != nil {
			fault.New("a case must be a whole number, not %q", entry.Key).WithFix("pass the default as the third argument").Throw()
		}
		cases[i] = switchCase{Value: value, Body: entry.Value}
	}
	g.emit(g.choice(control, cases, otherwise, false))
}
