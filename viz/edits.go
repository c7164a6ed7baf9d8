package viz

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"frepl/ipu/profile"
	"frepl/viz/text"
)

// edits shows what each line becomes, or deletes. If folded, the lines that only get the same words as the first are
// just numbered, which it reports. If whole, no line is shortened.
func (p *page) edits(lines []profile.EditedLine, folded, whole bool) (anyFolded bool) {
	var alike []string
	for i, edit := range lines {
		if folded && i > 0 && edit.File == lines[0].File && insertion(edit) != "" &&
			insertion(edit) == insertion(lines[0]) {
			alike = append(alike, strconv.Itoa(edit.Line))
		} else {
			p.edit(edit, whole)
		}
	}
	if len(alike) > 0 {
		p.indented(text.Dim, "and the same at "+english.PluralWord(len(alike), "line", "")+" "+strings.Join(alike,
			", "))
	}
	return len(alike) > 0
}

// differing splits two texts into what they start with, what differs, and what they end with.
func differing(edit profile.EditedLine) (start, old, edited, end []rune) {
	old, edited = []rune(edit.Old), []rune(edit.New)
	first, last := 0, 0
	for first < min(len(old), len(edited)) && old[first] == edited[first] {
		first++
	}
	for last < min(len(old), len(edited))-first && old[len(old)-1-last] == edited[len(edited)-1-last] {
		last++
	}
	return old[:first], old[first : len(old)-last], edited[first : len(edited)-last], old[len(old)-last:]
}

// insertion is the text that an edit adds, if it takes none away.
func insertion(edit profile.EditedLine) string {
	if _, old, edited, _ := differing(edit); len(old) == 0 {
		return string(edited)
	}
	return ""
}

// edit shows a line's place, and its new text after a plus. Where text goes, the old line comes first, after a minus.
// What an edit changes is never cut: it is wrapped, and the unchanged ends of the line give way.
func (p *page) edit(edit profile.EditedLine, whole bool) {
	start, old, edited, end := differing(edit)
	place := text.Dim.Line(text.CutStart(fmt.Sprintf("%s:%d", edit.File[strings.LastIndexAny(edit.File, `/\`)+1:],
		edit.Line), p.Width/4))
	margin := text.Join(text.Spaces(adviceIndent), place, text.Spaces(1))
	room := max(p.Width-margin.Width()-2, 8)
	const leastContext = 12
	spare := max(room-max(len(old), len(edited)), 2*leastContext)
	if whole {
		spare = len(start) + len(end)
	}
	if keep := max(spare-len(end), spare*2/3); len(start) > keep {
		start = append([]rune("…"), start[len(start)-keep+1:]...)
	}
	if keep := spare - len(start); len(end) > keep {
		end = append(end[:keep-1:keep-1], '…')
	}
	show := func(sign string, style text.Style, changed []rune) {
		rows := text.Wrap(text.Join(text.Normal.Line(string(start)), style.Line(string(changed)),
			text.Normal.Line(string(end))), room)
		for _, row := range rows {
			p.Add(text.Join(margin, style.Line(sign), row))
			margin, sign = text.Spaces(margin.Width()), "  "
		}
	}
	if !holdsInOrder(edited, old) {
		show("- ", text.Bad, old)
	}
	if edit.New != "" {
		show("+ ", text.Good, edited)
	}
}

// holdsInOrder reports whether text can be made from part by insertions alone.
func holdsInOrder(shown, part []rune) bool {
	for _, r := range shown {
		if len(part) > 0 && part[0] == r {
			part = part[1:]
		}
	}
	return len(part) == 0
}
