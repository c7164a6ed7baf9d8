package buckets

// Spill is the 16-bit words that steer the spill loop. They are written with each pattern.
//
// A spilled subgroup lies on a tile that has the wrong block of the dense operand. So the loop shifts the buckets,
// one part in each move, until every subgroup has met its own part. The column parts form an inner ring, and the row
// parts an outer one. The loop goes round the inner ring only at those places of the outer one that have work.
type Spill []uint32

const (
	// MovesWord counts the loop's moves. It is 0 if nothing spilled.
	MovesWord     = 0
	colShiftsWord = 1 // moves round the inner ring at each stop of the outer one
	stopsWord     = 2 // from here, a bit for each place in the outer ring: whether it has any work
	wordBits      = 16
)

// SpillWords is the length of a Spill.
func (g *Geometry) SpillWords() int { return stopsWord + ceilDiv(g.Rows.Parts, wordBits) }

// offset is how far round the rings a bucket lies from a part.
type offset struct{ rows, cols int }

func (g *Geometry) offsetOf(bucket, rowPart, colPart int) offset {
	i, j, _ := g.Place(bucket)
	return offset{wrap(i-rowPart, g.Rows.Parts), wrap(j-colPart, g.Cols.Parts)}
}

// newSpill plans the fewest moves that reach all the offsets.
func (g *Geometry) newSpill(offsets []offset) Spill {
	s := make(Spill, g.SpillWords())
	needed := map[offset]bool{}
	for _, o := range offsets {
		needed[o] = true
		s[stopsWord+o.rows/wordBits] |= 1 << (o.rows % wordBits)
		s[colShiftsWord] = uint32(g.Cols.Parts - 1)
	}
	var c Cursor
	var at offset
	for len(needed) > 0 {
		s[MovesWord]++
		c.Advance(s)
		at = g.moved(at, &c)
		delete(needed, at)
	}
	return s
}

func (s Spill) stopsAt(place uint32) bool {
	return s[stopsWord+place/wordBits]>>(place%wordBits)&1 == 1
}

// Cursor is the loop's state, which starts as zeros.
type Cursor [cursorWords]uint32

// The words of a Cursor. The first three are what the loop's branches test.
const (
	GoesOnWord = iota
	ShiftsRowsWord
	ComputesWord
	movesMade
	rowShifts
	colShifts // since the last of the rowShifts
	cursorWords
)

// Advance chooses the next move, if there is one.
func (c *Cursor) Advance(s Spill) {
	if c[movesMade] >= s[MovesWord] {
		c[GoesOnWord] = 0
		return
	}
	c[GoesOnWord] = 1
	c[movesMade]++
	if s.stopsAt(c[rowShifts]) && c[colShifts] < s[colShiftsWord] {
		c[ShiftsRowsWord] = 0
		c[colShifts]++
	} else {
		c[ShiftsRowsWord] = 1
		c[rowShifts]++
		c[colShifts] = 0
	}
	c[ComputesWord] = flag(s.stopsAt(c[rowShifts]))
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// moved is the offset after the cursor's move.
func (g *Geometry) moved(at offset, c *Cursor) offset {
	if c[ShiftsRowsWord] != 0 {
		return offset{at.rows + 1, at.cols}
	}
	return offset{at.rows, (at.cols + 1) % g.Cols.Parts}
}

// Route is the loop's course for one pattern.
type Route struct {
	RowShifts, ColShifts int
	stops                []offset // at which the tiles compute; the first is before the loop
}

// Computes counts the loop's moves that are followed by compute.
func (r *Route) Computes() int { return len(r.stops) - 1 }

// Route follows the loop on the host.
func (p *Pattern) Route() *Route {
	if p.derived.route != nil {
		return p.derived.route
	}
	var c Cursor
	var at offset
	stops := []offset{at}
	for c.Advance(p.Spill); c[GoesOnWord] != 0; c.Advance(p.Spill) {
		at = p.moved(at, &c)
		if c[ComputesWord] != 0 {
			stops = append(stops, at)
		}
	}
	p.derived.route = &Route{RowShifts: at.rows, ColShifts: int(p.Spill[MovesWord]) - at.rows, stops: stops}
	return p.derived.route
}
