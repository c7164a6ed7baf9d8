package buckets

import "cmp"

// Position is a block's row and column in the matrix, counted in blocks.
type Position struct{ Row, Col int32 }

// Compare orders positions row by row.
func (p Position) Compare(q Position) int { return int(cmp.Or(p.Row-q.Row, p.Col-q.Col)) }

// Pattern is a set of blocks, dealt into buckets. It never changes.
type Pattern struct {
	*Geometry
	Positions []Position // in order
	Slots     []int      // where each position's block lies among all the buckets' blocks
	Spill     Spill
	Fills     []Fill // by bucket

	meta    bucketsMeta
	derived derived
}

// Fill is how much of a bucket is in use.
type Fill struct {
	Blocks, Words int
	Foreign       int // blocks that other parts spilled here
}

// bucketsMeta is each bucket's meta-info without its unused room, which can be vast in a graph without data.
type bucketsMeta [][]uint32

func (m bucketsMeta) padded(room int) []uint32 {
	words := make([]uint32, len(m)*room)
	for bucket, used := range m {
		copy(words[bucket*room:], used)
	}
	return words
}

// Meta is the meta-info of each bucket in turn.
func (p *Pattern) Meta() []uint32 { return p.meta.padded(p.WordRoom) }

// TransposedMeta is Meta for the transpose of each bucket, which GradA reads.
func (p *Pattern) TransposedMeta() []uint32 { return p.transposedMeta().padded(p.TransposedWordRoom()) }

func (p *Pattern) transposedMeta() bucketsMeta {
	if p.derived.transposedMeta == nil {
		for _, meta := range p.meta {
			var words []uint32
			for s := range p.subgroups(meta) {
				entries, _ := s.transposed()
				words = p.encode(words, s.id()-1, entries, 1)
			}
			p.derived.transposedMeta = append(p.derived.transposedMeta, append(words, endOfBucket))
		}
	}
	return p.derived.transposedMeta
}

// Pack puts values, block after block in the order of the positions, in bucket order. Unused room holds zeros.
func (p *Pattern) Pack(values []uint32) []uint32 {
	size := p.Block * p.Block
	packed := make([]uint32, p.Buckets()*p.ValueRoom())
	for i, slot := range p.Slots {
		copy(packed[slot*size:][:size], values[i*size:])
	}
	return packed
}

// Unpack is the inverse of Pack.
func (p *Pattern) Unpack(packed []uint32) []uint32 {
	size := p.Block * p.Block
	values := make([]uint32, 0, len(p.Slots)*size)
	for _, slot := range p.Slots {
		values = append(values, packed[slot*size:][:size]...)
	}
	return values
}

// Carry moves values from another pattern's bucket order to this one's. Positions that are new get zeros.
func (p *Pattern) Carry(packed []uint32, from *Pattern) []uint32 {
	size := p.Block * p.Block
	carried := make([]uint32, len(packed))
	old := 0 // an index in from.Positions, which are sorted too
	for i, position := range p.Positions {
		for old < len(from.Positions) && from.Positions[old].Compare(position) < 0 {
			old++
		}
		if old < len(from.Positions) && from.Positions[old] == position {
			copy(carried[p.Slots[i]*size:][:size], packed[from.Slots[old]*size:])
		}
	}
	return carried
}

// EachElement visits the stored elements, with their indices in bucket order.
func (p *Pattern) EachElement(visit func(row, col, index int)) {
	size := p.Block * p.Block
	for i, at := range p.Positions {
		for e := range size {
			visit(int(at.Row)*p.Block+e/p.Block, int(at.Col)*p.Block+e%p.Block, p.Slots[i]*size+e)
		}
	}
}

// EachPlace visits the stored elements, and says of each whether it lies in another part's bucket.
func (p *Pattern) EachPlace(visit func(row, col int, spilled bool)) {
	p.EachElement(func(row, col, index int) {
		bucket := index / p.ValueRoom()
		fromHome := p.offsetOf(bucket, row/p.Rows.PartLen, col/p.Cols.PartLen)
		visit(row, col, fromHome != offset{})
	})
}
