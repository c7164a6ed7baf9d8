// Package enginetest runs the JavaScript tests that lie beside core's packages.
//
// A package's testdata/*_test.js are run by Behaviour, and the cases in its testdata/ops/*.js by Ops.
// The js folder here has what they share: assertions, float64 references, and the checker of op cases.
package enginetest

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frepl/core"
	"frepl/jsbind"
)

// Run runs JavaScript on a fresh engine, and returns what it printed.
func Run(t testing.TB, c core.Config, cell jsbind.Cell, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	c.Out = &out
	engine, err := core.New(c)
	if err != nil {
		t.Fatal(err)
	}
	cell.FirstLine = 1
	if _, err = jsbind.New(jsbind.Options{Engine: engine, Stdout: &out, Stderr: &out, Args: args}).Run(cell); err != nil {
		var failure *jsbind.Error
		errors.As(err, &failure)
		t.Fatalf("with %d tiles, checked %v, arguments %v:\n%s", c.Tiles, c.Checked, args, failure.Report(false))
	}
	return out.String()
}

// RunScript is Run for a file, named from the test's testdata folder unless its path is absolute.
func RunScript(t testing.TB, c core.Config, name string, args ...string) string {
	t.Helper()
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join("testdata", name)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return Run(t, c, jsbind.Cell{Name: path, Text: string(text), Dir: filepath.Dir(path)}, args...)
}

// RequireSame fails at the first line where two outputs differ.
func RequireSame(t *testing.T, what, got, want string) {
	t.Helper()
	a, b := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			t.Fatalf("%s, line %d of the output is\n%s\nand not\n%s", what, i+1, a[i], b[i])
		}
	}
	if len(a) != len(b) {
		t.Fatalf("%s, the output has %d lines and not %d", what, len(a), len(b))
	}
}

// InBothModes runs a script merged and checked, which must print the same bits and figures.
func InBothModes(t *testing.T, c core.Config, name string, args ...string) string {
	t.Helper()
	c.Threads = 3
	merged := RunScript(t, c, name, args...)
	c.Checked, c.Threads = true, 1
	RequireSame(t, "in checked mode", RunScript(t, c, name, args...), merged)
	return merged
}

// Behaviour runs each testdata/*_test.js in both modes.
func Behaviour(t *testing.T) {
	for _, path := range scripts(t, "testdata/*_test.js") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			InBothModes(t, core.Config{Tiles: 4}, filepath.Base(path))
		})
	}
}

// Ops checks each op that has cases in testdata/ops, in a subtest of its name.
func Ops(t *testing.T) {
	tileCounts := []string{"1472", "1", "7", "3", "16", "1472"}
	if testing.Short() {
		tileCounts = tileCounts[:3] // the third is float16
	}
	for _, file := range scripts(t, "testdata/ops/*.js") {
		for _, op := range OpsIn(t, file) {
			t.Run(op, func(t *testing.T) {
				t.Parallel()
				InBothModes(t, core.Config{}, checker(t), append([]string{absolute(t, file), op}, tileCounts...)...)
			})
		}
	}
}

// OpsIn lists the ops that have cases in a file.
func OpsIn(t *testing.T, file string) []string {
	return strings.Fields(RunScript(t, core.Config{Tiles: 1}, checker(t), absolute(t, file)))
}

// checker is the path of check_op.js. A test runs in its own package's folder, which is in core.
func checker(t *testing.T) string {
	folder := absolute(t, ".")
	root := folder[:strings.LastIndex(folder, string(filepath.Separator)+"core")]
	return filepath.Join(root, "internal", "enginetest", "js", "check_op.js")
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func scripts(t *testing.T, pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("there is no %s", pattern)
	}
	return paths
}
