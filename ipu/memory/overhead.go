package memory

import (
	"frepl/ipu"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/target"
)

// Bytes on every tile. They are derived from Poplar's reports of a trivial add and of BERT's ops.
const (
	stackBytes    = 3168
	baseCodeBytes = 700
	syncCodeBytes = 8 // for each sync, and each call of a function
)

// Equal exchanges share most of their code, and differ only in some addresses. In Poplar's report of BERT, the ops of
// the first layer have about 2,200 bytes of it a tile, and those of each later one 692, though no op is outlined.
// repeatedExchangeShare is derived from the latter: each exchange after the first costs one part in so many.
const repeatedExchangeShare = 4

// overhead is code and descriptors, in bytes by tile.
type overhead struct {
	target *target.Target

	code, vertexState, exchangeCode []int
	exchangeParts                   []int // exchangeCode times repeatedExchangeShare, so that rounding does not add up

	// Many steps share a Cost, so they are first counted by it, and added to the tiles by flush.
	pendingCode, pendingExchanges, pendingState map[*ipu.Cost]int
	pendingCalls                                map[layout.Range]int // by the tiles that take part

	hasExchange map[*ipu.Step]bool
	hasState    map[*ipu.Step]bool
	hasCode     map[ipu.Codelet][]bool // by tile
	costsSeen   map[*ipu.Cost]bool
	outlined    map[key.Key]*ipu.Step // the first of those that are equal
}

func newOverhead(t *target.Target) *overhead {
	tiles := t.Tiles
	return &overhead{
		target:           t,
		pendingExchanges: map[*ipu.Cost]int{},
		pendingCalls:     map[layout.Range]int{},
		hasExchange:      map[*ipu.Step]bool{},
		code:             make([]int, tiles),
		vertexState:      make([]int, tiles),
		exchangeCode:     make([]int, tiles),
		exchangeParts:    make([]int, tiles),
		pendingCode:      map[*ipu.Cost]int{},
		pendingState:     map[*ipu.Cost]int{},
		hasState:         map[*ipu.Step]bool{},
		hasCode:          map[ipu.Codelet][]bool{},
		costsSeen:        map[*ipu.Cost]bool{},
		outlined:         map[key.Key]*ipu.Step{},
	}
}

// addStep notes a step at one place in a program. Each place has its own control code, but they share the
// vertices and the exchange.
func (o *overhead) addStep(s *ipu.Step, countCode bool) {
	if s.Repeats || s.Set != nil && s.Set.Looped {
		return
	}
	if countCode {
		s = o.addCode(s)
	}
	if !o.hasState[s] {
		o.hasState[s] = true
		o.pendingState[s.Cost]++
	}
}

// addCode counts the code at one place, and returns the step whose vertices run there.
func (o *overhead) addCode(s *ipu.Step) *ipu.Step {
	if s.Outlined {
		if first := o.outlined[s.Identity]; first != nil {
			o.pendingCalls[s.Cost.Tiles()]++
			return first
		}
		o.outlined[s.Identity] = s
	}
	o.pendingCode[s.Cost]++
	if !o.hasExchange[s] {
		o.hasExchange[s] = true
		o.pendingExchanges[s.Cost]++
	}
	return s
}

// addCall notes the call of a function, on the IPUs that its steps use.
func (o *overhead) addCall(steps []*ipu.Step) {
	var tiles layout.Range
	for _, s := range steps {
		tiles = tiles.And(s.Cost.Tiles())
	}
	o.pendingCalls[tiles]++
}

// flush adds what is pending to the tiles.
func (o *overhead) flush() {
	for cost, n := range o.pendingCode {
		cost.ControlCode.AddTo(o.code, n)
		cost.ExchangeCode.AddTo(o.exchangeParts, o.pendingExchanges[cost])
		o.pendingCalls[cost.Tiles()] += n * cost.Syncs()
		if !o.costsSeen[cost] {
			o.costsSeen[cost] = true
			o.addCodelets(cost)
			cost.ExchangeCode.AddTo(o.exchangeParts, repeatedExchangeShare-1)
		}
	}
	for cost, n := range o.pendingState {
		cost.VertexState.AddTo(o.vertexState, n)
	}
	callsByIPUs := map[layout.Range]int{}
	for tiles, n := range o.pendingCalls {
		if tiles.Len() == 0 {
			tiles = o.target.AllTiles()
		}
		callsByIPUs[o.target.WholeIPUs(tiles)] += n
	}
	for tiles, n := range callsByIPUs {
		for tile := tiles.Begin; tile < tiles.End; tile++ {
			o.code[tile] += n * syncCodeBytes
		}
	}
	for tile := range o.code {
		o.exchangeCode[tile] = o.exchangeParts[tile] / repeatedExchangeShare
	}
	clear(o.pendingCode)
	clear(o.pendingState)
	clear(o.pendingExchanges)
	clear(o.pendingCalls)
}

func (o *overhead) addCodelets(cost *ipu.Cost) {
	for _, use := range cost.Codelets {
		if o.hasCode[use.Codelet] == nil {
			o.hasCode[use.Codelet] = make([]bool, len(o.code))
		}
		has := o.hasCode[use.Codelet]
		for tile := range use.Vertices.NonZero() {
			if !has[tile] {
				has[tile] = true
				o.code[tile] += use.CodeBytes
			}
		}
	}
}

// FunctionCode is the bytes of a function's code on each tile, without that of the functions that it calls.
func FunctionCode(t *target.Target, f *ipu.Function) []int {
	o := newOverhead(t)
	o.addOwnCode(f.Body)
	o.flush()
	for tile, bytes := range o.exchangeCode {
		o.code[tile] += bytes
	}
	return o.code
}

func (o *overhead) addOwnCode(p *ipu.Program) {
	if p.Function != nil {
		var steps []*ipu.Step
		p.EachStep(func(s *ipu.Step) { steps = append(steps, s) })
		o.addCall(steps)
		return
	}
	if p.Step != nil {
		o.addStep(p.Step, true)
	}
	for _, child := range p.Children {
		o.addOwnCode(child)
	}
}
