package explorer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"frepl/viz"
	"frepl/viz/text"
)

// binding is what some keys do. The footer and the list of keys are both made from the bindings.
type binding struct {
	keys  []string // by bubbletea's names
	label string   // the keys as they are shown; empty if another binding's label covers them
	short string   // for the footer; empty to leave it out
	help  string
	do    func()
}

func keys(names ...string) []string { return names }

func press(bindings []binding, key string) (handled bool) {
	for _, b := range bindings {
		if slices.Contains(b.keys, key) {
			b.do()
			return true
		}
	}
	return false
}

// arrows moves a cursor over a map.
func arrows(help string, move func(dx, dy int)) []binding {
	return []binding{
		{keys("left", "h"), "←↓↑→", "move", help, func() { move(-1, 0) }},
		{keys: keys("right", "l"), do: func() { move(1, 0) }},
		{keys: keys("up", "k"), do: func() { move(0, -1) }},
		{keys: keys("down", "j"), do: func() { move(0, 1) }},
	}
}

func zooming(help string, zoom func(by int)) []binding {
	return []binding{
		{keys("+", "="), "+ -", "zoom", help, func() { zoom(1) }},
		{keys: keys("-", "_"), do: func() { zoom(-1) }},
	}
}

// keys are those that work in every pane.
func (e *Explorer) keys() []binding {
	step := func(by int) func() {
		return func() {
			e.playing = false
			e.goTo(e.now + by)
		}
	}
	stride := max(len(e.moments)/20, 1)
	all := []binding{
		{keys("tab"), "Tab", "pane", "the next pane; Shift-Tab goes back", func() { e.moveFocus(1) }},
		{keys: keys("shift+tab"), do: func() { e.moveFocus(-1) }},
		{keys("."), ", .", "step", "the superstep before, or after", step(1)},
		{keys: keys(","), do: step(-1)},
		{keys(">"), "< >", "", "a twentieth of the program back, or on", step(stride)},
		{keys: keys("<"), do: step(-stride)},
		{keys("space"), "Space", "play", "play or pause", e.togglePlay},
		{keys("g"), "g", "tile", "go to a tile by its number", e.askForTile},
		{keys("a"), "a", "all", "the whole run: peaks, and total cycles",
			func() { e.now, e.playing = wholeRun, false }},
		{keys("p"), "p", "peak", "the superstep at which this tile peaks", e.goToPeak},
		{keys("w"), "w", "slowest", "the superstep that takes the most time", e.goToSlowest},
		{keys("u"), "u", "", "the next superstep that uses the tensor", e.goToNextUse},
		{keys("/"), "/", "search", "search the program; n finds the next", e.askForSearch},
		{keys: keys("n"), do: e.findNext},
		{keys("esc"), "Esc", "", "let go of the tensor", e.clearTensor},
		{keys("?"), "?", "", "list the keys", e.toggleHelp},
		{keys("q"), "q", "", "leave; Ctrl-Z suspends", func() { e.done = true }},
	}
	return slices.Insert(all, 7, e.chip.shadingKeys()...)
}

func (e *Explorer) moveFocus(by int) { e.focus = (e.focus + by + len(e.panes)) % len(e.panes) }

func (e *Explorer) toggleHelp() {
	if e.help == nil {
		e.help = new(list)
	} else {
		e.help = nil
	}
}

// footer shows as many of the keys as fit. Those for help and for leaving always do.
func (e *Explorer) footer() text.Line {
	if q := e.question; q != nil {
		hint := text.Dim.Line("   Enter goes, Esc cancels")
		return text.Join(text.Strong.Line(q.label), text.Normal.Line(q.typed), cursorStyle.Line("_"), hint)
	}
	if e.notice != "" {
		return text.Warning.Line(e.notice)
	}
	hint := func(label, does string) text.Line { return text.Join(text.Strong.Line(label), text.Dim.Line(" "+does)) }
	always := text.Join(text.Spaces(2), hint("?", "keys"), text.Spaces(2), hint("q", "quit"))
	bindings := slices.Concat(e.panes[e.focus].keys(), e.keys())
	if e.help != nil {
		bindings = e.help.keys()
	}
	var hints []text.Line
	for _, b := range bindings {
		if b.short != "" {
			hints = append(hints, hint(b.label, b.short))
		}
	}
	room := e.screen.Width - always.Width()
	return text.Join(text.Flow(room, text.Spaces(2), hints)[0].PadRight(room), always)
}

// helpPage lists every key.
func (e *Explorer) helpPage(screen viz.Screen) text.Page {
	section := func(title string, bindings []binding) text.Page {
		page := text.Lines(text.Accent.Line(title))
		for _, b := range bindings {
			if b.label != "" {
				page = append(page, text.Row{Line: text.Join(text.Strong.Line(b.label).PadRight(7),
					text.Normal.Line(b.help))})
			}
		}
		return page
	}
	sections := []text.Page{section("Chip", e.chip.keys()), section("Everywhere", e.keys())}
	for _, p := range e.panes[1:] {
		sections = append(sections, section(p.name(), p.keys()))
	}
	mouse := text.Normal.Page("A click chooses a thing, and a drag moves the slider. The wheel zooms or scrolls.")
	sections = append(sections, append(text.Lines(text.Accent.Line("Mouse")), mouse.Wrapped(screen.Width)...))
	return e.help.scrolled(slices.Concat(sections...), screen.Height)
}

// question is some text that is being typed in the footer.
type question struct {
	label, typed string
	submit       func(answer string)
}

func (e *Explorer) answer(key string) {
	q := e.question
	switch key {
	case "enter":
		e.question = nil
		q.submit(strings.TrimSpace(q.typed))
	case "esc":
		e.question = nil
	case "backspace":
		_, size := utf8.DecodeLastRuneInString(q.typed)
		q.typed = q.typed[:len(q.typed)-size]
	case "space":
		e.Paste(" ")
	default:
		if utf8.RuneCountInString(key) == 1 {
			e.Paste(key)
		}
	}
}

// Paste adds to what is being typed, if anything is.
func (e *Explorer) Paste(typed string) {
	if e.question != nil {
		e.question.typed += typed
	}
}

func (e *Explorer) askForTile() {
	e.question = &question{label: fmt.Sprintf("Go to tile (0 to %d): ", e.target.Tiles-1), submit: func(answer string) {
		tile, err := strconv.Atoi(strings.ReplaceAll(answer, ",", ""))
		if err != nil || tile < 0 || tile >= e.target.Tiles {
			e.notice = fmt.Sprintf("There is no tile %q: they are numbered 0 to %d.", answer, e.target.Tiles-1)
			return
		}
		e.chooseTile(tile)
	}}
}

func (e *Explorer) askForSearch() {
	e.question = &question{label: "Search for a scope, an op or a line: ", submit: func(answer string) {
		e.program.words = strings.Fields(answer)
		e.findNext()
	}}
}

func (e *Explorer) findNext() {
	if len(e.program.words) == 0 {
		return
	}
	if e.program.findNext() {
		e.focus = slices.Index(e.panes, pane(e.program))
	} else {
		e.notice = fmt.Sprintf("No superstep matches %q.", strings.Join(e.program.words, " "))
	}
}
