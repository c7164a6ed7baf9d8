package files

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"frepl/internal/fault"
)

// layout is where a table lies in its text.
type layout struct {
	text          []byte
	skipped       int // lines above text
	separator     rune
	first         row  // the header, or the first row of data
	hasHeader     bool // whether first is a header
	headerInDoubt bool // it has no word above numbers
	begin, end    int  // the cells of a row that lie between the empty margins
}

// findLayout finds the separator, the first row and the margins. usual is the separator that the extension suggests.
func findLayout(text []byte, usual rune, o Options) (l layout, err error) {
	for ; l.skipped < o.SkipRows && len(text) > 0; l.skipped++ {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	// A first line such as sep=; is written for Excel.
	line, rest, _ := bytes.Cut(text, []byte("\n"))
	if named, found := bytes.CutPrefix(bytes.Trim(line, "\"\r"), []byte("sep=")); found && len(named) == 1 {
		text = rest
		o.Separator = cmp.Or(o.Separator, string(named))
		l.skipped++
	}
	var s sample
	if o.Separator != "" {
		s = takeSample(text, l.skipped, []rune(o.Separator)[0])
	} else {
		s = findSeparator(text, l.skipped, usual)
		err = s.checkNotOneColumn(usual)
	}
	if err := cmp.Or(err, s.err); err != nil {
		return l, err
	}
	if len(s.rows) == 0 {
		return l, fault.New("the table has no rows")
	}
	table := s.rows[countTitles(s, o):]
	if isComment(table[0], s.separator) && o.mayHaveHeader() {
		table[0] = uncomment(table[0], s.separator)
	}
	l.text, l.separator, l.first = text, s.separator, table[0]
	l.findMargins()
	if o.Header == nil {
		err = l.guessHeader(table, o)
	} else {
		l.hasHeader = *o.Header
	}
	return l, err
}

// findMargins leaves out the columns at either side that have no name and no value.
func (l *layout) findMargins() {
	width := len(l.first.cells)
	l.begin = max(slices.IndexFunc(l.first.cells, isFilled), 0)
	l.end = max(extent(l.first), 1)
	for r, err := range rows(l.text, l.skipped, l.separator) {
		if err != nil || l.end-l.begin == width {
			return
		}
		if r.line > l.first.line {
			l.begin = min(l.begin, max(slices.IndexFunc(r.cells, isFilled), 0))
			l.end = min(max(l.end, extent(r)), width)
		}
	}
}

// extent is the number of cells up to the last filled one.
func extent(r row) int {
	n := len(r.cells)
	for n > 0 && !isFilled(r.cells[n-1]) {
		n--
	}
	return n
}

func isComment(r row, separator rune) bool {
	return strings.HasPrefix(r.cells[0], "# ") || r.cells[0] == "#" && (len(r.cells) == 1 || separator == ' ')
}

// uncomment gives the header that np.savetxt writes as "# x,y".
func uncomment(r row, separator rune) row {
	if separator == ' ' && len(r.cells) > 1 {
		return row{r.line, r.cells[1:]}
	}
	return row{r.line, append([]string{strings.TrimPrefix(r.cells[0], "# ")}, r.cells[1:]...)}
}

// countTitles counts the rows above the table. Above a clear header they are any that stop short of the last
// column. Otherwise they are only lone cells and comments, because a short row may be a damaged row of data.
func countTitles(s sample, o Options) int {
	used := 0 // the columns up to the last that holds anything
	for _, r := range s.rows {
		if len(r.cells) == s.width {
			used = max(used, extent(r))
		}
	}
	isShort := func(r row) bool {
		return isComment(r, s.separator) || extent(r) < used && !readNumber(r.cells[0]).isNumber()
	}
	n := 0 // the short rows at the top
	for n < len(s.rows)-1 && isShort(s.rows[n]) {
		n++
	}
	isClearHeader := func(i int) bool {
		top := compareWithBody(s.rows[i:], o)
		return len(top.numbers) == 0 && len(top.overNumbers) > 0 && o.mayHaveHeader()
	}
	if n == 0 && len(s.rows) > 1 && s.rows[1].line > s.rows[0].line+1 && isClearHeader(1) {
		return 1 // a title as wide as the table, set off by an empty line
	}
	if isClearHeader(n) {
		return n
	}
	for i, r := range s.rows[:n] {
		if isComment(r, s.separator) {
			if i == n-1 && o.mayHaveHeader() && len(uncomment(r, s.separator).cells) == s.width {
				return i // a header that is written as a comment
			}
		} else if extent(r) > 1 || len(r.cells) > 1 && !o.mayHaveHeader() {
			return i // this may be data
		}
	}
	return n
}
