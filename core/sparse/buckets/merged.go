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

// meetings lists the subgroups in the order in which tiles come to them.
func (p *Pattern) meetings() []meeting {
	if p.derived.meetings == nil {
		stopAt := map[offset]int{}
		for stop, at := range p.Route().stops {
			stopAt[at] = stop
		}
		for bucket := range p.Buckets() {
			for s := range p.subgroups(p.meta[bucket]) {
				p.derived.meetings = append(p.derived.meetings, meeting{s, bucket, stopAt[p.offsetOf(bucket, s.rowPart(), s.colPart())]})
			}
		}
		slices.SortStableFunc(p.derived.meetings, func(a, b meeting) int { return cmp.Or(a.id()-b.id(), a.stop-b.stop) })
	}
	return p.derived.meetings
}

// Product lists every vertex's terms by the row of the result that they go to. A chain is one tile's
// partial, and chains are in the order of the reduction, so the bits are the vertices' own.
func (p *Pattern) Product(transposed bool) *kernel.SparseMatrix {
	known := &p.derived.products[flag(transposed)]
	if *known == nil {
		*known = p.newProduct(transposed)
	}
	return *known
}

func (p *Pattern) newProduct(transposed bool) *kernel.SparseMatrix {
	const cachedRows, termsWorthASlab = 512, 8
	outs, ins, count := p.Rows, p.Cols, len(p.Positions)*p.Block*p.Block
	if transposed {
		outs, ins = ins, outs
	}
	slabs := max(1, min(ceilDiv(ins.Len, cachedRows), count/outs.Len/termsWorthASlab, ins.Parts))
	m := &kernel.SparseMatrix{Rows: outs.Len, Terms: make([]kernel.Term, count+kernel.SpareTerms), Starts: make([]int, slabs*outs.Len+1), Values: p.Buckets() * p.ValueRoom(), Columns: ins.Len}
	// eachTerm gives a term's place in Starts, and the subgroup id that stands for its chain.
	eachTerm := func(visit func(at, id int, term kernel.Term)) {
		for _, s := range p.meetings() {
			slab := s.colPart() * slabs / ins.Parts
			if transposed {
				slab = s.rowPart() * slabs / ins.Parts
			}
			p.eachElement(s, func(out, in, index int) {
				if transposed {
					out, in = in, out
				}
				visit(slab*outs.Len+out, s.id(), kernel.Term{Value: uint32(index), Row: uint32(in) | kernel.EndsChain})
			})
		}
	}
	eachTerm(func(at, _ int, _ kernel.Term) { m.Starts[at+1]++ })
	for at := range len(m.Starts) - 1 {
		m.Starts[at+1] += m.Starts[at]
	}
	next, lastID := slices.Clone(m.Starts), make([]int, len(m.Starts))
	eachTerm(func(at, id int, term kernel.Term) {
		if lastID[at] == id {
			m.Terms[next[at]-1].Row &^= kernel.EndsChain
		}
		m.Terms[next[at]], next[at], lastID[at] = term, next[at]+1, id
	})
	return m
}

// eachElement decodes a subgroup to rows and columns of the matrix, and indices in bucket order.
func (p *Pattern) eachElement(s meeting, visit func(row, col, index int)) {
	b, top, left := p.Block, s.rowPart()*p.Rows.PartLen, s.colPart()*p.Cols.PartLen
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

// PaddedBatch is the batch as it goes round a part's tiles.
func (p *Pass) PaddedBatch() int { return p.Depth * p.Batch.PartLen }

// WholeGradient gives what all the Gradient vertices do, with float32 partials. The operands' rows are PaddedBatch long.
func (p *Pass) WholeGradient(pool *kernel.Pool, pattern *Pattern, grad, left, right []float32) {
	const productsWorthAThread = 1 << 18
	clear(grad)
	meetings, z, width := pattern.meetings(), p.Batch.PartLen, p.PaddedBatch()
	pool.For(len(meetings), productsWorthAThread/(p.ValueRoom()*width), func(_, begin, end int) {
		for _, s := range meetings[begin:end] {
			mine, rows, cols := grad[s.bucket*p.ValueRoom():], left[s.rowPart()*p.Rows.PartLen*width:], right[s.colPart()*p.Cols.PartLen*width:]
			first := p.firstBatchPart(s.bucket, s.stop) * z
			if p.Block == 1 {
				s.eachRow(s.whole(), func(row int, indices []uint32, slot int) {
					for turn := range p.Depth {
						at := (first + turn*z) % width
						kernel.AddDots(mine[slot:], rows[row*width+at:][:z], cols[at:], indices, width)
					}
				})
				continue
			}
			p.eachBlock(s.subgroup, s.whole(), mine, func(row, col int, block []float32) {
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
