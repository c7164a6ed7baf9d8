package text

import "slices"

// Column describes one column of a table.
type Column struct {
	Title    string
	Right    bool // aligned right, as numbers are
	ShrinkTo int  // its cells may be cut to this width; 0 for never
	Path     bool // its cells are cut at the start, because the end says the most
	Optional int  // on a narrow screen, the column with the highest number is dropped first; 0 always stays
}

// Table lays out rows so that they fit a width. A column with nothing in it is left out.
type Table struct {
	Columns []Column
	rows    []tableRow
}

type tableRow struct {
	id     ID
	cells  []Line
	remark Line // in place of cells: text that ignores the columns
}

// gutter is the spaces between two columns.
const gutter = 2

// Add adds a row of cells.
func (t *Table) Add(cells ...Line) { t.AddFor(ID{}, cells...) }

// AddFor adds a row of cells that stands for something.
func (t *Table) AddFor(id ID, cells ...Line) { t.rows = append(t.rows, tableRow{id: id, cells: cells}) }

// Remark adds a row that ignores the columns.
func (t *Table) Remark(line Line) { t.RemarkFor(ID{}, line) }

// RemarkFor adds a remark that stands for something.
func (t *Table) RemarkFor(id ID, line Line) { t.rows = append(t.rows, tableRow{id: id, remark: line}) }

// Len is the number of rows, without the titles.
func (t *Table) Len() int { return len(t.rows) }

// Layout gives the titles, if there are any, and then the rows.
func (t *Table) Layout(width int) (page Page) {
	widths := t.fit(width)
	if slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Title != "" }) {
		titles := make([]Line, len(t.Columns))
		for i, column := range t.Columns {
			titles[i] = Dim.Line(column.Title)
		}
		page = Lines(t.align(titles, widths))
	}
	for _, row := range t.rows {
		page = append(page, Row{Line: Join(row.remark, t.align(row.cells, widths)), ID: row.id})
	}
	return page
}

func (t *Table) align(cells []Line, widths []int) Line {
	var out Line
	for i, cell := range cells {
		if widths[i] == 0 {
			continue
		}
		if len(out) > 0 {
			out = append(out, Spaces(gutter)...)
		}
		if t.Columns[i].Path {
			cell = cell.CutPath(widths[i])
		}
		cell = cell.Cut(widths[i])
		if t.Columns[i].Right {
			out = append(out, cell.PadLeft(widths[i])...)
		} else {
			out = append(out, cell.PadRight(widths[i])...)
		}
	}
	return out
}

// fit gives each column its width, or 0. It drops optional columns until the rest can be made to
// fit, and then cuts the widest of those that may shrink.
func (t *Table) fit(width int) []int {
	widths := t.naturalWidths(width)
	slack := func(i int) int {
		if t.Columns[i].ShrinkTo == 0 {
			return 0
		}
		return max(widths[i]-t.Columns[i].ShrinkTo, 0)
	}
	for {
		used, totalSlack := -gutter, 0
		toShrink, toDrop := 0, -1
		for i, column := range t.Columns {
			if widths[i] == 0 {
				continue
			}
			used += widths[i] + gutter
			totalSlack += slack(i)
			if slack(i) > slack(toShrink) {
				toShrink = i
			}
			if column.Optional > 0 && (toDrop < 0 || column.Optional > t.Columns[toDrop].Optional) {
				toDrop = i
			}
		}
		switch excess := used - width; {
		case excess > totalSlack && toDrop >= 0:
			widths[toDrop] = 0
		case excess > 0 && totalSlack > 0:
			widths[toShrink]--
		default:
			return widths
		}
	}
}

// naturalWidths is what each column needs to show all of its cells, up to a limit.
func (t *Table) naturalWidths(limit int) []int {
	widths := make([]int, len(t.Columns))
	for _, row := range t.rows {
		for i, cell := range row.cells {
			if cell.Width() > 0 {
				widths[i] = min(max(widths[i], cell.Width(), len(t.Columns[i].Title)), limit)
			}
		}
	}
	return widths
}
