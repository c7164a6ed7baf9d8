package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	// anywhere is what every package may import.
	anywhere = " internal/fault internal/escape internal/ending"
	// lowering is the part of ipu from which programs are made. It leaves out running and analysing them.
	lowering = " ipu ipu/cycles ipu/dtype ipu/exchange ipu/kernel ipu/key ipu/layout ipu/origin ipu/profile" +
		" ipu/reason ipu/target ipu/views ipu/window"
	// opBasics is what it takes to write an op.
	opBasics = " core/api core/graph core/host core/lower core/plan" + lowering
	// running is what it takes to run a codelet.
	running = "jsbind/codelet/closure jsbind/codelet/cost jsbind/codelet/realm jsbind/tree core/api"
	// page is what it takes to write styled text.
	page = " viz/text viz/units viz/markdown"
)

// allowedImports has a row for each package. "a/..." stands for a and all that is under it.
var allowedImports = map[string]string{
	"cmd/frepl":     "repl/... viz/... core core/files ipu/profile",
	"scripts/bench": "core jsbind ipu/kernel",
	"docs":          "",
	"tutorials":     "",

	"repl": "repl/... viz/... docs jsbind core core/files core/graph core/host core/program core/sparse" +
		" core/onnx ipu ipu/dtype ipu/profile",
	"repl/advice":     "jsbind/... core core/graph core/host core/onnx" + lowering + page,
	"repl/console":    "repl repl/editor repl/syntax viz viz/explorer core/files ipu/profile" + page,
	"repl/course":     "tutorials repl/syntax jsbind/syntax viz core/files ipu/profile" + page,
	"repl/editor":     "repl/syntax viz/text",
	"repl/fit":        "repl/modelfile repl/notebook core core/onnx core/pipeline viz" + lowering + page,
	"repl/journal":    "repl/notebook core/files",
	"repl/jupyter":    "repl repl/syntax core/files" + page,
	"repl/modelfile":  "core/files core/onnx core/onnx/format ipu/dtype",
	"repl/notebook":   "jsbind/syntax",
	"repl/stale":      "jsbind",
	"repl/syntax":     "viz/text",
	"repl/teaching":   "repl repl/course repl/transcript core/files viz/text",
	"repl/transcript": "repl viz",
	"repl/versions":   "core/files",

	"viz":          "ipu/profile ipu/reason" + page,
	"viz/explorer": "viz ipu/profile" + page,
	"viz/markdown": "viz/text",
	"viz/report":   "viz ipu/profile" + page,
	"viz/text":     "",
	"viz/trace":    "ipu/profile",
	"viz/units":    "",

	"jsbind":                     "jsbind/... core/api core/files core/host ipu/dtype" + page,
	"jsbind/codelet":             "jsbind/codelet/... core/api",
	"jsbind/codelet/closure":     "jsbind/tree",
	"jsbind/codelet/cost":        "jsbind/tree",
	"jsbind/codelet/interpreted": running + " core/host",
	"jsbind/codelet/native":      running + " jsbind/codelet/wasm",
	"jsbind/codelet/realm":       "jsbind/codelet/closure core/api core/host ipu/dtype",
	"jsbind/codelet/wasm":        "",
	"jsbind/inspect":             "viz/text",
	"jsbind/rewrite":             "jsbind/tree",
	"jsbind/standard":            "",
	"jsbind/syntax":              "",
	"jsbind/tree":                "",

	"core":                "core/... ipu/...",
	"core/api":            "core/host ipu/dtype ipu/origin",
	"core/autodiff":       "core/ops" + opBasics,
	"core/codelet":        "core/program" + opBasics,
	"core/conv":           "core/ops" + opBasics,
	"core/fidelity":       "",
	"core/files":          "core/api core/host ipu/dtype",
	"core/fn":             "core/autodiff core/ops" + opBasics,
	"core/graph":          "core/api core/host ipu/device ipu/inspect ipu/storage" + lowering,
	"core/host":           "ipu/dtype",
	"core/loop":           "core/autodiff core/ops core/random" + opBasics,
	"core/lower":          "core/graph core/plan" + lowering,
	"core/nn":             "core/autodiff core/fn core/loop core/ops core/random" + opBasics,
	"core/ops":            opBasics,
	"core/optim":          "core/autodiff core/ops core/program" + opBasics,
	"core/pipeline":       "core/autodiff core/ops core/optim core/program core/random" + opBasics,
	"core/plan":           "core/sparse/buckets" + lowering,
	"core/program":        "core/loop core/ops ipu/device ipu/memory" + opBasics,
	"core/random":         opBasics,
	"core/sparse":         "core/autodiff core/files core/ops core/optim core/sparse/buckets" + opBasics,
	"core/sparse/buckets": lowering,
	"core/store":          "core/files core/program core/random core/sparse" + opBasics,

	"ipu":                 lowering,
	"ipu/allocator":       "ipu/key",
	"ipu/clock":           lowering,
	"ipu/cycles":          "ipu/dtype ipu/layout ipu/target ipu/window",
	"ipu/device":          "ipu/clock ipu/fusion ipu/storage" + lowering,
	"ipu/drift":           "ipu/device" + lowering,
	"ipu/dtype":           "ipu/kernel",
	"ipu/exchange":        "ipu/key ipu/layout ipu/profile ipu/target ipu/views",
	"ipu/fusion":          "ipu/storage" + lowering,
	"ipu/inspect":         "ipu/device ipu/memory" + lowering,
	"ipu/kernel":          "ipu/window",
	"ipu/key":             "",
	"ipu/layout":          "ipu/key",
	"ipu/memory":          "ipu/allocator" + lowering,
	"ipu/origin":          "",
	"ipu/profile":         "ipu/reason",
	"ipu/reason":          "",
	"ipu/storage":         lowering,
	"ipu/target":          "ipu/dtype ipu/layout ipu/profile",
	"ipu/views":           "ipu/dtype ipu/kernel ipu/key ipu/layout ipu/origin ipu/reason",
	"ipu/window":          "",
	"core/onnx":           "core/onnx/..." + opBasics,
	"core/onnx/emit":      "core/conv core/fn core/nn core/onnx/format core/onnx/network core/ops" + opBasics,
	"core/onnx/format":    "core/host",
	"core/onnx/known":     "core/host core/onnx/format ipu/dtype",
	"core/onnx/network":   "core/host core/onnx/format core/onnx/known",
	"core/onnx/operators": "core/host core/onnx/format core/onnx/known core/onnx/network",

	"internal/ending":     "",
	"internal/enginetest": "core jsbind",
	"internal/escape":     "",
	"internal/fault":      "",
	"internal/iputest":    "ipu/...",
	"internal/onnxtest":   "core/host core/onnx/format",
	"internal/snapshot":   "",
}

