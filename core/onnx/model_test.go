package onnx_test

import (
	"testing"

	"frepl/core"
	"frepl/core/onnx/format"
	"frepl/internal/onnxtest"
)

// The wanted numbers are those that scripts/tiny-gpt.py prints.
const tinyGPTAgainstPyTorch = `
const tokens = fr.constant(Array.from({length: 64}, (_, i) => i * 7 % 64), {shape: [2, 32], dtype: "int32"})
const logitsOfPyTorch = [-0.13704506, -0.32908648, -0.58018094, 0.62636024]
const gradientOfPyTorch = [-4.3182343, -6.0058525, 2.3001434, -4.6201143]
const model = fr.onnx.load(path)
function check(logits) {
  near("the logits", logits.data().slice(-64, -60), logitsOfPyTorch, 1e-5)
  logits.square().mean().backward()
  near("the gradient", (model.variables["blocks.1.up.weight"].grad() * 1e4).data().slice(0, 4), gradientOfPyTorch, 1e-4)
}
`

func TestTinyGPTAgreesWithPyTorch(t *testing.T) {
	run(t, core.Config{Checked: true}, tinyGPT, tinyGPTAgainstPyTorch+`
		equal("the inputs", model.inputs, [{name: "tokens", shape: ["batch", 32], dtype: "int32"}])
		equal("the modules", model.modules.slice(0, 5),
			["embedding", "blocks.0", "blocks.0/norm1", "blocks.0/attention", "blocks.0/attention/qkv"])
		equal("lazy weights", Object.values(model.variables).filter((w) => w.valid || !w.requiresGrad), [])
		check(model.call({tokens}).logits)
		const attention = steps().find((step) => step.op === "attention")
		equal("attention's place", [attention.scope, attention.source], ["blocks.*/attention", "tiny-gpt.py:20"])

		fr.io.save(fr.args[1], model.variables)
		equal("a saved weight", fr.io.load(fr.args[1])["blocks.3.down.weight"].shape, [32, 128])`,
		t.TempDir()+"/tuned.safetensors")
}

func TestAFrozenModelKeepsNothingForGradients(t *testing.T) {
	run(t, core.Config{NoRun: true}, tinyGPT, `
		const saves = (frozen) => {
			fr.reset()
			const {logits} = fr.onnx.load(path, {frozen}).call({tokens: fr.zeros([1, 32], "int32")})
			return [logits.requiresGrad, steps().some((step) => step.name.includes("save"))]
		}
		equal("gradients and saving", [saves(false), saves(true)], [[true, true], [false, false]])`)
}

func TestStagesMakeUpTheModel(t *testing.T) {
	run(t, core.Config{IPUs: 3, Replicas: 1}, tinyGPT, tinyGPTAgainstPyTorch+`
		refused(() => model.stages(["blocks.2", "blocks.1"]), /must come after/)
		const stages = model.stages(["blocks.1/attention/out", "norm"])
		refused(() => stages[1]({}), /first stage must be called before/)
		const passed = []
		check(stages.reduce((values, stage, i) => (passed[i] = fr.onIpu(i, () => stage(values))), {tokens}).logits)
		equal("what is passed on", passed.map((values) => Object.keys(values).length), [2, 1, 1])
		const ipuOf = (name) => Math.floor(model.variables[name].tileMapping().findIndex((tile) => tile.length) / 8)
		equal("the weights' IPUs", ["blocks.1.attention.qkv.weight", "blocks.1.up.weight", "head.weight"].map(ipuOf), [0, 1, 2])
		refused(() => stages[2]({value0: tokens}), /what the one before it returned/)`)
}

