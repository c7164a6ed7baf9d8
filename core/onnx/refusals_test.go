package onnx_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"frepl/core"
	"frepl/core/onnx/format"
	"frepl/internal/onnxtest"
)

type (
	graph      = onnxtest.Graph
	attributes = onnxtest.Attributes
)

// refuses checks that loading and calling a model fails with a message that matches, and adds nothing to the graph.
func refuses(t *testing.T, config core.Config, path, pattern string) {
	t.Helper()
	run(t, config, path, `
		const x = fr.ones([2, 2])
		refused(() => fr.scope("both", () => fr.onnx.load(path).call({x})), new RegExp(fr.args[1], "s"))`, pattern)
}

func TestModelsThatCannotBeBuiltNameTheCause(t *testing.T) {
	for pattern, build := range map[string]func(g *graph, x string) string{
		`Det ×2 \(in a/b\), Relu with the attribute gain ×1 \(in c\), Unique ×1 \(in c\)`: func(g *graph, x string) string {
			g.Module = "a/b"
			x = g.Op("Det", nil, g.Op("Det", nil, x))
			g.Module = "c"
			return g.Op("Relu", attributes{"gain": 2}, g.Op("Unique", nil, x))
		},
		`Relu of opset 99`: func(g *graph, x string) string {
			g.Opset = 99
			return g.Op("Relu", nil, x)
		},
		`Reshape in head: the shape depends on data`: func(g *graph, x string) string {
			g.Module = "head"
			return g.Op("Reshape", nil, x, g.Op("ArgMax", attributes{"keepdims": 0}, x))
		},
		`NonZero.*shape of its result depends on data`: func(g *graph, x string) string {
			return g.Op("NonZero", nil, x)
		},
		`its mode "mirror" is not supported`: func(g *graph, x string) string {
			return g.Op("Pad", attributes{"mode": "mirror"}, x, g.Ints(0, 0, 0, 0))
		},
		`its input 2 is not supported`: func(g *graph, x string) string { return g.Op("Relu", nil, x, x) },
		`attribute axis is of the wrong`: func(g *graph, x string) string {
			return g.Op("Softmax", attributes{"axis": 1.0}, x)
		},
		`"nothing", which no earlier`: func(g *graph, _ string) string { return g.Op("Relu", nil, "nothing") },
		`is impossible`: func(g *graph, x string) string {
			return g.Op("Expand", nil, x, g.Ints(1<<40, 1<<40, 2))
		},
		`index 2 is out of range`:         func(g *graph, x string) string { return g.Op("Gather", nil, x, g.Int(2)) },
		`needs the integer 1099511627776`: func(g *graph, _ string) string { return g.Int(1 << 40) },
		`needs output 2 of Relu`: func(g *graph, x string) string {
			g.Node("Relu", nil, []string{x}, []string{"a", "b"})
			return "b"
		},
		`nest more than 32 deep`: func(g *graph, x string) string {
			body := &graph{}
			body.Output("y", body.Op("Again", nil, body.Input("x", format.Float32)))
			g.Define("Again", body)
			return g.Op("Again", nil, x)
		},
		`more than 16384 turns`: func(g *graph, x string) string {
			body := g.Branch()
			body.Input("turn", format.Int64)
			body.Output("goesOn", body.Input("going", format.Bool))
			body.Output("same", body.Input("carried", format.Float32))
			return g.Op("Loop", attributes{"body": body}, g.Int(1<<60), "", x)
		},
		`branches nest more than 32 deep`: func(g *graph, x string) string {
			inner := g.Branch()
			for range 40 {
				outer := g.Branch()
				outer.Op("If", attributes{"then_branch": inner}, x)
				inner = outer
			}
			return g.Op("If", attributes{"then_branch": inner}, x)
		},
	} {
		t.Run(pattern, func(t *testing.T) {
			g := &graph{}
			g.Output("y", build(g, g.Input("x", format.Float32, 2, 2)))
			refuses(t, core.Config{}, g.Save(t), `model\.onnx: .*`+pattern)
		})
	}
}

func product(external string, columns int) *graph {
	g := &graph{External: external}
	g.Output("y", g.Op("MatMul", nil, g.Input("x", format.Float32, "batch", 2), g.Weight("w", []int{2, columns})))
	return g
}

