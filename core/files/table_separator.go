package files

import (
	"cmp"
	"slices"
	"strings"
)

// sample is the top of a table, split with one separator. Its cells are trimmed.
type sample struct {
	separator rune
	rows      []row
	err       error // what ended it early
	width     int   // the commonest number of cells in a row
	agreeing  int   // the rows that have that many
	numeric   int   // bytes in cells that are numbers
	hasWords  bool  // below the first row
}

func takeSample(text []byte, skipped int, separator rune) sample {
	const minRows, maxRows, enoughCells = 5, 100, 200_000
	s := sample{separator: separator}
	rowsOfWidth := map[int]int{}
	for r, err := range rows(text, skipped, separator) {
		if len(s.rows) == maxRows || len(s.rows) >= minRows && len(s.rows)*s.width > enoughCells {
			break
		}
		if err != nil {
			s.err = err
			break
		}
		r.cells = slices.Clone(r.cells)
		for i, cell := range r.cells {
			r.cells[i] = strings.TrimSpace(cell)
			if readNumber(r.cells[i]).isNumber() {
				s.numeric += len(r.cells[i])
			} else if len(s.rows) > 0 && isFilled(cell) && !isComment(r, separator) {
				s.hasWords = true
			}
		}
		s.rows = append(s.rows, r)
		rowsOfWidth[len(r.cells)]++
		// In a tie, the later width wins, because titles come before the table.
		if count := rowsOfWidth[len(r.cells)]; count >= s.agreeing {
			s.width, s.agreeing = len(r.cells), count
		}
	}
	return s
}

// findSeparator takes the one that splits the most rows alike, and then the one that leaves numbers whole:
// 1,5;2,5 has three cells between commas, but two numbers around the semicolon.
func findSeparator(text []byte, skipped int, usual rune) sample {
	var splitting []sample
	for _, separator := range slices.Compact([]rune{usual, ',', ';', '\t', '|'}) {
		if s := takeSample(text, skipped, separator); s.width > 1 {
			splitting = append(splitting, s)
		}
	}
	if len(splitting) > 0 {
		return slices.MaxFunc(splitting, func(a, b sample) int {
			return cmp.Or(cmp.Compare(a.agreeing, b.agreeing), cmp.Compare(a.numeric, b.numeric))
		})
	}
	// np.savetxt puts spaces between numbers.
	if spaced := takeSample(text, skipped, ' '); spaced.width > 1 && spaced.numeric > 0 && !spaced.hasWords {
		return spaced
	}
	return takeSample(text, skipped, usual)
}

// checkNotOneColumn refuses rows such as 1,5 below a single name, or in a .tsv file: each may be one number or two.
func (s sample) checkNotOneColumn(usual rune) error {
	if s.separator != ',' && s.separator != ' ' || s.width != 2 {
		return nil
	}
	body := s.rows
	for len(body[0].cells) == 1 {
		body = body[1:]
	}
	hasLoneName := len(body) < len(s.rows)
	if !hasLoneName && usual != '\t' || isComment(s.rows[0], s.separator) {
		return nil
	}
	joined := func(r row) string { return strings.Join(r.cells, string(s.separator)) }
	if slices.ContainsFunc(body, func(r row) bool { return !readNumber(joined(r)).isComma }) {
		return nil
	}
	return atLine(body[0].line, "%s may be one number or two", quote(joined(body[0]))).
		WithFix(`pass {separator: ";"} for one, or {separator: "%c"} for two`, s.separator)
}

func separatorOf(extension string) rune {
	if extension == ".tsv" {
		return '\t'
	}
	return ','
}
