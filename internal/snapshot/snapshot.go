// Package snapshot compares what tests make with files in the repository, and rewrites those files under -update.
package snapshot

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the expected outputs")

// Updating reports whether the files are being rewritten.
func Updating() bool { return *update }

// Check fails at the first line where the file differs from now.
func Check(t *testing.T, path, now string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(now), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	want, got := strings.Split(Read(t, path)+"(the end)", "\n"), strings.Split(now+"(the end)", "\n")
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Fatalf("%s:%d differs (scripts/regenerate.sh rewrites it)\nwant:\n%s\ngot:\n%s", path, i+1,
				strings.Join(want[i:min(i+8, len(want))], "\n"), strings.Join(got[i:min(i+8, len(got))], "\n"))
		}
	}
}

// CheckGrows is Check for a list of names that may gain a line, but not lose one, even under -update.
func CheckGrows(t *testing.T, path string, names []string) {
	t.Helper()
	for name := range strings.Lines(Read(t, path)) {
		if name = strings.TrimSpace(name); !slices.Contains(names, name) {
			t.Fatalf("%s was released, and is gone", name)
		}
	}
	Check(t, path, strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "\n")+"\n")
}

// Read returns a file's text.
func Read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
