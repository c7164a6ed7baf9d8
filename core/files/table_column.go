package files

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"frepl/internal/fault"
)

// cellAt is a cell and its line. The zero value means that there was none.
type cellAt struct {
	line int
	text string
}

// column gathers what one column has held so far.
type column struct {
	name              string
	position          int      // of its cell in a row
	asWords, mayRound bool     // by the categories and round options
	given             []string // its words, if the categories option has them
	firstNumber       int      // the line of its first number, or 0
	words             []cellAt
	codes             map[string]int     // indices of words
	large             map[float32]cellAt // the whole numbers that float32 may have rounded
}

// columnNames tells equal names apart as pandas does: x, x.1, x.2. Without a header, the names are 0, 1, 2.
func (t *table) columnNames() []string {
	names := make([]string, t.end-t.begin)
	uses := map[string]int{}
	for i := range names {
		given := strconv.Itoa(i)
		if t.hasHeader {
			given = unescapeFormula(t.first.cells[t.begin+i])
		}
		names[i] = given
		for uses[names[i]] > 0 {
			names[i] = fmt.Sprintf("%s.%d", given, uses[given])
			uses[given]++
		}
		uses[names[i]]++
	}
	return names
}

// chooseColumns sets up the columns that the options ask for, or else all of them.
func (t *table) chooseColumns() error {
	names := t.columnNames()
	var chosen []string
	for _, choice := range t.Columns {
		if choice.Name != nil {
			chosen = append(chosen, *choice.Name)
		} else if at := *choice.Position; at >= 0 && at < len(names) {
			chosen = append(chosen, names[at])
		} else {
			return fault.New("there is no column %d: they run from 0 to %d", at, len(names)-1)
		}
	}
	positions := map[string]int{}
	for i, name := range names {
		positions[name] = t.begin + i
	}
	for _, name := range slices.Concat(chosen, t.Categories.Names, t.Round) {
		if _, exists := positions[name]; !exists {
			return fault.New("there is no column %s", quote(name)).WithNearest(name, names)
		}
	}
	if chosen == nil {
		chosen = names
	}
	t.columns = make([]column, len(chosen))
	for i, name := range chosen {
		t.columns[i] = column{
			name: name, position: positions[name], codes: map[string]int{}, large: map[float32]cellAt{},
			asWords: slices.Contains(t.Categories.Names, name), mayRound: slices.Contains(t.Round, name),
		}
		if !t.hasHeader {
			name = strconv.Itoa(i) // as in the result's categories
		}
		t.columns[i].given = t.Categories.Words[name]
	}
	return nil
}

// checkGivenWords looks for a misspelt column in the categories option. An unknown name is usually harmless: the option
// may come from a training file, which also has labels. It is an error only if some column of words got no codes.
func (t *table) checkGivenWords(result map[string][]string) error {
	if !slices.ContainsFunc(t.columns, func(c column) bool { return len(c.words) > 0 && c.given == nil }) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(t.Categories.Words)) {
		if result[name] == nil {
			return fault.New("categories names %s, but no such column is read", quote(name)).
				WithNearest(name, slices.Sorted(maps.Keys(result)))
		}
	}
	return nil
}

func (c *column) refuse(cell cellAt, format string, args ...any) *fault.Error {
	return atLine(cell.line, "%s in column %s %s", quote(cell.text), quote(c.name), fmt.Sprintf(format, args...))
}

func (c *column) wordAmongNumbers(word cellAt) error {
	return c.refuse(word, "is not a number").WithNote("the column has a number on line %d", c.firstNumber).
		WithFix("correct the cell, pass {missing: [%s]} to read it as NaN, or {categories: [%s]} for a column of words",
			quote(word.text), quote(c.name))
}
