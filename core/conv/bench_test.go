package conv_test

import (
	"fmt"
	"io"
	"runtime"
	"testing"

	"frepl/core"
	"frepl/jsbind"
)

// build runs some code without data. Its engine knows no plan yet.
func build(b *testing.B, code string) {
	engine, err := core.New(core.Config{NoRun: true})
	if err != nil {
		b.Fatal(err)
	}
	cell := jsbind.Cell{Name: "bench", Text: code, Dir: "testdata", FirstLine: 1}
	if _, err = jsbind.New(jsbind.Options{Engine: engine, Stdout: io.Discard}).Run(cell); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkNewConvolution plans, lowers and measures all three passes.
func BenchmarkNewConvolution(b *testing.B) {
	for _, layer := range []struct{ name, input, weights, options string }{
		{"stem", "16, 3, 224, 224", "64, 3, 7, 7", "stride: 2, padding: 3"},
		{"3x3 early", "16, 64, 56, 56", "64, 64, 3, 3", "padding: 1"},
		{"3x3 late", "16, 512, 7, 7", "512, 512, 3, 3", "padding: 1"},
		{"1x1", "16, 1024, 14, 14", "256, 1024, 1, 1", ""},
		{"depthwise", "16, 144, 56, 56", "144, 1, 3, 3", "padding: 1, groups: 144"},
		{"3-D", "2, 32, 32, 32, 32", "32, 32, 3, 3, 3", "padding: 1"},
	} {
		b.Run(layer.name, func(b *testing.B) {
			for b.Loop() {
				build(b, fmt.Sprintf(`const half = (name, shape) => fr.variable(name, {shape, dtype: "float16"})
					const y = fr.nn.conv(half("x", [%s]), half("w", [%s]), {%s})
					y.backward(y)`, layer.input, layer.weights, layer.options))
			}
		})
	}
}

// BenchmarkResNet50 builds a training step, and works out its memory.
func BenchmarkResNet50(b *testing.B) {
	for b.Loop() {
		build(b, `require("./resnet50.js").trainingStep(16); fr.profile()`)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.Sys)/1e6, "peak-MB")
}
