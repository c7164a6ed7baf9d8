package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointDownTheLayers(t *testing.T) {
	below := map[string][]string{
		"cmd":       {"repl", "tutorials", "viz", "jsbind", "core", "ipu"},
		"scripts":   {"repl", "viz", "jsbind", "core", "ipu"},
		"repl":      {"docs", "tutorials", "viz", "jsbind", "core", "ipu"},
		"docs":      {},
		"tutorials": {},
		"viz":       {"ipu/profile"},
		"jsbind":    {"viz/text", "viz/units", "core/api", "core/host", "core/files", "ipu/dtype"},
		"core":      {"ipu"},
		"ipu":       {},
		"internal":  {"jsbind", "viz", "core", "ipu"},
	}
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}}|{{.Doc}}|{{join .Imports " "}}`, "frepl/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		parts := strings.Split(line, "|")
		from := strings.TrimPrefix(parts[0], "frepl/")
		layer, _, _ := strings.Cut(from, "/")
		if parts[1] == "" {
			t.Errorf("%s does not say what it is for", from)
		}
		for _, imported := range strings.Fields(parts[len(parts)-1]) {
			to, ours := strings.CutPrefix(imported, "frepl/")
			within := func(allowed string) bool { return to == allowed || strings.HasPrefix(to, allowed+"/") }
			if from == "repl/notebook" && ours && !within("internal") && !within("jsbind/syntax") {
				t.Errorf("%s is a file format, but imports %s", from, to)
			}
			if ours && !within(layer) && !within("internal") && !slices.ContainsFunc(below[layer], within) {
				t.Errorf("%s imports %s", from, to)
			}
		}
	}
}
