package repl_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/snapshot"
	"frepl/jsbind"
)

const referenceHead = `# Reference

This page is generated from the declarations in the code, by ` + "`go test ./repl -update`" + `. At the prompt, ` + "`:help NAME`" + ` shows the same.
Every example is run by the tests. [guide.md](guide.md) has the rules that hold for all ops, and [notebook.md](notebook.md) the flags and cells.
An op whose first argument is a tensor is also a method: ` + "`fr.sum(t, 0)` is `t.sum(0)`" + `.
`

func declarations(t *testing.T) []jsbind.Help {
	engine, err := core.New(core.Config{Tiles: 1})
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(jsbind.New(jsbind.Options{Engine: engine}).Decls(), func(h jsbind.Help) bool { return h.Name == "" })
}

// owner is the namespace or class that a name belongs to.
func owner(name string) string {
	name = strings.Replace(name, "ipu.Switch.", "ipu.", 1)
	return cmp.Or(name[:max(0, strings.LastIndexByte(name, '.'))], "Globals")
}

func TestReferenceIsCurrent(t *testing.T) {
	groups := map[string][]jsbind.Help{}
	for _, help := range declarations(t) {
		groups[owner(help.Name)] = append(groups[owner(help.Name)], help)
	}
	rank := func(group string) int {
		return slices.IndexFunc([]string{"fr", "Tensor", "ipu", "Program", ""}, func(prefix string) bool { return strings.HasPrefix(group, prefix) })
	}
	code := func(text string) string { return "`" + strings.ReplaceAll(text, "|", `\|`) + "`" }
	checkFile(t, "../docs/reference.md", func(string) string {
		var page strings.Builder
		page.WriteString(referenceHead)
		for _, group := range slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) }) {
			fmt.Fprintf(&page, "\n## %s\n\n| Name | Meaning | Example |\n|---|---|---|\n", group)
			slices.SortFunc(groups[group], func(a, b jsbind.Help) int { return strings.Compare(a.Name, b.Name) })
			for _, help := range groups[group] {
				doc := strings.ReplaceAll(help.Doc, "|", `\|`)
				if len(help.Options) > 0 {
					doc += " Keys: `" + strings.Join(help.Options, "`, `") + "`."
				}
				fmt.Fprintf(&page, "| %s | %s | %s |\n", code(help.Signature), doc, code(help.Example))
			}
		}
		fmt.Fprintf(&page, "\n## Commands\n\n```\n%s```\n", strings.TrimPrefix(replayed(t, "flags: --width 120\n>>> :help all\n"), "flags: --width 120\n>>> :help all\n"))
		return page.String()
	})
}

// A name or an option that was released must never go. The list only grows: -update adds to it.
func TestReleasedNamesStay(t *testing.T) {
	var names []string
	for _, help := range declarations(t) {
		names = append(names, help.Name)
		for _, option := range help.Options {
			names = append(names, help.Name+" {"+option+"}")
		}
	}
	for line := range strings.Lines(replayed(t, "flags: --width 120\n>>> :help all\n")) {
		if words := strings.Fields(line); len(words) > 0 && strings.HasPrefix(words[0], ":") {
			names = append(names, words[0])
		}
	}
	snapshot.CheckGrows(t, "testdata/released-names.list", names)
}