func TestDamagedFilesNameTheCause(t *testing.T) {
	whole, folder := product("", 3).Encode(), t.TempDir()
	short := &graph{}
	short.Weight("w", []int{1}, 1, 2)
	for i, c := range []struct{ name, content, pattern string }{
		{"cut.onnx", string(whole[:len(whole)/2]), `cut\.onnx: the file is cut short`},
		{"empty.onnx", "", `the file is empty`},
		{"text.onnx", "const x = 1\n", `not an ONNX model`},
		{"pointer.onnx", "version https://git-lfs.github.com/spec/v1\n", `git lfs pull`},
		{"renamed.onnx", "PK\x03\x04", `torch\.onnx\.export`},
		{"model.PTH", "PK\x03\x04", `torch\.onnx\.export`},
		{"long.onnx", string(short.Encode()), `"w" is float32 \[1\], which does not match its 8 bytes`},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			refuses(t, core.Config{}, write(t, filepath.Join(folder, c.name), []byte(c.content)), c.pattern)
		})
	}
}

func TestExternalWeights(t *testing.T) {
	const columns = 100
	path := product("weights.data", columns).Save(t)
	refuses(t, core.Config{}, path, `weights\.data, which cannot be read.*--no-run`)
	run(t, core.Config{NoRun: true}, path,
		`equal("the shape", fr.onnx.load(path).call({x: fr.ones([5, 2])}).y.shape, [5, 100])`)

	weights := write(t, beside(path, "weights.data"), make([]byte, 8*columns-1))
	refuses(t, core.Config{}, path, `weights\.data is too short: it has 799 bytes, and "w" ends at byte 800`)
	write(t, weights, append([]byte{0, 0, 0x40, 0x40}, make([]byte, 8*columns-4)...))
	run(t, core.Config{}, path, `equal("the sum", fr.onnx.load(path).call({x: fr.ones([1, 2])}).y.sum().item(), 3)`)

	// Another model may not reach those weights, by a path or by a link.
	for _, location := range []string{weights, filepath.Join("..", filepath.Base(filepath.Dir(weights)),
		"weights.data")} {
		refuses(t, core.Config{NoRun: true}, product(location, columns).Save(t), `must lie in the model's folder`)
	}
	linked := product("link.data", columns).Save(t)
	if os.Symlink(weights, beside(linked, "link.data")) == nil {
		refuses(t, core.Config{}, linked, `link\.data, which cannot be read: path escapes`)
	}
}

func TestABiasThatTheExporterLostMattersOnlyWithData(t *testing.T) {
	g := &graph{Module: "block"}
	x, bias := g.Input("x", format.Float32, 1, 1, 2), g.Weight("x_bias", []int{4})
	g.Output("narrow", g.Op("Conv", nil, x, g.Weight("a.weight", []int{3, 1, 1}), bias))
	g.Output("wide", g.Op("Conv", nil, x, g.Weight("b.weight", []int{4, 1, 1}), bias))
	path := g.Save(t)
	refuses(t, core.Config{}, path, `lost the bias of the convolution in block.*optimize=False`)
	run(t, core.Config{NoRun: true}, path, `
		const model = fr.onnx.load(path)
		equal("the shape", model.call({x: fr.ones([1, 1, 2])}).narrow.shape, [1, 3, 2])
		equal("the weights' sizes", Object.values(model.variables).map((w) => w.numElements), [4, 3, 4, 3])`)
}

func TestWeightsPastTheMemoryLimitAreNotRead(t *testing.T) {
	g := product("weights.data", 1<<22)
	path := g.Save(t)
	if err := os.Truncate(write(t, beside(path, "weights.data"), nil), int64(g.ExternalSize)); err != nil {
		t.Fatal(err)
	}
	refuses(t, core.Config{MaxMemory: 1 << 24}, path, `its weights take 33554432 bytes.*--no-run`)
}

func TestWrongArguments(t *testing.T) {
	run(t, core.Config{}, product("", 3).Save(t), `
		refused(() => fr.onnx.load(path, {dims: {bacth: 1}}), /no dimension named "bacth".*did you mean batch/s)
		refused(() => fr.onnx.load(path, {dtype: "int8"}), /must be a float type/)
		const model = fr.onnx.load(path, {dims: {batch: 4}}), x = fr.ones([3, 2]), whole = fr.ones([4, 2], "int32")
		refused(() => fr.onnx.load(path), /already a variable named "w".*its own name/s)
		refused(() => model.call({}), /input x is missing: it is float32 \[batch = 4, 2\]/)
		refused(() => model.call({X: x}), /no input named "X".*did you mean x/s)
		refused(() => model.call({x}), /must be \[batch = 4, 2\], but is \[3, 2\]/)
		refused(() => model.call({x: whole}), /must be float32, but is int32/)
		refused(() => model.stages(["head"]), /has no module "head"/)
		fr.reset()
		refused(() => model.call({}), /from before the last reset/)`)
}
