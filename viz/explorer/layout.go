package explorer

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// The explorer needs this much of a screen, and shows all its panes at once from the larger size.
const (
	leastWidth, leastHeight = 40, 14
	largeWidth, largeHeight = 130, 38
)

// area is a part of the screen that the mouse can use. Clicks are counted from its corner.
type area struct {
	x, y, width, height int
	click               func(x, y int)
	keys                []binding // that the wheel stands for
	drags               bool
}

func (e *Explorer) areaAt(x, y int) *area {
	for i, a := range e.areas {
		if a.x <= x && x < a.x+a.width && a.y <= y && y < a.y+a.height {
			return &e.areas[i]
		}
	}
	return nil
}

// Drag is a click that only the slider takes.
func (e *Explorer) Drag(x, y int) {
	if a := e.areaAt(x, y); a != nil && a.drags {
		e.Click(x, y)
	}
}

// Frame draws the whole screen.
func (e *Explorer) Frame() string {
	e.areas = nil
	width, height := e.screen.Width, e.screen.Height
	if width < leastWidth || height < leastHeight {
		plea := fmt.Sprintf("The explorer needs %d × %d. Make the window larger, or press q.", leastWidth, leastHeight)
		return text.Normal.Page(plea).Wrapped(width).String()
	}
	const headerRows, footerRows = 1, 1
	sliderRows := 3
	if e.isLarge() {
		sliderRows = 6
	}
	bodyRows := height - headerRows - sliderRows - footerRows
	return strings.Join([]string{
		e.header().Render(e.screen.Color),
		e.body(headerRows, bodyRows),
		e.sliderAt(headerRows+bodyRows, sliderRows),
		e.footer().Cut(width).Render(e.screen.Color),
	}, "\n")
}

func (e *Explorer) isLarge() bool {
	return e.screen.Width >= largeWidth && e.screen.Height >= largeHeight
}

// header has a tab for each pane, and then the machine.
func (e *Explorer) header() (line text.Line) {
	for i, p := range e.panes {
		tab := text.Dim.Line(" " + p.name() + " ")
		if i == e.focus {
			tab = cursorStyle.Line("[" + p.name() + "]")
		}
		e.areas = append(e.areas, area{x: line.Width(), width: tab.Width(), height: 1,
			click: func(int, int) { e.focus = i }})
		line = text.Join(line, tab)
	}
	room := e.screen.Width - line.Width() - 1
	facts := text.Dotted(room, []text.Line{
		viz.Verdict(e.data.Profile), text.Normal.Line(e.data.Title),
		text.Dim.Linef("%s, %s", e.target.Name, units.Count(e.target.Tiles, "tile")),
	})
	return text.Join(line, facts[0].Cut(room).PadLeft(room+1))
}

func (e *Explorer) body(top, height int) string {
	const chip, tile, tensor, program, ipus = 0, 1, 2, 3, 4
	width := e.screen.Width
	switch {
	case e.help != nil:
		return e.framed(text.Strong.Line("Keys"), nil, e.helpPage(e.inside(width, height)), width, height, true)
	case e.isLarge():
		const wideChip = 137 // 64 tiles to a row, with a space after each
		right := max(width-wideChip, 46)
		const wholeChip = 27 // 23 rows of 64 tiles, a legend and a frame
		left, upper := width-right, max(height/2+2, min(wholeChip, height-11))
		var below string
		if e.focus == ipus { // lanes need the width of two panes
			below = e.place(ipus, 0, top+upper, left, height-upper)
		} else {
			below = lipgloss.JoinHorizontal(lipgloss.Top,
				e.place(tensor, 0, top+upper, left/2, height-upper),
				e.place(program, left/2, top+upper, left-left/2, height-upper))
		}
		return lipgloss.JoinHorizontal(lipgloss.Top,
			e.place(chip, 0, top, left, upper)+"\n"+below,
			e.place(tile, left, top, right, height))
	case e.focus == chip && width >= 80: // with the tile beside it, so that moving the cursor shows something
		right := max(width/3, 27)
		return lipgloss.JoinHorizontal(lipgloss.Top,
			e.place(chip, 0, top, width-right, height),
			e.place(tile, width-right, top, right, height))
	}
	return e.place(e.focus, 0, top, width, height)
}

// inside is the screen within a frame.
func (e *Explorer) inside(width, height int) viz.Screen {
	return viz.Screen{Width: width - 2, Height: height - 2, Color: e.screen.Color}
}

// place draws a pane in a frame, and notes where it lies.
func (e *Explorer) place(index, x, y, width, height int) string {
	p := e.panes[index]
	page := p.draw(e.inside(width, height))
	click := func(x, y int) {
		e.focus = index
		if y < len(page) {
			p.click(x, y, page[y].ID)
		}
	}
	e.areas = append(e.areas, area{x: x + 1, y: y + 1, width: width - 2, height: height - 2, click: click,
		keys: p.keys()})
	var note text.Line
	if p == e.chip {
		note = e.chip.peerLegend()
	}
	return e.framed(p.title(), note, page, width, height, index == e.focus)
}

// framed puts a border round a page, with a title in its top edge and a note in its bottom one. The border is heavy
// round the pane in focus.
func (e *Explorer) framed(title, note text.Line, page text.Page, width, height int, focused bool) string {
	border, style := lipgloss.RoundedBorder(), text.Dim
	if focused {
		border, style = lipgloss.ThickBorder(), text.Accent
	}
	edge := func(left string, label text.Line, right string) string {
		if len(label) > 0 {
			label = text.Join(text.Spaces(1), label.Cut(width-5), text.Spaces(1))
		}
		return text.Join(style.Line(left+border.Top), label,
			style.Repeat(border.Top, width-3-label.Width()), style.Line(right)).Render(e.screen.Color)
	}

	box := lipgloss.NewStyle().Border(border).BorderTop(false).BorderBottom(false)
	if e.screen.Color {
		box = box.BorderForeground(lipgloss.ANSIColor(style.Color))
	}
	return strings.Join([]string{
		edge(border.TopLeft, title, border.TopRight),
		box.Render(e.filled(page, width-2, height-2)),
		edge(border.BottomLeft, note, border.BottomRight),
	}, "\n")
}

// filled draws a page at exactly a size.
func (e *Explorer) filled(page text.Page, width, height int) string {
	rows := make([]string, height)
	for i := range rows {
		var line text.Line
		if i < len(page) {
			line = page[i].Line.Cut(width)
		}
		rows[i] = line.PadRight(width).Render(e.screen.Color)
	}
	return strings.Join(rows, "\n")
}

func (e *Explorer) sliderAt(top, height int) string {
	screen := viz.Screen{Width: e.screen.Width, Height: height, Color: e.screen.Color}
	page := e.slider.draw(screen, e.playing)
	e.areas = append(e.areas, area{
		y: top, width: screen.Width, height: height, drags: true,
		click: func(x, _ int) {
			if x < sliderMargin {
				e.togglePlay()
			} else {
				e.playing = false
				e.slider.click(x)
			}
		},
		keys: []binding{{keys: keys("up"), do: func() { e.Press(",") }},
			{keys: keys("down"), do: func() { e.Press(".") }}},
	})
	return e.filled(page, screen.Width, height)
}
