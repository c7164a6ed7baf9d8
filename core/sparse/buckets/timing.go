package buckets

import (
	"math"
	"slices"

	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/layout"
)

// Spent is a vertex's time on its buckets, and the stored elements that it worked on.
type Spent struct{ Cycles, Elements int }

// Flops is the arithmetic for a batch of the given size. Padding does not count.
func (t *Spent) Flops(batch int) int { return 2 * t.Elements * batch }

// add counts a subgroup that a vertex comes to. The vertex skips it unless it has the given id.
func (t *Spent) add(p *Pass, s subgroup, id int) {
	if s.id() != id {
		t.Cycles += cycles.SparseSkip
		return
	}
	t.Cycles += p.subgroupCycles(s)
	t.Elements += s.blocks() * p.Block * p.Block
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
	if p.Method == GradA { // the rows of the transpose are the columns
		meanRows = float64(p.Cols.PartLen) * (1 - math.Pow(1-density, float64(p.Rows.PartLen)/float64(p.Depth)))
	}
	rows := max(1, int(math.Ceil(meanRows)))
	blocks := int(math.Ceil(meanBlocks))
	rowsPerWorker := ceilDiv(rows, p.Workers)
	var time int
	switch p.Method {
	case Forward, GradA:
		time = p.Cost.Forward(rowsPerWorker, ceilDiv(blocks*rowsPerWorker, rows), p.Workers/min(p.Workers, rows))
	case Transpose:
		time = rows * p.Cost.TransposeRow(ceilDiv(blocks, rows))
	case GradW:
		time = p.Cost.GradW(rowsPerWorker, ceilDiv(blocks, p.Workers))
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

// SweepWork is the compute at some stops of the route. First is the step that every method has at each stop.
// A gradient then passes the batch round the part's tiles, and Rest is the steps after those shifts.
type SweepWork struct{ First, Rest ipu.Work }

// Work is what the vertices would report for a pattern, before the spill loop and in it.
// tileOf gives the tile of a bucket's vertices.
func (p *Pass) Work(pattern *Pattern, tileOf func(bucket int) int) (home, spilled SweepWork) {
	meta := pattern.meta
	if p.Method == GradA {
		meta = pattern.transposedMeta()
	}
	held := make([][]subgroup, p.Buckets())
	for bucket := range held {
		held[bucket] = slices.Collect(p.subgroups(meta[bucket]))
	}
	for stop, at := range pattern.Route().stops {
		var first, rest layout.Vector // cycles, by tile
		var firstFlops, allFlops int
		for bucket, spent := range p.spentAt(at, held) {
			batchPart := bucket % p.Depth
			if p.Method.IsGradient() {
				batchPart = p.firstBatchPart(bucket, stop)
			} else if batchPart >= p.Batch.Parts {
				continue // the tile has none of the batch
			}
			first.Add(tileOf(bucket), p.StartCycles(stop == 0)+spent.Cycles)
			rest.Add(tileOf(bucket), p.StartCycles(false)+spent.Cycles)
			firstFlops += spent.Flops(p.Batch.Size(batchPart))
			allFlops += spent.Flops(p.Batch.Len)
		}
		work := &spilled
		if stop == 0 {
			work = &home
		}
		work.First.AddRuns(1, first, firstFlops)
		if p.Method.IsGradient() {
			work.Rest.AddRuns(p.Depth-1, rest, allFlops-firstFlops)
		}
	}
	return home, spilled
}

// firstBatchPart is the part of the batch that a gradient's tile holds when it comes to a stop. Each stop shifts
// the batch Depth-1 times, so it leaves the batch one place behind where it was.
func (p *Pass) firstBatchPart(bucket, stop int) int { return wrap(bucket-stop, p.Depth) }

// spentAt is each vertex's time at one stop. held has the subgroups of each bucket.
func (p *Pass) spentAt(at offset, held [][]subgroup) []Spent {
	spent := make([]Spent, len(held))
	for bucket, subgroups := range held {
		rowPart, colPart, _ := p.Place(bucket)
		met := p.Bucket(rowPart-at.rows, colPart-at.cols, 0) // the first tile of the part that this bucket meets here
		// For a product, the bucket goes to that part's tiles. For a gradient, it stays.
		reader := met
		if p.Method.IsGradient() {
			reader = bucket
		}
		for _, s := range subgroups {
			spent[reader].add(p, s, p.SubgroupID(met))
		}
	}
	if !p.Method.IsGradient() {
		// All of a part's tiles read the same buckets, so each takes as long as the first.
		for bucket := range spent {
			spent[bucket] = spent[bucket-bucket%p.Depth]
		}
	}
	return spent
}
