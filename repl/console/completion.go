package console

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"frepl/repl/editor"
	"frepl/viz/text"
)

// cycle is the candidates that Tab goes round.
type cycle struct {
	start      string // the text before the word
	candidates []string
	index      int    // -1 before the first
	left       string // the text before the cursor after the last Tab, by which the next knows that it follows
}

// complete goes as far as the candidates agree. Otherwise it lists them, and each further Tab takes the next, or with a
// step of -1 the one before. Where there is no word, it changes the indentation.
func (p *prompt) complete(step int) {
	c, before := &p.cycle, p.draft.Before()
	switch {
	case c.candidates != nil && c.left == before:
		if c.index < 0 && step < 0 {
			c.index = 0
		}
		c.index = (c.index + step + len(c.candidates)) % len(c.candidates)
		c.left = c.start + c.candidates[c.index]
		p.draft.Set(c.left, p.draft.After())
	case step < 0:
		p.draft.Unindent()
	case p.draft.InIndentation():
		p.draft.Insert(editor.Step)
	default:
		p.startCompleting(before)
	}
}

func (p *prompt) startCompleting(before string) {
	typed, candidates := p.session.Complete(before)
	if len(candidates) == 0 {
		return
	}
	if agreed := commonPrefix(candidates); len(agreed) > len(typed) || len(candidates) == 1 {
		p.draft.Insert(agreed[len(typed):])
		return
	}
	// Readline's own menu breaks when it is taller or wider than the screen.
	width, height := size(p.screen)
	p.eraseBlock()
	fmt.Fprint(p.screen, listWords(candidates, width, height-2))
	p.cycle = cycle{start: strings.TrimSuffix(before, typed), candidates: candidates, index: -1, left: before}
}

// commonPrefix takes sorted words.
func commonPrefix(words []string) string {
	first, last := []rune(words[0]), []rune(words[len(words)-1])
	n := 0
	for n < min(len(first), len(last)) && first[n] == last[n] {
		n++
	}
	return string(first[:n])
}

// listWords lays words out in columns if they fit the screen that way, and otherwise runs them on.
func listWords(words []string, width, height int) string {
	widest := 0
	for _, word := range words {
		widest = max(widest, ansi.StringWidth(word)+2)
	}
	columns := max(1, width/widest)
	rows := make([]string, (len(words)+columns-1)/columns)
	for i, word := range words {
		rows[i%len(rows)] += word + strings.Repeat(" ", widest-ansi.StringWidth(word))
	}
	if len(rows) > height {
		rows = nil
		for _, row := range text.Normal.Wrap(strings.Join(words, "  "), width-1) {
			rows = append(rows, row.String())
		}
	}
	if len(rows) > height {
		rows = append(rows[:max(height-1, 0)], fmt.Sprintf("… %d in all; type more to narrow them", len(words)))
	}
	return strings.Join(rows, "\n") + "\n"
}
