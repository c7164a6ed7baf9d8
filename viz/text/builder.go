package text

// Builder makes a page for a screen. No row of the page is wider than Width.
type Builder struct {
	Width  int
	Height int  // the rows that the page should keep to
	Color  bool // without colour, a view tells things apart by their glyphs
	Rows   Page
}

// Add adds a row for each line.
func (b *Builder) Add(lines ...Line) { b.Append(Lines(lines...)) }

// AddFor adds a row that stands for something.
func (b *Builder) AddFor(id ID, line Line) { b.Rows = append(b.Rows, Row{Line: line, ID: id}) }

// Append adds the rows of a page.
func (b *Builder) Append(page Page) { b.Rows = append(b.Rows, page...) }

// Blank adds an empty row.
func (b *Builder) Blank() { b.Add(nil) }

// Room is the number of rows left on the screen.
func (b *Builder) Room() int { return b.Height - len(b.Rows) }

// Say adds a sentence, wrapped to the width.
func (b *Builder) Say(style Style, sentence string) { b.Add(style.Wrap(sentence, b.Width)...) }

// Hang adds the first line after a mark, and the others under the first.
func (b *Builder) Hang(mark Line, lines []Line) { b.Append(Lines(lines...).Hanging(mark)) }

// Point adds a sentence that asks for attention.
func (b *Builder) Point(sentence string) {
	b.Hang(Warning.Line("▸ "), Normal.Wrap(sentence, b.Width-2))
}

// Facts adds short phrases with dots between them, on as few rows as hold them whole.
func (b *Builder) Facts(phrases ...Line) { b.Add(Dotted(b.Width, phrases)...) }

// Page is the rows so far, each cut to the width.
func (b *Builder) Page() Page {
	page := make(Page, len(b.Rows))
	for i, row := range b.Rows {
		page[i] = Row{Line: row.Line.Cut(b.Width).Trimmed().merged(), ID: row.ID}
	}
	return page
}
