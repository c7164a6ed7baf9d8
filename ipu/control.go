package ipu

import (
	"fmt"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

// Repeat runs a program n times, and stores it once.
func (g *Graph) Repeat(n int, body *Program) *Program {
	p := g.Parent(Repeat, fmt.Sprintf("×%d", n), body)
	p.Count = n
	return p
}

// Branch makes an If, a Switch or a RepeatWhile. Its own step sends the tested value to every tile.
func (g *Graph) Branch(t Type, test View, children ...*Program) *Program {
	cost := Memo(g, key.Of("branch").With(test.Placing()), func() *Cost {
		tiles := make([]int, g.Target.Tiles)
		for i := range tiles {
			tiles[i] = i
		}
		cost, broadcast := &Cost{}, g.newTraffic(nil)
		broadcast.Multicast(tiles, test)
		if cost.addExchange(broadcast.total(false)); len(cost.Phases) == 0 {
			cost.addSync(g.Target, false, false)
		}
		return cost
	})
	p := g.addStep(t, "", &Step{Cost: cost, identity: identify("branch", test)}, []View{test}, nil)
	p.Test = &test
	return g.adopt(p, children...)
}

// AddCase is a Switch with one more case.
func (g *Graph) AddCase(choice *Program, value int, body *Program) *Program {
	if slices.Contains(choice.Cases, value) {
		fault.New("there is already a case for %d", value).Throw()
	}
	next, n := g.nextVersion(choice), len(choice.Cases)
	next.Cases, next.shared = append(choice.Cases, value), min(choice.shared, n) //nolint:gocritic // as in Extend, the versions share their arrays
	if n < len(choice.Children) {
		next.Children = slices.Clone(choice.Children[:n]) // the default must stay last
	}
	g.embed(next, body)
	next.Children = append(next.Children, choice.Children[n:]...)
	return next
}

// CycleCount runs a program and stores its cycles in two words, the low one first.
func (g *Graph) CycleCount(body *Program, out View) *Program {
	s := &Step{Cost: &Cost{}, identity: identify("cycles", out)}
	p := g.addStep(CycleCount, "", s, nil, []View{out})
	p.Test = &out
	return g.adopt(p, body)
}

// Sync waits for every tile; an external one waits for every replica too.
func (g *Graph) Sync(external bool) *Program {
	s, label := &Step{Cost: &Cost{}, identity: key.Of("sync").Bool(external)}, "internal"
	s.Cost.addSync(g.Target, external, false)
	if external {
		s.action, label = (*Device).meet, "external"
	}
	return g.addStep(Sync, label, s, nil, nil)
}

// WriteUndef ends the life of a view's contents.
func (g *Graph) WriteUndef(view View) *Program {
	s := &Step{Cost: &Cost{}, Pure: true, identity: identify("undef", view)}
	s.action = func(d *Device) {
		for replica := range d.Active() {
			d.markDefined(view, replica, false)
		}
	}
	return g.addStep(WriteUndef, "", s, nil, []View{view})
}

// Check is a step without cycles that looks at some views, and may stop the run.
func (g *Graph) Check(t Type, label string, reads []View, check func(*Device)) *Program {
	return g.addStep(t, label, &Step{Cost: &Cost{}, action: check, identity: identify(label, reads...)}, reads, nil)
}

// Function is a program whose code is stored once, however many calls there are.
type Function struct {
	Body *Program

	code   *Variable // stands for its code once it has a function buffer
	loaded Mask
}

// Call runs a function.
func (g *Graph) Call(f *Function) *Program {
	p := g.Parent(Call, "", f.Body)
	p.Function = f
	return p
}

// Offload moves a function's code off the chip, so that it takes memory only from a Load to the last call.
func (g *Graph) Offload(f *Function) {
	if f.code != nil {
		return
	}
	overhead := newOverhead(g.Target.Tiles)
	overhead.addOwnCode(f.Body)
	overhead.flush()
	total := 0
	for tile, bytes := range overhead.exchangeCode {
		overhead.code[tile] += bytes
		total += overhead.code[tile]
	}
	code := g.AddVariable("function code", dtype.Uint8, total, Code)
	code.placement = Placement{Kind: "code", ChosenAt: g.Origin.Source, Layout: layout.Build(total, func(emit func(tile, count int)) {
		for tile, bytes := range overhead.code {
			emit(tile, bytes)
		}
	})}
	Set(g, &f.code, code)
	g.memory = nil
}

// addOwnCode counts a program's code, without that of the functions that it calls.
func (o *overhead) addOwnCode(p *Program) {
	if p.Function != nil {
		o.calls++
		return
	}
	if p.Step != nil && !p.Step.looped() {
		o.addCode(p.Step)
	}
	for _, child := range p.Children {
		o.addOwnCode(child)
	}
}

// Load brings an offloaded function's code to the tiles.
func (g *Graph) Load(f *Function) *Program {
	code := ViewOf(f.code, []int{f.code.Len})
	s := &Step{Cost: &Cost{}, identity: identify("load", code)}
	s.Cost.addSync(g.Target, false, false)
	s.Cost.add(Phase{Kind: profile.KindHost, Cycles: g.hostCycles(f.code.Len), Received: code.TileBytes(), Bytes: f.code.Len})
	s.always = func(d *Device) {
		if before := f.loaded; d.active&^before != 0 {
			f.loaded |= d.active
			d.OnUndo(func() { f.loaded = before })
		}
	}
	return g.addStep(Copy, "function code", s, nil, []View{code})
}
