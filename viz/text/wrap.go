package text

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Flow sets phrases in rows of at most width, with a separator between neighbours. It never breaks a phrase.
func Flow(width int, separator Line, phrases []Line) []Line {
	var rows []Line
	for _, phrase := range phrases {
		last := len(rows) - 1
		switch {
		case len(phrase) == 0:
		case last >= 0 && rows[last].Width()+separator.Width()+phrase.Width() <= width:
			rows[last] = Join(rows[last], separator, phrase)
		default:
			rows = append(rows, phrase)
		}
	}
	return rows
}

// Dotted is Flow with dots between the phrases.
func Dotted(width int, phrases []Line) []Line { return Flow(width, Dim.Line(" · "), phrases) }

// Wrap breaks a line between words into rows of at most width. It breaks a word only if no row could hold it.
func Wrap(line Line, width int) []Line {
	width = max(width, 1)
	if line.Width() <= width {
		return []Line{line}
	}
	var rows []Line
	var row Line
	for _, w := range wordsOf(line, width) {
		if len(row) > 0 && row.Width()+w.gap.Width()+w.letters.Width() > width {
			rows = append(rows, row)
			row, w.gap = nil, nil
		}
		row = Join(row, w.gap, w.letters)
		for row.Width() > width {
			var start Line
			start, row = breakWord(row, width)
			rows = append(rows, start)
		}
	}
	if len(row) > 0 || len(rows) == 0 {
		rows = append(rows, row)
	}
	return rows
}

// word is a run of text that should stay on one row, and the spaces before it.
type word struct{ gap, letters Line }

func wordsOf(line Line, width int) (words []word) {
	var next word
	for _, span := range line {
		if span.Style.NoBreak && span.Width < width-2 { // with room for the punctuation around it
			next.letters = append(next.letters, span)
			continue
		}
		for i, piece := range strings.Split(span.Text, " ") {
			if i > 0 && len(next.letters) > 0 {
				words = append(words, next.within(width)...)
				next = word{}
			}
			if i > 0 {
				next.gap = append(next.gap, span.Style.Repeat(" ", 1)...)
			}
			next.letters = append(next.letters, span.Style.verbatim(piece)...)
		}
	}
	if len(next.letters) > 0 {
		words = append(words, next.within(width)...)
	}
	return words
}

// within splits a word that is wider than width where its style changes.
func (w word) within(width int) (parts []word) {
	if w.letters.Width() <= width {
		return []word{w}
	}
	for _, span := range w.letters {
		parts = append(parts, word{letters: Line{span}})
	}
	parts[0].gap = w.gap
	return parts
}

// breakWord splits a word that is wider than width. Such a word is most often code, which reads best if it is broken
// after a bracket or a dot.
func breakWord(letters Line, width int) (start, rest Line) {
	whole := letters.String()
	fits := ansi.Truncate(whole, width, "")
	length := len(fits)
	if joint := strings.LastIndexAny(fits, "(."); joint >= 0 {
		length = joint + 1
	}
	if length == 0 { // not even one character fits
		return letters, nil
	}
	for _, span := range letters {
		cut := min(length, len(span.Text))
		start = append(start, span.Style.verbatim(span.Text[:cut])...)
		rest = append(rest, span.Style.verbatim(span.Text[cut:])...)
		length -= cut
	}
	return start, rest
}
