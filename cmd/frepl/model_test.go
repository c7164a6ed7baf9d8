package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"frepl/core/onnx/format"
	"frepl/internal/onnxtest"
)

func TestAModelAsTheFile(t *testing.T) {
	// Its names would end a string, clear the screen and open a tag, if they did not stay text.
	const odd = "a\"]);\x1b[2J<img src=x>"
	sum := &onnxtest.Graph{Module: odd}
	sum.Output(odd, sum.Op("MatMul", nil, sum.Input("x", format.Float32, "n", 2), sum.Weight("w", []int{2, 1}, 1, 10)))
	layers := onnxtest.Transformer{Layers: 10, Width: 32, Heads: 2, Length: 32, Vocabulary: 9}
	dir := t.TempDir()
	for name, content := range map[string][]byte{
		"sum.onnx":  sum.Encode(),
		"big.onnx":  layers.Write(&onnxtest.Graph{External: "absent.data"}).Encode(),
		"model.pt2": []byte("PK\x03\x04"),
		"data.js": []byte(`fr.io.save("in.npz", {x: fr.constant([[1, 2], [3, 4], [5, 6]])}); ` +
			`fr.io.save("other.npz", {y: [1]})`),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// They run in order, as some use the files of those before. want is a pattern for all that is printed.
	for _, c := range []struct {
		args, stdin string
		status      int
		want        string
	}{
		{"data.js", "", 0, `^$`},
		{"sum.onnx --input in.npz", "", 0, `21.*43.*65.*Memory.*matMul`},
		{"sum.onnx --input other.npz", "", 1, `other\.npz has no array named "x"`},
		{"sum.onnx", "", 1, `size of n open.*--dim n=N`},
		{"sum.onnx --dim m=1", "", 1, `no dimension named "m"`},
		{"sum.onnx --dim n", "", 2, `such as batch=8`},
		{"sum.onnx more", "", 2, `takes no arguments`},
		{"--train data.js", "", 2, `only to an ONNX model`},
		{"model.pt2", "", 1, `torch\.onnx\.export`},
		{"--train sum.onnx --input in.npz", "", 0, `^2171\.6`}, // (21² + 43² + 65²) / 3
		{"sum.onnx -i --dim n=3", ":prog\n:why\n:vars\n:save saved.js\n", 0, `Saved`},
		{"-i saved.js", "model.variables.w.toArray()\n", 0, `\[ 1 \], \[ 10 \]`},
		{"report -o page.html sum.onnx --dim n=1", "", 0, `Wrote`},
		{
			"", ":load big.onnx --dim batch=1\n:ops\n:edit 1 const model = 1\n", 1,
			`Loaded big.*layer\.\* ×10 .*nothing was changed`,
		},
		{"-i big.onnx --dim batch=1", ":prog\n:vars\n", 0, `Call.*├ attention/.*layer\.0…9\.up\.weight ×10 +\S* *\S* *\[128, 32\] +160 KiB`},
		{"", "1\n:load big.onnx --dim batch=1\n", 1, `session has data.*absent\.data.*--no-run`},
		{"check big.onnx --dim batch=1 --train --dtype float16", "", 0, `^ok`},
		{"-i sum.onnx --dim n=3", ":time\n", 0, `counted 3 samples`},
		{"-i big.onnx --dim batch=256", ":advise\n", 0, `DOES NOT FIT.*dtype: "float16".*smaller batch`},
	} {
		cmd := frepl(t, dir, strings.Fields("--tiles=4 "+c.args)...)
		cmd.Stdin = strings.NewReader(c.stdin)
		said, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != c.status || !regexp.MustCompile("(?s)"+c.want).Match(said) ||
			strings.Contains(string(said), "\x1b") {
			t.Errorf("frepl %s: want status %d and /%s/, got %v:\n%s", c.args, c.status, c.want, cmd.ProcessState, said)
		}
	}
	if page, err := os.ReadFile(filepath.Join(dir, "page.html")); err != nil ||
		strings.Contains(string(page), "<img src=x>") {
		t.Errorf("the report is missing, or has a module's name as a tag: %v", err)
	}
}
