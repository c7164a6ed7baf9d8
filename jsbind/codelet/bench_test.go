package codelet_test

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

var workloads = []string{"stencil", "nBody", "hash"}

func workloadsText(b *testing.B) string {
	text, err := os.ReadFile("testdata/workloads.js")
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}

// BenchmarkVertex times one vertex on one thread. Where node is installed, it also gives the ratio to node's time
// for the same function, each at its best.
func BenchmarkVertex(b *testing.B) {
	for _, name := range workloads {
		b.Run(name, func(b *testing.B) {
			s := newSession(b)
			s.run(workloadsText(b))
			s.run(fmt.Sprintf("prepare(%[1]s.codelet, [{fields: %[1]s.fields(), params: %[1]s.params}])", name))
			best := time.Hour
			for b.Loop() {
				start := time.Now()
				s.runPrepared()
				best = min(best, time.Since(start))
			}
			if reason := s.batch.Vertices[0].Result.Interpreted; reason != "" {
				b.Fatalf("it was interpreted for %s", reason)
			}
			if node, err := exec.LookPath("node"); err == nil {
				script := workloadsText(b) + "\nconsole.log(bestNanoseconds(" + name + "))"
				out, err := exec.CommandContext(b.Context(), node, "-e", script).Output()
				if err != nil {
					b.Fatal(err)
				}
				nanoseconds, _ := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
				b.ReportMetric(float64(best.Nanoseconds())/nanoseconds, "×node")
			}
			b.ReportMetric(float64(best.Nanoseconds()), "best-ns")
		})
	}
}

// BenchmarkCompile times a new codelet's first vertex, which is so small that all the time is the compiler's.
func BenchmarkCompile(b *testing.B) {
	for _, name := range workloads {
		b.Run(name, func(b *testing.B) {
			s := newSession(b)
			s.run(workloadsText(b))
			best := time.Hour
			for b.Loop() {
				start := time.Now()
				s.run(fmt.Sprintf("run(%[1]s.codelet, [{fields: %[1]s.fields(2), params: {...%[1]s.params, side: 2}}])",
					name))
				best = min(best, time.Since(start))
			}
			b.ReportMetric(float64(best.Nanoseconds()), "best-ns")
		})
	}
}
