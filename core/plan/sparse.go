package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"frepl/core/sparse/buckets"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
)

// SparseLayer is all that the planner knows of a sparse matrix. It never sees a pattern.
type SparseLayer struct {
	Rows, Cols, BlockSize int
	DType, Partials       dtype.Type
	MaxDensity            float64
	Batch                 int
	SharedBuckets         bool
}

// StoredBlock is the side of the blocks in the buckets. The matrix unit holds 8 × 8 of float32, so larger ones are cut up.
func (l SparseLayer) StoredBlock() int { return min(l.BlockSize, buckets.AMPGroup(l.DType)) }

// Density is some elements' share of the matrix.
func (l SparseLayer) Density(elements int) float64 { return float64(elements) / float64(l.Rows*l.Cols) }

// Sparse is a sparse layer's plan: a tile for each of the geometry's buckets.
type Sparse struct {
	Layer SparseLayer
	Machine
	buckets.Geometry

	Cycles, TemporaryBytes int // estimated: the product and both gradients together, and the most that one of them needs
	forwardBytes           int
}

// depthsTried is how many splits of the batch, the finest that there are tiles for, are tried with each split of the matrix.
const depthsTried = 6

// PlanSparse lists the quickest plans whose temporaries fit, the best first. There are none if
// every split has offsets that 16 bits cannot hold.
func PlanSparse(m Machine, l SparseLayer, keep int) []*Sparse {
	block, tiles := l.StoredBlock(), m.Range.Len()
	grain := max(1, m.VectorWidth(l.DType)/(block*block))
	// As in poplibs, the planned batch is split only into equal parts.
	grains := ceilDiv(l.Batch, grain)
	depths := slices.DeleteFunc(splits(grains, tiles), func(parts int) bool { return grains%parts != 0 })
	var plans []*Sparse
	for _, rows := range splits(l.Rows/l.BlockSize, tiles) {
		for _, cols := range splits(l.Cols/l.BlockSize, min(tiles, buckets.MaxWord)/rows) {
			g := buckets.Geometry{Rows: buckets.NewAxis(l.Rows, rows, l.BlockSize), Cols: buckets.NewAxis(l.Cols, cols, l.BlockSize), Block: block, Workers: m.Workers}
			if max(g.Rows.PartLen, g.Cols.PartLen)/block-1 > buckets.MaxWord || rows*cols > buckets.MaxWord {
				continue
			}
			fitting, _ := slices.BinarySearch(depths, tiles/(rows*cols)+1)
			for _, g.Depth = range depths[max(0, fitting-depthsTried):fitting] {
				g.SizeBuckets(l.MaxDensity, grain)
				p := &Sparse{Layer: l, Machine: m, Geometry: g}
				p.estimate()
				plans = append(plans, p)
			}
		}
	}
	slices.SortStableFunc(plans, func(a, b *Sparse) int {
		return cmp.Or(a.doublings(a.forwardBytes)-b.doublings(b.forwardBytes), a.offsetBits()-b.offsetBits(),
			a.doublings(a.TemporaryBytes)-b.doublings(b.TemporaryBytes), a.Cycles-b.Cycles, a.Buckets()-b.Buckets())
	})
	return slices.Clone(plans[:min(keep, len(plans))])
}

// doublings is how often the bound on temporaries must be doubled to allow some bytes, as for a dense product.
func (p *Sparse) doublings(bytes int) int {
	return bits.Len(uint((bytes - 1) / int(DefaultProportion*float64(p.BytesPerTile))))
}

// offsetBits is at least 16, and more for a plan that poplibs would refuse: its element-wise
// vertices find a row of their dense operand by an offset in bytes.
func (p *Sparse) offsetBits() int {
	offset := 0
	if pass := p.Pass(buckets.Forward, p.Layer.Batch); p.Block == 1 {
		offset = (p.Cols.PartLen - 1) * pass.Batch.PartLen * p.Layer.DType.Size()
	}
	return bits.Len(uint(max(offset, buckets.MaxWord)))
}

// Tile is where a bucket lies. As in poplibs, the row parts are innermost, so neighbours can share a bus for a
// product's dense operand. They can for their buckets only if the rows are not split.
func (p *Sparse) Tile(bucket int) int {
	perRowPart := p.Cols.Parts * p.Depth
	return p.Range.Begin + bucket%perRowPart*p.Rows.Parts + bucket/perRowPart
}

// Pass is one method's share-out of a batch.
func (p *Sparse) Pass(m buckets.Method, batch int) buckets.Pass {
	return p.NewPass(m, cycles.Sparse{Target: p.Target, DType: p.Layer.DType, Partials: p.Layer.Partials}, batch)
}

