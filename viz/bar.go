package viz

import (
	"math"

	"frepl/viz/text"
	"frepl/viz/units"
)

// fill is how one kind of thing is painted: a solid colour, or else a glyph of its own.
type fill struct {
	color text.Color
	glyph string
}

// part is one kind's share of a stacked bar or column.
type part struct {
	fill   fill
	amount int
}

func (p *page) paint(f fill, cells int) text.Line {
	if p.Color {
		return text.Style{Color: f.color}.Repeat("█", cells)
	}
	return text.Normal.Repeat(f.glyph, cells)
}

// swatch is a fill as a legend shows it.
func (p *page) swatch(f fill) text.Line {
	if p.Color {
		return text.Style{Color: f.color}.Repeat("■", 1)
	}
	return p.paint(f, 1)
}

// scaled is amount in cells, where whole takes width. Anything above zero gets a cell.
func scaled(amount, whole, width int) int {
	if amount <= 0 || whole <= 0 {
		return 0
	}
	return min(max(int(math.Round(float64(amount)/float64(whole)*float64(width))), 1), width)
}

// Bar draws amount out of whole, to half a cell. It is thin, so that rows of bars stay apart.
func Bar(style text.Style, amount, whole, width int) text.Line {
	halves := scaled(amount, whole, 2*width)
	return text.Join(style.Repeat("━", halves/2), style.Repeat("╸", halves%2))
}

// stack shares cells among parts, in order, and gives the fill of each cell.
func stack(parts []part, cells int) []fill {
	total := totalOf(parts)
	fills := make([]fill, 0, cells)
	sum := 0
	for _, p := range parts {
		sum += p.amount
		for total > 0 && len(fills) < cells && (float64(len(fills))+0.5)*float64(total) <= float64(sum)*float64(cells) {
			fills = append(fills, p.fill)
		}
	}
	return fills
}

func totalOf(parts []part) int {
	total := 0
	for _, p := range parts {
		total += p.amount
	}
	return total
}

// gauge draws parts across the page, with a mark where the capacity ends.
func (p *page) gauge(parts []part, capacity int) text.Line {
	total := totalOf(parts)
	label := text.Dim.Line(" " + units.Bytes(capacity))
	if total > capacity {
		label = text.Bad.Line(" " + units.Percent(total, capacity))
	}
	width := max(p.Width-label.Width()-1, 2)
	whole := max(total, capacity)
	var cells text.Line
	for _, f := range stack(parts, scaled(total, whole, width)) {
		cells = append(cells, p.paint(f, 1)...)
	}
	if total <= capacity {
		return text.Join(cells, text.Dim.Repeat("·", width-len(cells)), text.Dim.Line("│"), label)
	}
	inside := min(scaled(capacity, whole, width), width-1, len(cells))
	return text.Join(cells[:inside], text.Alarm.Line("┃"), cells[inside:], label)
}
