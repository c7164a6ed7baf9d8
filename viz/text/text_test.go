package text

import (
	"fmt"
	"strings"
	"testing"
)

func TestEscape(t *testing.T) {
	for given, want := range map[string]string{
		"wéight \"重み\"\n\tx": "wéight \"重み\"\n\tx",
		"\x1b[2J\x07\r":      `\x1b[2J\a\r`,
		"\u009b2J \u202eabc": `\u009b2J \u202eabc`,
		"\x9b2J":             "\ufffd2J",
	} {
		if got := Escape(given); got != want {
			t.Errorf("Escape(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestOnePageIsDrawnThreeWays(t *testing.T) {
	// In xterm's cube, 196 is pure red and 21 pure blue.
	style := Style{Color: 196, Background: 21, Bold: true}
	page := Concat(Normal.Page("a<"), style.Page("&"), style.Page("b"), Normal.Page("\x1b[2Jc"))
	if got, want := page.String(), `a<&b\x1b[2Jc`+"\n"; got != want {
		t.Errorf("plain: got %q, want %q", got, want)
	}
	if got, want := page.Render(true), "a<\x1b[1;38;5;196;48;5;21m&b\x1b[0m\\x1b[2Jc\n"; got != want {
		t.Errorf("terminal: got %q, want %q", got, want)
	}
	want := `>a&lt;<span style="color:#ff0000;background:#0000ff;font-weight:bold;">&amp;b</span>\x1b[2Jc` +
		"\n</pre>\n"
	if got := page.HTML(); !strings.HasSuffix(got, want) {
		t.Errorf("HTML: got %s", got)
	}
}

func TestAProgramsOwnCodesReachOnlyTheTerminal(t *testing.T) {
	const printed = "\x1b[31mred\x1b[0m\x1b[2J"
	page := Verbatim(printed)
	if page.Render(false) != printed+"\n" || !strings.Contains(page.HTML(), `>red\x1b[2J`) {
		t.Errorf("got %q and %q", page.Render(false), page.HTML())
	}
}

func TestWrap(t *testing.T) {
	code := Style{NoBreak: true}
	for want, line := range map[string]Line{
		"one two\nthree four\n":    Join(Normal.Line("one two th"), Strong.Line("ree four")),
		"use\n--no-run\n":          Normal.Line("use --no-run"),
		"it is\n(a + b).\n":        Join(Normal.Line("it is ("), code.Line("a + b"), Normal.Line(").")),
		"fr.nn.\nlayerNorm(\nx)\n": Normal.Line("fr.nn.layerNorm(x)"),
		"重重重重重\n重\n":               Normal.Line("重重重重重重"),
	} {
		if got := Lines(Wrap(line, 10)...).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRowsKeepTheirIDs(t *testing.T) {
	table, id := Table{Columns: []Column{{Title: "tile"}}}, ID{Kind: Tile, Number: 7}
	table.AddFor(id, Normal.Line("seven"))
	b := Builder{Width: 3}
	b.Append(table.Layout(10).Hanging(Spaces(1)))
	if page := b.Page(); page[0].ID != (ID{}) || page[1].ID != id {
		t.Errorf("got %#v", page)
	}
}

func TestRecorderJoinsPartsOfLinesAndStopsAtItsLimit(t *testing.T) {
	r := Recorder{Limit: 12}
	fmt.Fprint(&r, "a\nb")
	Strong.Page("c").Print(&r, true)
	fmt.Fprintln(&r, "far too much")
	fmt.Fprintln(&r, "d")
	if got, want := r.Page.Render(true), "a\nb\x1b[1mc\x1b[0m\n… the rest was not kept\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
