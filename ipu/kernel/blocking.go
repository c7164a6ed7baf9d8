package kernel

import "sync"

// A contraction is cut so that a block of B stays in the second-level cache while every row of A
// passes by it. No cut changes a bit of the result, as a chain can be stored and picked up again.
const (
	maxDepth = 512
	// maxBlockOfB counts elements. Processors without AVX-512 have smaller caches, and take half.
	maxBlockOfB = 128 << 10
	// maxHeight bounds the memory for unfinished chains.
	maxHeight = 256 * tileRows
	// bandRows is how many rows of A are packed at a time.
	bandRows = 8 * tileRows
	// smallSpan is the extent, in elements, within which an operand is quick to read at any stride.
	smallSpan = 8 << 10
	// fewRows is the height up to which B is used too little to be worth packing.
	fewRows = 2 * tileRows
	// streamDepth is how many rows of an unpacked B are read side by side.
	streamDepth = 16
)

// region is a rectangle of one matrix of C.
type region struct{ batch, top, bottom, left, right int }

// blocking is how one region is cut and which operands are copied into a better order first.
type blocking struct {
	depth, width   int
	packsA, packsB bool
}

func (c *contraction) chooseBlocking(height, width int) blocking {
	cols := c.level.tileCols()
	b := blocking{depth: min(c.K, maxDepth), packsB: true}
	switch contiguous := c.B.ColStride == 1; {
	case c.readsBInPlace():
		b.packsB = false
	case contiguous && height <= fewRows:
		return blocking{depth: streamDepth, width: smallSpan / 2}
	case height <= fewRows:
		b.width, b.depth = cols, min(c.K, smallSpan/cols) // The packed B stays in the first-level cache.
		return b
	}
	widest := max(maxBlockOfB*max(c.level.lanes(), levelAVX2.lanes())/levelAVX512.lanes()/b.depth/cols, 1) * cols
	b.width = roundUp(ceilDiv(width, ceilDiv(width, widest)), cols)
	b.packsA = c.needsPackedA(height)
	return b
}

func (c *contraction) readsBInPlace() bool {
	return c.B.ColStride == 1 && (c.B.RowStride <= c.level.tileCols() || c.K*c.B.RowStride <= smallSpan)
}

func (c *contraction) needsPackedA(height int) bool {
	return c.A.ColStride > cacheLine/wordBytes && c.K*c.A.ColStride > smallSpan && height > tileRows
}

