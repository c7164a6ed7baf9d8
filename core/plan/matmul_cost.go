package plan

import (
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/target"
)

// estimate sets Cycles and TemporaryBytes, by adding up the steps that the plan would be lowered to.
// It assumes that the operands have the layouts that suit this plan.
func (p *MatMul) estimate() {
	b := p.block()
	fetch := p.fetchCycles(b)
	slice := fetch + p.VertexCycles(b, true) + p.SlicingCycles(b, true)
	if p.Series.K > 1 {
		slice += (p.Series.K - 1) * (fetch + p.VertexCycles(b, false) + p.SlicingCycles(b, false))
	}
	if p.Reduces() {
		slice += p.reduceCycles(b)
	}
	p.Cycles = slice * p.Series.G * p.Series.M * p.Series.N
	p.TemporaryBytes = p.temporaryBytes(b)
}

// mayBeat reports whether a plan of one slice could take fewer cycles than cutoff. A full estimate of every split
// would be slow, so this tries lower bounds, the cheapest to work out first.
func (p *MatMul) mayBeat(cutoff int) bool {
	b, t := p.block(), p.Tiles
	// A block is exchanged only if several tiles use it, and a pair of tiles may receive it in half the time.
	operandBytes := b.G * b.K * (b.M*min(1, t.N-1) + b.N*min(1, t.M-1)) * p.DType.Size()
	partialBytes := ceilDiv(b.G*b.M*b.N, t.K) * (t.K - 1) * p.Partials.Size()
	least := p.VertexCycles(b, true)
	if least+(operandBytes/2+partialBytes)/p.ExchangeBytes >= cutoff {
		return false
	}
	if t.K > 1 {
		least += p.leastReduceCycles(b)
	}
	return least < cutoff && least+p.fetchCycles(b) < cutoff
}

// temporaryBytes is what a tile needs while it works on a block, whatever the operands' layouts.
// It does not count a rearranged copy of an operand that is made beforehand.
func (p *MatMul) temporaryBytes(b Split) int {
	operands := b.G * b.K * (b.M + b.N) * p.DType.Size()
	if p.Target.Tiles == 1 {
		operands = 0
	}
	if !p.Reduces() {
		return operands
	}
	return b.G*b.M*b.N*p.Partials.Size() + max(operands, p.reduceBytes(b))
}

// reduceBytes is what the first stage of the reduction receives, and what it leaves to a second.
// The later stages need less.
func (p *MatMul) reduceBytes(b Split) int {
	if p.Tiles.K == 1 {
		return 0
	}
	fanIns := fanInsOf(p.Tiles.K)
	pieces := fanIns.all[0] - 1
	if fanIns.stages > 1 {
		pieces++
	}
	piece := spread(b.M, b.N, p.VectorWidth(p.DType.Widened()), fanIns.all[0]).largest(b.M, b.N)
	return pieces * b.G * piece * p.Partials.Size()
}

// blockTraffic is the bytes that an operand's block moves, on the busiest of the tiles that use it.
type blockTraffic struct {
	bytes, sent, received int
	// savedByPairs is how much less received would count for if the users were neighbours, which share a bus.
	savedByPairs int
}

func (p *MatMul) trafficOf(groups, elements, users, leastBytes int) blockTraffic {
	t := blockTraffic{bytes: groups * elements * p.DType.Size()}
	if users == 1 {
		return t
	}
	owners := p.owners(elements, users, leastBytes)
	t.sent = t.bytes / owners
	t.received = t.bytes
	if owners == users { // every user has a piece already
		t.received -= t.sent
	}
	if users%2 == 0 && p.Range.Begin%2 == 0 {
		t.savedByPairs = t.received - t.bytes/2
	}
	return t
}

// fetchCycles is the exchange before one multiply. It also sets PairsShareRight.
func (p *MatMul) fetchCycles(b Split) int {
	t := p.Tiles
	left := p.trafficOf(b.G, b.M*b.K, t.N, leastLeftBytes)
	right := p.trafficOf(b.G, b.K*b.N, t.M, leastRightBytes)
	p.PairsShareRight = right.savedByPairs > left.savedByPairs

	// The tiles that use a block of near are neighbours. Those that use a block of far are spread out.
	near, far, neighbours := left, right, t.N
	if p.PairsShareRight {
		near, far, neighbours = right, left, t.M
	}
	sent := near.sent + far.sent
	received := near.received + far.received - near.savedByPairs
	return p.exchangeInGroups(t.M*t.N, max(sent, received), func(chip int) int {
		return p.foreignBytes(chip, neighbours, 1, near.bytes) + p.foreignBytes(chip, t.M*t.N, neighbours, far.bytes)
	})
}

