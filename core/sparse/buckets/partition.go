package buckets

import "slices"

// run is some blocks of one row of one part, as a range of the positions.
type run struct{ begin, end int }

// draft is a subgroup that is being filled.
type draft struct {
	part, blocks int
	runs         []run
}

type partitioner struct {
	*Geometry
	waiting [][]run // by part
	drafts  [][]draft
	fills   []Fill
}

// Partition deals sorted positions into buckets: those of their own part first, then those of the
// same rows, then any, the nearest round the rings first. If some find no room, it only counts them.
func (g *Geometry) Partition(positions []Position) (p *Pattern, leftOver int) {
	d := &partitioner{g, make([][]run, g.Parts()), make([][]draft, g.Buckets()), make([]Fill, g.Buckets())}
	partRows, partCols := int32(g.Rows.PartLen/g.Block), int32(g.Cols.PartLen/g.Block)
	for begin, end := 0, 0; begin < len(positions); begin = end {
		first := positions[begin]
		left := first.Col - first.Col%partCols
		for end < len(positions) && end-begin < maxSubgroupBlocks && positions[end].Row == first.Row && positions[end].Col-left < partCols {
			end++
		}
		part := int(first.Row/partRows)*g.Cols.Parts + int(first.Col/partCols)
		d.waiting[part] = append(d.waiting[part], run{begin, end})
	}
	crowded := make([]int, g.Parts())
	for part := range crowded {
		crowded[part] = part
		d.dealEvenly(part)
	}
	for distance := 0; distance < g.Parts() && len(crowded) > 0; distance++ {
		crowded = slices.DeleteFunc(crowded, func(part int) bool {
			first := g.Bucket(part/g.Cols.Parts+distance/g.Cols.Parts, part+distance, 0)
			for bucket := first; bucket < first+g.Depth; bucket++ {
				for len(d.waiting[part]) > 0 && d.move(part, bucket, true) {
				}
			}
			return len(d.waiting[part]) == 0
		})
	}
	for _, part := range crowded {
		leftOver += blocksIn(d.waiting[part])
	}
	if leftOver > 0 {
		return nil, leftOver
	}
	return d.finish(positions), 0
}

func blocksIn(runs []run) int {
	n := 0
	for _, r := range runs {
		n += r.end - r.begin
	}
	return n
}

// dealEvenly gives each of a part's own buckets whole rows, up to an even share of the blocks.
func (d *partitioner) dealEvenly(part int) {
	left := blocksIn(d.waiting[part])
	for k := range d.Depth {
		bucket := part*d.Depth + k
		for even := ceilDiv(left, d.Depth-k); d.fills[bucket].Blocks < even && d.move(part, bucket, false); {
		}
		left -= d.fills[bucket].Blocks
	}
}

// move puts a part's next row in a bucket, or as much as fits if it may be cut. It reports whether it moved anything.
func (d *partitioner) move(part, bucket int, mayCut bool) bool {
	next, fill, drafts := &d.waiting[part][0], &d.fills[bucket], d.drafts[bucket]
	count, open := next.end-next.begin, draft{part: part}
	if last := len(drafts) - 1; last >= 0 && drafts[last].part == part && drafts[last].blocks+count <= maxSubgroupBlocks {
		open, drafts = drafts[last], drafts[:last]
	}
	wordsWith := func(n int) int {
		return fill.Words - d.subgroupWords(len(open.runs), open.blocks) + d.subgroupWords(len(open.runs)+1, open.blocks+n)
	}
	n := min(count, d.BlockRoom-fill.Blocks, d.WordRoom-fill.Words)
	for n > 0 && wordsWith(n) >= d.WordRoom { // the last word ends the bucket
		n--
	}
	if n <= 0 || n < count && !mayCut {
		return false
	}
	fill.Blocks, fill.Words = fill.Blocks+n, wordsWith(n)
	open.blocks, open.runs = open.blocks+n, append(open.runs, run{next.begin, next.begin + n})
	d.drafts[bucket] = append(drafts, open)
	if next.begin += n; n == count {
		d.waiting[part] = d.waiting[part][1:]
	}
	return true
}

func (d *partitioner) finish(positions []Position) *Pattern {
	p := &Pattern{Geometry: d.Geometry, Positions: positions, Slots: make([]int, len(positions)), Fills: d.fills}
	partRows, partCols := int32(d.Rows.PartLen/d.Block), int32(d.Cols.PartLen/d.Block)
	var entries []entry
	var offsets []offset
	for bucket, drafts := range d.drafts {
		words, slot := make([]uint32, 0, d.fills[bucket].Words+1), bucket*d.BlockRoom
		for _, s := range drafts {
			entries = entries[:0]
			for _, r := range s.runs {
				for i := r.begin; i < r.end; i++ {
					entries = append(entries, entry{positions[i].Row % partRows, positions[i].Col % partCols})
					p.Slots[i], slot = slot, slot+1
				}
			}
			if words = d.encode(words, s.part, entries, d.Workers); s.part != bucket/d.Depth {
				p.Fills[bucket].Foreign += s.blocks
				offsets = append(offsets, d.offsetOf(bucket, s.part/d.Cols.Parts, s.part%d.Cols.Parts))
			}
		}
		p.meta = append(p.meta, append(words, endOfBucket))
	}
	p.Spill = d.newSpill(offsets)
	return p
}
