package viz

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Advice shows what could be changed: each edit, and what it was measured to do. Unless whole, it keeps
// to one screen by shortening the later changes. The plan keeps its edits, since it only works with them all.
func (s Screen) Advice(advice profile.Advice, whole bool) text.Page {
	if whole {
		return s.advicePage(advice, slices.Repeat([]int{wholeLines}, len(advice.Changes))).Page()
	}
	details := slices.Repeat([]int{everyEdit}, len(advice.Changes))
	out := s.advicePage(advice, details)
	shorten := func(from, to int) {
		for i := len(details) - 1; i >= from && out.Room() < 0; i-- {
			details[i] = min(details[i], to)
			out = s.advicePage(advice, details)
		}
	}
	foremost := max(len(advice.Plan), 1)
	shorten(0, firstEdit)
	shorten(foremost, noEdits)
	shorten(foremost, titleOnly)
	return out.Page()
}

const (
	titleOnly = iota
	noEdits
	firstEdit
	everyEdit
	wholeLines
)

func (s Screen) advicePage(advice profile.Advice, details []int) *page {
	out := s.page()
	verdict := text.Good.Line("Fits")
	if !advice.Now.Fits {
		verdict = text.Bad.Line("DOES NOT FIT")
	}
	out.Facts(verdict, text.Normal.Linef("fullest tile %s of %s", units.Bytes(advice.Now.Peak),
		units.Bytes(advice.Capacity)), text.Normal.Line(units.Brief(advice.Now.Cycles)+" cycles"))
	shortened := false
	for i, change := range advice.Changes {
		shortened = out.change(i+1, change, details[i]) || shortened
	}
	if len(advice.Changes) == 0 {
		out.Say(text.Normal, "No advice: no change was found that saves memory or cycles.")
	}
	if len(advice.Fruitless) > 0 {
		out.Say(text.Dim, "Tried, with little or no gain: "+strings.Join(advice.Fruitless, ", ")+".")
	}
	if !advice.Now.Fits {
		out.plan(advice)
	}
	for _, note := range advice.Notes {
		out.Say(text.Dim, note)
	}
	if shortened {
		out.Say(text.Dim, ":advise all shows every edit.")
	}
	return out
}

const adviceIndent = 2

// indented wraps a sentence under a change's title.
func (p *page) indented(style text.Style, sentence string) {
	p.Hang(text.Spaces(adviceIndent), style.Wrap(sentence, p.Width-adviceIndent))
}

func (p *page) indentedFacts(phrases []text.Line) {
	for _, row := range text.Dotted(p.Width-adviceIndent, phrases) {
		p.Hang(text.Spaces(adviceIndent), text.Wrap(row, p.Width-adviceIndent))
	}
}

// change reports whether it left something out.
func (p *page) change(number int, change profile.Change, detail int) (shortened bool) {
	margin, title := text.Accent.Linef("%d ", number), text.Strong.Line(change.Title)
	if change.Untried != "" {
		title = text.Join(text.Warning.Line("Not tried: "), title)
	}
	if detail == titleOnly {
		p.Add(text.Join(margin, title))
		return true
	}
	p.Hang(margin, text.Wrap(title, p.Width-margin.Width()))
	if change.Untried != "" {
		p.indented(text.Normal, strings.TrimPrefix(change.Source+": "+change.Untried, ": "))
		return false
	}
	phrases := outcomeChange(change.Before, change.After, change.MicroBatches)
	if change.MicroBatches > 0 {
		phrases = slices.Insert(phrases, 2,
			text.Normal.Linef("%s for all %d", units.Brief(change.After.Cycles), change.MicroBatches))
	}
	if len(change.InsteadOf) > 0 {
		phrases = slices.Insert(phrases, 0, text.Dim.Line("instead of "+numbered(change.InsteadOf)))
	}
	if len(change.OnTopOf) > 0 {
		phrases = slices.Insert(phrases, 0, text.Dim.Line("after "+numbered(change.OnTopOf)))
	}
	p.indentedFacts(phrases)
	if change.Flags != "" {
		p.indented(text.Normal, "run with "+change.Flags)
	}
	if detail == noEdits {
		return true
	}
	if change.Caveat != "" {
		p.indented(text.Warning, "but "+change.Caveat)
	}
	return p.edits(change.Lines, detail == firstEdit, detail == wholeLines)
}

// outcomeChange gives the saving and the price. If microBatches is not 0, after does the work of before so many times.
func outcomeChange(before, after profile.Outcome, microBatches int) []text.Line {
	figure := func(name string, from, to int, format func(int) string) text.Line {
		style := text.Good
		if to == from {
			return text.Dim.Line(name + " same")
		} else if to > from {
			style = text.Warning
		}
		return text.Join(text.Normal.Linef("%s %s → %s ", name, format(from), format(to)),
			style.Linef("(%s)", units.Signed(to-from, func(n int) string { return units.Percent(n, from) })))
	}
	phrases := []text.Line{figure("fullest tile", before.Peak, after.Peak, units.Bytes),
		figure("cycles", before.Cycles, after.Cycles/max(microBatches, 1), units.Brief)}
	if microBatches > 0 {
		phrases[1] = text.Join(phrases[1], text.Normal.Line(" a micro batch"))
	}
	if before.Rate > 0 && after.Rate > 0 && after.Rate != before.Rate {
		phrases = append(phrases, text.Normal.Linef("samples/s %s → %s", units.Rate(before.Rate), units.Rate(after.Rate)))
	}
	if after.Fits && !before.Fits {
		phrases = append(phrases, text.Good.Line("fits"))
	}
	return phrases
}

func (p *page) plan(advice profile.Advice) {
	subject, verb := "Change "+numbered(advice.Plan), "makes"
	if len(advice.Plan) > 1 {
		subject, verb = "Changes "+numbered(advice.Plan)+" together", "make"
	}
	switch {
	case len(advice.Plan) == 0:
		p.Say(text.Bad, "Nothing that was tried makes it fit; :why names what fills the tile.")
		return
	case advice.Planned.Fits:
		p.Say(text.Good, subject+" "+verb+" it fit.")
	default:
		p.Say(text.Bad, "Nothing that was tried makes it fit. "+subject+" came nearest.")
	}
	if len(advice.Plan) > 1 {
		last := advice.Changes[advice.Plan[len(advice.Plan)-1]-1]
		p.indentedFacts(outcomeChange(advice.Now, advice.Planned, last.MicroBatches)[:2])
	}
}

func numbered(numbers []int) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	return english.WordSeries(words, "and")
}
