package viz

import (
	"fmt"
	"math"
	"math/rand/v2"

	"frepl/ipu/profile"
)

const capacity = 624 * 1024

func mk2(tilesPerIPU, ipusPerReplica, replicas int) profile.Target {
	return profile.Target{
		Name: "mk2", Tiles: tilesPerIPU * ipusPerReplica, TilesPerIPU: tilesPerIPU, IPUs: ipusPerReplica * replicas,
		Replicas: replicas, BytesPerTile: capacity, Workers: 6, ClockHz: 1.33e9, ExchangeBytesPerCycle: 4,
	}
}

var wholeChip = mk2(1472, 1, 1)

func perTile(target profile.Target, bytes func(tile int) int) []int {
	values := make([]int, target.Tiles)
	for tile := range values {
		values[tile] = bytes(tile)
	}
	return values
}

// network is a profile shaped like a real one: tensors of several sizes spread from tile 0, a
// matmul's temporaries on most tiles, and extra bytes piled on some.
func network(target profile.Target, scale int, piled map[int]int) *profile.Profile {
	below := func(tile int, share float64, bytes int) int {
		if float64(tile) < share*float64(target.Tiles) {
			return bytes
		}
		return 0
	}
	c := profile.Categories{
		Variables: perTile(target, func(t int) int {
			return scale*(below(t, 0.93, 900)+below(t, 0.4, 700)+below(t, 0.11, 500)) + piled[t]
		}),
		Constants: perTile(target, func(t int) int { return scale * below(t, 0.05, 256) }),
		Temporaries: perTile(target, func(t int) int {
			if t%8 == 0 {
				return scale * below(t, 0.7, 1900)
			}
			return scale * below(t, 0.7, 1200)
		}),
		Code:         perTile(target, func(t int) int { return below(t, 0.93, 2400) + below(t, 0.7, 1680) }),
		VertexState:  perTile(target, func(t int) int { return below(t, 0.93, 320) }),
		ExchangeCode: perTile(target, func(t int) int { return below(t, 0.93, 540) }),
		Stack:        perTile(target, func(t int) int { return below(t, 0.93, 512) }),
	}
	p := &profile.Profile{Format: profile.Format, Target: target, Memory: profile.Memory{Fits: true, Categories: c}}
	p.Memory.Peak = perTile(target, func(t int) int {
		peak := c.Variables[t] + c.Constants[t] + c.Temporaries[t] + c.Code[t] + c.VertexState[t] + c.ExchangeCode[t] + c.Stack[t]
		p.Memory.Fits = p.Memory.Fits && peak <= capacity
		return peak
	})
	p.Variables = []profile.Variable{{Name: "w1", Bytes: 65536 * scale}, {Name: "b1", Bytes: 512}}
	p.Steps = []profile.Step{
		{Kind: profile.KindCompute, Op: "matMul", Scope: "head", Cycles: 9000 * scale},
		{Kind: profile.KindExchange, Op: "matMul", Scope: "head", Backward: true, Cycles: 4000 / scale},
		{Kind: profile.KindSync, Op: "logSoftmax", Cycles: 600},
	}
	p.Cycles = profile.Cycles{Total: 9000*scale + 4000/scale + 600, Compute: 9000 * scale, Exchange: 4000 / scale, Sync: 600}
	p.Exchange.Bytes = 300_000 * scale
	return p
}

func emptyProfile(target profile.Target) *profile.Profile {
	return &profile.Profile{Target: target, Memory: profile.Memory{Fits: true, Peak: make([]int, target.Tiles)}}
}

func overflowing() *profile.Profile {
	return network(wholeChip, 130, map[int]int{777: 480_000, 778: 400_000, 96: 150_000})
}

func values(shape []int, at func(int) float64) profile.Tensor {
	return profile.Tensor{Shape: shape, DType: "float32", Kind: "variable", Bytes: 4 * elements(shape), Source: "train.js:3", At: at}
}

func listed(numbers ...float64) profile.Tensor {
	return values([]int{len(numbers)}, func(i int) float64 { return numbers[i] })
}

func gaussian(shape ...int) profile.Tensor {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := make([]float64, elements(shape))
	for i := range numbers {
		numbers[i] = float64(float32(random.NormFloat64()))
	}
	return values(shape, func(i int) float64 { return numbers[i] })
}

func counting(shape ...int) profile.Tensor {
	t := values(shape, func(i int) float64 { return float64(i) })
	t.DType = "int32"
	return t
}

func poisoned(t profile.Tensor, index int, value float64) profile.Tensor {
	clean := t.At
	t.At = func(i int) float64 {
		if i == index {
			return value
		}
		return clean(i)
	}
	return t
}

func laidOut(t profile.Tensor, target profile.Target, layout string, tileOf func(int) int) profile.Tensor {
	t.Layout, t.LayoutSource, t.TileOf, t.TileBytes = layout, "train.js:12", tileOf, make([]int, target.Tiles)
	runs := make([][]profile.Interval, target.Tiles)
	for i := range elements(t.Shape) {
		t.TileBytes[tileOf(i)] += 4
		runs[tileOf(i)] = profile.AppendInterval(runs[tileOf(i)], profile.Interval{Begin: i, End: i + 1})
	}
	t.ElementsOn = func(tile int) []profile.Interval { return runs[tile] }
	return t
}

