package journal

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"frepl/ipu/profile"
	"frepl/repl/notebook"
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

// The samples are frozen: files like them are on users' disks.
func TestFormat1(t *testing.T) {
	want := Session{Args: []string{"a b"}, Flags: []string{"--target=mk1", "--tiles=4"}, Cells: []notebook.Cell{
		{Text: "const n = 1\n", File: "lib/start.js", Line: 1, Dir: "lib", Script: true},
		{Text: "for (;;);", Interrupted: true},
		{Text: "n < 2"},
	}}
	if got := must(Read("testdata/format1.jsonl")); !reflect.DeepEqual(got, want) {
		t.Errorf("it reads as %+v", got)
	}
}

func TestFormat1WithItsOptionalFields(t *testing.T) {
	const path = "testdata/format1-optional.jsonl"
	session := must(Read(path))
	marked := must(profile.Parse(path, string(session.Marks["before"])))
	if !slices.Equal(marked.Memory.Peak, []int{5788, 3868}) {
		t.Errorf("the mark reads as %+v", marked)
	}
	want := []notebook.Cell{
		{Text: "const n: number = 1", TypeScript: true},
		{Text: "fr.ones([2]); for (;;);", Interrupted: true, Stop: &notebook.Stop{Events: 2, Rough: true}},
	}
	if !reflect.DeepEqual(session.Cells, want) {
		t.Errorf("the cells read as %+v", session.Cells)
	}
}

func format2Sample() Session {
	heading := notebook.Heading{
		Title: "data", ID: "a1", Preamble: true, Metadata: map[string]json.RawMessage{"tags": json.RawMessage(`["x"]`)},
	}
	return Session{
		Flags: []string{"--target=mk2"}, Args: []string{"a b"},
		State: State{
			Marks: map[string]json.RawMessage{"before": json.RawMessage(`{"format":1}`)},
			Wrote: map[string]string{"/home/w.npy": "9-2"},
			Changes: Changes{
				Undo: []Change{
					{Name: ":reset", Forgotten: true},
					{
						Name: ":drop 2", From: 1, End: 2, Cells: []notebook.Cell{{Text: "2"}},
						Flags: []string{"--target=mk1"},
					},
				},
				Redo: []Change{{Name: "cell 2", From: 4, End: 4, Cells: []notebook.Cell{{Text: "3"}}}},
			},
		},
		Cells: []notebook.Cell{
			{Kind: notebook.Markdown, Text: "# One", Heading: heading},
			{Text: `fr.io.load("w.npy")`, Prefix: "%time ", Reads: map[string][]notebook.Read{
				"/home/w.npy": {{Version: "absent"}, {From: 1, Version: "9-1"}},
			}},
			{Kind: notebook.Command, Text: ":load a.js", Joined: true, Loaded: notebook.FingerprintOf(nil)},
			{Kind: notebook.View, Text: ":advise", Costly: true, Outdated: true, Output: notebook.Output{
				{Text: "ok\n", Color: 35, Background: 16, Bold: true},
			}},
		},
	}
}

func TestFormat2(t *testing.T) {
	const path = "testdata/format2.jsonl"
	journal, session := New(t.TempDir(), "/home", false), format2Sample()
	session.Wrote = nil
	for n := range session.Cells {
		session.Cells = format2Sample().Cells[:n+1]
		check(t, journal.Append(session))
	}
	check(t, journal.AppendWrite(format2Sample(), "/home/w.npy"))
	if text := string(must(os.ReadFile(journal.path))); text != string(must(os.ReadFile(path))) {
		t.Errorf("it is now written as:\n%s", text)
	}
	if got := must(Read(path)); !reflect.DeepEqual(got, format2Sample()) {
		t.Errorf("it reads as %+v", got)
	}
}

func TestJournalCutAnywhereKeepsItsWholeCells(t *testing.T) {
	text := string(must(os.ReadFile("testdata/format2.jsonl")))
	path := filepath.Join(t.TempDir(), "cut")
	for end := strings.Index(text, `{"kind"`); end < len(text); end += 3 {
		check(t, os.WriteFile(path, []byte(text[:end]), 0o600))
		if got, want := len(must(Read(path)).Cells), strings.Count(text[:end], "\n")-2; got != want {
			t.Fatalf("cut at byte %d: %d cells, want %d", end, got, want)
		}
	}
}

func saved(t *testing.T, j *Journal, code string) {
	check(t, j.Save(Session{Cells: []notebook.Cell{{Text: code}}}))
}

func firstCell(j *Journal, number int) string {
	return must(Read(must(j.Find(number)).Path)).Cells[0].Text
}

func TestPipesNeitherHideNorEvictATypedSession(t *testing.T) {
	state := t.TempDir()
	here := New(state, "/here", true)
	saved(t, New(state, "/here", false), "piped first")
	if got := firstCell(here, 0); got != "piped first" {
		t.Errorf("with only a pipe to resume, got %q", got)
	}
	saved(t, New(state, "/here", true), "typed")
	saved(t, New(state, "/there", true), "elsewhere")
	for i := range journalsKept + 2 {
		saved(t, New(state, "/here", false), fmt.Sprint("piped ", i+3))
	}
	got := []string{firstCell(here, 0), firstCell(here, 2), firstCell(here, 14), fmt.Sprint(len(here.List()))}
	if want := []string{"typed", "typed", "piped 14", "11"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := New(state, "/nowhere", true).Find(0); err == nil {
		t.Error("a folder without a session has one to resume")
	}
}

func TestResumedSessionTakesItsOwnPlace(t *testing.T) {
	state := t.TempDir()
	saved(t, New(state, "/here", true), "other")
	first := New(state, "/here", true)
	saved(t, first, "first")
	resume := func(code string) {
		next := New(state, "/here", true)
		next.Continue(must(next.Find(2)))
		saved(t, next, code)
	}
	resume("second")
	if len(first.List()) != 2 || firstCell(first, 2) != "second" {
		t.Errorf("the list is %+v", first.List())
	}
	saved(t, first, "still open in another terminal")
	if len(first.List()) != 3 {
		t.Errorf("the list is %+v", first.List())
	}
	for range journalsKept + 2 {
		resume("again")
	}
	if got := firstCell(first, 1); got != "other" {
		t.Errorf("session 1 is %q", got)
	}
}

// FuzzJournal reads any text as a journal. What is read must be the same once saved and read again.
func FuzzJournal(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.jsonl")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		journal, path := New(t.TempDir(), "here", true), filepath.Join(t.TempDir(), "any")
		check(t, os.WriteFile(path, text, 0o600))
		if whole, err := Read(path); err == nil {
			check(t, journal.Save(whole))
			if again := must(Read(journal.path)); *notebook.FingerprintOf(again.Cells) != *notebook.FingerprintOf(whole.Cells) {
				t.Errorf("%+v became %+v", whole.Cells, again.Cells)
			}
		}
	})
}
