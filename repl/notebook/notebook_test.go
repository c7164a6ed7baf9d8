package notebook

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"frepl/core"
	"frepl/ipu/profile"
	"frepl/viz/text"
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

func fileWith(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func texts(book Book) (all []string) {
	for _, cell := range book.Cells {
		if !strings.HasPrefix(cell.Text, "// frepl notebook") {
			all = append(all, cell.Text)
		}
	}
	return all
}

func sample() Book {
	return Book{
		Flags: []string{"--target=mk1", "--tiles=4"},
		Cells: []Cell{{Text: "const text = `one\n// %%\n<two>`"}, {Text: "text.length", Output: text.Normal.Page("15")}},
	}
}

// The samples are frozen: files like them are on users' disks.
func TestFormat1(t *testing.T) {
	for _, path := range []string{"testdata/format1.js", "testdata/format1.ipynb"} {
		if book := must(Read(path)); !slices.Equal(texts(book), texts(sample())) || !slices.Equal(book.Flags, sample().Flags) {
			t.Errorf("%s reads as %+v", path, book)
		}
		if text := written(t, sample(), path); text != string(must(os.ReadFile(path))) {
			t.Errorf("%s is now written as:\n%s", path, text)
		}
	}
}

func TestFormat1KeepsTheFolderOfACellsImports(t *testing.T) {
	book := Book{Flags: sample().Flags, Cells: []Cell{{Text: `require("./size.json")`, Dir: filepath.Join("my", "lib é")}}}
	for _, path := range []string{"testdata/format1-dir.js", "testdata/format1-dir.ipynb"} {
		cells := must(Read(path)).Cells
		if got := cells[len(cells)-1]; got.Text != book.Cells[0].Text || got.Dir != book.Cells[0].Dir {
			t.Errorf("%s reads as %+v", path, got)
		}
		if text := written(t, book, path); text != string(must(os.ReadFile(path))) {
			t.Errorf("%s is now written as:\n%s", path, text)
		}
	}
}

func TestScriptCellsKnowTheirLines(t *testing.T) {
	book := must(Read(fileWith(t, "a.js", "\ufeffa\r\n// %% title\r\nb\r\nf(\r\n// %%\r\n)\r\n// %%\r\nc")))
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
	got := texts(must(Read(fileWith(t, "a.js", written(t, book, "a.js")))))
	want := []string{"f()\n // %%\nfunction f() {}", "// This cell was interrupted.\n// for (;;) {\n// }"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestJupyterFromElsewhere(t *testing.T) {
	book := must(Read(fileWith(t, "a.ipynb", `{"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "# Title"},
		{"cell_type": "code", "source": "1\n+ 2", "execution_count": null, "outputs": [{"data": {}}]}]}`)))
	if !slices.Equal(texts(book), []string{"1\n+ 2"}) {
		t.Errorf("got %q", texts(book))
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"new.js", "// frepl notebook 2\n// %%\n1", "format 2"},
		{"new.ipynb", `{"nbformat": 4, "metadata": {"frepl": {"format": 7}}}`, "format 7"},
		{"old.ipynb", `{"nbformat": 3}`, "nbformat 3"},
		{"cut.ipynb", `{"cells": [`, "not a Jupyter notebook"},
		{"snake.ipynb", `{"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}}`, "in python"},
	} {
		if _, err := Read(fileWith(t, c[0], c[1])); err == nil || !strings.Contains(err.Error(), c[0]) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[2])
		}
	}
}

func TestPageKeepsTextAsText(t *testing.T) {
	const hostile = "</pre><script>"
	book := Book{Cells: []Cell{{Text: hostile, Output: text.Verbatim(hostile), Views: []View{{hostile, text.Verbatim(hostile)}}}}}
	var page strings.Builder
	check(t, book.WritePage(&page, hostile, nil))
	if strings.Contains(page.String(), "<script") || !strings.Contains(page.String(), "&lt;/pre&gt;&lt;script&gt;") {
		t.Error(page.String())
	}
}

