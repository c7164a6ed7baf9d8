package text

import "slices"

// Kind is the sort of thing that a row stands for.
type Kind uint8

// The kinds of row. The zero Kind is a row that stands for nothing, such as a heading.
const (
	Tile    Kind = iota + 1 // Number is the tile
	Tensor                  // Number is its storage's ID, where there is one
	Element                 // Number is the first of the row's elements, in row-major order
	Step                    // Name is its scope and op; Number is for the view's own use
	Source                  // Name is "file:line"
)

// ID says what a row stands for, so that a front end can select it, or link it to other rows.
type ID struct {
	Kind   Kind
	Number int
	Name   string
}

// Row is one line of a page.
type Row struct {
	Line Line
	ID   ID
}

// Page is finished text. It does not know where it will be drawn.
type Page []Row

// Lines makes a page of rows that have no IDs.
func Lines(lines ...Line) Page {
	page := make(Page, len(lines))
	for i, line := range lines {
		page[i].Line = line
	}
	return page
}

// Stack puts pages one below another, with an empty row between neighbours.
func Stack(pages ...Page) (stacked Page) {
	for _, page := range pages {
		if len(stacked) > 0 && len(page) > 0 {
			stacked = append(stacked, Row{})
		}
		stacked = append(stacked, page...)
	}
	return stacked
}

// Concat joins pages as strings are joined: each goes on from the last row of the one before.
func Concat(pages ...Page) (joined Page) {
	for _, page := range pages {
		if len(joined) > 0 && len(page) > 0 {
			last := &joined[len(joined)-1]
			last.Line = append(last.Line, page[0].Line...)
			page = page[1:]
		}
		for _, row := range page {
			row.Line = slices.Clip(row.Line) // so that appending to it copies it
			joined = append(joined, row)
		}
	}
	return joined
}

// Prefixed puts first before the page's first row, and rest before each of the others.
func (p Page) Prefixed(first, rest Line) Page {
	prefixed := slices.Clone(p)
	prefix := first
	for i := range prefixed {
		prefixed[i].Line = Join(prefix, prefixed[i].Line)
		prefix = rest
	}
	return prefixed
}

// Hanging puts a mark before the page's first row, and lines the other rows up after it.
func (p Page) Hanging(mark Line) Page { return p.Prefixed(mark, Spaces(mark.Width())) }

// Wrapped breaks the rows that are wider than width.
func (p Page) Wrapped(width int) (wrapped Page) {
	for _, row := range p {
		for _, line := range Wrap(row.Line, width) {
			wrapped = append(wrapped, Row{Line: line, ID: row.ID})
		}
	}
	return wrapped
}

// String is the page without its styles, with a newline after each row.
func (p Page) String() string { return p.Render(false) }
