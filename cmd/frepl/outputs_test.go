package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frepl/internal/onnxtest"
)

// keptCopies is the texts of the replaced files that the state folder holds.
func (p project) keptCopies() (texts []string) {
	const folder = "state/frepl/replaced"
	copies, _ := os.ReadDir(filepath.Join(p.dir, folder))
	for _, kept := range copies {
		texts = append(texts, p.read(filepath.Join(folder, kept.Name())))
	}
	return texts
}

func (p project) write(name, content string) {
	p.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o600); err != nil {
		p.Fatal(err)
	}
}

func TestAnOutputNeverDestroysAnotherFile(t *testing.T) {
	for args, ending := range map[string]string{
		"--profile OUT one.js": ".json", "--trace OUT one.js": ".json", "report -o OUT one.js": ".html",
	} {
		p := project{t, t.TempDir()}
		to := func(name string) string { return "--tiles=2 " + strings.Replace(args, "OUT", name, 1) }
		p.write("one.js", "fr.ones([2]) * 2")
		p.write("model.onnx", "weights")
		p.write("mine"+ending, "my work")

		p.expect(to("model.onnx"), statusUsage, `model.onnx already exists`)
		p.expect(to("mine"+ending), 0, `is kept as`)
		p.expect(to("mine"+ending), 0, `^(Wrote .*\n)?$`) // now it is an earlier output
		if kept := p.keptCopies(); p.read("model.onnx") != "weights" || len(kept) != 1 || kept[0] != "my work" {
			t.Errorf("frepl %s keeps %q", args, kept)
		}
	}
}

func TestAPlanReplacesOnlyAPlan(t *testing.T) {
	p := project{t, t.TempDir()}
	model := onnxtest.Transformer{Layers: 1, Width: 4, Heads: 2, Length: 4, Vocabulary: 9}
	fitFolder{t, p.dir}.writeModel(model, &onnxtest.Graph{})
	p.write("one.js", "fr.pipeline([() => fr.ones([1]) * 2], {microBatches: 1}).run()")
	p.write("mine.js", "my work")
	p.expect("fit --tiles 2 -o mine.js one.js", statusFailed, `mine.js already exists`)
	p.expect("fit --tiles 2 -o plan.js one.js", 0, `Wrote plan.js`)
	p.expect("fit --tiles 2 -o plan.js model.onnx --dim batch=1", 0, `is kept as`)
	p.expect("fit --tiles 2 -o plan.js one.js", 0, `is kept as`)
	if p.read("mine.js") != "my work" || len(p.keptCopies()) != 2 {
		t.Errorf("mine.js holds %q, and there are %d copies", p.read("mine.js"), len(p.keptCopies()))
	}
}

func TestAHandoutKeepsWhatWasWrittenInTheLast(t *testing.T) {
	p := project{t, t.TempDir()}
	p.expect("tutorial new one.md", 0, `Wrote`)
	p.expect("tutorial handout one.md class", 0, `^Wrote`)
	p.expect("tutorial handout one.md class", 0, `^Wrote`)
	edited := p.read("class/one.md") + "\nDue on Monday.\n"
	p.write("class/one.md", edited)
	p.expect("tutorial handout --no-judges class/one.md class", statusFailed, `is the input`)
	p.expect("tutorial handout one.md class", 0, `is kept as`)
	if kept := p.keptCopies(); len(kept) != 1 || kept[0] != edited {
		t.Errorf("the copies are %q", kept)
	}
}
