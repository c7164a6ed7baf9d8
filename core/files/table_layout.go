package files

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"frepl/internal/fault"
)

// layout is where a table lies in its text, as judged from the first rows.
type layout struct {
	text      []byte
	skipped   int // lines above text
	separator rune
	first     row  // the header, or the first row of data
	hasHeader bool // whether first is a header
	guessed   bool // whether hasHeader was not given as an option
	// A row has at least needed cells, and nothing after width. Between them are cells after a trailing separator.
	needed, width int
}

func findLayout(text []byte, usual rune, o Options) (layout, error) {
	l := layout{text: text}
	for l.skipped < o.SkipRows && len(l.text) > 0 {
		l.skipLine()
	}
	if named := l.skipSeparatorLine(); o.Separator == "" {
		o.Separator = named
	}
	var s sample
	if separator, _ := utf8.DecodeRuneInString(o.Separator); o.Separator != "" {
		s = takeSample(l.text, l.skipped, separator)
	} else {
		s = findSeparator(l.text, l.skipped, usual)
		if err := s.checkNotOneColumn(usual); err != nil {
			return l, err
		}
	}
	if s.err != nil {
		return l, s.err
	}
	if len(s.rows) == 0 {
		return l, fault.New("the table has no rows")
	}

	for _, r := range s.rows {
		if len(r.cells) == s.width {
			l.needed = max(l.needed, extent(r))
		}
	}
	table := s.rows[countTitles(s, l.needed, o):]
	l.separator, l.first = s.separator, table[0]
	if isComment(l.first, s.separator) && o.mayHaveHeader() {
		l.first = uncomment(l.first, s.separator)
		table[0] = l.first
	}
	l.needed = min(max(l.needed, extent(l.first)), len(l.first.cells))
	l.width = max(l.needed, min(len(l.first.cells), s.width))
	if o.Header != nil {
		l.hasHeader = *o.Header
		return l, nil
	}
	var err error
	l.guessed = true
	l.hasHeader, err = isHeader(table, o)
	return l, err
}

func (l *layout) skipLine() {
	_, l.text, _ = bytes.Cut(l.text, []byte("\n"))
	l.skipped++
}

// skipSeparatorLine reads a first line such as sep=; which is written for Excel.
func (l *layout) skipSeparatorLine() string {
	line, _, _ := bytes.Cut(l.text, []byte("\n"))
	named, found := bytes.CutPrefix(bytes.Trim(line, "\"\r"), []byte("sep="))
	if !found || len(named) != 1 {
		return ""
	}
	l.skipLine()
	return string(named)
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
func countTitles(s sample, used int, o Options) int {
	isShort := func(r row) bool {
		return isComment(r, s.separator) || extent(r) < used && !readNumber(r.cells[0]).isNumber()
	}
	n := 0
	for n < len(s.rows)-1 && isShort(s.rows[n]) {
		n++
	}
	isClearHeader := func(i int) bool {
		top := compareWithBody(s.rows[i:], o)
		return top.numbers == 0 && top.overNumbers > 0 && o.mayHaveHeader()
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
				return i
			}
		} else if extent(r) > 1 || len(r.cells) > 1 && !o.mayHaveHeader() {
			return i
		}
	}
	return n
}
