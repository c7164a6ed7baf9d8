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

// StoredBlock is the side of the blocks in the buckets. A block that is too large for the matrix unit, which holds
// 8 × 8 of float32, is stored as several.
func (l SparseLayer) StoredBlock() int { return min(l.BlockSize, buckets.AMPGroup(l.DType)) }

// Density is the fraction of the matrix that a number of elements fill.
func (l SparseLayer) Density(elements int) float64 {
	return float64(elements) / float64(l.Rows*l.Cols)
}

// Sparse is a sparse layer's plan: a tile for each of the geometry's buckets.
type Sparse struct {
	Layer SparseLayer
	Machine
	buckets.Geometry

	// These are estimates, for the three passes: the product and its two gradients.
	Cycles         int // of all three together
	TemporaryBytes int // the most that any one needs
	forwardBytes   int // what the product needs
}

// depthsTried is how many splits of the batch are tried with each split of the matrix. The finest ones are taken.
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
			g := buckets.Geometry{
				Rows:    buckets.NewAxis(l.Rows, rows, l.BlockSize),
				Cols:    buckets.NewAxis(l.Cols, cols, l.BlockSize),
				Block:   block,
				Workers: m.Workers,
			}
			largestOffset := max(g.Rows.PartLen, g.Cols.PartLen)/block - 1
			if largestOffset > buckets.MaxWord || g.Parts() > buckets.MaxWord {
				continue
			}
			fitting, _ := slices.BinarySearch(depths, tiles/(rows*cols)+1)
			for _, depth := range depths[max(0, fitting-depthsTried):fitting] {
				g.Depth = depth
				g.SizeBuckets(l.MaxDensity, grain)
				p := &Sparse{Layer: l, Machine: m, Geometry: g}
				p.estimate()
				plans = append(plans, p)
			}
		}
	}
	slices.SortStableFunc(plans, compareSparse)
	return slices.Clone(plans[:min(keep, len(plans))])
}

// compareSparse puts the better plan first. Fitting in memory and in 16-bit offsets counts for more than speed.
func compareSparse(a, b *Sparse) int {
	return cmp.Or(
		a.doublings(a.forwardBytes)-b.doublings(b.forwardBytes),
		a.offsetBits()-b.offsetBits(),
		a.doublings(a.TemporaryBytes)-b.doublings(b.TemporaryBytes),
		a.Cycles-b.Cycles,
		a.Buckets()-b.Buckets(),
	)
}

// doublings is how many times the bound on temporaries must be doubled before bytes fit in it. It is 0 if they fit.
func (p *Sparse) doublings(bytes int) int {
	bound := int(DefaultProportion * float64(p.BytesPerTile))
	return bits.Len(uint((bytes - 1) / bound))
}

// offsetBits is the width of the plan's offsets, and at least 16. For single elements, poplibs finds a row of the
// dense operand by an offset in bytes, and refuses a plan for which that needs more bits.
func (p *Sparse) offsetBits() int {
	offset := 0
	if p.Block == 1 {
		pass := p.Pass(buckets.Forward, p.Layer.Batch)
		offset = (p.Cols.PartLen - 1) * pass.Batch.PartLen * p.Layer.DType.Size()
	}
	return bits.Len(uint(max(offset, buckets.MaxWord)))
}

// Tile is the tile that holds a bucket. As in poplibs, neighbouring tiles differ in their row part. So they need the
// same block of a product's dense operand, and can share a bus for it. If the rows are not split, they need
// the same buckets instead.
func (p *Sparse) Tile(bucket int) int {
	perRowPart := p.Cols.Parts * p.Depth
	return p.Range.Begin + bucket%perRowPart*p.Rows.Parts + bucket/perRowPart
}

// Pass is a method with a batch divided among the tiles.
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
	plainCycles, _ := p.gradientCost(p.Pass(buckets.GradWBlock, batch))
	ampCycles, _ := p.gradientCost(p.Pass(buckets.GradWAMPBlock, batch))
	if batch%buckets.AMPGroup(p.Layer.DType) == 0 && ampCycles < plainCycles {
		return buckets.GradWAMPBlock
	}
	return buckets.GradWBlock
}

