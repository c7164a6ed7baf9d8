package viz

import (
	"slices"
	"strconv"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// pairs is the bytes that go from each band of tiles to each other. Senders and receivers have the same bands, so
// that the diagonal is the traffic within a band.
type pairs struct {
	tiles  int
	bands  []TileRange
	bandOf []int // by tile: there are millions of messages to file
	bytes  []int
	moved  map[*profile.Work][]movement
}

// movement is how much of one tensor a superstep moves in one run.
type movement struct {
	use              int // indexes the step's Uses
	bytes, atBusiest int
}

const pairsMargin = len("from 1000-1471 ")

func newPairs(target profile.Target, bands []TileRange) *pairs {
	m := &pairs{tiles: max(target.Tiles, 1), bands: bands, moved: map[*profile.Work][]movement{}}
	m.bytes = make([]int, len(bands)*len(bands))
	for i, band := range bands {
		m.bandOf = append(m.bandOf, slices.Repeat([]int{i}, band.Len())...)
	}
	return m
}

// pairBands is as many bands as have room beside a table that wants some rows. A few tiles are never merged, since
// they would seem to send to themselves.
func (p *page) pairBands(target profile.Target, tableRows int) []TileRange {
	const otherRows, leastTableRows, few = 3, 2, 16 // the rearranged total, the ruler and the legend
	tiles, columns := p.inView(target), (p.Width-pairsMargin)/3
	if tiles.Len() <= min(few, columns, p.Room()-otherRows-leastTableRows) {
		return tiles.cut(1)
	}
	return tiles.bands(target, min(max(p.Room()-otherRows-tableRows, 4), columns))
}

// count adds the supersteps that move most, as far as messagesListed allows.
func (m *pairs) count(steps []profile.Superstep) {
	kinds, budget := runsByWork(steps), messagesListed
	largestFirst(kinds, func(s profile.Superstep) int { return trafficOf([]profile.Superstep{s}).bytes })
	for _, s := range kinds {
		if budget > 0 && s.Messages > 0 {
			budget -= s.Messages + 16*m.tiles // listing a vertex takes as long as some messages do
			m.list(s, s.Runs)
		}
	}
}

// list goes through a superstep's messages, and counts them for so many runs.
func (m *pairs) list(s profile.Superstep, runs int) {
	uses, busy := s.Uses(), make([]int, m.tiles)
	for _, phase := range s.Phases {
		if phase.Kind == profile.KindExchange {
			addPerTile(busy, phase.Busy, 1)
		}
	}
	moved, useOf := make([]movement, len(uses)), map[int]int{}
	for i, use := range uses {
		moved[i].use, useOf[use.ID] = i, i
	}
	busiest, last := spreadOf(busy).fullest, 0
	s.Transfers(func(id, from, to, bytes int) {
		if uses[last].ID != id {
			last = useOf[id]
		}
		m.bytes[m.bandOf[from]*len(m.bands)+m.bandOf[to]] += runs * bytes
		if moved[last].bytes += bytes; from == busiest || to == busiest {
			moved[last].atBusiest += bytes
		}
	})
	m.moved[s.Work] = slices.DeleteFunc(moved, func(one movement) bool { return one.bytes == 0 })
}

func (m *pairs) movedBy(s profile.Superstep) []movement {
	if _, listed := m.moved[s.Work]; !listed {
		m.list(s, 0)
	}
	return m.moved[s.Work]
}

// draw adds the matrix, with the senders down its side. allBytes is what was moved, whether listed or not.
func (m *pairs) draw(p *page, allBytes int) {
	cells := spreadOf(m.bytes)
	if cells.total == 0 {
		return
	}
	pitch := min((p.Width-pairsMargin)/len(m.bands), len(strconv.Itoa(m.tiles))+3)
	shades := []rune(heatGlyphs)[1:]
	paint := func(level, width int) text.Line {
		if p.Color {
			return text.Style{Color: warmRamp[level+1].color}.Repeat("▆", width)
		}
		return text.Normal.Repeat(string(shades[level]), width)
	}
	var top text.Line
	for i, b := range m.bands {
		top = top.Place(i*pitch, text.Dim.Linef("%d", b.Begin), p.Width-pairsMargin)
	}
	p.Add(text.Join(text.Dim.Line("to ").PadLeft(pairsMargin), top))
	for i, b := range m.bands {
		row := text.Dim.Line(b.String() + " ").PadLeft(pairsMargin)
		if i == 0 {
			row = text.Dim.Line("from " + b.String() + " ").PadLeft(pairsMargin)
		}
		for _, bytes := range m.bytes[i*len(m.bands):][:len(m.bands)] {
			cell := text.Dim.Line("·")
			if bytes > 0 {
				cell = paint(ceilDiv(fraction(float64(bytes), cells.most, 1)*len(shades), million)-1, max(pitch-1, 1))
			}
			row = append(row, cell.PadRight(pitch)...)
		}
		p.Add(row)
	}
	var legend text.Line
	for level := range shades {
		legend = append(legend, paint(level, 1)...)
	}
	phrases := []text.Line{text.Join(legend, text.Dim.Line(" up to "+units.Bytes(cells.most)))}
	if len(m.bands) < m.tiles {
		phrases = append(phrases, text.Dim.Line("the diagonal is between tiles of one range"))
	}
	if cells.total < allBytes {
		phrases = append(phrases, text.Dim.Linef("drawn: %s of the bytes", units.Percent(cells.total, allBytes)))
	}
	p.Facts(phrases...)
}
