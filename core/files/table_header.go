package files

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// topRow sorts the cells of a table's first row by what lies below them.
type topRow struct {
	numbers     []string
	overNumbers []string // words above a column that is mostly numbers
	unique      []string // other words that their columns do not have again
}

// compareWithBody sorts the cells of the first row. It leaves out blanks, and words that come again in their column.
func compareWithBody(table []row, o Options) topRow {
	isBlank := func(cell string) bool { return o.isMissing(cell) || slices.Contains(missingWords, cell) }
	var top topRow
	for i, cell := range table[0].cells {
		numbers, words, repeated := 0, 0, false
		for _, r := range table[1:] {
			switch {
			case i >= len(r.cells) || isBlank(r.cells[i]):
			case readNumber(r.cells[i]).isNumber():
				numbers++
			default:
				words++
				repeated = repeated || r.cells[i] == cell
			}
		}
		switch {
		case isBlank(cell) || cell == none:
		case readNumber(cell).isNumber() || isBoolean(cell):
			top.numbers = append(top.numbers, cell)
		case numbers > words:
			top.overNumbers = append(top.overNumbers, cell)
		case !repeated:
			top.unique = append(top.unique, cell)
		}
	}
	return top
}

func (l *layout) unclearHeader(why string, args ...any) error {
	return atLine(l.first.line, "this may be the header or a row of data: "+why, args...).
		WithFix("pass {header: true} or {header: false}")
}

// guessHeader takes a row of words for a header and a row like those below it for data, and otherwise fails.
func (l *layout) guessHeader(table []row, o Options) error {
	top := compareWithBody(table, o)
	names := slices.Concat(top.overNumbers, top.unique)
	var next []string // the second row
	if len(table) > 1 {
		next = table[1].cells
	}
	switch {
	case len(top.numbers) == 0 && len(names) == 0:
		return l.unclearHeader("it has neither a number nor a word of its own")
	case len(top.numbers) == 0:
		l.hasHeader = true
		l.headerInDoubt = len(top.overNumbers) == 0
	case l.first.cells[0] == "" && countsFromZero(top.numbers) && next != nil && next[0] == "0":
		l.hasHeader = true // pandas numbers unnamed columns and rows, and leaves the corner empty
	case len(names) > 0:
		return l.unclearHeader("it has numbers, but %s may be a column's name", quote(names[0]))
	case len(top.numbers) == 1 || next == nil: // data: nothing suggests a header
	case areYears(top.numbers) && !areYears(compareWithBody(table[1:], o).numbers):
		return l.unclearHeader("its numbers look like years")
	case countsFromZero(slices.Concat(top.numbers, next)): // data: a saved np.arange
	case countsFromZero(top.numbers) && (len(top.numbers) > 2 || strings.ContainsAny(strings.Join(next, ""), ".,")):
		return l.unclearHeader("it counts from 0, as pandas names columns")
	}
	return nil
}

func countsFromZero(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func areYears(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		year, _ := strconv.Atoi(cell)
		return year < 1800 || year > 2200
	})
}

// confirmHeader looks again at a header that was guessed above nothing but words, now that all of them are known.
func (t *table) confirmHeader() error {
	names := map[string]bool{}
	for _, name := range t.first.cells {
		names[norm.NFC.String(name)] = true
	}
	for _, c := range t.columns {
		for _, word := range c.words {
			if t.headerInDoubt && names[word.text] {
				return t.unclearHeader("it has only words, but %s comes again on line %d", quote(word.text), word.line)
			}
		}
	}
	return nil
}