func journalSample() Session {
	return Session{Args: []string{"a b"}, Book: Book{Flags: sample().Flags, Cells: []Cell{
		{Text: "const n = 1\n", File: "lib/start.js", Line: 1, Dir: "lib", Script: true},
		{Text: "for (;;);", Interrupted: true},
		{Text: "n < 2"},
	}}}
}

func TestJournalFormat1(t *testing.T) {
	const path = "testdata/format1.jsonl"
	if got := must(readJournal(path)); !reflect.DeepEqual(got, journalSample()) {
		t.Errorf("it reads as %+v", got)
	}
	journal, session := NewJournal(t.TempDir(), "/home"), journalSample()
	for n := range session.Cells {
		session.Cells = journalSample().Cells[:n+1]
		check(t, journal.Append(session))
	}
	if text := string(must(os.ReadFile(journal.path))); text != string(must(os.ReadFile(path))) {
		t.Errorf("it is now written as:\n%s", text)
	}
}

func TestJournalFormat1WithItsOptionalFields(t *testing.T) {
	const path = "testdata/format1-optional.jsonl"
	session := must(readJournal(path))
	if marked := must(profile.Parse(path, string(session.Marks["before"]))); !slices.Equal(marked.Memory.Peak, []int{5788, 3868}) {
		t.Errorf("the mark reads as %+v", marked)
	}
	want := []Cell{
		{Text: "const n: number = 1", TypeScript: true},
		{Text: "fr.ones([2]); for (;;);", Interrupted: true, Stop: &Stop{Moment: core.Moment{Events: 2}, Rough: true}},
	}
	if !reflect.DeepEqual(session.Cells, want) {
		t.Errorf("the cells read as %+v", session.Cells)
	}
	journal := NewJournal(t.TempDir(), "/home")
	check(t, journal.Save(session))
	if text := string(must(os.ReadFile(journal.path))); text != string(must(os.ReadFile(path))) {
		t.Errorf("it is now written as:\n%s", text)
	}
}

func TestJournalCutAnywhereKeepsItsWholeCells(t *testing.T) {
	text := string(must(os.ReadFile("testdata/format1.jsonl")))
	path := filepath.Join(t.TempDir(), "cut")
	for end := strings.Index(text, "\n") + 1; end <= len(text); end++ {
		check(t, os.WriteFile(path, []byte(text[:end]), 0o600))
		if got, want := len(must(readJournal(path)).Cells), strings.Count(text[:end], "\n")-1; got != want {
			t.Fatalf("cut at byte %d: %d cells, want %d", end, got, want)
		}
	}
}

func TestLastJournalOfTheFolder(t *testing.T) {
	state := t.TempDir()
	save := func(folder, code string) {
		check(t, NewJournal(state, folder).Save(Session{Book: Book{Cells: []Cell{{Text: code}}}}))
	}
	for range journalsKept + 2 {
		save("/here", "older")
	}
	save("/here", "last")
	save("/there", "elsewhere")
	here := NewJournal(state, "/here")
	last, _, err := here.Last()
	if err != nil || last.Cells[0].Text != "last" || len(here.newestFirst()) != journalsKept {
		t.Errorf("got %+v, %v, and %d journals", last, err, len(here.newestFirst()))
	}
	if _, _, err := NewJournal(state, "/nowhere").Last(); err == nil {
		t.Error("a folder without a session has one to resume")
	}
}

func TestScriptsAsEditorsLeaveThem(t *testing.T) {
	const clean = "// frepl notebook 1 --tiles=4\n// %%\nconst a = 1\n// %%\na\n"
	for _, text := range []string{
		strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "// %%", "//%%"),
		"\n" + clean, "#!/usr/bin/env frepl\n" + clean, "/* A licence\n   of two lines */\n" + clean,
	} {
		book, err := parseScript("a.js", text)
		if err != nil || strings.Join(book.Flags, " ") != "--tiles=4" || len(book.Cells) != 3 || book.Cells[1].Text != "const a = 1" {
			t.Errorf("%q: got %+v, %v", text, book, err)
		}
	}
	if book, _ := parseScript("a.js", "const quoted = `\n"+clean+"`"); book.Flags != nil {
		t.Errorf("a header inside a template gave the flags %q", book.Flags)
	}
}
