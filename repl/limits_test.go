package repl

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pbnjay/memory"

	"frepl/core/files"
	"frepl/core/onnx/format"
	"frepl/internal/onnxtest"
)

// Each row of the table of limits has an input that passes it, and the refusal must name the table's number.
func TestLimitsAreAsTheTableSays(t *testing.T) {
	page, err := os.ReadFile("../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.WriteFile("long.js", nil, 0o600); err != nil || os.Truncate("long.js", files.MaxText+1) != nil {
		t.Fatal("cannot make a long file with a hole in it", err)
	}
	inputs := map[string]string{
		"dimensions of a tensor":                "fr.zeros(Array(100).fill(1))",
		"elements of a tensor":                  "fr.zeros([2 ** 40])",
		"IPUs":                                  "fr.reset({ipus: 1000})",
		"tiles on an IPU":                       "fr.reset({tiles: 1e6})",
		"steps in a graph":                      "for (let p = ipu.Sync(); ; ) p = ipu.Sequence(p, p)",
		"programs within programs":              "for (let p = ipu.Sync(); ; ) p = ipu.Repeat(1, p)",
		"bodies and wrappers within each other": "fr.forN(1, function f() { fr.forN(1, f) })",
		"JavaScript calls within calls":         "(function f() { f() })()",
		"levels in a cell's syntax tree":        "1" + strings.Repeat("+1", 20_000),
		"arrays within arrays":                  "JSON.parse('['.repeat(1e5))",
		"bits of a BigInt power":                "7n ** (10n ** 9n)",
		"tensors' data":                         "fr.zeros([2 ** 36])",
		"JavaScript's objects":                  "new Float32Array(2 ** 31)",
		"a script, a notebook or a text file":   ":load long.js",
		"a line of a table":                     "fr.io.writeText('a.csv', '1,'.repeat(2.2e6)); fr.io.load('a.csv')",

		"a window's size, stride, dilation or padding": "fr.ones([1, 1, 4]).maxPool(2, {stride: 2 ** 30})",
		"elements of an array that a vertex makes": `const set = ipu.computeSet("s")
			set.addVertex(ipu.codelet("Big", {fields: {}, compute() { new Float32Array(2 ** 25) }}), {tile: 0, fields: {}})
			fr.emit(ipu.Execute(set))`,
		"nodes of an ONNX model":                       runModel(t, manyNodes),
		"turns of one of its loops":                    runModel(t, endlessLoop),
		"its branches and functions within each other": runModel(t, endlessCalls),
	}
	rows := regexp.MustCompile(`(?m)^\| (.+?) \| (.+?) \|`).FindAllStringSubmatch(string(page), -1)[1:]
	if len(rows) != len(inputs) {
		t.Errorf("the table has %d rows, and the test %d", len(rows), len(inputs))
	}
	u := newUser(t, Options{})
	for _, row := range rows {
		what, limit := row[1], strings.ReplaceAll(row[2], ",", "")
		if limit == "half of the machine's memory" {
			if limit = fmt.Sprint(memory.TotalMemory()/2>>20, " MiB"); memory.TotalMemory()/2 >= 4<<36 {
				continue // the largest tensor fits here
			}
		}
		said := strings.ReplaceAll(u.hazard(inputs[what], time.Minute), ",", "")
		if !regexp.MustCompile(`\A.* ` + limit + `\b`).MatchString(said) {
			t.Errorf("%s: the table says %s, but frepl says %.300q", what, limit, said)
		}
	}
}

// runModel is a cell that loads and calls the model that build writes.
func runModel(t *testing.T, build func(g *onnxtest.Graph, x string) string) string {
	g := &onnxtest.Graph{}
	g.Output("y", build(g, g.Input("x", format.Float32)))
	return fmt.Sprintf("fr.onnx.load(%q).call({x: fr.ones([])})", g.Save(t))
}

// manyNodes calls a function of a thousand nodes more than a thousand times.
func manyNodes(g *onnxtest.Graph, x string) string {
	body := &onnxtest.Graph{}
	y := body.Input("x", format.Float32)
	for range 1000 {
		y = body.Op("Neg", nil, y)
	}
	body.Output("y", y)
	g.Define("Long", body)
	for range 1100 {
		x = g.Op("Long", nil, x)
	}
	return x
}

func endlessLoop(g *onnxtest.Graph, x string) string {
	body := g.Branch()
	body.Input("turn", format.Int64)
	body.Output("goesOn", body.Input("going", format.Bool))
	body.Output("same", body.Input("carried", format.Float32))
	return g.Op("Loop", onnxtest.Attributes{"body": body}, g.Int(1<<60), "", x)
}

func endlessCalls(g *onnxtest.Graph, x string) string {
	body := &onnxtest.Graph{}
	body.Output("y", body.Op("Again", nil, body.Input("x", format.Float32)))
	g.Define("Again", body)
	return g.Op("Again", nil, x)
}

func TestMaxMemoryStopsADeviceLoop(t *testing.T) {
	u := newUser(t, Options{Flags: []string{"--tiles=4", "--max-memory=100MB"}})
	u.enter(declareV)
	u.refuse(`try { fr.forN(2 ** 31, () => { v += 1; fr.output("undrained", fr.ones([10000])) }) } catch {}`, "out of memory")
	u.expect("v.item()", "1")
}

func TestHugeViewIsRefusedAtOnce(t *testing.T) {
	newUser(t, Options{Flags: []string{"--max-memory=1GB"}}).refuse("fr.arange(3).broadcastTo([2 ** 31, 3]).tileMapping()", "--max-memory")
}
