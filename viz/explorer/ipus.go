package explorer

import (
	"strings"

	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// ipusPane has a lane for each IPU of a replica. Its cursor is on the IPU of the chosen tile.
type ipusPane struct {
	*selection
	list  list
	lanes memo[int, lanes] // by width
}

type lanes struct {
	rows  []text.Line
	below text.Page
}

func (p *ipusPane) name() string { return "IPUs" }

func (p *ipusPane) title() text.Line {
	index := p.tile / p.target.TilesPerIPU
	title := text.Strong.Linef("IPU %d of %d", index, len(p.data.Profile.IPUs))
	if stages := p.data.Profile.IPUs[index].Stages; len(stages) > 0 {
		title = text.Join(title, text.Normal.Line(" · "+strings.Join(stages, ", ")))
	}
	if rate := p.data.Profile.Rate(); rate > 0 {
		title = text.Join(title, text.Dim.Line(" · "+units.Rate(rate)+" samples/s in all"))
	}
	return title
}

func (p *ipusPane) draw(screen viz.Screen) (page text.Page) {
	screen.Width-- // for the pointer
	drawn := p.lanes.get(screen.Width, func() (drawn lanes) {
		drawn.rows, drawn.below = screen.IPULanes(p.data.Profile, p.data.Schedule.Lanes)
		return drawn
	})
	below := drawn.below[:min(len(drawn.below), screen.Height/2)]
	p.list.cursor = p.tile / p.target.TilesPerIPU
	first, end := p.list.window(len(drawn.rows), screen.Height-len(below))
	for i := first; i < end; i++ {
		page = append(page, text.Row{Line: text.Join(p.list.pointer(i), drawn.rows[i])})
	}
	for _, row := range below {
		page = append(page, text.Row{Line: text.Join(text.Spaces(1), row.Line)})
	}
	return page
}

func (p *ipusPane) keys() []binding {
	return p.list.moving(func() { p.chooseIPU(p.list.cursor) })
}

func (p *ipusPane) click(_, y int, _ text.ID) {
	if y < p.list.shown && p.list.top+y < p.list.count {
		p.chooseIPU(p.list.top + y)
	}
}

// chooseIPU goes to its fullest tile.
func (p *ipusPane) chooseIPU(index int) {
	first := index * p.target.TilesPerIPU
	p.chooseTile(first + largest(p.data.Profile.Memory.Peak[first:first+p.target.TilesPerIPU]))
}
