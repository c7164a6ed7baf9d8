package repl

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frepl/repl/journal"
)

// recordedUser has a journal and a state folder in the working directory.
func recordedUser(t *testing.T) user {
	return newUser(t, Options{Journal: journal.New("state", "here", true), StateDir: "state"})
}

// resumed is the last session again, and what it said on coming back.
func resumed(t *testing.T) (user, string) {
	t.Helper()
	u := recordedUser(t)
	var said strings.Builder
	if err := u.Resume(context.Background(), 0, Output{Stdout: &said, Stderr: &said}); err != nil {
		t.Fatal(err)
	}
	return u, said.String()
}

// warnings runs an input that must succeed, and returns its standard error.
func (u user) warnings(input string) string {
	u.t.Helper()
	var said strings.Builder
	if err := u.Execute(context.Background(), input, Output{Stdout: io.Discard, Stderr: &said}); err != nil {
		u.t.Fatalf("%s: %v", input, err)
	}
	return said.String()
}

func writeText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func expectIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func TestReplaySeesFilesAsTheCellFirstDid(t *testing.T) {
	for name, cells := range map[string][2]string{
		"checkpoint": {`fr.checkpoint.load("a.safetensors")`, `fr.checkpoint.save("a.safetensors")`},
		"array":      {`v.write(fr.io.load("a.npy"))`, `fr.io.save("./a.npy", v)`},
		"module":     {`v.write(require("./a.json"))`, `fr.io.writeText("a.json", "" + v.item())`},
		"absent":     {`try { v.write(+fr.io.readText("b")) } catch {}`, `fr.io.writeText("b", "" + v.item())`},
		"one cell": {
			`for (const n of [0.5, 1]) { v.write(+fr.io.readText("a.json")); ` +
				`fr.io.writeText("a.json", "" + n * 1) }; v *= 2`,
			`fr.io.writeText("a.json", "7")`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			newUser(t, Options{}).enter(declareV, `fr.checkpoint.save("a.safetensors"); fr.io.save("a.npy", v)`)
			writeText(t, "a.json", "1")
			u := recordedUser(t)
			u.enter(declareV, cells[0], "v += 100", cells[1], "1", "2")
			for _, replay := range []string{":undo\n:undo", ":edit 2 0; " + cells[0], ":undo", ":whatif --threads 1"} {
				if said := u.warnings(replay); strings.Contains(said, "changed") {
					t.Errorf("%s says %s", replay, said)
				}
				u.expect("v.item()", "101")
				u.enter(":undo")
			}
			for range 2 {
				again, _ := resumed(t)
				again.expect("v.item()", "101")
			}
		})
	}
}

func TestRerunCellReadsWhatTheEditWrote(t *testing.T) {
	t.Chdir(t.TempDir())
	u := newUser(t, Options{})
	u.enter(`fr.io.writeText("a", "old")`, `const a = fr.io.readText("a")`, `:edit 1 fr.io.writeText("a", "new")`)
	u.expect("a", "new")
	u.enter(":undo", ":undo")
	u.expect(`a + " " + fr.io.readText("a")`, "old new")
}

func TestReplaySaysThatSomeoneElseChangedAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "a", "first")
	u := recordedUser(t)
	u.enter(`const a = fr.io.readText("a")`, `fr.io.writeText("a", "ours")`, "1", "2", ":undo")
	writeText(t, "a", "theirs")
	const warning = "a has changed since cell 1 first read it"
	_, said := resumed(t)
	expectIn(t, said, warning)
	expectIn(t, u.warnings(":undo"), warning)
	u.expect("a", "theirs")
}

func TestUndoTakesBackEachKindOfChangeAndRedoMakesItAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "more.js", "// %%\nlog.push('c')\n// %% [markdown]\n// prose\n// %%\nlog.push('d')")
	changes := []string{
		"const log = []", "log.push('a')", "log.push('b')", ":drop 2", ":edit 2 log.push('B')", ":note hello",
		":load more.js", ":edit n1 goodbye", ":drop n2 3", ":reset", "const log = [1]",
	}
	u := recordedUser(t)
	states := []string{u.enter(":cells")}
	for _, change := range changes {
		states = append(states, u.enter(change, ":cells"))
	}
	u, _ = resumed(t)
	for i := len(changes) - 1; i >= 0; i-- {
		if got := u.enter(":undo", ":cells"); got != states[i] {
			t.Fatalf("undoing %s gives:\n%s\nwant:\n%s", changes[i], got, states[i])
		}
	}
	u.refuse(":undo", "no cell to undo")
	u, _ = resumed(t)
	for i, change := range changes[:7] {
		if got := u.enter(":redo", ":cells"); got != states[i+1] {
			t.Fatalf("redoing %s gives:\n%s\nwant:\n%s", change, got, states[i+1])
		}
	}
	u.expect("log.join('')", "Bcd")
	u.refuse(":redo", "nothing to redo")
}

func TestUndoOfALoadBringsBackTheMachine(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "a.js", "// frepl notebook 1 --target=mk1\n// %%\n1")
	u := newUser(t, Options{})
	u.enter(":load a.js", ":undo")
	u.expect("fr.target.name", "mk2")
}

