package inspect

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"frepl/viz/text"
)

// Shorten cuts a string to about limit bytes, and says how much is left out.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return fmt.Sprintf("%s... %d more characters", s[:limit], utf8.RuneCountInString(s[limit:]))
}

// plain is text without a style.
func plain(s string) text.Page { return text.Normal.Page(s) }

// joined is strings.Join for pages.
func joined(items []text.Page, separator string) text.Page {
	var parts []text.Page
	for i, item := range items {
		if i > 0 {
			parts = append(parts, plain(separator))
		}
		parts = append(parts, item)
	}
	return text.Concat(parts...)
}

// layout puts items on one line if they fit, and otherwise one to a line, or as many as fit if packed.
func (d *drawing) layout(opening string, items []text.Page, closing string, packed bool) text.Page {
	if len(items) == 0 {
		return plain(opening + closing)
	}
	room := d.Width - 2*len(d.path)
	inline := text.Concat(plain(opening+" "), joined(items, ", "), plain(" "+closing))
	if len(inline) == 1 && inline[0].Line.Width() <= room {
		return inline
	}
	var rows []text.Page
	used := 0
	for _, item := range items {
		width := item[0].Line.Width() + len(", ")
		if last := len(rows) - 1; packed && last >= 0 && used+width <= room {
			rows[last] = text.Concat(rows[last], plain(", "), item)
			used += width
		} else {
			rows = append(rows, item)
			used = width
		}
	}
	return slices.Concat(plain(opening), joined(rows, ",\n").Hanging(text.Spaces(2)), plain(closing))
}
