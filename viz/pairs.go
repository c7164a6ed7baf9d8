package viz

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// pairs is the bytes that go from each band of tiles to each other.
type pairs struct {
	tiles           int
	from, to        []band
	bytes           []int
	rowAt, columnOf []int // by tile: there are millions of messages to file
	moved           map[*profile.Work][]movement
}

// movement is how much of one tensor a superstep moves in one run.
type movement struct {
	use              int // indexes the step's Uses
	bytes, atBusiest int
}

const pairsMargin = len("from 1000-1471 ")

func newPairs(tiles, rows, width int) *pairs {
	m := &pairs{tiles: tiles, from: bandsOf(tiles, rows), to: bandsOf(tiles, min((width-pairsMargin)/3, 16)),
		moved: map[*profile.Work][]movement{}}
	m.bytes = make([]int, len(m.from)*len(m.to))
	for tile := range tiles {
		m.rowAt, m.columnOf = append(m.rowAt, tile/m.from[0].end*len(m.to)), append(m.columnOf, tile/m.to[0].end)
	}
	return m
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
		m.bytes[m.rowAt[from]+m.columnOf[to]] += runs * bytes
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
	pitch := min((p.Width-pairsMargin)/len(m.to), 4)
	shades := []rune(heatGlyphs)[1:]
	paint := func(level, width int) text.Line {
		if p.Color {
			return text.Style{Color: warmRamp[level+1].color}.Repeat("▆", width)
		}
		return text.Normal.Repeat(string(shades[level]), width)
	}
	var top text.Line
	for i, b := range m.to {
		top = top.Place(i*pitch, text.Dim.Linef("%d", b.begin), p.Width-pairsMargin)
	}
	p.Add(text.Join(text.Dim.Line("to ").PadLeft(pairsMargin), top))
	for i, b := range m.from {
		row := text.Dim.Line(b.String() + " ").PadLeft(pairsMargin)
		if i == 0 {
			row = text.Dim.Line("from " + b.String() + " ").PadLeft(pairsMargin)
		}
		for _, bytes := range m.bytes[i*len(m.to):][:len(m.to)] {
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
	if cells.total < allBytes {
		phrases = append(phrases, text.Dim.Linef("drawn: %s of the bytes", units.Percent(cells.total, allBytes)))
	}
	p.Facts(phrases...)
}