func TestSaveReplacesOnlyWhatCannotBeLost(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "mine.js", "console.log(1)")
	writeText(t, "index.html", "<p>mine")
	u := recordedUser(t)
	u.refuse("1\n:save mine.js", ":save! mine.js")
	u.refuse(":export index.html", ":export! index.html")
	u.enter(":export page.html", ":export page.html", ":load mine.js", ":save mine.js", "2", ":save mine.js")

	saved := textOf(t, "mine.js")
	other := recordedUser(t)
	other.refuse(":save mine.js", "no cells")
	newUser(t, Options{}).refuse("3\n:save mine.js", "already exists") // it has nowhere to keep the old text
	expectIn(t, other.enter("3", ":save mine.js"), "The old file is kept as")
	if copies, _ := filepath.Glob("state/replaced/*mine.js"); len(copies) != 2 ||
		textOf(t, copies[0]) != "console.log(1)" || textOf(t, copies[1]) != saved {
		t.Errorf("the copies are %q", copies)
	}

	writeText(t, "mine.js", "// edited elsewhere")
	u.refuse(":save mine.js", "has changed")
	u.enter(":save! mine.js")
	if textOf(t, "mine.js") != saved {
		t.Error(":save! did not replace the file")
	}
}

func TestLoadAndSaveKeepAllOfANotebook(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "lib.js", "const two = 2")
	const book = `#!/usr/bin/env frepl
// frepl notebook 1 --target=mk2 --tiles=4
// My notes

// %% [markdown]
// # Homework

// %% the data tags=["setup"]
const y = fr.ones([4])
:tiles y
// and then
const z = y + 1

// %%
// only a comment

// %%
:load lib.js

// %%
%time z * two

// %%
%whos

// %%
:mark before
`
	writeText(t, "book.js", book)
	for _, through := range []string{"book.js", "book.ipynb", "book.md"} {
		newUser(t, Options{}).enter(":load book.js", ":mem", ":save "+through)
		newUser(t, Options{}).enter(":load "+through, ":save! again.js")
		want := book
		if through != "book.js" { // only a script has room above its first cell
			want = strings.Replace(book, "// My notes", "\n// %%\n// My notes", 1)
		}
		if got := textOf(t, "again.js"); got != want {
			t.Errorf("through %s it is:\n%s", through, got)
		}
	}
}

func TestSavedCommandsGiveTheSameCellsAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "lib.js", "let n = 1")
	writeText(t, "a.js",
		"// %%\n:load lib.js\nn += 10\nconst t = fr.ones([1])\n:edit 2 n += 20\n// %%\nconst u = "+
			"fr.ones([2])\n:tiles u")
	u := newUser(t, Options{})
	u.enter(":load a.js", ":edit 1 let n = 2")
	expectIn(t, u.warnings(":drop 3"), ":tiles u now fails")
	u.enter(":save a.js")
	expectIn(t, textOf(t, "a.js"), "// :load lib.js", "// :edit 2", "// :tiles u")
	again := newUser(t, Options{})
	again.enter(":load a.js")
	again.expect("n", "22")
}

func TestTypeScriptNotebookRunsAndKeepsItsTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "a.ipynb", `{"nbformat": 4, "metadata": {"kernelspec": {"language": "typescript", "name": "ts"}},
		"cells": [{"cell_type": "code", "source": "%%time\nconst n: number = 6"}]}`)
	u := newUser(t, Options{})
	u.enter(":load a.ipynb", ":save a.ipynb")
	u.expect("n * 7", "42")
	expectIn(t, textOf(t, "a.ipynb"), "%%time", "n: number", `"typescript"`)
}

func TestExportKeepsEveryPictureAndWarning(t *testing.T) {
	t.Chdir(t.TempDir())
	u := recordedUser(t)
	u.enter(":target", "const a = fr.ones([8])", "console.warn('care' + 'ful')", "const b = a * 2", ":whatif --tiles 2")
	for n := range 20 {
		u.enter(":plot b + " + strings.Repeat("1", n+1))
	}
	u.enter(":tiles b", ":note <script>*prose*", ":edit 1 const a = fr.ones([77])")
	u, _ = resumed(t)
	expectIn(t, u.warnings(":export a.html"), "1 output from before a change")
	page := textOf(t, "a.html")
	expectIn(t, page, ":target", "careful", ":whatif", "&lt;script&gt;<em>prose</em>")
	_, tiles, _ := strings.Cut(page, ":tiles b")
	tiles, _, _ = strings.Cut(tiles, "prose")
	expectIn(t, tiles, "[77]")
	if got := strings.Count(page, ":plot b"); got != 20 {
		t.Errorf("it has %d plots", got)
	}
}

func TestExportKeepsTextAsText(t *testing.T) {
	t.Chdir(t.TempDir())
	const hostile = "</pre><script>"
	writeText(t, "a.js", "// %% "+hostile+"\n'"+hostile+"'\n// %% [raw]\n// "+hostile+"\n// %% [markdown]\n// "+hostile)
	newUser(t, Options{}).enter(":load a.js", ":export a.html")
	if page := textOf(t, "a.html"); strings.Contains(page, "<script") ||
		strings.Count(page, "&lt;/pre&gt;&lt;script&gt;") != 5 {
		t.Error(page)
	}
}
