package onnx_test

import (
	"os"
	"path/filepath"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
	"frepl/jsbind"
)

const tinyGPT = "../../scripts/tiny-gpt.onnx"

// prelude gives each test its assertions, the model's path, and some ways to look at the graph.
const prelude = `
const {equal, near, refused, fails} = require("../../internal/enginetest/js/expect.js")
const path = fr.args[0]
const steps = () => fr.profile().steps
const opsUsed = () => [...new Set(steps().map((step) => step.op))].sort()
`

// run runs JavaScript with the path of a model, and any further arguments.
func run(t testing.TB, config core.Config, path, code string, args ...string) string {
	t.Helper()
	if config.Tiles == 0 {
		config.Tiles = 8
	}
	return enginetest.Run(t, config, jsbind.Cell{Name: "test.js", Text: prelude + code, Dir: "."},
		append([]string{path}, args...)...)
}

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func beside(path, name string) string { return filepath.Join(filepath.Dir(path), name) }
