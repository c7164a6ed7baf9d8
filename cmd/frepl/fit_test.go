package main

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"frepl/internal/onnxtest"
	"frepl/ipu/profile"
	"frepl/repl/fit"
)

// fitFolder runs frepl in a folder of its own.
type fitFolder struct {
	testing.TB
	dir string
}

func (f fitFolder) write(name, content string) {
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (f fitFolder) writeModel(model onnxtest.Transformer, g *onnxtest.Graph) {
	f.write("model.onnx", string(model.Write(g).Encode()))
}

// run returns stdout, or with a status of 1 or 2 stderr.
func (f fitFolder) run(status int, args string) string {
	f.Helper()
	var stderr strings.Builder
	cmd := frepl(f, f.dir, strings.Fields(args)...)
	cmd.Stderr = &stderr
	stdout, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		f.Fatalf("frepl %s: want status %d, got %v:\n%s%s", args, status, cmd.ProcessState, stdout, &stderr)
	}
	if status == statusFailed || status == statusUsage {
		return stderr.String()
	}
	return string(stdout)
}

func (f fitFolder) search(status int, args string) (r fit.Result) {
	f.Helper()
	if err := json.Unmarshal([]byte(f.run(status, "fit --json "+args)), &r); err != nil {
		f.Fatal(err)
	}
	return r
}

func (f fitFolder) profileOf(args string) (p profile.Profile) {
	f.Helper()
	f.run(0, "--profile profile.json "+args)
	content, err := os.ReadFile(filepath.Join(f.dir, "profile.json"))
	if err := cmp.Or(err, json.Unmarshal(content, &p)); err != nil {
		f.Fatal(err)
	}
	return p
}

// requireFigures runs a script in a new process, and compares it with what a plan says.
func (f fitFolder) requireFigures(plan fit.Plan, args string) {
	f.Helper()
	p := f.profileOf(args)
	fullest := slices.Max(p.Memory.Demand(p.Target.BytesPerTile))
	if p.Memory.Fits != plan.Fits || fullest != plan.FullestTile ||
		p.Throughput.SamplesPerSecond != plan.SamplesPerSecond {
		f.Errorf("frepl %s gives %d bytes and %+v, but the plan says %d bytes and %v samples a second",
			args, fullest, p.Throughput, plan.FullestTile, plan.SamplesPerSecond)
	}
}

func between(text, before, after string) string {
	_, text, _ = strings.Cut(text, before)
	text, _, _ = strings.Cut(text, after)
	return text
}

func TestFitQuotesWhatItsScriptsGive(t *testing.T) {
	f := fitFolder{t, t.TempDir()}
	f.writeModel(onnxtest.Transformer{Layers: 4, Width: 16, Heads: 2, Length: 4, Vocabulary: 9}, &onnxtest.Graph{})
	for _, task := range []string{"--train", ""} {
		args := "model.onnx --tiles 2 --ipus 2 --global-batch 24 " + task
		plans := f.search(0, args+" -o plan.js").Plans
		for i, plan := range plans {
			if plan.Fits && i > 0 && (!plans[i-1].Fits || plans[i-1].SamplesPerSecond < plan.SamplesPerSecond) {
				t.Errorf("plan %d is better than the one before it", i)
			}
			if plan.Samples != 24 {
				t.Errorf("plan %d has %d samples in a run", i, plan.Samples)
			}
		}
		f.requireFigures(plans[0], "plan.js")
		f.write("last.js", plans[len(plans)-1].Script)
		f.requireFigures(plans[len(plans)-1], "--no-run last.js")
		f.write("printed.js", between(f.run(0, "fit --width 40 "+args), "\nThe script\n", "\nFor PopTorch\n"))
		f.requireFigures(plans[0], "--no-run printed.js")
	}
}

