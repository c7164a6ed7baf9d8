package console

import (
	"strings"

	"frepl/viz/text"
)

// search looks through the history as the user types, and shows each cell that it finds whole. Readline's own search
// cannot draw one of several lines. It returns the key that ended it, which has yet to be acted on.
func (p *prompt) search() (key, error) {
	original, words := p.draft, ""
	found, failed := len(p.recall.entries), false
	for {
		status := text.Join(text.Dim.Line("search: "), text.Normal.Line(words))
		if failed {
			status = text.Join(status, text.Caution.Line("  (no match)"))
		}
		p.drawBlock(status)
		pressed, err := readKey(p.keys)
		from, step := min(found, len(p.recall.entries)-1), -1
		switch {
		case err != nil:
			return key{}, err
		case pressed.name == "", pressed.name == "paste":
			words += pressed.text
		case pressed.name == "backspace":
			characters := []rune(words)
			words, from = string(characters[:max(len(characters)-1, 0)]), len(p.recall.entries)-1
		case pressed.name == "ctrl-r":
			from = found - 1
		case pressed.name == "ctrl-s":
			from, step = found+1, +1
		case pressed.name == "ctrl-g":
			p.draft = original
			return pressed, nil
		default:
			return pressed, nil
		}
		index := p.recall.find(words, from, step)
		failed = index < 0
		if !failed {
			found = index
			p.draft.Set(p.recall.entries[index], "")
		}
	}
}

// find is the index of the nearest entry that has the words, in any letter case, or -1.
func (r *recall) find(words string, from, step int) int {
	for i := from; 0 <= i && i < len(r.entries); i += step {
		if strings.Contains(strings.ToLower(r.entries[i]), strings.ToLower(words)) {
			return i
		}
	}
	return -1
}
