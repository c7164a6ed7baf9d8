package kernel

import "slices"

const (
	// productGrain is the least number of multiplications worth doing on another thread.
	productGrain = 256 << 10
	// largeShare is a thread's number of multiplications from which it pays to cut them finer.
	largeShare = 64 << 20
)

// Matrix is a batch of matrices that starts at Data[0]. Strides count elements, and may be 0.
type Matrix struct {
	Data                              []float32
	RowStride, ColStride, BatchStride int
}

// Product describes C = A·B, for A of [Batch, M, K], B of [Batch, K, N] and a dense C of [Batch, M, N].
type Product struct {
	Batch, M, K, N int
	A, B           Matrix
	C              []float32

	// Slabs are ascending cuts of the inner dimension, from 0 to K; nil is one slab. Within a slab
	// each output is one chain of fused multiply-adds from zero, k ascending. The slabs' results are
	// then added in ascending order.
	Slabs []int
	// FanIns, if there are several, have the slabs' results added in stages: so many neighbours in each.
	FanIns []int
	// Continue starts the chain from C's present value. It is for a single slab.
	Continue bool
	// HalfPartials rounds as RoundHalf does: a chain after every 16 of k from its slab's start and at
	// its end, and the running total after each slab is added.
	HalfPartials  bool
	NaNOnOverflow bool

	// These may be nil. The rows of Then are those of all the batch.
	KeepA, KeepB Keeper
	Schedules    *Schedules
	Then         Sequel
}

// MatMul computes m.C. If K is 0 that is zeros, or what Continue keeps.
func MatMul(p *Pool, m *Product) { contraction{*m, host, productTerm}.run(p) }

// contraction is a Product with any kind of term.
type contraction struct {
	Product
	level level
	term  term
}

func (m Matrix) transposed() Matrix { return Matrix{m.Data, m.ColStride, m.RowStride, m.BatchStride} }

func (m *Matrix) holds(batch, rows, cols int) bool {
	return min(m.BatchStride, m.RowStride, m.ColStride) >= 0 &&
		(batch-1)*m.BatchStride+(rows-1)*m.RowStride+(cols-1)*m.ColStride < len(m.Data)
}

func (c contraction) run(p *Pool) {
	outputs := c.Batch * c.M * c.N
	c.C = c.C[:outputs:len(c.C)]
	if outputs == 0 || c.K == 0 {
		if !c.Continue {
			clear(c.C)
		}
		c.Then.runOnAll(p, c.Batch*c.M, c.N)
		return
	}
	if !c.A.holds(c.Batch, c.M, c.K) || !c.B.holds(c.Batch, c.K, c.N) {
		panic("kernel: matrix outside its array")
	}
	if n := len(c.Slabs); n > 0 && (c.Slabs[0] != 0 || c.Slabs[n-1] != c.K || !slices.IsSorted(c.Slabs)) {
		panic("kernel: slabs must ascend from 0 to K")
	}
	rows, cols, then := c.Batch*c.M, c.N, c.Then
	c.simplify()
	if !c.runPacked(p) {
		c.runInBlocks(p)
	} else if c.Then != nil {
		return
	}
	then.runOnAll(p, rows, cols)
}

func (c contraction) runInBlocks(p *Pool) {
	if len(c.FanIns) > 1 {
		c.runInStages(p)
		return
	}
	// A skinny product costs what a wider one would: it wastes lanes, or waits for memory.
	work := c.Batch * max(c.M, tileRows) * max(c.N, c.level.lanes()) * c.K
	if p.splits(work, productGrain) {
		c.runInParallel(p, work)
		return
	}
	for batch := range c.Batch {
		c.computeRegion(region{batch, 0, c.M, 0, c.N})
	}
}

// runInStages takes the slabs that the first stage adds as a product of their own.
func (c contraction) runInStages(p *Pool) {
	together := c.FanIns[0]
	sum := stagedSum{level: c.level, pool: p, halfPartials: c.HalfPartials, nanOnOverflow: c.NaNOnOverflow}
	sum.term = func(i int, into []float32) {
		part, begin := c, c.Slabs[i*together]
		part.Slabs = slices.Clone(c.Slabs[i*together:][:together+1])
		for j := range part.Slabs {
			part.Slabs[j] -= begin
		}
		part.K, part.C, part.FanIns = part.Slabs[together], into, nil
		if part.K > 0 {
			part.A.Data, part.B.Data = c.A.Data[begin*c.A.ColStride:], c.B.Data[begin*c.B.RowStride:]
		}
		part.KeepA, part.KeepB, part.Then = nil, nil, nil
		part.run(p)
	}
	sum.compute(c.C, 0, c.FanIns[1:])
}

// simplify restates the product in a shape that is quicker and has the same bits.
func (c *contraction) simplify() {
	if c.B.BatchStride == 0 && c.Batch > 1 {
		if c.M == 1 {
			c.A.RowStride = c.A.BatchStride
		}
		if c.A.BatchStride == c.M*c.A.RowStride {
			c.Batch, c.M = 1, c.Batch*c.M
		}
	}
	if c.N == 1 {
		// Vectors run along rows of C, and a single column is laid out as a single row is.
		c.M, c.N, c.A, c.B = 1, c.M, c.B.transposed(), c.A.transposed()
		c.KeepB, c.Then = c.KeepA, nil
	}
	if c.N == 1 {
		c.B.ColStride = 1
	}
}

func (c contraction) runInParallel(p *Pool, work int) {
	threads := min(p.Threads(), work/productGrain)
	tasks := threads
	if work/threads >= largeShare {
		tasks *= chunksPerThread
	}
	parts := ceilDiv(tasks, c.Batch)
	if c.Batch*parts%threads != 0 && c.Batch < chunksPerThread*threads {
		parts = roundUp(parts, threads)
	}
	height, width := c.partShape(parts)
	down, across := ceilDiv(c.M, height), ceilDiv(c.N, width)
	count := c.Batch * down * across
	p.For(count, count/(work/productGrain), func(_, begin, end int) {
		for task := begin; task < end; task++ {
			top, left := task%down*height, task/down%across*width
			c.computeRegion(region{task / (down * across), top, min(top+height, c.M), left, min(left+width, c.N)})
		}
	})
}

// partShape cuts one matrix of C into a grid of at most so many parts, such that the largest is
// done soonest. A part pays for fetching its operands as if it had a few more rows and columns.
func (c *contraction) partShape(parts int) (height, width int) {
	cost := func(height, width int) int { return (min(height, c.M) + 16) * (min(width, c.N) + 8) }
	height, width = c.M, c.N
	for across := 1; across <= parts; across++ {
		h, w := roundUp(ceilDiv(c.M, parts/across), tileRows), roundUp(ceilDiv(c.N, across), c.level.lanes())
		if cost(h, w) < cost(height, width) {
			height, width = h, w
		}
	}
	return height, width
}
