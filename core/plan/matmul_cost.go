package plan

import (
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/target"
)

// estimate follows the steps that the plan is lowered to. The time is for operands laid out for this plan.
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
	p.Cycles, p.TemporaryBytes = slice*p.Series.G*p.Series.M*p.Series.N, p.temporaryBytes(b)
}

// mayBeat tries ever closer lower bounds on the cycles of a plan in one slice, all quicker than its estimate.
func (p *MatMul) mayBeat(cutoff int) bool {
	b, t := p.block(), p.Tiles
	operands := b.G * b.K * (b.M*min(1, t.N-1) + b.N*min(1, t.M-1)) * p.DType.Size()
	evenPiece := ceilDiv(b.G*b.M*b.N, t.K)
	least := p.VertexCycles(b, true)
	if least+(operands/2+evenPiece*(t.K-1)*p.Partials.Size())/p.ExchangeBytes >= cutoff {
		return false
	}
	if t.K > 1 {
		least += p.leastReduceCycles(b)
	}
	return least < cutoff && least+p.fetchCycles(b) < cutoff
}

// temporaryBytes holds however the operands lie. It leaves out any copy of them that is made first.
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
	pieces := fanIns.all[0] - 1 + min(1, fanIns.stages-1)
	piece := spread(b.M, b.N, p.VectorWidth(p.DType.Widened()), fanIns.all[0]).largest(b.M, b.N)
	return pieces * b.G * piece * p.Partials.Size()
}

// share is the traffic of an operand's block, on the busiest of the tiles that use it.
type share struct {
	bytes, sent, received int
	saved                 int // of the time for received, in bytes, if the users stand in pairs
}

func (p *MatMul) shareOf(groups, elements, users, leastBytes int) share {
	s := share{bytes: groups * elements * p.DType.Size()}
	if users == 1 {
		return s
	}
	owners := p.owners(elements, users, leastBytes)
	if s.sent, s.received = s.bytes/owners, s.bytes; owners == users {
		s.received -= s.sent
	}
	if users%2 == 0 && p.Range.Begin%2 == 0 {
		s.saved = s.received - s.bytes/2
	}
	return s
}

// fetchCycles is the exchange before one multiply. It also chooses the operand that neighbours share.
func (p *MatMul) fetchCycles(b Split) int {
	t := p.Tiles
	near, far := p.shareOf(b.G, b.M*b.K, t.N, leastLeftBytes), p.shareOf(b.G, b.K*b.N, t.M, leastRightBytes)
	neighbours := t.N
	if p.PairsShareRight = far.saved > near.saved; p.PairsShareRight {
		near, far, neighbours = far, near, t.M
	}
	return p.exchangeInGroups(t.M*t.N, max(near.sent+far.sent, near.received+far.received-near.saved), func(chip int) int {
		return p.foreignBytes(chip, neighbours, 1, near.bytes) + p.foreignBytes(chip, t.M*t.N, neighbours, far.bytes)
	})
}

// reduceCycles is the time from a block's partials to its result.
func (p *MatMul) reduceCycles(b Split) (time int) {
	var room [3]SumStage
	for _, stage := range p.appendSumStages(room[:0], b) {
		s := stage.Spread
		b.M, b.N = ceilDiv(b.M, s.Rows), largestPart(b.N, s.Cols, s.Grain)
		time += p.stageCycles(stage.FanIn, stage.Apart, b.G*b.M*b.N)
	}
	return time
}

// leastReduceCycles is reduceCycles for pieces that are perfectly even.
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

// stageCycles is one stage of the reduction, in which a tile adds up so many elements.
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

// exchangeInGroups is an exchange within each run of so many tiles. foreign gives the bytes that an IPU gets from others.
func (p *MatMul) exchangeInGroups(group, bytes int, foreign func(chip int) int) int {
	ipuOf := func(tile int) int { return (p.Range.Begin + tile) / p.TilesPerIPU }
	first, last, crossing, route := ipuOf(0), ipuOf(p.Tiles.parts()-1), 0, target.Route{}
	// The first few IPUs stand for the rest.
	for chip := first; first < last && chip <= min(last, first+2); chip++ {
		begin := max(0, chip*p.TilesPerIPU-p.Range.Begin) / group * group
		crossing, route = max(crossing, foreign(chip)), route.And(p.Route(ipuOf(begin), ipuOf(begin+group-1)))
	}
	if crossing == 0 || route.Hops == 0 {
		return p.exchangeWithin(group-1, bytes)
	}
	return p.ExternalSyncCycles + ceilDiv(bytes, p.ExchangeBytes) + p.LinkCycles(crossing, route)
}

// cutGroups says how many tiles an IPU has of the first and the last group on it. Those between are whole.
func (p *MatMul) cutGroups(chip, group int) [2]int {
	begin, end := max(0, chip*p.TilesPerIPU-p.Range.Begin), min(p.Tiles.parts(), (chip+1)*p.TilesPerIPU-p.Range.Begin)
	head := min(end-begin, group-begin%group)
	return [2]int{head, (end - begin - head) % group}
}

// foreignBytes is what an IPU needs and does not own, where each group of tiles takes turns at some blocks.
func (p *MatMul) foreignBytes(chip, group, blocks, blockBytes int) (bytes int) {
	for _, tiles := range p.cutGroups(chip, group) {
		bytes += min(tiles, blocks)*blockBytes - tiles*blocks*blockBytes/group
	}
	return bytes
}