// ProductMethod is the method for the matrix, or its transpose, times a dense one.
func (p *Sparse) ProductMethod(transposed bool) buckets.Method {
	switch {
	case p.Block > 1 && transposed:
		return buckets.TransposeAMPBlock
	case p.Block > 1:
		return buckets.ForwardAMPBlock
	case !transposed:
		return buckets.Forward
	case p.Layer.SharedBuckets:
		return buckets.Transpose
	}
	return buckets.GradA
}

// GradientMethod is the quickest method that a batch allows for the values' gradient.
func (p *Sparse) GradientMethod(batch int) buckets.Method {
	if p.Block == 1 {
		return buckets.GradW
	}
	plain, _ := p.gradientCost(p.Pass(buckets.GradWBlock, batch))
	if amp, _ := p.gradientCost(p.Pass(buckets.GradWAMPBlock, batch)); batch%buckets.AMPGroup(p.Layer.DType) == 0 && amp < plain {
		return buckets.GradWAMPBlock
	}
	return buckets.GradWBlock
}

func (p *Sparse) estimate() {
	batch := p.Layer.Batch
	forward, forwardBytes := p.productCost(p.Pass(p.ProductMethod(false), batch))
	backward, backwardBytes := p.productCost(p.Pass(p.ProductMethod(true), batch))
	gradient, gradientBytes := p.gradientCost(p.Pass(p.GradientMethod(batch), batch))
	p.Cycles, p.TemporaryBytes, p.forwardBytes = forward+backward+gradient, max(forwardBytes, backwardBytes, gradientBytes), forwardBytes
	// Parts so small that chance alone overfills them would spill on most patterns, which repeats the work.
	p.Cycles += int(float64(p.Cycles) * p.expectedSpills())
}

// expectedSpills is how many parts a uniformly random pattern of the largest density overfills.
// The square root of a part's count is close to normal.
func (p *Sparse) expectedSpills() float64 {
	area, density := float64(p.Layer.BlockSize*p.Layer.BlockSize), p.Layer.MaxDensity
	mean := density * float64(p.Rows.PartLen) * float64(p.Cols.PartLen) / area
	room := math.Floor(float64(p.Depth*p.ValueRoom())/area) + 0.5
	return float64(p.Parts()-1) * math.Erfc((math.Sqrt(room)-math.Sqrt(mean))*math.Sqrt(2/(1-density))) / 2
}

func (p *Sparse) productCost(pass buckets.Pass) (time, bytes int) {
	in, out := pass.Axes()
	dense, partials := in.PartLen*pass.Batch.PartLen*p.Layer.DType.Size(), pass.PartialsLen()*p.Layer.Partials.Size()
	bucket := p.ValueRoom()*p.Layer.DType.Size() + pass.MetaRoom()*dtype.Uint16.Size()
	others := (p.Depth - 1) * bucket
	denseIn, bucketsIn := dense, others
	if p.Rows.Parts == 1 && p.Depth%2 == 0 {
		bucketsIn = max(bucket, others/2)
	} else if p.Rows.Parts%2 == 0 && !pass.Method.Transposes() {
		denseIn /= 2
	}
	time = p.exchange(denseIn) + p.exchange(bucketsIn) + pass.StartCycles(true) + p.Depth*pass.EvenCycles(p.Layer.MaxDensity)
	time += p.exchange(partials-partials/in.Parts) + cycles.SumPartials(p.Target, in.Parts, ceilDiv(pass.PartialsLen(), in.Parts), p.Layer.Partials, p.Layer.DType)
	if in.Parts*out.Parts > 1 {
		others += bucket // the one that goes round
	}
	return time, partials + max(dense+others, partials-partials/in.Parts)
}

func (p *Sparse) gradientCost(pass buckets.Pass) (time, bytes int) {
	dense := (p.Rows.PartLen + p.Cols.PartLen) * pass.Batch.PartLen * p.Layer.DType.Size()
	return p.Depth * (p.exchange(dense) + pass.StartCycles(false) + pass.EvenCycles(p.Layer.MaxDensity)), 2*dense + p.ValueRoom()*p.Layer.Partials.Size()
}

// Spread is how the given number of tiles divide each block of a dense matrix that they share.
func (p *Sparse) Spread(rows, batch buckets.Axis, tiles int) Spread {
	return spread(rows.PartLen, batch.PartLen, p.VectorWidth(p.Layer.DType), tiles)
}

// DenseLayout stores each block of a dense matrix once, over the tiles that share it.
func (p *Sparse) DenseLayout(rows, batch buckets.Axis, tiles int, tileOf func(rowPart, batchPart, piece int) int) *layout.Layout {
	return p.Spread(rows, batch, tiles).Layout(rows.Cuts(), batch.Cuts(), tileOf)
}