func linear(t profile.Tensor, target profile.Target) profile.Tensor {
	each := max(ceilDiv(elements(t.Shape), target.Tiles), 32)
	return laidOut(t, target, "linear", func(i int) int { return i / each })
}

func blocked(t profile.Tensor, target profile.Target, rows, columns, stride int) profile.Tensor {
	width := t.Shape[1]
	return laidOut(t, target, "matMul right operand", func(i int) int {
		return (i/width/rows*ceilDiv(width, columns) + i%width/columns) * stride
	})
}

func loss() profile.Tensor {
	noise := gaussian(400)
	return values([]int{400}, func(i int) float64 { return 0.1 + 2.2*math.Exp(-float64(i)/70)*(1+0.06*noise.At(i)) })
}

func waves() profile.Tensor {
	return values([]int{128, 256}, func(i int) float64 { return math.Sin(float64(i%256)/25) * math.Cos(float64(i/256)/18) })
}

// author writes programs as the engine does: one leaf for each stage of each call.
type author struct {
	calls, runs int
	scope       string
	backward    bool
}

func (a *author) op(name string, line, compute int, stages ...string) []profile.Node {
	a.calls++
	if len(stages) == 0 {
		stages = []string{""}
	}
	var leaves []profile.Node
	for i, stage := range stages {
		leaves = append(leaves, profile.Node{
			Type: "Execute", Label: stage, Op: name, Scope: a.scope, Source: fmt.Sprint("train.js:", line), Call: a.calls, Backward: a.backward,
			Steps: []profile.Step{
				{Kind: profile.KindSync, Count: a.runs, Cycles: 100 * a.runs},
				{Kind: profile.KindExchange, Count: a.runs, Cycles: compute / 4 * a.runs},
				{Kind: profile.KindCompute, Count: a.runs, Cycles: compute / (i + 1) * a.runs},
			},
		})
	}
	return leaves
}

var softmaxStages = []string{"max", "subtract", "exp", "sum", "log", "subtract"}

func shortProgram() []profile.Node {
	a := author{runs: 1}
	main := a.op("randomNormal", 2, 400)
	a.runs, a.scope = 17, "head"
	body := append(a.op("matMul", 5, 2400, "multiply", "reduce"), a.op("logSoftmax", 6, 360, softmaxStages...)...)
	main = append(main, profile.Node{Type: "Repeat", Label: "×17", Source: "train.js:4", Children: body})
	a.runs, a.scope = 0, ""
	read := a.op("input", 8, 0, "labels")
	read[0].Waiting = true
	main = append(append(main, read...), a.op("add", 9, 80)...)
	return []profile.Node{{Type: "Sequence", Label: "main", Children: main}}
}

func transformer(layers int) []profile.Node {
	a := author{runs: 10}
	body := a.op("gather", 10, 3000, "look up", "reduce")
	layer := func(i int) {
		a.scope = fmt.Sprintf("layer%d/attention", i)
		body = append(body, a.op("layerNorm", 13, 900, "mean", "variance", "scale")...)
		for line := 14; line < 18; line++ {
			body = append(body, a.op("matMul", line, 12000, "multiply", "reduce")...)
		}
		body = append(body, a.op("softmax", 18, 2000, softmaxStages[:5]...)...)
		a.scope = fmt.Sprintf("layer%d/mlp", i)
		body = append(body, a.op("matMul", 21, 48000, "multiply", "reduce")...)
		body = append(body, a.op("gelu", 21, 1500)...)
		body = append(body, a.op("matMul", 22, 44000, "multiply", "reduce")...)
	}
	for i := range layers {
		layer(i)
	}
	a.scope = ""
	body = append(body, a.op("logSoftmax", 26, 5000, softmaxStages...)...)
	a.backward = true
	for i := range layers {
		layer(layers - 1 - i)
	}
	a.scope, a.backward = "", false
	for range 6 * layers {
		body = append(body, a.op("adam", 28, 700)...)
	}
	return []profile.Node{{Type: "Sequence", Label: "main", Children: []profile.Node{{Type: "Repeat", Label: "×10", Source: "train.js:9", Children: body}}}}
}

func sourceOf(source string) string {
	return map[string]string{
		"train.js:2":  "const x = fr.randomNormal(0, 1, [8, 64])",
		"train.js:4":  "fr.forN(17, () => {",
		"train.js:5":  "\tconst y = fr.matMul(x, w)",
		"train.js:6":  "\tfr.logSoftmax(y)",
		"train.js:8":  `const labels = fr.input("labels", {shape: [8]})`,
		"train.js:21": "const hidden = fr.nn.gelu(fr.matMul(x, layer.up))",
		"train.js:22": "return fr.matMul(hidden, layer.down)",
		"train.js:14": "const q = fr.matMul(x, layer.query)",
	}[source]
}

func crowdedTile() profile.Tile {
	return profile.Tile{Index: 777, PeakStep: "head/matMul/multiply", PeakAt: "train.js:12", Holdings: []profile.Holding{
		{Name: "matMul partials", Category: "temporaries", Source: "train.js:12", Layout: "matMul result", LayoutSource: "train.js:12", Bytes: 156_000},
		{Name: "table", Category: "variables", Source: "train.js:2", Layout: "oneTile", LayoutSource: "train.js:3", Bytes: 480_000},
		{Name: "w1", Category: "variables", Source: "train.js:4", Layout: "matMul right operand", LayoutSource: "train.js:12", Bytes: 117_000},
	}}
}
