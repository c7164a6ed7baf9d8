package repl

import (
	"os"
	"runtime"
	"strings"
	"testing"
)

// realSize is a script of scripts/ with its arguments, counted without data.
func realSize(b *testing.B, flags, script, args string) *Session {
	text, err := os.ReadFile("../scripts/" + script)
	if err != nil {
		b.Fatal(err)
	}
	s, err := New(Options{Flags: strings.Fields("--no-run --target=bow " + flags), Args: strings.Fields(args)})
	if err != nil {
		b.Fatal(err)
	}
	mustExecute(b, s, string(text))
	return s
}

// BenchmarkPipelinedBERTLarge has 2,048 micro batches on 64 IPUs.
func BenchmarkPipelinedBERTLarge(b *testing.B) {
	const flags = "--ipus=64 --replicas=16"
	b.Run("no-run", func(b *testing.B) {
		for b.Loop() {
			realSize(b, flags, "bert.js", "large")
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		b.ReportMetric(float64(stats.Sys)/1e6, "MB-from-system")
	})
	b.Run("advise", func(b *testing.B) {
		s := realSize(b, flags, "bert.js", "large")
		for b.Loop() {
			mustExecute(b, s, ":advise")
		}
	})
}
