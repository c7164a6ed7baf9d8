package files

import (
	"encoding/csv"
	"io"
	"math"
	"strings"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

func checkTable(a *host.Array) error {
	if len(a.Shape) > 2 || a.Len() == 0 {
		return fault.New("a table has rows and columns, so it cannot hold the shape %s", host.FormatShape(a.Shape)).
			WithFix("reshape the array, or save to .npy")
	}
	return nil
}

// writeTable writes a vector as one column, and a code as its word.
func writeTable(w io.Writer, a *host.Array, separator rune) error {
	out := csv.NewWriter(w)
	out.Comma = separator
	width := 1
	if len(a.Shape) == 2 {
		width = a.Shape[1]
	}
	if len(a.Columns) == width {
		if err := out.Write(EscapeFormulas(a.Columns)); err != nil {
			return err
		}
	}
	cells, words := make([]string, width), make([][]string, width)
	for column := range words {
		words[column] = EscapeFormulas(a.Categories[a.ColumnName(column)])
	}
	for start := 0; start < a.Len(); start += width {
		for column := range cells {
			switch x := a.At(start + column); {
			case x >= 0 && x < float64(len(words[column])) && x == math.Trunc(x):
				cells[column] = words[column][int(x)]
			case a.DType == dtype.Bool:
				cells[column] = host.FormatNumber(dtype.Uint8, x)
			default:
				cells[column] = host.FormatNumber(a.DType, x)
			}
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// isFormula reports whether a spreadsheet would run a cell, once any apostrophes before it were gone.
func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' \t\r")
	return len(cell) > 1 && strings.ContainsAny(cell[:1], "=+-@") && !readNumber(cell).isNumber()
}

// EscapeFormulas puts an apostrophe before each formula, so that spreadsheets take it for text.
func EscapeFormulas(words []string) (escaped []string) {
	for _, word := range words {
		if isFormula(word) {
			word = "'" + word
		}
		escaped = append(escaped, word)
	}
	return escaped
}

func unescapeFormula(cell string) string {
	if rest, found := strings.CutPrefix(cell, "'"); found && isFormula(rest) {
		return rest
	}
	return cell
}
