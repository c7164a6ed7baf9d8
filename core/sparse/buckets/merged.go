package buckets

import (
	"cmp"
	"slices"

	"frepl/ipu/kernel"
)

// derived is what is worked out from a pattern's meta-info when it is first needed.
type derived struct {
	route          *Route
	transposedMeta bucketsMeta
	meetings       []meeting
	products       [2]*kernel.SparseMatrix // plain and transposed
}

// meeting is a subgroup, and the stop of the route at which it meets its part's dense operands.
type meeting struct {
	subgroup
	bucket, stop int
}

// meetings lists the subgroups part by part, and within a part in the order in which its tiles come to them.
func (p *Pattern) meetings() []meeting {
	if p.derived.meetings != nil {
		return p.derived.meetings
	}
	stopAt := map[offset]int{}
	for stop, at := range p.Route().stops {
		stopAt[at] = stop
	}
	var all []meeting
	for bucket := range p.Buckets() {
		for s := range p.subgroups(p.meta[bucket]) {
			at := p.offsetOf(bucket, s.rowPart(), s.colPart())
			all = append(all, meeting{subgroup: s, bucket: bucket, stop: stopAt[at]})
		}
	}
	slices.SortStableFunc(all, func(a, b meeting) int { return cmp.Or(a.id()-b.id(), a.stop-b.stop) })
	p.derived.meetings = all
	return all
}

// Product is the pattern in the form that the host's kernel multiplies: a list of terms for each row of the result.
// The terms that one tile would add up form a chain, and the chains are in the order in which the tiles' partials
// would be added. So the kernel gives the same bits as the vertices.
func (p *Pattern) Product(transposed bool) *kernel.SparseMatrix {
	known := &p.derived.products[flag(transposed)]
	if *known == nil {
		*known = p.newProduct(transposed)
	}
	return *known
}

func (p *Pattern) newProduct(transposed bool) *kernel.SparseMatrix {
	out, in := p.Rows, p.Cols
	if transposed {
		out, in = in, out
	}
	terms := len(p.Positions) * p.Block * p.Block
	// The kernel takes the dense operand in slabs of rows, so that one slab stays in the cache.
	const cachedRows, leastTermsPerSlab = 512, 8 // the second is for each row of the result
	slabs := max(1, min(ceilDiv(in.Len, cachedRows), terms/out.Len/leastTermsPerSlab, in.Parts))
	m := &kernel.SparseMatrix{
		Rows:    out.Len,
		Columns: in.Len,
		Values:  p.Buckets() * p.ValueRoom(),
		Terms:   make([]kernel.Term, terms+kernel.SpareTerms),
		Starts:  make([]int, slabs*out.Len+1),
	}
	// There is a list of terms for each slab and row of the result. A subgroup's id names its terms' chain.
	eachTerm := func(visit func(list, chain int, term kernel.Term)) {
		for _, s := range p.meetings() {
			inPart := s.colPart()
			if transposed {
				inPart = s.rowPart()
			}
			slab := inPart * slabs / in.Parts
			p.eachElement(s, func(outRow, inRow, index int) {
				if transposed {
					outRow, inRow = inRow, outRow
				}
				visit(slab*out.Len+outRow, s.id(), kernel.Term{Value: uint32(index), Row: uint32(inRow) | kernel.EndsChain})
			})
		}
	}

	// A counting sort: find where each list starts, and then put the terms in place.
	eachTerm(func(list, _ int, _ kernel.Term) { m.Starts[list+1]++ })
	for list := range len(m.Starts) - 1 {
		m.Starts[list+1] += m.Starts[list]
	}
	next := slices.Clone(m.Starts)
	lastChain := make([]int, len(m.Starts))
	eachTerm(func(list, chain int, term kernel.Term) {
		if lastChain[list] == chain { // the previous term does not end its chain after all
			m.Terms[next[list]-1].Row &^= kernel.EndsChain
		}
		m.Terms[next[list]] = term
		next[list]++
		lastChain[list] = chain
	})
	return m
}

// eachElement decodes a subgroup to rows and columns of the matrix, and indices in bucket order.
func (p *Pattern) eachElement(s meeting, visit func(row, col, index int)) {
	b := p.Block
	top := s.rowPart() * p.Rows.PartLen
	left := s.colPart() * p.Cols.PartLen
	s.eachRow(s.whole(), func(row int, cols []uint32, slot int) {
		index := s.bucket*p.ValueRoom() + slot*b*b
		for _, col := range cols {
			for i := range b {
				for j := range b {
					visit(top+row*b+i, left+int(col)*b+j, index)
					index++
				}
			}
		}
	})
}

// PaddedBatch is the size of the batch once each of a part's tiles has an equal piece of it.
func (p *Pass) PaddedBatch() int { return p.Depth * p.Batch.PartLen }

// WholeGradient computes what all the Gradient vertices would, with float32 partials. To get the same bits, it takes
// the parts of the batch in the order in which each tile would get them. The operands' rows are PaddedBatch long.
func (p *Pass) WholeGradient(pool *kernel.Pool, pattern *Pattern, grad, left, right []float32) {
	const leastProductsPerThread = 1 << 18
	clear(grad)
	meetings := pattern.meetings()
	z, width := p.Batch.PartLen, p.PaddedBatch()
	pool.For(len(meetings), leastProductsPerThread/(p.ValueRoom()*width), func(_, begin, end int) {
		for _, s := range meetings[begin:end] {
			bucketGrad := grad[s.bucket*p.ValueRoom():]
			rows := left[s.rowPart()*p.Rows.PartLen*width:]
			cols := right[s.colPart()*p.Cols.PartLen*width:]
			first := p.firstBatchPart(s.bucket, s.stop) * z
			if p.Block == 1 {
				s.eachRow(s.whole(), func(row int, indices []uint32, slot int) {
					for turn := range p.Depth {
						at := (first + turn*z) % width
						kernel.AddDots(bucketGrad[slot:], rows[row*width+at:][:z], cols[at:], indices, width)
					}
				})
				continue
			}
			p.eachBlock(s.subgroup, s.whole(), bucketGrad, func(row, col int, block []float32) {
				p.addBlockProduct(block, rows[row*width+first:], cols[col*width+first:], width-first)
				p.addBlockProduct(block, rows[row*width:], cols[col*width:], first)
			})
		}
	})
}

func (p *Pass) addBlockProduct(block, left, right []float32, depth int) {
	if depth > 0 {
		kernel.MatMul(nil, &kernel.Product{
			Batch: 1, M: p.Block, K: depth, N: p.Block, C: block, Continue: true,
			A: kernel.Matrix{Data: left, RowStride: p.PaddedBatch(), ColStride: 1},
			B: kernel.Matrix{Data: right, RowStride: 1, ColStride: p.PaddedBatch()},
		})
	}
}
