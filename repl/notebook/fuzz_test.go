package notebook

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frepl/jsbind/syntax"
)

func addSamples(f *testing.F, pattern string) {
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if paths == nil {
		f.Fatalf("there is no sample %s", pattern)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
}

func codeOf(b Book) (code []string) {
	for _, cell := range b.Cells {
		if text := strings.Join(strings.Fields(cell.Text), " "); text != "" &&
			!strings.HasPrefix(text, "// frepl notebook") {
			code = append(code, text)
		}
	}
	return code
}

// FuzzNotebook reads any text in each format. What is read must be the same once saved and read again.
func FuzzNotebook(f *testing.F) {
	addSamples(f, "*.js")
	addSamples(f, "*.md")
	addSamples(f, "*.ipynb")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.js", "a.ipynb", "a.md"} {
			book, err := Parse(name, text)
			if err != nil || slices.ContainsFunc(book.Cells, func(c Cell) bool { return syntax.Incomplete(c.Text) }) {
				continue // a cell that cannot run is never saved
			}
			var saved bytes.Buffer
			write, _ := book.Writer(name)
			if err := write(&saved); err != nil {
				t.Fatal(err)
			}
			if again, err := Parse(name, saved.String()); err != nil || !slices.Equal(codeOf(again), codeOf(book)) {
				t.Errorf("%s: %q became %q, %v", name, codeOf(book), codeOf(again), err)
			}
		}
	})
}
