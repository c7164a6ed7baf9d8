package onnx_test

import (
	"fmt"
	"testing"

	"frepl/core"
	"frepl/internal/onnxtest"
)

const compareWithHandWritten = handWritten + `
const way = fr.args[1]
function measure(f) {
  fr.reset()
  const y = f(fr.onnx.load(path, {dtype: "float16"}), fr.zeros([2, 128], "int32"))
  if (way.includes("training")) y.square().mean().backward()
  const {cycles, memory} = fr.profile()
  return [cycles.total, Math.max(...memory.peak)]
}
const imported = measure((model, tokens) => model.call({tokens}).y)
const wrap = way.includes("fr.fn") ? (f) => fr.fn(f) : undefined
const written = measure((model, tokens) => handWritten(model.variables, tokens, 12, 12, wrap))
console.log(imported[0] / written[0], imported[1] / written[1])`

// BenchmarkAgainstHandWritten gives an imported BERT-base's cycles and fullest tile, as shares of those of the same
// model written with fr.nn.
func BenchmarkAgainstHandWritten(b *testing.B) {
	bert := onnxtest.Transformer{Layers: 12, Width: 768, Heads: 12, Length: 128, Vocabulary: 30522}
	path := bert.Write(&graph{External: "absent.data"}).Save(b)
	for _, way := range []string{"fr.fn", "fr.fn,training", "unrolled", "unrolled,training"} {
		b.Run(way, func(b *testing.B) {
			var said string
			for b.Loop() {
				said = run(b, core.Config{Tiles: 1472, NoRun: true}, path, compareWithHandWritten, way)
			}
			var cycles, peak float64
			if _, err := fmt.Sscan(said, &cycles, &peak); err != nil {
				b.Fatal(said)
			}
			b.ReportMetric(cycles, "cycles-ratio")
			b.ReportMetric(peak, "tile-ratio")
		})
	}
}