func TestFitSaysHowManyIPUsWouldDo(t *testing.T) {
	f := fitFolder{t, t.TempDir()}
	// The weights alone are 8 × 12 × 64² × 4 bytes, which is more than two tiles have.
	f.writeModel(onnxtest.Transformer{Layers: 8, Width: 64, Heads: 2, Length: 4, Vocabulary: 9},
		&onnxtest.Graph{External: "absent.data"})
	page := f.run(statusOverBudget, "fit model.onnx --tiles 2 -o plan.js")
	if _, err := os.Stat(filepath.Join(f.dir, "plan.js")); err == nil {
		t.Error("a plan that does not fit was written")
	}
	enough := regexp.MustCompile(`(?s)IPU 0.*is over.*(--ipus \d+) would do`).FindStringSubmatch(page)
	if enough == nil {
		t.Fatal(page)
	}
	best := f.search(0, "model.onnx --tiles 2 -o plan.js "+enough[1]).Plans[0]
	if len(best.Stages) < 2 || !strings.Contains(best.PopTorch, `get_submodule("encoder.layer.`) {
		t.Errorf("the plan is not cut between layers: %+v", best)
	}
	f.requireFigures(best, "--no-run plan.js")
}

func TestFitCutsWithinALayerThatNoIPUHolds(t *testing.T) {
	f := fitFolder{t, t.TempDir()}
	// A layer's weights are 12 × 128² × 4 bytes, which is more than a tile has. No sub-module has over a third.
	f.writeModel(onnxtest.Transformer{Layers: 4, Width: 128, Heads: 2, Length: 4, Vocabulary: 9},
		&onnxtest.Graph{External: "absent.data"})
	best := f.search(0, "model.onnx --tiles 1 --ipus 16 --dim batch=1 -o plan.js").Plans[0]
	f.requireFigures(best, "--no-run plan.js")
}

// lopsided has seven equal layers on one IPU, and one on the other.
const lopsided = `
const ws = [...Array(8).keys()].map((i) => fr.variable("w" + i, {shape: [32, 32], init: 0.01 * (i + 1)}))
const stages = ws.map((w, i) => ({ipu: i < 7 ? 0 : 1, run(x) {
  const y = (x ?? fr.ones([32, 32])).matMul(w).tanh()
  return i < 7 ? y : y.square().mean()
}}))
fr.pipeline(stages, {microBatches: Number(fr.args[0]), optimizer: fr.optim.sgd({lr: 1, momentum: 0.5})}).run()
console.log(ws.map((w) => w.data()[0].toFixed(5)).join())
`

func TestFitBalancesAScriptAndKeepsItsValues(t *testing.T) {
	f := fitFolder{t, t.TempDir()}
	f.write("lopsided.js", lopsided)
	plans := f.search(0, "lopsided.js --tiles 2 --ipus 2 -o plan.js -- 32").Plans
	written := plans[slices.IndexFunc(plans, func(p fit.Plan) bool { return p.AsWritten })]
	// Four layers in the slowest stage, for seven, would be 1.75 times as quick.
	if gain := plans[0].SamplesPerSecond / written.SamplesPerSecond; gain < 1.4 {
		t.Errorf("the plan gains only %.2f times: %+v", gain, plans[0].Stages)
	}
	f.requireFigures(plans[0], "plan.js")
	if got, want := f.run(0, "plan.js"), f.run(0, "--tiles 2 --ipus 2 --replicas 1 lopsided.js 32"); got != want {
		t.Errorf("the plan trains the weights to %s, and the script to %s", got, want)
	}
}

func TestFitAtThePrompt(t *testing.T) {
	f := fitFolder{t, t.TempDir()}
	f.write("lopsided.js", strings.Replace(lopsided, "fr.args[0]", "32", 1))
	f.writeModel(onnxtest.Transformer{Layers: 1, Width: 4, Heads: 2, Length: 4, Vocabulary: 9}, &onnxtest.Graph{})
	for args, want := range map[string]string{
		"-i lopsided.js":                      `This session · Training on 2 ×.*as written`,
		"-i model.onnx --dim batch=1 --train": `model\.onnx · Training on 2 ×.*fr\.pipeline`,
	} {
		cmd := frepl(t, f.dir, strings.Fields("--tiles 2 --ipus 2 --replicas 1 "+args)...)
		const cycles = "'cycles ' + fr.profile().cycles.total\n"
		cmd.Stdin = strings.NewReader(cycles + ":fit\n" + cycles)
		said, err := cmd.Output()
		counts := regexp.MustCompile(`cycles \d+`).FindAllString(string(said), -1)
		if err != nil || !regexp.MustCompile("(?s)"+want).Match(said) || len(counts) != 2 || counts[0] != counts[1] {
			t.Errorf("frepl %s: want /%s/ and the session as it was, got %v:\n%s", args, want, err, said)
		}
	}
}

