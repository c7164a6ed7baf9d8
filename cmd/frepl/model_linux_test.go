package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"frepl/internal/onnxtest"
)

// BenchmarkOpenModel is the whole process, from the file to :mem. Only "weights" reads any.
func BenchmarkOpenModel(b *testing.B) {
	bert := onnxtest.Transformer{Layers: 12, Width: 768, Heads: 12, Length: 128, Vocabulary: 30522}
	large := onnxtest.Transformer{Layers: 80, Width: 8192, Heads: 64, Length: 2048, Vocabulary: 32000}
	for _, c := range []struct {
		name, args string
		write      func(*onnxtest.Graph) *onnxtest.Graph
	}{
		{"bert", "-i model.onnx --dim batch=1", bert.Write},
		{"resnet50", "-i model.onnx --dim batch=1", onnxtest.ResNet50},
		{"80layers", "-i model.onnx --dim batch=1 --dtype float16 --ipus 64 --replicas 1", large.Write},
		{"weights", "-e fr.onnx.load('model.onnx').inputs", bert.Write},
	} {
		b.Run(c.name, func(b *testing.B) {
			g := c.write(&onnxtest.Graph{External: "weights.data"})
			dir := filepath.Dir(g.Save(b))
			if c.name == "weights" {
				writeZeroWeights(b, dir, g)
			}
			var last *os.ProcessState
			for b.Loop() {
				cmd := frepl(b, dir, strings.Fields(c.args)...)
				if said, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, said)
				}
				last = cmd.ProcessState
			}
			b.ReportMetric((last.UserTime() + last.SystemTime()).Seconds(), "cpu-s")
			b.ReportMetric(peakMegabytes(last), "peak-MB")
			b.ReportMetric(float64(g.ExternalSize)/1e6, "weights-MB")
		})
	}
}

// BenchmarkNarrowModel is the host's memory for a BERT-base of float16 or FP8, beside what the tiles hold.
func BenchmarkNarrowModel(b *testing.B) {
	script, err := filepath.Abs("testdata/narrow_model.js")
	if err != nil {
		b.Fatal(err)
	}
	bert := onnxtest.Transformer{Layers: 12, Width: 768, Heads: 12, Length: 128, Vocabulary: 30522}
	g := bert.Write(&onnxtest.Graph{External: "weights.data"})
	dir := filepath.Dir(g.Save(b))
	writeZeroWeights(b, dir, g)
	for _, args := range []string{
		"load float16 model.onnx", "infer float16 model.onnx", "train float16 model.onnx", "infer float8_143 model.onnx",
		"infer float16", "train float16",
	} {
		b.Run(args, func(b *testing.B) {
			var peak, variables, tiles float64
			for b.Loop() {
				cmd := frepl(b, dir, append([]string{"--target=c600", script}, strings.Fields(args)...)...)
				said, err := cmd.Output()
				if err == nil {
					_, err = fmt.Sscan(string(said), &variables, &tiles)
				}
				if err != nil {
					b.Fatalf("%v\n%s", err, said)
				}
				peak = peakMegabytes(cmd.ProcessState)
			}
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(variables/1e6, "variables-MB")
			b.ReportMetric(tiles/1e6, "tiles-MB")
		})
	}
}

func writeZeroWeights(b *testing.B, dir string, g *onnxtest.Graph) {
	path := filepath.Join(dir, g.External)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		b.Fatal(err)
	}
	if err := os.Truncate(path, int64(g.ExternalSize)); err != nil {
		b.Fatal(err)
	}
}

func peakMegabytes(p *os.ProcessState) float64 {
	return float64(p.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}