// handWritten is onnxtest.Transformer in fr.nn. It takes the weights by their names in the file.
const handWritten = `
function handWritten(weights, tokens, layers, heads, wrap = (f) => f) {
  const layer = wrap((x, own) => {
    const of = (module) => [own[module + ".weight"], own[module + ".bias"]]
    const linear = (module, t) => fr.nn.linear(t, ...of(module))
    const split = (module) => linear("attention." + module, x).reshape([...tokens.shape, heads, -1]).transpose(1, 2)
    const mixed = fr.nn.attention(split("query"), split("key"), split("value")).transpose(1, 2).reshape(x.shape)
    x = fr.nn.layerNorm(linear("attention.out", mixed) + x, ...of("norm1"))
    return fr.nn.layerNorm(linear("down", fr.nn.gelu(linear("up", x))) + x, ...of("norm2"))
  })
  let x = fr.gather(weights["embedding.weight"], tokens)
  for (let i = 0; i < layers; i++) {
    const prefix = "encoder.layer." + i + ".", own = Object.keys(weights).filter((name) => name.startsWith(prefix))
    x = layer(x, Object.fromEntries(own.map((name) => [name.slice(prefix.length), weights[name]])))
  }
  return x
}
`

func TestLayersAreRecognisedAndShapesCostNothing(t *testing.T) {
	path := onnxtest.Transformer{Layers: 2, Width: 16, Heads: 2, Length: 6, Vocabulary: 9}.Write(&graph{}).Save(t)
	run(t, core.Config{}, path, handWritten+`
		const build = (f) => {
			fr.reset()
			const model = fr.onnx.load(path), y = f(model, fr.constant([[1, 8, 0, 3, 3, 5]], "uint32"))
			const layouts = Object.values(model.variables).map((w) => w.tileMapping())
			return {values: y.data(), layouts, steps: steps().map(({kind, op, codelets, cycles}) => [kind, op, codelets, cycles])}
		}
		const imported = build((model, tokens) => model.call({tokens}).y)
		const sources = steps().map((step) => step.source)
		const written = build((model, tokens) => handWritten(model.variables, tokens, 2, 2))
		near("the values", imported.values, written.values, 1e-6)
		equal("the layouts", imported.layouts, written.layouts)
		// Only the import allows for tokens that count from the end.
		equal("the steps", imported.steps.slice(-written.steps.length + 3), written.steps.slice(3))
		equal("the last source", /^model\.onnx:\/encoder\/layer\.1\/norm2\/Add/.test(sources.at(-1)), true)`)
}

func TestRepeatedModulesAreStoredOnce(t *testing.T) {
	save := func(layers int) string {
		return onnxtest.Transformer{
			Layers: layers, Width: 8, Heads: 2, Length: 4, Vocabulary: 9,
		}.Write(&graph{}).Save(t)
	}
	run(t, core.Config{}, save(3), handWritten+`
		const measure = (file, layers) => {
			fr.reset()
			const model = fr.onnx.load(file), tokens = fr.constant([[1, 8, 0, 3]], "int32"), {y} = model.call({tokens})
			const products = steps().filter((step) => step.op === "linear")
			equal("the scopes", new Set(products.map((step) => step.scope.split("/")[1])).keys().next().value, "layer.*")
			near("the values", y.data(), handWritten(model.variables, tokens, layers, 2).data(), 1e-5)
			return [products.length, products[0].count]
		}
		const [few, fewRuns] = measure(path, 3), [many, manyRuns] = measure(fr.args[1], 7)
		equal("the steps and their runs", [many, fewRuns, manyRuns], [few, 3, 7])`, save(7))
}

// Modules that differ only in a constant must not share their code, and one that also makes a mask for the others must.
func TestOnlyEqualModulesAreShared(t *testing.T) {
	g := &graph{}
	x, offsets, mask := g.Input("x", format.Float32, 2), g.Input("offsets", format.Float32, 2), ""
	for i, factor := range []float64{2, 2, 3, 2} {
		g.Module = "block." + string(rune('0'+i))
		if i == 0 {
			mask = g.Op("Abs", nil, offsets)
		}
		x = g.Op("Neg", nil, g.Op("Neg", nil, g.Op("Add", nil, g.Op("Mul", nil, x, g.Float(factor)), mask)))
	}
	g.Output("y", x)
	run(t, core.Config{}, g.Save(t), `
		const {y} = fr.onnx.load(path).call({x: fr.constant([1, 0]), offsets: fr.constant([0, -1])})
		equal("the result", y.toArray(), [24, 21])
		equal("the products", steps().filter((step) => step.op === "mul").map((step) => [step.scope, step.count]),
			[["block.*", 3], ["block.2", 1]])`)
}

