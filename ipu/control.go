package ipu

import (
	"fmt"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/exchange"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Repeat runs a program n times, and stores it once.
func (g *Graph) Repeat(n int, body *Program) *Program {
	p := g.Parent(Repeat, fmt.Sprintf("×%d", n), body)
	p.Count = n
	return p
}

// Broadcast sends the value that a branch tests to the tiles that follow it.
type Broadcast struct {
	Test  views.View
	Tiles layout.Range
}

func (b Broadcast) measure(g *Graph) *Cost {
	tiles := make([]int, b.Tiles.Len())
	for i := range tiles {
		tiles[i] = b.Tiles.Begin + i
	}
	traffic := g.newTraffic(nil)
	traffic.Multicast(tiles, b.Test)
	cost := &Cost{}
	cost.addExchange(traffic.Total(false))
	if len(cost.Phases) == 0 {
		cost.add(exchange.Sync(g.Target, false))
	}
	return cost
}

// Branch makes an If, a Switch or a RepeatWhile. Its own step is a Broadcast.
func (g *Graph) Branch(t Type, test views.View, children ...*Program) *Program {
	action := Broadcast{test, g.Target.AllTiles()}
	// An IPU that has no part in the branch need not wait for it. A Switch may yet gain cases on any.
	if t != Switch && g.Target.IPUsPerReplica() > 1 {
		action.Tiles = g.Target.WholeIPUs(test.Range().And(tilesOf(children...)))
	}
	costKey := key.Of("branch").With(test.Placing()).Int(action.Tiles.Begin, action.Tiles.End)
	cost := Memo(g, costKey, func() *Cost { return action.measure(g) })
	p := g.addStep(t, "", &Step{Action: action, Cost: cost, Identity: identify("branch", test)}, []views.View{test}, nil)
	p.Test = &test
	return g.adopt(p, children...)
}

// tilesOf is a range that holds all the tiles on which some programs compute or move data.
func tilesOf(programs ...*Program) (tiles layout.Range) {
	for _, p := range programs {
		p.EachStep(func(s *Step) { tiles = tiles.And(s.Cost.Tiles()) })
	}
	return tiles
}

// AddCase is a Switch with one more case. As in Extend, the versions share their arrays.
func (g *Graph) AddCase(choice *Program, value int, body *Program) *Program {
	n := len(choice.Cases)
	if choice.CaseFor(value) < n {
		fault.New("there is already a case for %d", value).Throw()
	}
	inUse := choice.kept || choice.runAlone
	next := g.nextVersion(choice)
	next.Cases = append(next.Cases, value)
	next.shared = min(choice.shared, n)
	next.indexCases()

	// The default must stay last, so the new case takes its place.
	otherwise := slices.Clone(choice.Children[n:])
	next.Children = next.Children[:n]
	if len(otherwise) > 0 && inUse {
		next.Children = slices.Clone(next.Children)
	} else if len(otherwise) > 0 {
		g.OnUndo(func() { choice.Children[n] = otherwise[0] })
	}
	g.embed(next, body)
	next.Children = append(next.Children, otherwise...)
	return next
}

// indexCases lets a growing Switch find a case without a search.
func (p *Program) indexCases() {
	first := len(p.Cases) - 1
	if p.caseIndex == nil {
		p.caseIndex, first = map[int]int{}, 0
	}
	for i := first; i < len(p.Cases); i++ {
		p.caseIndex[p.Cases[i]] = i
	}
}

// CaseFor is the index of a Switch's case for a value, or the number of its cases if it has none.
func (p *Program) CaseFor(value int) int {
	i := p.caseIndex[value]
	if p.caseIndex == nil {
		i = max(0, slices.Index(p.Cases, value))
	}
	// The index is shared with later versions, and with those that were undone.
	if i < len(p.Cases) && p.Cases[i] == value {
		return i
	}
	return len(p.Cases)
}

// CycleCount runs a program and stores its cycles in two words, the low one first.
func (g *Graph) CycleCount(body *Program, out views.View) *Program {
	s := &Step{Cost: &Cost{}, Identity: identify("cycles", out)}
	p := g.addStep(CycleCount, "", s, nil, []views.View{out})
	p.Test = &out
	return g.adopt(p, body)
}

// Barrier waits for every tile. An external one waits for every replica too.
type Barrier struct{ External bool }

func (b Barrier) measure(g *Graph) *Cost {
	cost := &Cost{}
	cost.add(exchange.Sync(g.Target, b.External))
	return cost
}

// Sync makes a Barrier.
func (g *Graph) Sync(external bool) *Program {
	label := "internal"
	if external {
		label = "external"
	}
	action := Barrier{External: external}
	s := &Step{Action: action, Cost: action.measure(g), Identity: key.Of("sync").Bool(external)}
	return g.addStep(Sync, label, s, nil, nil)
}

// Undefine ends the life of a view's contents.
type Undefine struct{ View views.View }

func (Undefine) measure(*Graph) *Cost { return &Cost{} }

// WriteUndef makes an Undefine.
func (g *Graph) WriteUndef(view views.View) *Program {
	s := &Step{Action: Undefine{view}, Cost: &Cost{}, Pure: true, Identity: identify("undef", view)}
	return g.addStep(WriteUndef, "", s, nil, []views.View{view})
}

// Assertion looks at data, and may stop the run. It takes no cycles.
type Assertion func(HostAccess)

func (Assertion) measure(*Graph) *Cost { return &Cost{} }

// Check makes an Assertion about some views.
func (g *Graph) Check(t Type, label string, reads []views.View, check Assertion) *Program {
	return g.addStep(t, label, &Step{Action: check, Cost: &Cost{}, Identity: identify(label, reads...)}, reads, nil)
}

// Samples is the action of a step that only counts: each replica handles so many samples when it runs.
type Samples int

func (Samples) measure(*Graph) *Cost { return &Cost{} }

// CountSamples makes a step without cycles, for the throughput.
func (g *Graph) CountSamples(n int) *Program {
	s := &Step{Action: Samples(n), Cost: &Cost{}, Identity: key.Of("samples").Int(n)}
	return g.addStep(CountSamples, fmt.Sprint(n), s, nil, nil)
}

// Function is a program whose code is stored once, however many calls there are.
type Function struct {
	Body *Program
	// FirstCall is set if Body was recorded by a call, and so has that call's scope and callers in its origins.
	FirstCall *origin.Origin
	Code      *views.Variable // stands for its code once that is offloaded; nil before
}

// StoredCall is one call of a function that has a FirstCall.
type StoredCall struct {
	Function *Function
	Origin   origin.Origin
	Witness  *Step // runs once whenever the call does
}

// Call runs a function.
func (g *Graph) Call(f *Function) *Program {
	p := g.Parent(Call, "", f.Body)
	p.Function = f
	return p
}

// Offload moves a function's code off the chip, so that it takes memory only from a Load to the last call.
// bytesByTile is the size of that code.
func (g *Graph) Offload(f *Function, bytesByTile []int) {
	if f.Code != nil {
		return
	}
	total := layout.Vector{Values: bytesByTile}.Sum()
	onTiles := layout.Build(total, func(emit func(tile, count int)) {
		for tile, bytes := range bytesByTile {
			emit(tile, bytes)
		}
	})
	code := g.AddVariable("function code", dtype.Uint8, total, views.Code)
	g.Place(code, onTiles, reason.Fixed("code"))
	Set(g, &f.Code, code)
	g.outdate(0)
}

// LoadCode brings an offloaded function's code to the tiles.
type LoadCode struct{ Function *Function }

func (l LoadCode) measure(g *Graph) *Cost {
	code := l.Function.Code
	cost := &Cost{}
	cost.add(exchange.Sync(g.Target, false))
	cost.add(exchange.Phase{
		Kind:     profile.KindHost,
		Cycles:   g.Target.HostCycles(g.Target.ShareAmongIPUs(code.Len, code.Whole().TileBytes())),
		Received: code.Whole().TileBytes(),
		Bytes:    code.Len,
	})
	return cost
}

// Load makes a LoadCode.
func (g *Graph) Load(f *Function) *Program {
	action, code := LoadCode{f}, f.Code.Whole()
	s := &Step{Action: action, Cost: action.measure(g), Identity: identify("load", code)}
	return g.addStep(Copy, "function code", s, nil, []views.View{code})
}
