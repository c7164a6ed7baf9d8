// Package buckets is the data of a dynamic sparse layer, and the code that its tiles run.
//
// A matrix is cut into parts, and each part has a few tiles, which share the batch. Every tile has
// a bucket of fixed size: room for values, and for 16-bit meta-info that says where they belong.
// A Geometry holds those sizes, and never changes. A Pattern is what the buckets hold now; what does
// not fit the buckets of its own part is spilled to others, and comes back round a ring (spill.go).
// A Pass is one of the eight methods, which decode the meta-info on a tile.
//
// Start with meta.go, for the format, and methods.go. merged.go gives the same bits for a whole
// matrix at once, and timing.go the same cycles.
package buckets

import (
	"math"

	"frepl/ipu/layout"
)

var ceilDiv = layout.CeilDiv

// MaxWord is the largest number that meta-info can hold.
const MaxWord = math.MaxUint16

// headroom is a bucket's size over its even share, as in poplibs.
const headroom = 1.3

// Axis is the rows or the columns of a matrix, cut into parts of one size. The last may be short.
type Axis struct {
	Len     int // in elements
	Parts   int
	PartLen int // in elements, a whole number of blocks
}

// NewAxis cuts whole grains into the given number of parts.
func NewAxis(n, parts, grain int) Axis {
	return Axis{n, parts, ceilDiv(ceilDiv(n, grain), parts) * grain}
}

// Bounds are the elements of one part.
func (a Axis) Bounds(part int) (begin, end int) {
	return min(a.Len, part*a.PartLen), min(a.Len, (part+1)*a.PartLen)
}

// Size is the number of elements in one part.
func (a Axis) Size(part int) int {
	begin, end := a.Bounds(part)
	return end - begin
}

// Cuts lists where the parts begin, and the last one ends.
func (a Axis) Cuts() []int {
	cuts := make([]int, a.Parts+1)
	for part := range a.Parts {
		_, cuts[part+1] = a.Bounds(part)
	}
	return cuts
}

// Geometry is how a matrix is cut up, and the size of its buckets.
type Geometry struct {
	Rows, Cols Axis
	Block      int // the side of a stored block
	Depth      int // buckets, and so tiles, for each part
	Workers    int
	BlockRoom  int // in each bucket
	WordRoom   int
}

// Share is the rows that are not empty, and the blocks, in each bucket of an even pattern.
func (g *Geometry) Share(density float64) (rows, blocks float64) {
	rows, cols := float64(g.Rows.PartLen/g.Block)/float64(g.Depth), float64(g.Cols.PartLen/g.Block)
	return rows * (1 - math.Pow(1-density, cols)), rows * cols * density
}

// SizeBuckets makes room for a density, in a multiple of grain blocks.
func (g *Geometry) SizeBuckets(density float64, grain int) {
	const subgroups = 2
	_, blocks := g.Share(density)
	g.BlockRoom = grain * ceilDiv(max(1, int(math.Ceil(headroom*math.Ceil(blocks)))), grain)
	rows := min(g.BlockRoom, int(math.Ceil(headroom*float64(ceilDiv(g.Rows.PartLen/g.Block, g.Depth)))))
	headers := (subgroups + g.BlockRoom/maxSubgroupBlocks) * g.headerWords(g.Workers, g.Workers)
	g.WordRoom = headers + rowWords*rows + g.BlockRoom + 1
}

// Parts is the number of parts of the matrix.
func (g *Geometry) Parts() int { return g.Rows.Parts * g.Cols.Parts }

// Buckets is the number of buckets. Those of one part follow each other, and parts are in row-major order.
func (g *Geometry) Buckets() int { return g.Parts() * g.Depth }

// Bucket numbers the k-th bucket of a part. Each index goes round its ring.
func (g *Geometry) Bucket(rowPart, colPart, k int) int {
	return (wrap(rowPart, g.Rows.Parts)*g.Cols.Parts+wrap(colPart, g.Cols.Parts))*g.Depth + wrap(k, g.Depth)
}

// Place is the inverse of Bucket.
func (g *Geometry) Place(bucket int) (rowPart, colPart, k int) {
	return bucket / g.Depth / g.Cols.Parts, bucket / g.Depth % g.Cols.Parts, bucket % g.Depth
}

// SubgroupID marks what belongs to the same part as a bucket does.
func (g *Geometry) SubgroupID(bucket int) int { return bucket/g.Depth + 1 }

// ValueRoom is the elements in a bucket.
func (g *Geometry) ValueRoom() int { return g.BlockRoom * g.Block * g.Block }

// TransposedWordRoom holds any bucket's transpose, in which every value may have a row of its own, and a
// worker's share of rows in place of the shorter one of the gradient.
func (g *Geometry) TransposedWordRoom() int {
	return g.WordRoom + (rowWords+rowShareWords-gradShareWords)*g.BlockRoom
}

func wrap(i, n int) int { return (i%n + n) % n }
