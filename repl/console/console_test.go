package console

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"frepl/repl"
)

func TestKeysAndPastes(t *testing.T) {
	const pasted = "a\n\tb ~ 重 \a\x1b[2J\n"
	typed := "重\x1b[1;5D\x1b[15;2~\x00\x1b\x1bOA" + pasteStart + strings.ReplaceAll(pasted, "\n", "\r") + pasteEnd +
		"\x1b\r"
	in := bufio.NewReader(iotest.OneByteReader(strings.NewReader(typed)))
	for _, want := range []key{{text: "重"}, {name: "word left"}, {name: "up"}, {"paste", pasted}, {name: "alt-enter"}} {
		if got, err := readKey(in); got != want || err != nil {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestHistoryKeepsLinesAndIsTrimmed(t *testing.T) {
	h := historyIn(t.TempDir() + "/new")
	var entries []string
	for i := range 2*historyKept + 1 {
		entries = append(entries, fmt.Sprintf("f(%d,\n\t'a')", i))
		if err := h.add(entries[i]); err != nil {
			t.Fatal(err)
		}
	}
	if got := h.load(); !slices.Equal(got, entries[historyKept+1:]) {
		t.Errorf("%d entries, from %q", len(got), got[0])
	}
	if text, _ := os.ReadFile(string(h)); strings.Count(string(text), "\n") != historyKept {
		t.Error("the file was not trimmed")
	}
}

func TestHistoryFormat1(t *testing.T) {
	if got := historyIn("testdata").load(); !slices.Equal(got, []string{":mem", "f(1,\n\t\"a\")"}) {
		t.Errorf("got %q", got)
	}
}

func TestProgressBar(t *testing.T) {
	var bar progressBar
	start := time.Now()
	for _, c := range []struct {
		millis, done, total int
		want                string
	}{
		{500, 500, 10000, ""},
		{2500, 2500, 10000, "██████░░░░░░░░░░░░░░░░░░ 2,500/10,000 · 1,000/s · 8s left"},
		{3000, 0, 0, "running for 3s · Ctrl-C stops it"},
		{4000, 1, 4, "running for 4s · Ctrl-C stops it"},
		{6000, 2, 4, "████████████░░░░░░░░░░░░ 2/4 · 0.5/s · 4s left"},
	} {
		now := start.Add(time.Duration(c.millis) * time.Millisecond)
		if got := bar.text(repl.Progress{Started: start, Done: c.done, Total: c.total}, now, 79); got != c.want {
			t.Errorf("at %d ms: got %q, want %q", c.millis, got, c.want)
		}
	}
}

func TestOutputErasesTheStatusLine(t *testing.T) {
	var screen strings.Builder
	status := statusLine{terminal: &screen}
	status.set("bar")
	fmt.Fprintln(status.above(&screen), "one")
	fmt.Fprintln(status.above(&screen), "two")
	if want := eraseLine + "bar" + eraseLine + "one\ntwo\n"; screen.String() != want {
		t.Errorf("got %q", screen.String())
	}
}

func TestCandidatesFitTheScreen(t *testing.T) {
	for _, count := range []int{2, 150, 5000} {
		words := slices.Repeat([]string{"short"}, count)
		words[0] = "aVeryMuchLongerNameThanAllTheOthers"
		rows := strings.Split(strings.TrimSuffix(listWords(words, 80, 22), "\n"), "\n")
		if len(rows) > 22 || slices.ContainsFunc(rows, func(row string) bool { return len(row) > 80 }) {
			t.Errorf("%d words take:\n%s", count, strings.Join(rows, "\n"))
		}
	}
}
