package buckets

import (
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// Method is the code that a tile runs on its buckets.
type Method string

// The methods. The first four are for single elements, and the rest for blocks.
const (
	Forward           Method = "Forward"
	GradA             Method = "GradA" // Forward, on buckets that hold the transpose
	Transpose         Method = "Transpose"
	GradW             Method = "GradW"
	ForwardAMPBlock   Method = "ForwardAMPBlock"
	TransposeAMPBlock Method = "TransposeAMPBlock"
	GradWBlock        Method = "GradWBlock"
	GradWAMPBlock     Method = "GradWAMPBlock"
)

// Transposes reports whether the method multiplies by the matrix's transpose.
func (m Method) Transposes() bool { return m == GradA || m == Transpose || m == TransposeAMPBlock }

// BatchMajor reports whether a tile keeps the method's dense operands, and its partials, as [batch, rows].
func (m Method) BatchMajor() bool {
	return m == ForwardAMPBlock || m == TransposeAMPBlock || m == GradWBlock
}

// AMPGroup is how much of the batch GradWAMPBlock takes at once.
func AMPGroup(t dtype.Type) int { return 32 / t.Size() }

// Pass is a method at work on one batch.
type Pass struct {
	*Geometry
	Method        Method
	Batch         Axis // a small batch has fewer parts than Depth, and leaves some tiles idle
	Cost          cycles.Sparse
	NaNOnOverflow bool
}

// NewPass shares a batch among the tiles of a part, padded so that partials fill whole 64-bit words.
func (g *Geometry) NewPass(m Method, cost cycles.Sparse, batch int) Pass {
	grain := 1
	if g.Block == 1 {
		grain = cost.VectorWidth(cost.DType)
	} else if m == GradWAMPBlock {
		grain = AMPGroup(cost.DType)
	}
	z := NewAxis(batch, g.Depth, grain)
	z.Parts = ceilDiv(batch, z.PartLen) // leaves out the empty ones
	cost.Block = g.Block
	cost.Z = z.PartLen
	return Pass{Geometry: g, Method: m, Batch: z, Cost: cost}
}

// Axes are those of a product's dense operand and of its result.
func (p *Pass) Axes() (in, out Axis) {
	if p.Method.Transposes() {
		return p.Rows, p.Cols
	}
	return p.Cols, p.Rows
}

// MetaRoom is the words in each of the buckets that the method reads.
func (p *Pass) MetaRoom() int {
	if p.Method == GradA {
		return p.TransposedWordRoom()
	}
	return p.WordRoom
}

// Arrange copies a tile's block of a dense operand, whose rows are width long, in the order that the method reads.
// dst must hold zeros, which remain as padding.
func (p *Pass) Arrange(dst, src []uint32, width int) {
	z, b, group := p.Batch.PartLen, p.Block, AMPGroup(p.Cost.DType)
	for row := 0; row*width < len(src); row++ {
		from := src[row*width:][:width]
		switch {
		case p.Method.BatchMajor():
			for i, word := range from {
				dst[i*(len(dst)/z)+row] = word
			}
		case p.Method == GradWAMPBlock: // [rows / b, z / group, b, group]
			for i, word := range from {
				dst[row/b*b*z+i/group*b*group+row%b*group+i%group] = word
			}
		default:
			copy(dst[row*z:], from)
		}
	}
}

// Multiply is a product's vertex. It reads one or more buckets, multiplies the subgroups that have the given id,
// and adds the results to partials.
func (p *Pass) Multiply(partials, dense, values []float32, meta []uint32, id int) (spent Spent) {
	for len(meta) > 0 {
		for s := range p.subgroups(meta) {
			spent.add(p, s, id)
			if s.id() == id {
				p.multiply(partials, dense, values, s)
			}
		}
		meta = meta[p.MetaRoom():]
		values = values[p.ValueRoom():]
	}
	return spent
}

func (p *Pass) multiply(partials, dense, values []float32, s subgroup) {
	z := p.Batch.PartLen
	switch p.Method {
	case Forward, GradA:
		for worker := range s.byRows {
			s.eachRow(worker, func(row int, cols []uint32, slot int) {
				for i, col := range cols {
					kernel.AddProduct(partials[row*z:][:z], dense[int(col)*z:], values[slot+i])
				}
			})
		}
	case Transpose:
		s.eachRow(s.whole(), func(row int, cols []uint32, slot int) {
			for i, col := range cols {
				kernel.AddProduct(partials[int(col)*z:][:z], dense[row*z:], values[slot+i])
			}
		})
	case ForwardAMPBlock:
		var unit [maxBlock * maxBlock]float32
		p.eachBlock(s, s.whole(), values, func(row, col int, block []float32) {
			transpose(unit[:], block, p.Block)
			p.stream(partials, dense, unit[:], row, col)
		})
	default: // TransposeAMPBlock
		p.eachBlock(s, s.whole(), values, func(row, col int, block []float32) {
			p.stream(partials, dense, block, col, row)
		})
	}
}

// maxBlock is the side of the largest block.
const maxBlock = 16

// eachBlock visits a share's blocks, with their corners in elements.
func (p *Pass) eachBlock(s subgroup, of share, values []float32, visit func(row, col int, block []float32)) {
	size := p.Block * p.Block
	s.eachRow(of, func(row int, cols []uint32, slot int) {
		for i, col := range cols {
			visit(row*p.Block, int(col)*p.Block, values[(slot+i)*size:][:size])
		}
	})
}

func transpose(dst, src []float32, rows int) {
	cols := len(src) / rows
	for i, x := range src {
		dst[i%cols*rows+i/cols] = x
	}
}

// stream takes the batch through the matrix unit, which holds a row of weights for each of its inputs.
// The unit adds in float32, so float16 partials are rounded once for each block.
func (p *Pass) stream(partials, dense, unit []float32, out, in int) {
	z, b := p.Batch.PartLen, p.Block
	outs, ins := len(partials)/z, len(dense)/z
	for i := range z {
		sums := partials[i*outs+out:][:b]
		for j, x := range dense[i*ins+in:][:b] {
			kernel.AddProduct(sums, unit[j*b:], x)
		}
		if p.Cost.Partials.IsNarrowFloat() {
			kernel.RoundHalf(sums, p.NaNOnOverflow)
		}
	}
}

// Gradient is the vertex for the values' gradient. It works on the subgroups of its bucket that have the given id.
// Each element's gradient gains the dot product of a row of left and a row of right, over this part of the batch.
func (p *Pass) Gradient(grad, left, right []float32, meta []uint32, id int) (spent Spent) {
	for s := range p.subgroups(meta) {
		spent.add(p, s, id)
		if s.id() == id {
			p.gradient(grad, left, right, s)
		}
	}
	return spent
}

func (p *Pass) gradient(grad, left, right []float32, s subgroup) {
	z, b := p.Batch.PartLen, p.Block
	switch p.Method {
	case GradW:
		for worker := range s.byBlocks {
			s.eachRow(worker, func(row int, cols []uint32, slot int) {
				kernel.AddDots(grad[slot:], left[row*z:][:z], right, cols, z)
			})
		}
	case GradWBlock:
		for worker := range s.byBlocks {
			p.eachBlock(s, worker, grad, func(row, col int, block []float32) {
				for i := range z {
					for r, x := range left[i*p.Rows.PartLen+row:][:b] {
						kernel.AddProduct(block[r*b:][:b], right[i*p.Cols.PartLen+col:], x)
					}
				}
			})
		}
	default: // GradWAMPBlock
		var unit [maxBlock * maxBlock]float32
		group := AMPGroup(p.Cost.DType)
		p.eachBlock(s, s.whole(), grad, func(row, col int, block []float32) {
			for first := 0; first < z; first += group {
				transpose(unit[:], right[col*z+first*b:][:b*group], b)
				for i, x := range left[row*z+first*b:][:b*group] {
					kernel.AddProduct(block[i/group*b:][:b], unit[i%group*b:], x)
				}
			}
		})
	}
}
