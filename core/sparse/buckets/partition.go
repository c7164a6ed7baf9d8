package buckets

import "slices"

// run is some blocks of one row of one part, as a range of the positions.
type run struct{ begin, end int }

// draft is a subgroup that is being filled.
type draft struct {
	part, blocks int
	runs         []run
}

// partitioner is the state of one call of Partition.
type partitioner struct {
	*Geometry
	waiting [][]run   // by part: the runs that are in no bucket yet
	drafts  [][]draft // by bucket
	fills   []Fill    // by bucket
}

// Partition puts sorted positions in buckets. Each goes in a bucket of its own part if it can, and otherwise in
// the nearest with room. If some fit nowhere, it returns their number and no pattern.
func (g *Geometry) Partition(positions []Position) (p *Pattern, leftOver int) {
	d := &partitioner{
		Geometry: g,
		waiting:  g.runsByPart(positions),
		drafts:   make([][]draft, g.Buckets()),
		fills:    make([]Fill, g.Buckets()),
	}
	unfinished := make([]int, g.Parts())
	for part := range unfinished {
		unfinished[part] = part
		d.dealEvenly(part)
	}
	for distance := 0; distance < g.Parts() && len(unfinished) > 0; distance++ {
		for _, part := range unfinished {
			d.fillAtDistance(part, distance)
		}
		unfinished = slices.DeleteFunc(unfinished, func(part int) bool { return len(d.waiting[part]) == 0 })
	}
	for _, part := range unfinished {
		leftOver += blocksIn(d.waiting[part])
	}
	if leftOver > 0 {
		return nil, leftOver
	}
	return d.finish(positions), 0
}

// partShape is the rows and columns of a part, in blocks.
func (g *Geometry) partShape() (rows, cols int32) {
	return int32(g.Rows.PartLen / g.Block), int32(g.Cols.PartLen / g.Block)
}

// runsByPart cuts sorted positions at the end of each row of each part.
func (g *Geometry) runsByPart(positions []Position) [][]run {
	runs := make([][]run, g.Parts())
	partRows, partCols := g.partShape()
	for begin := 0; begin < len(positions); {
		first := positions[begin]
		firstCol := first.Col - first.Col%partCols // of the part
		limit := min(len(positions), begin+maxSubgroupBlocks)
		end := begin + 1
		for end < limit && positions[end].Row == first.Row && positions[end].Col-firstCol < partCols {
			end++
		}
		part := int(first.Row/partRows)*g.Cols.Parts + int(first.Col/partCols)
		runs[part] = append(runs[part], run{begin, end})
		begin = end
	}
	return runs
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
		evenShare := ceilDiv(left, d.Depth-k)
		for d.fills[bucket].Blocks < evenShare {
			if !d.move(part, bucket, false) {
				break
			}
		}
		left -= d.fills[bucket].Blocks
	}
}

// fillAtDistance moves as much of a part as fits into the buckets of another. Distance 0 is the part itself.
// Next come the other parts of the same rows, and then those of the following rows, as in the spill loop.
func (d *partitioner) fillAtDistance(part, distance int) {
	rowPart := part/d.Cols.Parts + distance/d.Cols.Parts
	colPart := part%d.Cols.Parts + distance%d.Cols.Parts
	first := d.Bucket(rowPart, colPart, 0)
	for bucket := first; bucket < first+d.Depth; bucket++ {
		for len(d.waiting[part]) > 0 {
			if !d.move(part, bucket, true) {
				break
			}
		}
	}
}

// move puts a part's next run in a bucket, and reports whether it moved anything. With mayCut, it moves as much
// of the run as fits. Without, it moves all or nothing.
func (d *partitioner) move(part, bucket int, mayCut bool) bool {
	next := &d.waiting[part][0]
	count := next.end - next.begin
	fill := &d.fills[bucket]

	// The run joins the bucket's last subgroup if it can, and otherwise starts a new one.
	closed := d.drafts[bucket]
	open := draft{part: part}
	if last := len(closed) - 1; last >= 0 && closed[last].part == part && closed[last].blocks+count <= maxSubgroupBlocks {
		open = closed[last]
		closed = closed[:last]
	}
	closedWords := fill.Words - d.subgroupWords(len(open.runs), open.blocks)
	wordsWith := func(n int) int { return closedWords + d.subgroupWords(len(open.runs)+1, open.blocks+n) }

	n := min(count, d.BlockRoom-fill.Blocks, d.WordRoom-fill.Words)
	for n > 0 && wordsWith(n) >= d.WordRoom { // the last word ends the bucket
		n--
	}
	if n <= 0 || n < count && !mayCut {
		return false
	}
	fill.Words = wordsWith(n)
	fill.Blocks += n
	open.blocks += n
	open.runs = append(open.runs, run{next.begin, next.begin + n})
	d.drafts[bucket] = append(closed, open)
	next.begin += n
	if n == count {
		d.waiting[part] = d.waiting[part][1:]
	}
	return true
}

// finish encodes the drafts as meta-info, and plans the spill loop.
func (d *partitioner) finish(positions []Position) *Pattern {
	p := &Pattern{Geometry: d.Geometry, Positions: positions, Slots: make([]int, len(positions)), Fills: d.fills}
	partRows, partCols := d.partShape()
	var entries []entry
	var spilled []offset
	for bucket, drafts := range d.drafts {
		words := make([]uint32, 0, d.fills[bucket].Words+1)
		slot := bucket * d.BlockRoom
		for _, s := range drafts {
			entries = entries[:0]
			for _, r := range s.runs {
				for i := r.begin; i < r.end; i++ {
					entries = append(entries, entry{row: positions[i].Row % partRows, col: positions[i].Col % partCols})
					p.Slots[i] = slot
					slot++
				}
			}
			words = d.encode(words, s.part, entries, d.Workers)
			if s.part != bucket/d.Depth {
				p.Fills[bucket].Foreign += s.blocks
				spilled = append(spilled, d.offsetOf(bucket, s.part/d.Cols.Parts, s.part%d.Cols.Parts))
			}
		}
		p.meta = append(p.meta, append(words, endOfBucket))
	}
	p.Spill = d.newSpill(spilled)
	return p
}
