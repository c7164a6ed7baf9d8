package onnx_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/onnxtest"
)

// Any file must be built or refused: a panic is reported as a bug, which JavaScript cannot catch.
const buildAnything = `
try {
  const model = fr.onnx.load(path), inputs = {}
  for (const {name, shape, dtype} of model.inputs) {
    const sizes = shape.map((size) => (typeof size === "string" ? 2 : size)), count = sizes.reduce((a, b) => a * b, 1)
    const numbers = () => Array.from({length: count}, (_, i) => (Number(fr.args[1]) >> (2 * i) & 3) - 1)
    inputs[name] = dtype === "int32" && count < 16 ? numbers() : fr.zeros(sizes, dtype)
  }
  model.outputs
  model.call(inputs)
} catch (error) {
  console.log(error.message)
}`

func FuzzModel(f *testing.F) {
	f.Add(onnxtest.Transformer{
		Layers: 3, Width: 4, Heads: 2, Length: 2, Vocabulary: 3,
	}.Write(&graph{}).Encode(), uint16(0))
	cases, err := os.ReadFile("testdata/operators.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(cases)) {
		var c operatorCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			f.Fatal(err)
		}
		if len(c.Attributes) > 0 || len(c.Inputs) > 1 {
			f.Add(c.graph().Encode(), uint16(0xaaaa))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte, numbers uint16) {
		path := write(t, filepath.Join(t.TempDir(), "model.onnx"), file)
		seed, _ := json.Marshal(numbers)
		if said := run(t, core.Config{Tiles: 2, NoRun: true}, path, buildAnything, string(seed)); strings.Contains(said,
			"bug") {
			t.Fatal(said)
		}
	})
}