// workspace is scratch memory that successive calls reuse.
type workspace struct {
	a, b, unfinished, halves []float32
	runs                     []termRun
	tile                     windowTile
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func reserve(buffer *[]float32, n int) []float32 {
	if len(*buffer) < n {
		*buffer = Floats(Alloc(n))
	}
	return *buffer
}

// stretch is a range of the inner dimension: either whole slabs, or a piece of a long one.
type stretch struct {
	begin, end int
	slab       int   // the first that it touches
	depth      int   // how much of that slab it holds
	cuts       []int // of the further slabs
	resumes    bool  // its slab began earlier
	pauses     bool  // its slab goes on
}

// nextStretch returns the stretch after s, at most limit long. The zero stretch precedes the first.
func nextStretch(s stretch, slabs []int, k, limit int) stretch {
	next := stretch{begin: s.end, slab: s.slab + len(s.cuts), resumes: s.pauses}
	slabEnd := k
	if len(slabs) > 0 {
		slabEnd = slabs[next.slab+1]
	}
	next.depth = slabEnd - next.begin
	if next.depth > limit {
		next.depth, next.pauses = roundUp(ceilDiv(next.depth, ceilDiv(next.depth, limit)), halfPass), true
	}
	next.end = next.begin + next.depth
	if !next.pauses && len(slabs) > 0 {
		last := next.slab + 1
		for last+1 < len(slabs) && slabs[last+1]-next.begin <= limit {
			last++
		}
		next.cuts, next.end = slabs[next.slab+1:last+1], slabs[last]
	}
	return next
}

func (c *contraction) computeRegion(r region) {
	b := c.chooseBlocking(r.bottom-r.top, r.right-r.left)
	var w *workspace
	if b.packsA || b.packsB || c.HalfPartials || len(c.Slabs) > 2 && c.K > b.depth {
		w = workspaces.Get().(*workspace)
		defer workspaces.Put(w)
	}
	for left := r.left; left < r.right; left += b.width {
		for top := r.top; top < r.bottom; top += maxHeight {
			block := region{r.batch, top, min(top+maxHeight, r.bottom), left, min(left+b.width, r.right)}
			for s := (stretch{}); s.end < c.K; {
				s = nextStretch(s, c.Slabs, c.K, b.depth)
				c.computeBlock(block, &s, b, w)
			}
		}
	}
	if c.term == squareTerm {
		for row := r.top; row < r.bottom; row++ {
			out := c.C[(r.batch*c.M+row)*c.N:][r.left:r.right]
			c.level.sqrt(out, out)
		}
	}
}

// computeBlock takes one stretch of the inner dimension into a block of C.
func (c *contraction) computeBlock(r region, s *stretch, blocks blocking, w *workspace) {
	l, cols := c.level, c.level.tileCols()
	height, width, depth := r.bottom-r.top, r.right-r.left, s.end-s.begin
	t := tile{depth: s.depth, cuts: s.cuts, adds: s.slab > 0 && !s.pauses}

	// The first slab's unfinished chains can wait in C. A later one's must not disturb the total there.
	out, outRow := c.C[(r.batch*c.M+r.top)*c.N+r.left:], c.N
	from, fromRow := out, outRow
	if s.slab > 0 && (s.resumes || s.pauses) {
		from, fromRow = reserve(&w.unfinished, height*width), width
	}
	if s.pauses {
		out, outRow = from, fromRow
	}
	resumes := s.resumes || c.Continue && s.slab == 0
	t.fromRow, t.outRow = fromRow, outRow

	a := c.A.Data[r.batch*c.A.BatchStride+r.top*c.A.RowStride+s.begin*c.A.ColStride:]
	b := c.B.Data[r.batch*c.B.BatchStride+s.begin*c.B.RowStride+r.left*c.B.ColStride:]
	bPerCol := 1
	t.aRow, t.aStep, t.bStep = c.A.RowStride, c.A.ColStride, c.B.RowStride
	if blocks.packsB {
		t.bStep, bPerCol = min(cols, roundUp(width, l.lanes())), depth
		b = c.packB(reserve(&w.b, depth*roundUp(width, cols)), b, depth, width, t.bStep)
	}

	for top := 0; top < height; top += bandRows {
		band, rows := a[top*c.A.RowStride:], min(bandRows, height-top)
		if depth > 0 && blocks.packsA {
			packed := reserve(&w.a, depth*bandRows)
			l.copyPlane(Words(packed), Words(band), axis{depth, bandRows, c.A.ColStride}, axis{rows, 1, c.A.RowStride})
			band, t.aRow, t.aStep = packed, 1, bandRows
		}
		for row := 0; row < rows; row += t.rows {
			t.a, t.rows = band[row*t.aRow:], c.tileHeight(rows-row)
			for col := 0; col < width; col += cols {
				t.b, t.out, t.cols = b[col*bPerCol:], out[(top+row)*outRow+col:], min(cols, width-col)
				t.ahead = (tileRows + col/cols%3) * t.aRow // Three tiles fetch the next six rows.
				if resumes {
					t.from = from[(top+row)*fromRow+col:]
				}
				if c.HalfPartials {
					l.halfProductTile(&t, reserve(&w.halves, tileRows*maxTileCols), halfOverflow(c.NaNOnOverflow))
				} else {
					l.computeTile(c.term, &t)
				}
			}
		}
	}
}

// tileHeight is the height of the next tile when so many rows are left.
func (c *contraction) tileHeight(left int) int {
	switch {
	case c.term == productTerm:
		return productTileHeight(left)
	case left < tileRows:
		return 1
	default:
		return tileRows
	}
}

func productTileHeight(left int) int {
	if left > tileRows && left < tileRows+3 {
		return 4 // One or two rows alone have too few chains to hide their latency.
	}
	return min(left, tileRows)
}

// packB copies a block of B into panels, each one tile wide and contiguous, and returns them.
func (c *contraction) packB(panels, b []float32, depth, width, step int) []float32 {
	// A row-major B is read a few whole rows at a time, in the order of memory.
	slice := depth
	if c.B.ColStride == 1 {
		slice = streamDepth
	}
	for k := 0; k < depth; k += slice {
		for col := 0; col < width; col += step {
			c.level.copyPlane(Words(panels[col*depth+k*step:]), Words(b[k*c.B.RowStride+col*c.B.ColStride:]),
				axis{min(slice, depth-k), step, c.B.RowStride}, axis{min(step, width-col), 1, c.B.ColStride})
		}
	}
	return panels
}