// reduceCycles is the time from a block's partials to its result.
func (p *MatMul) reduceCycles(b Split) (time int) {
	var buffer [3]SumStage // saves the search an allocation for each plan
	rows, cols := b.M, b.N
	for _, stage := range p.appendSumStages(buffer[:0], b) {
		rows = ceilDiv(rows, stage.Spread.Rows)
		cols = largestPart(cols, stage.Spread.Cols, stage.Spread.Grain)
		time += p.stageCycles(stage.FanIn, stage.Apart, b.G*rows*cols)
	}
	return time
}

// leastReduceCycles is a lower bound on reduceCycles: it takes the pieces to be perfectly even.
func (p *MatMul) leastReduceCycles(b Split) (time int) {
	fanIns, apart := fanInsOf(p.Tiles.K), 1
	for _, fanIn := range fanIns.list() {
		time += p.stageCycles(fanIn, apart, ceilDiv(b.G*b.M*b.N, apart*fanIn))
		apart *= fanIn
	}
	return time
}

// StageResult is the type that a stage of the reduction writes.
func (p *MatMul) StageResult(fanIn, apart int) dtype.Type {
	if fanIn*apart == p.Tiles.K {
		return p.DType.Widened()
	}
	return p.Partials
}

// stageCycles is the time of one stage of the reduction, in which each tile makes piece sums of fanIn partials.
func (p *MatMul) stageCycles(fanIn, apart, piece int) int {
	size := p.Partials.Size()
	compute := cycles.SumPartials(p.Target, fanIn, piece, p.Partials, p.StageResult(fanIn, apart))
	if fanIn == 1 {
		return compute
	}
	slab := apart * p.Tiles.M * p.Tiles.N
	group := fanIn * slab
	return compute + p.exchangeInGroups(group, piece*(fanIn-1)*size, func(chip int) (bytes int) {
		for _, tiles := range p.cutGroups(chip, group) {
			bytes += tiles * (group - max(tiles, slab)) / slab * piece * size
		}
		return bytes
	})
}

// exchangeInGroups is the time of an exchange that stays within groups of consecutive tiles. The busiest tile moves
// bytes. A group may span IPUs, and foreign gives the bytes that one IPU then gets from the others.
func (p *MatMul) exchangeInGroups(group, bytes int, foreign func(chip int) int) int {
	ipuOf := func(tile int) int { return (p.Range.Begin + tile) / p.TilesPerIPU }
	first, last := ipuOf(0), ipuOf(p.Tiles.parts()-1)
	if first == last {
		return p.exchangeWithin(group-1, bytes)
	}
	crossing := 0
	var route target.Route
	// To keep the search quick, only three IPUs are looked at. The others are taken to be like them.
	for chip := first; chip <= min(last, first+2); chip++ {
		groupBegin := max(0, chip*p.TilesPerIPU-p.Range.Begin) / group * group
		crossing = max(crossing, foreign(chip))
		route = route.And(p.Route(ipuOf(groupBegin), ipuOf(groupBegin+group-1)))
	}
	if crossing == 0 || route.Hops == 0 {
		return p.exchangeWithin(group-1, bytes)
	}
	return p.ExternalSyncCycles + ceilDiv(bytes, p.ExchangeBytes) + p.LinkCycles(crossing, route)
}

// cutGroups counts an IPU's tiles in the first and in the last group on it. Only those two can span IPUs.
func (p *MatMul) cutGroups(chip, group int) [2]int {
	begin := max(0, chip*p.TilesPerIPU-p.Range.Begin)
	end := min(p.Tiles.parts(), (chip+1)*p.TilesPerIPU-p.Range.Begin)
	inFirst := min(end-begin, group-begin%group)
	inLast := (end - begin - inFirst) % group
	return [2]int{inFirst, inLast}
}

// foreignBytes is what an IPU must fetch from other IPUs. Each group of tiles stores some blocks, evenly spread,
// and its tiles use them in rotation: tile i uses block i % blocks.
func (p *MatMul) foreignBytes(chip, group, blocks, blockBytes int) (bytes int) {
	for _, tiles := range p.cutGroups(chip, group) {
		needed := min(tiles, blocks) * blockBytes
		stored := tiles * blocks * blockBytes / group
		bytes += needed - stored
	}
	return bytes
}
