package core_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
	"frepl/internal/onnxtest"
	"frepl/jsbind"
)

var programs = flag.Int("programs", 60, "how many random programs to try")

// Ops whose meaning needs several replicas, random numbers, a counter or the host have behaviour tests of their own.
var testedElsewhere = []string{
	"allGather", "allToAll", "reduceScatter", "allReduce", "dropout", "adamStepSizeAutoIncrement", "allClose",
}

func TestEveryOpHasACase(t *testing.T) {
	files, _ := filepath.Glob("*/testdata/ops/*.js")
	tested := slices.Clone(testedElsewhere)
	for _, file := range files {
		tested = append(tested, enginetest.OpsIn(t, file)...)
	}
	engine, _ := core.New(core.Config{Tiles: 1})
	for _, decl := range engine.Decls() {
		name := decl.Name[strings.LastIndex(decl.Name, ".")+1:]
		if decl.Method && !slices.Contains(tested, name) {
			t.Errorf("%s has no case in its package's testdata/ops", decl.Name)
		}
	}
}

func TestRandomProgramsAgreeInEveryMode(t *testing.T) {
	for seed := range *programs {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			want := enginetest.InBothModes(t, core.Config{}, "random_programs.js", fmt.Sprint(seed))
			if seed%3 == 0 {
				enginetest.RequireSame(t, "after looking at every op", enginetest.RunScript(t, core.Config{}, "random_programs.js", fmt.Sprint(seed), "looking"), want)
			}
		})
	}
}

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }

func TestCountingRefusesFiguresThatWouldOverflow(t *testing.T) {
	printed := enginetest.Run(t, core.Config{Tiles: 1, NoRun: true}, jsbind.Cell{Name: "loops", Text: `
		for (const n of [1e6, 1e12]) {
			try { ipu.Repeat(n, ipu.Repeat(n, ipu.Sync())).run() } catch (e) { console.log(e.message) }
		}
		console.log(fr.profile().steps.map((s) => s.count).join())`})
	if !strings.Contains(printed, "would run 1e+24 times") || !strings.HasSuffix(printed, "\n1000000000000,0\n") {
		t.Errorf("got %s", printed)
	}
}

func TestEveryDeclarationHasADocAndAnExampleThatRuns(t *testing.T) {
	onnxtest.ChdirBesideSample(t)
	engine, _ := core.New(core.Config{Tiles: 1})
	for _, decl := range engine.Decls() {
		if decl.Name == "" {
			continue
		}
		t.Run(decl.Name, func(t *testing.T) {
			if decl.Doc == "" || decl.Example == "" {
				t.Fatal("it needs a doc and an example")
			}
			enginetest.Run(t, core.Config{Tiles: 16}, jsbind.Cell{Name: "example", Text: decl.Example})
		})
	}
}
