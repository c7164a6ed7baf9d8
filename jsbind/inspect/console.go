package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"frepl/viz/text"
)

// Line is what console.log prints: strings bare, and the %-formats of a first string filled in.
func (p *Printer) Line(args []goja.Value, style Style) text.Page {
	var words []text.Page
	if len(args) > 1 && goja.IsString(args[0]) {
		var first string
		first, args = p.fill(args[0].String(), args[1:], style)
		words = append(words, text.Verbatim(first))
	}
	for _, arg := range args {
		if goja.IsString(arg) {
			words = append(words, text.Verbatim(arg.String()))
		} else {
			words = append(words, p.Value(arg, style))
		}
	}
	return text.Concat(plain(""), joined(words, " "))
}

func (p *Printer) fill(format string, args []goja.Value, style Style) (string, []goja.Value) {
	var out strings.Builder
	for i := 0; i < len(format); i++ {
		switch {
		case strings.HasPrefix(format[i:], "%%"):
			out.WriteByte('%')
			i++
		case format[i] == '%' && i+1 < len(format) && len(args) > 0 && strings.IndexByte("sdifjoOc", format[i+1]) >= 0:
			i++
			out.WriteString(p.formatted(format[i], args[0], style))
			args = args[1:]
		default:
			out.WriteByte(format[i])
		}
	}
	return out.String(), args
}

func (p *Printer) formatted(verb byte, v goja.Value, style Style) string {
	switch verb {
	case 'c': // CSS
		return ""
	case 's':
		if goja.IsString(v) {
			return v.String()
		}
	case 'd', 'i', 'f':
		if goja.IsBigInt(v) {
			break
		}
		number := v.ToFloat()
		if verb == 'i' {
			number = math.Trunc(number)
		}
		return p.vm.ToValue(number).String()
	case 'j':
		if o, ok := v.(*goja.Object); ok {
			encoded, err := o.MarshalJSON()
			if err != nil {
				panic(err)
			}
			return string(encoded)
		}
		if goja.IsString(v) {
			return strconv.Quote(v.String())
		}
	}
	return p.String(v, style)
}

const maxRows = 1_000

// Table is what console.table prints: a row for each item of data, and a column for each of their keys.
// columns, if not nil, chooses among those.
func (p *Printer) Table(data *goja.Object, columns []string, style Style) text.Page {
	const index, values = "(index)", "Values"
	style.Width = math.MaxInt
	header := append([]string{index}, columns...)
	var rows []map[string]text.Line
	keys := data.Keys()
	for _, key := range keys[:min(len(keys), maxRows)] {
		row := map[string]text.Line{index: text.Normal.Line(key)}
		put := func(column string, v goja.Value) {
			if columns == nil && len(header) < maxItems && !slices.Contains(header, column) {
				header = append(header, column)
			}
			cell := &drawing{Printer: p, Style: style, budget: maxItems, path: []*goja.Object{data}}
			row[column] = onOneRow(cell.value(v))
		}
		item := data.Get(key)
		if o, ok := item.(*goja.Object); ok && len(o.Keys()) > 0 {
			for _, column := range o.Keys() {
				put(column, o.Get(column))
			}
		} else {
			put(values, item)
		}
		rows = append(rows, row)
	}
	table := drawTable(header, rows)
	if len(keys) > maxRows {
		table = append(table, plain(fmt.Sprintf("... %d more rows", len(keys)-maxRows))...)
	}
	return table
}

func onOneRow(page text.Page) text.Line {
	line := page[0].Line
	for _, row := range page[1:] {
		line = text.Join(line, text.Spaces(1), row.Line)
	}
	return line.Cut(maxItems)
}

func drawTable(header []string, rows []map[string]text.Line) text.Page {
	titles := map[string]text.Line{}
	for _, column := range header {
		titles[column] = text.Normal.Line(column)
	}
	rows = append([]map[string]text.Line{titles}, rows...)
	rules := make([]string, len(header))
	lines := slices.Repeat([]text.Line{text.Normal.Line("│")}, len(rows))
	for c, column := range header {
		width := 0
		for _, row := range rows {
			width = max(width, row[column].Width())
		}
		rules[c] = strings.Repeat("─", width+2)
		for r, row := range rows {
			lines[r] = text.Join(lines[r], text.Spaces(1), row[column].PadRight(width), text.Normal.Line(" │"))
		}
	}
	rule := func(left, middle, right string) text.Page { return plain(left + strings.Join(rules, middle) + right) }
	body := text.Lines(lines...)
	return slices.Concat(rule("┌", "┬", "┐"), body[:1], rule("├", "┼", "┤"), body[1:], rule("└", "┴", "┘"))
}