func TestRolesOfStoredTensors(t *testing.T) {
	g := &graph{}
	x := g.ConvNorm("stem", g.Input("x", format.Float32, 1, 2, 2, 2), 2, 3, 1, 1)
	x = g.Op("Resize", nil, x, "", g.Weight("scales", []int{4}, 1, 1, 2, 2))
	g.Output("y", g.Op("Add", nil, g.Op("Mul", nil, x, g.Weight("half", nil, 0.5)), g.Weight("mask", []int{4})))
	run(t, core.Config{}, g.Save(t), `
		const model = fr.onnx.load(path, {name: "teacher"})
		equal("the variables", Object.entries(model.variables).map(([name, w]) => [name, w.requiresGrad]), [
			["stem.conv", true], ["stem.weight", true], ["stem.bias", true], ["stem.running_mean", false], ["stem.running_var", false]])
		equal("a name in the graph", Object.keys(fr.variables())[0], "teacher/stem.conv")
		equal("the outputs", model.outputs, [{name: "y", shape: [1, 3, 4, 4], dtype: "float32"}])`)
}

func TestViewsNameAWeightAfterItsModuleIfTheExporterMadeItsNameUp(t *testing.T) {
	g := &graph{Module: "block/up"}
	x := g.Op("MatMul", nil, g.Input("x", format.Float32, 2), g.Weight("onnx::MatMul_7", []int{2, 2}))
	x = g.Op("Add", nil, x, g.Weight("val_3", []int{2}))
	g.Output("y", g.Op("MatMul", nil, x, g.Weight("val_4", []int{2, 2})))
	run(t, core.Config{}, g.Save(t), `
		equal("the file's names", Object.keys(fr.onnx.load(path).variables), ["onnx::MatMul_7", "val_3", "val_4"])
		equal("the graph's", Object.keys(fr.variables()), ["block/up/weight", "block/up/bias", "val_4"])`)
}

func TestVectorsThatTheExporterStoredOnceAreTrainedApart(t *testing.T) {
	g := &graph{}
	g.Node("Identity", nil, []string{g.Weight("a.bias", []int{2}, 1, 1)}, []string{"b.bias"},
		onnxtest.Message{}.Text(3, "Identity_0"))
	g.Output("y", g.Op("Add", nil, g.Op("Mul", nil, g.Input("x", format.Float32, 2), "a.bias"), "b.bias"))
	run(t, core.Config{}, g.Save(t), `
		const model = fr.onnx.load(path)
		model.call({x: fr.constant([3, 4])}).y.sum().backward()
		equal("the gradients", ["a.bias", "b.bias"].map((name) => model.variables[name].grad().toArray()), [[3, 4], [1, 1]])`)
}

func TestAConvolutionsBiasMovesIntoItsNorm(t *testing.T) {
	g := &graph{}
	one := func(name string, value float32) string { return g.Weight(name, []int{1}, value) }
	x := g.Op("Conv", nil, g.Input("x", format.Float32, 1, 1, 2), g.Weight("w", []int{1, 1, 1}, 2), one("b", 3))
	g.Output("y",
		g.Op("BatchNormalization", attributes{"epsilon": 1.0}, x, one("gamma", 6), one("beta", 1), one("mean", 1),
			one("variance", 3)))
	run(t, core.Config{}, g.Save(t), `
		const model = fr.onnx.load(path), {y} = model.call({x: fr.constant([[[1, 2]]])})
		near("(2x + 3 − 1) / 2 · 6 + 1", y.data(), [13, 19], 1e-6)
		y.backward()
		near("the gradients", ["w", "b", "gamma", "beta"].map((name) => model.variables[name].grad().item()), [9, 6, 5, 2], 1e-6)`)
}

func TestFloat16KeepsAMaskFinite(t *testing.T) {
	g := &graph{}
	mask := g.Op("Mul", nil, g.Op("Cast", attributes{"to": 1}, g.Input("hidden", format.Bool, 2)), g.Float(-3.4e38))
	scores := g.Op("MatMul", nil, g.Input("x", format.Float32, 1), g.Weight("w", []int{1, 2}, -100, -100))
	g.Output("y", g.Op("Softmax", nil, g.Op("Add", nil, scores, mask)))
	run(t, core.Config{Checked: true}, g.Save(t), `
		const model = fr.onnx.load(path, {dtype: "float16"}), {y} = model.call({hidden: fr.constant([false, true]), x: fr.ones([1])})
		equal("the result", [model.variables.w.dtype, y.dtype, y.toArray()], ["float16", "float16", [1, 0]])`)
}

