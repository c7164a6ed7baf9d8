package notebook

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
)

func ofEveryKind() Book {
	with := func(key, value string) map[string]json.RawMessage {
		return map[string]json.RawMessage{key: json.RawMessage(value)}
	}
	return Book{Flags: []string{"--target=mk2"}, Cells: []Cell{
		{Kind: Properties, Heading: Heading{Metadata: with("due date", `{"week":3}`)}},
		{Kind: Markdown, Text: "# Homework\n\nCentre the **rows**:\n\n    x - mean"},
		{Kind: Markdown, Text: "%% is no marker, nor \\%%\n\\%% this"},
		{
			Text:    "const y = fr.ones([4])\n:tiles y",
			Heading: Heading{Title: "the data", Metadata: with("tags", `["set up"]`)},
		},
		{Kind: Markdown, Text: "Not run:\n\n```js\nnope()\n```", Heading: Heading{Title: "odd [markdown] n=1"}},
		{
			Kind: Markdown, Text: "![](attachment:a)",
			Heading: Heading{Metadata: with("attachments", `{"a":{"image/png":"AA=="}}`)},
		},
		{Kind: Raw, Text: "\\newpage"},
		{Text: "const fence = \"\\\n```\""},
	}}
}

// contents is all that a file must keep of each cell.
func contents(book Book) (all []string) {
	for _, cell := range book.Cells {
		all = append(all, fmt.Sprintf("%s %q %s %q", cell.Kind, cell.Title, toJSON(cell.Metadata), cell.Text))
	}
	return all
}

// The samples are frozen: files like them are on users' disks.
func TestEveryFormatKeepsEveryKindOfCell(t *testing.T) {
	for _, path := range []string{
		"testdata/format1-kinds.js", "testdata/format1-kinds.ipynb", "testdata/format1-kinds.md",
	} {
		text := written(t, ofEveryKind(), path)
		if text != string(must(os.ReadFile(path))) {
			t.Errorf("%s is now written as:\n%s", path, text)
		}
		if got, want := contents(must(read(path))), contents(ofEveryKind()); !slices.Equal(got, want) {
			t.Errorf("%s reads as\n%q, want\n%q", path, got, want)
		}
	}
}

func TestProseAsPeopleWriteIt(t *testing.T) {
	want := contents(Book{Cells: []Cell{{Kind: Markdown, Text: "# One\n\ntwo"}, {Text: "f()"}}})
	for name, texts := range map[string][]string{
		"a.js": {
			"// %% [markdown]\n// # One\n//\n// two\n\n// %%\nf()\n",
			"//%% [MD]\r\n//# One\r\n\r\n//two\r\n//%%\r\nf()",
			"// %% [markdown]\n/*\n# One\n\ntwo\n*/\n// %%\nf()",
			"// %% [markdown]\n// # One\n//\n// two\nf()",
		},
		"a.md": {
			"# One\n\ntwo\n```js\nf()\n```\n",
			"# One\r\n\r\ntwo\r\n\r\n~~~~ JavaScript\r\nf()\r\n~~~~",
			"# One\n\ntwo\n\n  ```js\n  f()\n",
		},
	} {
		for _, text := range texts {
			if got := contents(must(Parse(name, text))); !slices.Equal(got, want) {
				t.Errorf("%q reads as %q", text, got)
			}
		}
	}
}

func TestOnlyJavaScriptBlocksRunAndTheyKnowTheirLines(t *testing.T) {
	const text = "```sh\nls\n```\n> ```js\n> quoted\n> ```\n\n1. Do:\n   ```js\n   listed\n   " +
		"```\n\n````\n```js\nshown\n```\n````\n```ts\ntyped\n```"
	var got []string
	for _, cell := range must(Parse("a.md", text)).Cells {
		if cell.Kind == Code {
			got = append(got, fmt.Sprint(cell.Text, " ", cell.Line, cell.TypeScript))
		}
	}
	if want := []string{"listed 10 false", "typed 19 true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCellsMayHoldTheLinesOfARegion(t *testing.T) {
	const lines = "<!-- %% [raw] -->\nx\n<!-- %% end -->\n\\<!-- %%"
	book := Book{Cells: []Cell{{Kind: Markdown, Text: lines}, {Kind: Raw, Text: lines}, {Text: "`\n" + lines + "`"}}}
	if got := contents(must(Parse("a.md", written(t, book, "a.md")))); !slices.Equal(got, contents(book)) {
		t.Errorf("got %q", got)
	}
}

func TestANotebookKeepsItsOwnTitle(t *testing.T) {
	book := must(Parse("a.ipynb", `{"nbformat": 4, "metadata": {"title": "Week 1"}, "cells": []}`))
	for _, path := range []string{"a.js", "a.md"} {
		again := must(Parse("a.ipynb", written(t, must(Parse(path, written(t, book, path))), "a.ipynb")))
		if got := contents(again); !slices.Equal(got, []string{`properties "" {"title":"Week 1"} ""`}) {
			t.Errorf("by way of %s: %q", path, got)
		}
	}
}

func TestFrontMatterStaysAtTheTop(t *testing.T) {
	const path = "testdata/format1-front.md"
	book := must(read(path))
	want := contents(Book{Cells: []Cell{{Kind: Markdown, Text: "---\ntitle: Week 1\n---\n\n# One"}, {Text: "f()"}}})
	if got := contents(book); !slices.Equal(got, want) || len(book.Flags) != 1 || book.Cells[1].Line != 9 {
		t.Errorf("got %q, in %+v", got, book)
	}
	if text := written(t, book, path); text != string(must(os.ReadFile(path))) {
		t.Errorf("it is now written as:\n%s", text)
	}
}

func TestTypeScriptWithoutTypesKeepsItsComments(t *testing.T) {
	for text, want := range map[string]string{"// why\nf(1) // how": "// why\nf(1) // how", "f<T>(1)": "f(1);"} {
		saved := must(Parse("a.js", written(t, must(Parse("a.ts", "// %%\n"+text)), "a.js")))
		if got := saved.Cells[0].Text; got != want {
			t.Errorf("%q is saved as %q", text, got)
		}
	}
}