func (p *Sparse) estimate() {
	batch := p.Layer.Batch
	forward, forwardBytes := p.productCost(p.Pass(p.ProductMethod(false), batch))
	backward, backwardBytes := p.productCost(p.Pass(p.ProductMethod(true), batch))
	gradient, gradientBytes := p.gradientCost(p.Pass(p.GradientMethod(batch), batch))
	p.forwardBytes = forwardBytes
	p.TemporaryBytes = max(forwardBytes, backwardBytes, gradientBytes)
	p.Cycles = forward + backward + gradient
	// Very small parts overflow by chance on most patterns, and each spill repeats the work.
	p.Cycles += int(float64(p.Cycles) * p.expectedSpills())
}

// expectedSpills is how many parts are expected to overflow, for a uniformly random pattern of the largest density.
// The square root of the number of blocks in a part has a nearly normal distribution, so Erfc gives the chance.
func (p *Sparse) expectedSpills() float64 {
	area := float64(p.Layer.BlockSize * p.Layer.BlockSize)
	density := p.Layer.MaxDensity
	mean := density * float64(p.Rows.PartLen) * float64(p.Cols.PartLen) / area
	capacity := math.Floor(float64(p.Depth*p.ValueRoom())/area) + 0.5
	margin := (math.Sqrt(capacity) - math.Sqrt(mean)) * math.Sqrt(2/(1-density))
	return float64(p.Parts()-1) * math.Erfc(margin) / 2
}

// productCost estimates one tile's cycles and temporary bytes. The tile fetches a block of the dense operand and its
// part's other buckets, multiplies, and adds up its piece of the partials.
func (p *Sparse) productCost(pass buckets.Pass) (time, bytes int) {
	l := p.Layer
	in, out := pass.Axes()
	denseBytes := in.PartLen * pass.Batch.PartLen * l.DType.Size()
	bucketBytes := p.ValueRoom()*l.DType.Size() + pass.MetaRoom()*dtype.Uint16.Size()
	otherBucketsBytes := (p.Depth - 1) * bucketBytes
	partialsBytes := pass.PartialsLen() * l.Partials.Size()
	receivedPartialsBytes := partialsBytes - partialsBytes/in.Parts

	// Neighbours that need the same data share a bus, and get it in half the time. See Tile.
	denseFetch, bucketsFetch := denseBytes, otherBucketsBytes
	if p.Rows.Parts == 1 && p.Depth%2 == 0 {
		bucketsFetch = max(bucketBytes, otherBucketsBytes/2)
	} else if p.Rows.Parts%2 == 0 && !pass.Method.Transposes() {
		denseFetch /= 2
	}
	time = p.exchange(denseFetch) + p.exchange(bucketsFetch)
	time += pass.StartCycles(true) + p.Depth*pass.EvenCycles(l.MaxDensity)
	time += p.exchange(receivedPartialsBytes)
	time += cycles.SumPartials(p.Target, in.Parts, ceilDiv(pass.PartialsLen(), in.Parts), l.Partials, l.DType)

	operandBytes := denseBytes + otherBucketsBytes
	if in.Parts*out.Parts > 1 {
		operandBytes += bucketBytes // the copy that the spill loop passes from tile to tile
	}
	return time, partialsBytes + max(operandBytes, receivedPartialsBytes)
}

// gradientCost is productCost for the values' gradient. The tile keeps its bucket, and gets each part of the batch in turn.
func (p *Sparse) gradientCost(pass buckets.Pass) (time, bytes int) {
	denseBytes := (p.Rows.PartLen + p.Cols.PartLen) * pass.Batch.PartLen * p.Layer.DType.Size()
	turn := p.exchange(denseBytes) + pass.StartCycles(false) + pass.EvenCycles(p.Layer.MaxDensity)
	return p.Depth * turn, 2*denseBytes + p.ValueRoom()*p.Layer.Partials.Size()
}

// Spread is how the given number of tiles divide each block of a dense matrix that they share.
func (p *Sparse) Spread(rows, batch buckets.Axis, tiles int) Spread {
	return spread(rows.PartLen, batch.PartLen, p.VectorWidth(p.Layer.DType), tiles)
}

// DenseLayout stores each block of a dense matrix once, over the tiles that share it.
func (p *Sparse) DenseLayout(rows, batch buckets.Axis, tiles int, tileOf func(rowPart, batchPart, piece int) int) *layout.Layout {
	return p.Spread(rows, batch, tiles).Layout(rows.Cuts(), batch.Cuts(), tileOf)
}