func TestShapesAreWorkedOutIn64Bits(t *testing.T) {
	g := &graph{}
	x := g.Input("x", format.Float32, "n")
	huge := g.Op("Mul", nil, g.Op("Shape", nil, x), g.Ints(1<<40))
	g.Output("y", g.Op("Slice", nil, x, g.Op("Div", nil, huge, g.Ints(1<<41)), g.Ints(1<<63-1)))
	run(t, core.Config{}, g.Save(t), `
		const {y} = fr.onnx.load(path).call({x: fr.constant([1, 2, 3, 4])})
		equal("the second half, and the steps", [y.toArray(), steps()], [[3, 4], []])`)
}

// Row 0, column 2 of a matrix with two columns is no element, though its offset is that of row 1, column 0.
func TestAnIndexOutOfRangeOnTheDeviceNamesItsNode(t *testing.T) {
	g := &graph{Module: "pick"}
	g.Output("y", g.Op("GatherND", nil, g.Input("x", format.Float32, 2, 2), g.Input("at", format.Int64, 2)))
	run(t, core.Config{}, g.Save(t), `
		const model = fr.onnx.load(path)
		fails("the call", () => model.call({x: fr.ones([2, 2]), at: fr.constant([0, 2], "int32")}), /index 2 is out of range/)`)
}

func TestFloat16KeepsAnglesExact(t *testing.T) {
	g := &graph{}
	angle := g.Op("Mul", nil, g.Op("Cast", attributes{"to": 1}, g.Input("position", format.Int64)), g.Float(0.7))
	g.Output("y", g.Op("Mul", nil, g.Op("Sin", nil, angle), g.Weight("w", []int{1, 2}, 1, 1)))
	run(t, core.Config{}, g.Save(t), `
		const {y} = fr.onnx.load(path, {dtype: "float16"}).call({position: fr.constant(4001, "int32")})
		equal("the dtype", y.dtype, "float16")
		near("the sine", y.data()[0], Math.sin(4001 * 0.7), 1e-3)`)
}

func TestFloat8ConvertsTheProducts(t *testing.T) {
	run(t, core.Config{Target: "c600"}, tinyGPT, `
		const build = (options) => {
			fr.reset()
			const model = fr.onnx.load(path, options)
			const tokens = fr.constant([Array.from({length: 32}, (_, i) => i * 7 % 64)], "int32")
			return {model, w: model.variables["blocks.1.up.weight"], logits: model.call({tokens}).logits}
		}
		const error = (got, want) => Math.hypot(...got.map((x, i) => x - want[i])) / Math.hypot(...want)
		const exact = build({}).logits.data(), {model, w, logits} = build({dtype: "float8_143"})
		equal("the dtypes", [w.dtype, model.variables["blocks.1.up.bias"].dtype, logits.dtype],
			["float8_143", "float16", "float16"])
		const weights = Object.values(model.variables).filter((v) => v.dtype === w.dtype)
		const largestCode = Math.max(...weights.map((v) => Math.max(...v.data().map(Math.abs)))) / 2 ** w.scale
		equal("the weights fill the range", largestCode >= 120 && largestCode <= 240, true)
		// Three bits of fraction round by 2.7% in the mean, and float16 alone would give 0.1%.
		const narrow = logits.data(), off = error(narrow, exact)
		equal("an error of " + off, off > 0.01 && off < 0.1, true)

		const trained = build({dtype: "float8_143", masterWeights: true})
		equal("with master weights", error(trained.logits.data(), narrow) < 0.05, true)
		trained.logits.astype("float32").square().sum().backward()
		const gradient = trained.w.grad().data(), wide = build({})
		wide.logits.square().sum().backward()
		equal("the gradient", error(gradient, wide.w.grad().data()) < 0.15, true)`)
}