func TestFitRefusesBadInput(t *testing.T) {
	f := fitFolder{t, t.TempDir()}
	f.writeModel(onnxtest.Transformer{Layers: 1, Width: 4, Heads: 2, Length: 4, Vocabulary: 9}, &onnxtest.Graph{})
	f.write("throws.js", "const a = 1\nnope()")
	f.write("endless.js", "for (;;);")
	f.write("two.js", "for (const i of [1, 2]) fr.pipeline([() => fr.ones([1])], {microBatches: 1})")
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"", 2, `needs an ONNX model`},
		{"absent.onnx", 1, `absent\.onnx`},
		{"model.onnx -o model.onnx", 2, `must end in \.js`},
		{"model.onnx --dim batch=0", 1, `no samples`},
		{"model.onnx --ipus 4 --replicas 3", 2, `divide`},
		{"model.onnx --profile p.json", 2, `-o PLAN\.js`},
		{"throws.js --train", 2, `only to an ONNX model`},
		{"throws.js -o throws.js", 2, `throws\.js`},
		{"throws.js", 1, `throws\.js:2.*nope`},
		{"two.js", 1, `2 pipelines`},
		{"endless.js --timeout 50ms", 1, `timed out`},
	} {
		if said := f.run(c.status, "fit --tiles 2 "+c.args); !regexp.MustCompile("(?s)" + c.want).MatchString(said) {
			t.Errorf("frepl fit %s: want /%s/, got %s", c.args, c.want, said)
		}
	}
}

// graphcoresSplit is pretrain_large_128 of Graphcore's examples: 3, 7, 7 and 7 layers, with a checkpoint after each.
// It has the stand-in loss and optimiser of --train.
const graphcoresSplit = `
const model = fr.onnx.load("model.onnx", {dims: {batch: 8}, dtype: "float16"})
const run = model.stages([3, 10, 17].map((layer) => "encoder/layer." + layer))
const stages = [0.15, 0.25, 0.25, 0.25].map((availableMemoryProportion, i) => (x) => {
  if (i === 0) {
    fr.countSamples(8)
    x = {tokens: fr.input("tokens", {shape: [8, 128], dtype: "int32"})}
  }
  const y = fr.planning({partials: "float16", availableMemoryProportion}, () => run[i](x))
  return i < 3 ? y : y.y.astype("float32").square().mean()
})
const optimizer = fr.optim.adamW({lr: 1e-4, state: "remote", sharded: true})
fr.pipeline(stages, {microBatches: 2048, recompute: true, optimizer}).run()
`

// BenchmarkFitBERTLarge is the whole process on 16 IPUs, and its plan's rate over that of Graphcore's own split.
func BenchmarkFitBERTLarge(b *testing.B) {
	f := fitFolder{b, b.TempDir()}
	f.writeModel(onnxtest.Transformer{Layers: 24, Width: 1024, Heads: 16, Length: 128, Vocabulary: 30522},
		&onnxtest.Graph{External: "absent.data"})
	f.write("theirs.js", graphcoresSplit)
	theirs := f.profileOf("--no-run --ipus 16 --replicas 4 theirs.js")
	var found fit.Result
	var seconds float64
	for b.Loop() {
		cmd := frepl(b, f.dir, strings.Fields("fit model.onnx --train --dtype float16 --ipus 16 --json")...)
		printed, err := cmd.Output()
		if err := cmp.Or(err, json.Unmarshal(printed, &found)); err != nil {
			b.Fatal(err)
		}
		seconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	}
	best := found.Plans[0]
	b.Logf("ours: %+v; theirs fits: %v", best.Settings, theirs.Memory.Fits)
	b.ReportMetric(seconds, "cpu-s")
	b.ReportMetric(best.SamplesPerSecond, "samples/s")
	b.ReportMetric(best.SamplesPerSecond/theirs.Throughput.SamplesPerSecond, "times-theirs")
}
