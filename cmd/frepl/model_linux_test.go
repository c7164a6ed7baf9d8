package main

import (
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
				if err := os.WriteFile(filepath.Join(dir, g.External), nil, 0o600); err != nil {
					b.Fatal(err)
				}
				if err := os.Truncate(filepath.Join(dir, g.External), int64(g.ExternalSize)); err != nil {
					b.Fatal(err)
				}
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
			b.ReportMetric(float64(last.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
			b.ReportMetric(float64(g.ExternalSize)/1e6, "weights-MB")
		})
	}
}
