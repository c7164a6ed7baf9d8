package buckets

import (
	"math"

	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/layout"
)

// Spent is a vertex's time on its buckets, and the stored elements that it worked on.
type Spent struct{ Cycles, Elements int }

// Flops is the arithmetic on so much of the batch. Padding does not count.
func (t *Spent) Flops(batch int) int { return 2 * t.Elements * batch }

// visit counts a subgroup, and reports whether it is the vertex's own.
func (t *Spent) visit(p *Pass, s subgroup, id int) bool {
	if s.id() != id {
		t.Cycles += cycles.SparseSkip
		return false
	}
	t.Cycles, t.Elements = t.Cycles+p.subgroupCycles(s), t.Elements+s.blocks()*p.Block*p.Block
	return true
}

// subgroupCycles is the time of the slowest worker.
func (p *Pass) subgroupCycles(s subgroup) int {
	time := 0
	switch p.Method {
	case Forward, GradA:
		for worker := range s.byRows {
			time = max(time, p.Cost.Forward(worker.rows, worker.blocks, s.ways()))
		}
	case Transpose:
		s.eachRow(s.whole(), func(_ int, cols []uint32, _ int) { time += p.Cost.TransposeRow(len(cols)) })
	case GradW:
		for worker := range s.byBlocks {
			rows := 0
			s.eachRow(worker, func(int, []uint32, int) { rows++ })
			time = max(time, p.Cost.GradW(rows, worker.blocks))
		}
	default:
		time = p.blockCycles(s.blocks())
	}
	return cycles.SparseSubgroup + time
}

func (p *Pass) blockCycles(blocks int) int {
	switch p.Method {
	case GradWBlock:
		return p.Cost.GradWBlock(ceilDiv(blocks, p.Workers))
	case GradWAMPBlock:
		return blocks * p.Cost.GradWAMPBlock(AMPGroup(p.Cost.DType))
	}
	return blocks * p.Cost.AMPBlock()
}

// EvenCycles is a planner's estimate of the time on one bucket of an even pattern.
func (p *Pass) EvenCycles(density float64) int {
	meanRows, meanBlocks := p.Share(density)
	if p.Method == GradA {
		meanRows = float64(p.Cols.PartLen) * (1 - math.Pow(1-density, float64(p.Rows.PartLen)/float64(p.Depth)))
	}
	rows, blocks := max(1, int(math.Ceil(meanRows))), int(math.Ceil(meanBlocks))
	time, workersRows := 0, ceilDiv(rows, p.Workers)
	switch p.Method {
	case Forward, GradA:
		time = p.Cost.Forward(workersRows, ceilDiv(blocks*workersRows, rows), p.Workers/min(p.Workers, rows))
	case Transpose:
		time = rows * p.Cost.TransposeRow(ceilDiv(blocks, rows))
	case GradW:
		time = p.Cost.GradW(workersRows, ceilDiv(blocks, p.Workers))
	default:
		time = p.blockCycles(blocks)
	}
	return cycles.SparseSubgroup + time
}

// IsGradient reports whether the method makes the values' gradient, and not a product.
func (m Method) IsGradient() bool { return m == GradW || m == GradWBlock || m == GradWAMPBlock }

// PartialsLen is the number of partials on a tile.
func (p *Pass) PartialsLen() int {
	if p.Method.IsGradient() {
		return p.ValueRoom()
	}
	_, out := p.Axes()
	return out.PartLen * p.Batch.PartLen
}

// StartCycles is a vertex's time before it reads a bucket. The first of a pass zeroes the partials.
func (p *Pass) StartCycles(zeroes bool) int {
	if zeroes {
		return cycles.SparseStart + p.Cost.Zero(p.PartialsLen())
	}
	return cycles.SparseStart
}

// SweepWork is the compute at some stops of the route. At each, a product has one step. For a
// gradient the batch then goes round the part's tiles, with a step after each shift.
type SweepWork struct{ First, Rest ipu.Work }

// Work is what the vertices would report for a pattern, before the spill loop and in it. tileOf places a bucket's vertices.
func (p *Pass) Work(pattern *Pattern, tileOf func(bucket int) int) (home, spilled SweepWork) {
	meta, held := pattern.meta, make([][]subgroup, p.Buckets())
	if p.Method == GradA {
		meta = pattern.transposedMeta()
	}
	for bucket := range held {
		for s := range p.subgroups(meta[bucket]) {
			held[bucket] = append(held[bucket], s)
		}
	}
	for stop, at := range pattern.Route().stops {
		var first, rest layout.Vector
		firstFlops, allFlops, work := 0, 0, &spilled
		for bucket, t := range p.spentAt(at, held) {
			k := bucket % p.Depth
			if p.Method.IsGradient() {
				k = p.firstBatchPart(bucket, stop)
			} else if k >= p.Batch.Parts {
				continue
			}
			first.Add(tileOf(bucket), p.StartCycles(stop == 0)+t.Cycles)
			rest.Add(tileOf(bucket), p.StartCycles(false)+t.Cycles)
			firstFlops, allFlops = firstFlops+t.Flops(p.Batch.Size(k)), allFlops+t.Flops(p.Batch.Len)
		}
		if stop == 0 {
			work = &home
		}
		if work.First.AddRuns(1, first, firstFlops); p.Method.IsGradient() {
			work.Rest.AddRuns(p.Depth-1, rest, allFlops-firstFlops)
		}
	}
	return home, spilled
}

// firstBatchPart is the one that a gradient's tile holds on coming to a stop. Each earlier stop left the batch one shift short of a whole turn.
func (p *Pass) firstBatchPart(bucket, stop int) int { return wrap(bucket-stop, p.Depth) }

// spentAt is each vertex's time at one stop.
func (p *Pass) spentAt(at offset, held [][]subgroup) []Spent {
	spent := make([]Spent, len(held))
	for bucket, subgroups := range held {
		i, j, _ := p.Place(bucket)
		met := p.Bucket(i-at.rows, j-at.cols, 0) // the first tile of the part that this bucket meets here
		reader := bucket
		if !p.Method.IsGradient() {
			reader = met
		}
		for _, s := range subgroups {
			spent[reader].visit(p, s, p.SubgroupID(met))
		}
	}
	for bucket := 0; bucket < len(spent) && !p.Method.IsGradient(); bucket++ {
		spent[bucket] = spent[bucket-bucket%p.Depth] // all of a part's tiles read all of its buckets
	}
	return spent
}
