package onnxtest

import (
	"os"
	"path/filepath"
	"testing"
)

// ChdirBesideSample moves a test to a new folder that holds only scripts/tiny-gpt.onnx, which examples load.
// It is for the tests of a top-level package.
func ChdirBesideSample(t *testing.T) {
	const sample = "scripts/tiny-gpt.onnx"
	model, err := os.ReadFile(filepath.Join("..", sample))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.Mkdir(filepath.Dir(sample), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(sample, model, 0o600); err != nil {
		t.Fatal(err)
	}
}
