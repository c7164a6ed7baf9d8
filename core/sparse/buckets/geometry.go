// Package buckets is the data of a dynamic sparse layer, and the code that its tiles run.
//
// The places of a matrix's non-zero values may change while the program runs, but a tile's memory is fixed when the
// program is built. So the matrix is cut into rectangular parts, each part gets a few tiles, which divide the batch,
// and every tile gets a bucket of fixed size. A bucket holds values, and 16-bit meta-info that says where they belong.
// Values come in square blocks, which may be 1 × 1. The blocks of one part in one bucket are a subgroup.
//
// Blocks that do not fit in their own part's buckets spill into those of other parts. A loop then passes the buckets
// from tile to tile, until each spilled subgroup has reached its part (spill.go).
//
// A Geometry holds the sizes, and never changes. A Pattern is what the buckets hold now (partition.go makes one).
// A Pass is one of the eight methods, which decode the meta-info on a tile.
//
// Start with meta.go, for the format, and methods.go. To save the host's time, merged.go computes the same bits for
// a whole matrix at once, and timing.go the same cycles.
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
	return Axis{Len: n, Parts: parts, PartLen: ceilDiv(ceilDiv(n, grain), parts) * grain}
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
	BlockRoom  int // the blocks that one bucket can hold
	WordRoom   int // the words of meta-info that it can hold
}

// Share is what one bucket holds on average, if the pattern is uniformly random: its non-empty rows, and its blocks.
func (g *Geometry) Share(density float64) (rows, blocks float64) {
	allRows := float64(g.Rows.PartLen/g.Block) / float64(g.Depth)
	cols := float64(g.Cols.PartLen / g.Block)
	chanceOfEmptyRow := math.Pow(1-density, cols)
	return allRows * (1 - chanceOfEmptyRow), allRows * cols * density
}

// SizeBuckets sets BlockRoom, to a multiple of grain, and WordRoom, so that a pattern of the given density fits.
func (g *Geometry) SizeBuckets(density float64, grain int) {
	const subgroups = 2 // one of the bucket's own part, and one that is spilled
	withHeadroom := func(n float64) int { return int(math.Ceil(headroom * math.Ceil(n))) }
	_, blocks := g.Share(density)
	g.BlockRoom = grain * ceilDiv(max(1, withHeadroom(blocks)), grain)

	evenRows := ceilDiv(g.Rows.PartLen/g.Block, g.Depth)
	rows := min(g.BlockRoom, withHeadroom(float64(evenRows)))
	headers := (subgroups + g.BlockRoom/maxSubgroupBlocks) * g.headerWords(g.Workers, g.Workers)
	g.WordRoom = headers + rowWords*rows + g.BlockRoom + 1 // the last word ends the bucket
}

// Parts is the number of parts of the matrix.
func (g *Geometry) Parts() int { return g.Rows.Parts * g.Cols.Parts }

// Buckets is the number of buckets. Those of one part follow each other, and parts are in row-major order.
func (g *Geometry) Buckets() int { return g.Parts() * g.Depth }

// Bucket numbers the k-th bucket of a part. An index that is out of range wraps around.
func (g *Geometry) Bucket(rowPart, colPart, k int) int {
	part := wrap(rowPart, g.Rows.Parts)*g.Cols.Parts + wrap(colPart, g.Cols.Parts)
	return part*g.Depth + wrap(k, g.Depth)
}

// Place is the inverse of Bucket.
func (g *Geometry) Place(bucket int) (rowPart, colPart, k int) {
	return bucket / g.Depth / g.Cols.Parts, bucket / g.Depth % g.Cols.Parts, bucket % g.Depth
}

// SubgroupID is the id of the subgroups that belong to a bucket's part. Ids start at 1, because 0 ends a bucket.
func (g *Geometry) SubgroupID(bucket int) int { return bucket/g.Depth + 1 }

// ValueRoom is the elements in a bucket.
func (g *Geometry) ValueRoom() int { return g.BlockRoom * g.Block * g.Block }

// TransposedWordRoom is enough meta-info for the transpose of any bucket. At worst, each value there has a row of
// its own, and a row share in place of a gradient share, which is shorter.
func (g *Geometry) TransposedWordRoom() int {
	return g.WordRoom + (rowWords+rowShareWords-gradShareWords)*g.BlockRoom
}

func wrap(i, n int) int { return (i%n + n) % n }
