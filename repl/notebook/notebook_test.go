package notebook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func written(t *testing.T, book Book, name string) string {
	var text strings.Builder
	check(t, must(book.Writer(name))(&text))
	return text.String()
}

func read(path string) (Book, error) { return Parse(path, string(must(os.ReadFile(path)))) }

func texts(book Book) (all []string) {
	for _, cell := range book.Cells {
		all = append(all, cell.Text)
	}
	return all
}

func sample() Book {
	return Book{
		Flags: []string{"--target=mk1", "--tiles=4"},
		Cells: []Cell{{Text: "const text = `one\n// %%\n<two>`"}, {Text: "text.length", Output: Output{{Text: "15\n"}}}},
	}
}

// The samples are frozen: files like them are on users' disks.
func TestFormat1(t *testing.T) {
	for _, path := range []string{"testdata/format1.js", "testdata/format1.ipynb", "testdata/format1.md"} {
		if book := must(read(path)); !slices.Equal(texts(book), texts(sample())) ||
			!slices.Equal(book.Flags, sample().Flags) {
			t.Errorf("%s reads as %+v", path, book)
		}
		if text := written(t, sample(), path); text != string(must(os.ReadFile(path))) {
			t.Errorf("%s is now written as:\n%s", path, text)
		}
	}
}

func TestFormat1KeepsTheFolderOfACellsImports(t *testing.T) {
	book := Book{
		Flags: sample().Flags, Cells: []Cell{{Text: `require("./size.json")`, Dir: filepath.Join("my", "lib é")}},
	}
	for _, path := range []string{"testdata/format1-dir.js", "testdata/format1-dir.ipynb"} {
		cells := must(read(path)).Cells
		if got := cells[len(cells)-1]; got.Text != book.Cells[0].Text || got.Dir != book.Cells[0].Dir {
			t.Errorf("%s reads as %+v", path, got)
		}
		if text := written(t, book, path); text != string(must(os.ReadFile(path))) {
			t.Errorf("%s is now written as:\n%s", path, text)
		}
	}
}

func TestScriptCellsKnowTheirLines(t *testing.T) {
	book := must(Parse("a.js", "a\r\n// %% title\r\nb\r\nf(\r\n// %%\r\n)\r\n// %%\r\nc"))
	var lines []int
	for _, cell := range book.Cells {
		lines = append(lines, cell.Line)
	}
	if !slices.Equal(lines, []int{1, 3, 8}) {
		t.Errorf("the cells start at lines %v", lines)
	}
}

func TestSavingKeepsEachCellWhole(t *testing.T) {
	book := Book{Cells: []Cell{{Text: "f()\n// %%\nfunction f() {}"}, {Text: "for (;;) {\n}", Interrupted: true}}}
	got := texts(must(Parse("a.js", written(t, book, "a.js"))))
	want := []string{"f()\n // %%\nfunction f() {}", "// This cell was interrupted.\n// for (;;) {\n// }"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestJupyterFromElsewhere(t *testing.T) {
	book := must(Parse("a.ipynb", `{"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "# Title"},
		{"cell_type": "code", "source": "1\n+ 2", "execution_count": null, "outputs": [{"data": {}}]}]}`))
	if !slices.Equal(texts(book), []string{"# Title", "1\n+ 2"}) || book.Cells[0].Kind != Markdown || book.Stamped {
		t.Errorf("got %+v", book)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"new.js", "// frepl notebook 2\n// %%\n1", "format 2"},
		{"new.ipynb", `{"nbformat": 4, "metadata": {"frepl": {"format": 7}}}`, "format 7"},
		{"new.md", "<!-- frepl notebook 3 -->", "format 3"},
		{"old.ipynb", `{"nbformat": 3}`, "nbformat 3"},
		{"cut.ipynb", `{"cells": [`, "not a Jupyter notebook"},
		{"snake.ipynb", `{"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}}`, "in python"},
	} {
		if _, err := Parse(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[0]) ||
			!strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[2])
		}
	}
}

func TestScriptsAsEditorsLeaveThem(t *testing.T) {
	const clean = "// frepl notebook 1 --tiles=4\n// %%\nconst a = 1\n// %%\na\n"
	for _, text := range []string{
		strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "// %%", "//%%"),
		"\n" + clean, "#!/usr/bin/env frepl\n" + clean, "/* A licence\n   of two lines */\n" + clean,
	} {
		book, err := parseScript("a.js", text)
		if err != nil || strings.Join(book.Flags, " ") != "--tiles=4" ||
			!slices.Equal(texts(book)[len(book.Cells)-2:], []string{"const a = 1", "a"}) {
			t.Errorf("%q: got %+v, %v", text, book, err)
		}
	}
	if book, _ := parseScript("a.js", "const quoted = `\n"+clean+"`"); book.Flags != nil {
		t.Errorf("a header inside a template gave the flags %q", book.Flags)
	}
}
