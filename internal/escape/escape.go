// Package escape spells out the characters in users' text that a terminal would obey.
package escape

import (
	"strconv"
	"strings"
	"unicode"
)

// Text spells out control characters, but keeps line ends and tabs.
func Text(text string) string {
	return spellOut(text, func(r rune) bool { return r != '\n' && r != '\t' && isControl(r) })
}

// OneLine is Text for what must stay on its row.
func OneLine(text string) string { return spellOut(text, isControl) }

func isControl(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r)
	}
	const lineSeparator, paragraphSeparator = '\u2028', '\u2029'
	return r == lineSeparator || r == paragraphSeparator || unicode.Is(unicode.Bidi_Control, r)
}

func spellOut(text string, harmful func(rune) bool) string {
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
