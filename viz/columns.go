package viz

import "frepl/viz/text"

// columnChart draws stacked columns side by side, to an eighth of a row.
type columnChart struct {
	columns [][]part
	top     int // the amount at the top of the chart
	rows    int
	pitch   int // cells from one column to the next; from 3 up, one of them is a gap
	limit   int // the part of a column above this is red; 0 for none
	ruled   int // the row, from the bottom, whose lower edge is the limit; 0 for none
}

// thickness is the width of a column, without its gap.
func (c columnChart) thickness() int {
	if c.pitch >= 3 {
		return c.pitch - 1
	}
	return c.pitch
}

// lines gives the chart's rows from the top.
func (c columnChart) lines(p *page) []text.Line {
	rows := make([]text.Line, c.rows)
	for _, parts := range c.columns {
		eighths := scaled(totalOf(parts), c.top, 8*c.rows)
		isOver := c.limit > 0 && totalOf(parts) > c.limit
		if isOver {
			eighths = max(eighths, 8*c.ruled+2)
		}
		fills := stack(parts, eighths)
		firstRedRow := c.ruled
		if c.ruled == 0 { // the limit lies within the lowest row
			firstRedRow = min(1, (eighths-1)/8)
		}
		for row := range c.rows {
			here := fills[min(8*row, len(fills)):min(8*row+8, len(fills))]
			var cell text.Line
			switch {
			case len(here) == 0:
			case !isOver || row < firstRedRow:
				cell = p.columnCell(here, c.thickness(), row == 0)
			case p.Color:
				cell = text.Style{Color: text.Red}.Repeat(lowerBlock(len(here)), c.thickness())
			default:
				cell = text.Normal.Repeat("X", c.thickness())
			}
			rest := text.Spaces(c.pitch - cell.Width())
			if c.ruled > 0 && row == c.ruled {
				rest = text.Bad.Repeat("_", rest.Width())
			}
			rows[c.rows-1-row] = append(append(rows[c.rows-1-row], cell...), rest...)
		}
	}
	return rows
}

// lowerBlock fills from one to eight eighths of a cell.
func lowerBlock(eighths int) string { return string('▁' + rune(eighths-1)) }

// columnCell draws up to eight eighths of a column. In colour a full cell can show two fills.
func (p *page) columnCell(eighths []fill, width int, isBase bool) text.Line {
	middle := eighths[len(eighths)/2]
	switch {
	case len(eighths) < 8 && (p.Color || middle.glyph == "█" || isBase && len(eighths) < 4):
		return text.Style{Color: middle.color}.Repeat(lowerBlock(len(eighths)), width)
	case len(eighths) < 4: // a partial block would read as the solid fill, so round to whole cells
		return nil
	case !p.Color:
		return p.paint(middle, width)
	}
	split := 1
	for split < 8 && eighths[split] == eighths[0] {
		split++
	}
	style := text.Style{Color: eighths[0].color, Background: eighths[min((split+8)/2, 7)].color}
	return style.Repeat(lowerBlock(split), width)
}

// axis puts labels to the left of a chart's rows, and a baseline under them.
func axis(rows []text.Line, labels map[int]text.Line, margin, width int) []text.Line {
	framed := make([]text.Line, 0, len(rows)+1)
	for i, row := range rows {
		edge := " │"
		if len(labels[i]) > 0 {
			edge = " ┤"
		}
		framed = append(framed, text.Join(labels[i].PadLeft(margin-2), text.Dim.Line(edge), row))
	}
	return append(framed, text.Join(text.Spaces(margin-1), text.Dim.Line("└"), text.Dim.Repeat("─", width)))
}

// pointedBaseline is a chart's baseline, from its corner, with a mark under one column.
func pointedBaseline(pointer, width int) text.Line {
	return text.Join(text.Dim.Line("└"), text.Dim.Repeat("─", pointer), text.Style{Color: text.Magenta}.Line("▲"),
		text.Dim.Repeat("─", width-pointer-1))
}
