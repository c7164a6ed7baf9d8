package text

import (
	"strconv"
	"strings"
	"unicode"
)

// Escape spells out the characters that a terminal would obey, and those that reorder text. It keeps newlines and
// tabs. Bytes that are not UTF-8 become the replacement character.
func Escape(text string) string {
	return escape(text, func(r rune) bool { return r != '\n' && r != '\t' && isControl(r) })
}

// OneLine is Escape for text that must stay on its row, so it spells out newlines and tabs too.
func OneLine(text string) string { return escape(text, isControl) }

func isControl(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r)
	}
	const lineSeparator, paragraphSeparator = '\u2028', '\u2029'
	return r == lineSeparator || r == paragraphSeparator || unicode.Is(unicode.Bidi_Control, r)
}

func escape(text string, harmful func(rune) bool) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, harmful) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if harmful(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
