package text

import "frepl/internal/escape"

// Escape spells out the characters that a terminal would obey, and those that reorder text. It keeps newlines and
// tabs. Bytes that are not UTF-8 become the replacement character.
func Escape(text string) string { return escape.Text(text) }

// OneLine is Escape for text that must stay on its row, so it spells out newlines and tabs too.
func OneLine(text string) string { return escape.OneLine(text) }
