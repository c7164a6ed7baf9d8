package repl_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"frepl/internal/onnxtest"
	"frepl/internal/snapshot"
	"frepl/repl/transcript"
)

// checkFile compares a file with what replay makes of it, in a new working directory.
func checkFile(t *testing.T, path string, replay func(recorded string) string) {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	onnxtest.ChdirBesideSample(t)
	snapshot.Check(t, path, replay(snapshot.Read(t, path)))
}

func replayed(t *testing.T, recorded string) string {
	now, err := transcript.Replay(recorded)
	if err != nil {
		t.Fatal(err)
	}
	return now
}

func eachFile(t *testing.T, pattern string, check func(t *testing.T, path string)) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { check(t, path) })
	}
}

func TestTranscripts(t *testing.T) {
	eachFile(t, "testdata/*.txt", func(t *testing.T, path string) {
		checkFile(t, path, func(recorded string) string { return replayed(t, recorded) })
	})
}

// Each block in the manual that is fenced as "transcript" is a session of its own.
func TestTranscriptsInTheManual(t *testing.T) {
	const open, end = "```transcript\n", "```"
	block := regexp.MustCompile("(?s)" + open + ".*?" + end)
	for _, pages := range []string{"../docs/*.md", "../README.md"} {
		eachFile(t, pages, func(t *testing.T, path string) {
			checkFile(t, path, func(page string) string {
				return block.ReplaceAllStringFunc(page, func(fenced string) string {
					return open + replayed(t, fenced[len(open):len(fenced)-len(end)]) + end
				})
			})
		})
	}
}
