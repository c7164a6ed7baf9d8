package files

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// missingWords are what R, pandas, spreadsheets and databases write for a missing value.
var missingWords = []string{"NA", "N/A", "n/a", "n.a.", "#N/A", "#NA", "<NA>", "NULL", "null", `\N`}

// none is Python's missing value among numbers, but an ordinary label among words.
const none = "None"

var nan = float32(math.NaN())

func (o *Options) isMissing(cell string) bool { return cell == "" || slices.Contains(o.Missing, cell) }

// value reads the next cell of column i, which holds numbers or words, never both. A word gets a provisional code.
func (t *table) value(i int, cell cellAt) (float32, error) {
	c := &t.columns[i]
	if t.isMissing(cell.text) {
		return nan, nil
	}
	if c.firstNumber != 0 {
		if x, plain := readPlain(cell.text, t.mark); plain && isExact(x) {
			return x, nil
		}
	}
	number := readNumber(cell.text)
	isNaN := math.IsNaN(float64(number.point)) || slices.Contains(missingWords, cell.text)
	switch {
	case c.asWords || isNaN && slices.Contains(c.given, cell.text):
		return c.code(cell), nil
	case isNaN || cell.text == none && c.firstNumber != 0:
		return nan, nil
	case c.given != nil || !number.isNumber() && c.firstNumber == 0:
		return c.code(cell), nil
	case !number.isNumber():
		return 0, c.wordAmongNumbers(cell)
	case c.firstNumber == 0:
		// The column turns out to hold numbers. The only word allowed above is None, which now means missing.
		c.firstNumber = cell.line
		if at := slices.IndexFunc(c.words, func(word cellAt) bool { return word.text != none }); at >= 0 {
			return 0, c.wordAmongNumbers(c.words[at])
		}
		c.words = nil
		for at := i; at < len(t.values); at += len(t.columns) {
			t.values[at] = nan
		}
	}
	x, err := t.applyMark(number, cell)
	if err != nil {
		return 0, err
	}
	return x, t.checkLarge(c, x, cell)
}

// isExact reports whether float32 has every whole number near x.
func isExact(x float32) bool { return -1<<24 < x && x < 1<<24 }

// checkLarge refuses a number that float32 cannot hold, and a whole number that it cannot tell from an earlier one.
func (t *table) checkLarge(c *column, x float32, cell cellAt) error {
	if isExact(x) || isInfinity(strings.TrimLeft(cell.text, "+-−")) {
		return nil
	}
	if math.IsInf(float64(x), 0) {
		return c.refuse(cell, "is too large for float32")
	}
	whole := cell.text
	if strings.ContainsAny(whole, "eE"+string(t.mark)) {
		whole = wholeDigits(strings.Replace(whole, string(t.mark), ".", 1))
	}
	if c.mayRound || whole == "" {
		return nil
	}
	other, seen := c.large[x]
	if !seen {
		c.large[x] = cellAt{cell.line, strings.Clone(whole)}
	} else if other.text != whole {
		return c.refuse(cell, "would be the same float32 as %s on line %d", quote(other.text), other.line).
			WithFix("leave the column out with {columns: […]}, pass {categories: [%s]} if it holds ids, "+
				"or {round: [%[1]s]} if it holds amounts", quote(c.name))
	}
	return nil
}

// wholeDigits is empty unless text is a whole number as pandas and NumPy write one: 20240103.0 or 2.0240103e+07.
// Past 2⁵³ every float is whole, so there an exponent is taken for a measurement's.
func wholeDigits(text string) string {
	if digits, isWhole := strings.CutSuffix(text, ".0"); isWhole {
		return digits
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || x != math.Trunc(x) || math.Abs(x) > 1<<53 {
		return ""
	}
	return strconv.FormatFloat(x, 'f', 0, 64)
}

// applyMark picks a number's reading. The first cell that can be read in only one way settles the mark for all.
func (t *table) applyMark(number reading, cell cellAt) (float32, error) {
	switch {
	case t.mark != 0: // already settled
	case !number.isComma:
		t.mark = '.'
	case !number.isPoint:
		t.mark = ','
		if t.assumedPoint {
			return 0, errLateComma
		}
	case number.point != number.comma:
		t.assumedPoint = true
		mayUseCommas := t.separator == ';' || strings.Contains(cell.text, ",")
		if mayUseCommas && t.firstUnsafe.line == 0 {
			t.firstUnsafe = cell
		}
	}
	if t.mark == ',' && number.isComma {
		return number.comma, nil
	}
	if t.mark != ',' && number.isPoint {
		return number.point, nil
	}
	return 0, atLine(cell.line, "%s is not a number with the table's decimal mark, %q", quote(cell.text),
		string(t.mark))
}