func TestEveryPackageKeepsToItsLayer(t *testing.T) {
	const format = `{{.ImportPath}}|{{join .Imports " "}}|{{.Doc}}`
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, "frepl/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	architecture, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		parts := strings.SplitN(strings.TrimSpace(line), "|", 3)
		from, imports, doc := strings.TrimPrefix(parts[0], "frepl/"), strings.Fields(parts[1]), parts[2]
		if doc == "" {
			t.Errorf("%s does not say what it is for", from)
		}
		if !strings.Contains(string(architecture), "`"+from+"`") {
			t.Errorf("%s is not on the map in docs/architecture.md", from)
		}
		allowed, hasRow := allowedImports[from]
		if !hasRow {
			t.Errorf("%s has no row in allowedImports", from)
			continue
		}
		for _, imported := range imports {
			if to, ours := strings.CutPrefix(imported, "frepl/"); ours && !permits(allowed+anywhere, to) {
				t.Errorf("%s may not import %s", from, to)
			}
		}
	}
}

func permits(allowed, path string) bool {
	return slices.ContainsFunc(strings.Fields(allowed), func(pattern string) bool {
		root, isTree := strings.CutSuffix(pattern, "/...")
		return path == root || isTree && strings.HasPrefix(path, root+"/")
	})
}
