package main

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALessonIsWrittenSolvedHandedInAndGraded(t *testing.T) {
	dir := t.TempDir()
	run := func(status int, stdin string, args ...string) string {
		t.Helper()
		cmd := frepl(t, dir, args...)
		var said strings.Builder
		cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &said
		out, _ := cmd.Output()
		if cmd.ProcessState.ExitCode() != status {
			t.Fatalf("%q ends with %v:\n%s%s", args, cmd.ProcessState, out, &said)
		}
		return string(out)
	}
	run(0, "", "tutorial", "new", "mine.md")
	run(statusFailed, "", "tutorial", "new", "mine.md")
	run(0, "", "tutorial", "check", "m*.md")
	run(statusFailed, "", "tutorial", "handout", "mine.md", ".")
	run(0, "", "tutorial", "handout", "mine.md", "class")
	run(0, ":t submit blank.json\n:t next\n:edit 2 const y = x.square().sum(1)\n:t check\n:t submit =good.json\n",
		"tutorial", "class")

	files := []string{"blank.json", "=good.json", "mine.md"}
	for name, code := range map[string]string{
		"wrong":   "const y = x.sum(1)",
		"slow":    "const y = (x * x).sum(1) + x.exp().sum(1) * 0",
		"throws":  `throw new Error("\x1b[2J")`,
		"endless": "for (;;);",
		"greedy":  "Array(4e5).fill('x'.repeat(1e4)).join()",
	} {
		cells := []string{`const x = fr.variable("x", {shape: [8, 64]})`, code}
		content, _ := json.Marshal(map[string]any{"freplAnswers": 1, "answers": map[string][]string{"squares": cells}})
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		files = append(files, name)
	}
	out := run(statusOverBudget, "",
		append([]string{"grade", "--timeout=2s", "--max-memory=32MB", "mine.md"}, files...)...)
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != len(files)+1 {
		t.Fatalf("%v:\n%s", err, out)
	}
	// Whether it is right, whether it solves the puzzle, and words of the note.
	want := map[string][3]string{
		"blank.json": {"0", "0", "no answer"}, "'=good.json": {"1", "1", ""},
		"mine.md": {"0", "0", "not a file from :t submit"},
		"wrong":   {"0", "0", "should be"}, "slow": {"1", "0", "over the budget"}, "throws": {"0", "0", `\x1b[2J`},
		"endless": {"0", "0", "longer than 2s"}, "greedy": {"0", "0", ""},
	}
	for _, row := range rows[1:] {
		right, solved, cycles, note := row[2], row[3], row[4], row[7]
		if w := want[row[0]]; right != w[0] || solved != w[1] || (cycles != "") != (right == "1") ||
			!strings.Contains(note, w[2]) {
			t.Errorf("got %q, want %q", row, w)
		}
	}
}
