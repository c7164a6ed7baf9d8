package repl

import (
	"os"
	"testing"
)

func TestReportReplacesOnlyAReport(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("index.html", []byte("<!doctype html><p>mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	u := newUser(t, Options{})
	u.enter(":report empty.html", `const w = fr.variable("w", {shape: [512, 512]})`)
	u.enter("fr.mapping.setDefault(fr.mapping.oneTile(2), [w])", ":report a.html")
	expectIn(t, textOf(t, "a.html"), "<title>a · frepl report", "The layout chosen at [2]:1 piles", "oneTile(2)")
	u.refuse(":report a.js", "end the name in .html")
	u.refuse(":report index.html", ":report! index.html")
	newUser(t, Options{}).enter(":report a.html", ":report! index.html")
}
