package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"frepl/ipu/profile"
	"frepl/repl"
)

// project is a folder with testdata/shared.js in it.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T) project {
	p := project{t, t.TempDir()}
	if err := os.CopyFS(p.dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return p
}

// expect runs frepl, and checks its status and that its output matches a pattern.
func (p project) expect(args string, status int, pattern string) {
	p.Helper()
	cmd := frepl(p.T, p.dir, strings.Fields(args)...)
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status || !regexp.MustCompile(pattern).Match(out) || slices.Contains(out, '\x1b') {
		p.Errorf("frepl %s: status %d, %q\nwant %d and /%s/", args, got, out, status, pattern)
	}
}

func (p project) read(name string) string {
	p.Helper()
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil {
		p.Fatal(err)
	}
	return string(content)
}

func (p project) profile(name string) *profile.Profile {
	p.Helper()
	saved, err := repl.ReadProfile(filepath.Join(p.dir, name))
	if err != nil {
		p.Fatal(err)
	}
	return saved
}

func TestCheckFailsWhenTheCyclesAreNotKnown(t *testing.T) {
	p := newProject(t)
	const n = `const n = fr.variable("n", {shape: []})` + "\n"
	for script, why := range map[string]string{
		n + `fr.while(() => n < 1000, () => { n += 1 })`: `s\.js:2: --no-run counts only one turn`,
		n + `fr.if(n > 0, () => {}, () => { n += 1 })`:   `s\.js:2: --no-run counts only the first way`,
		n + `n += fr.input("x", n.spec)`:                 `s\.js:2: main waits for the stream "x"`,
		n + `fr.program(() => { n += 1 })`:               `s\.js:2: this program never ran`,
	} {
		if err := os.WriteFile(filepath.Join(p.dir, "s.js"), []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
		p.expect("check --tiles 4 --no-run --max-cycles 9999999 --profile s.json s.js", 3, `(?s)FAIL.*not known.*`+why)
		p.expect("check --max-cycles 9999999 s.json", 3, why)
		p.expect("check --tiles 4 --no-run s.js", 0, why)
		if strings.Contains(why, "--no-run") {
			p.expect("check --tiles 4 --max-cycles 9999999 s.js", 0, `ok +[\d,]+ cycles`)
		}
	}
}

func TestCheckAndDiff(t *testing.T) {
	p := newProject(t)
	p.expect("check --tiles 4 --profile over.json shared.js", 3, `FAIL +tile 2 needs`)
	p.expect("check over.json", 3, `1 of 4 tiles`)
	p.expect("--tiles 4 --profile fits.json -e fr.ones([999]).exp();0", 0, "")
	fits := p.profile("fits.json")
	bytes, cycles := slices.Max(fits.Memory.Peak), fits.Cycles.Total
	p.expect(fmt.Sprintf("check --max-tile-bytes %d --max-cycles %d fits.json", bytes, cycles), 0, `^(ok .*\n){3}$`)
	p.expect(fmt.Sprintf("check --max-tile-bytes %d fits.json", bytes-1), 3, `FAIL.* 1 over`)
	p.expect(fmt.Sprintf("check fits.json --max-cycles %d", cycles-1), 3, `FAIL.* 1 over`)
	p.expect("check --tiles 4 --max-cycles 9 shared.js 0", 3, `steps never ran`)
	p.expect("check --tiles 4 shared.js -- -1", 1, `shared\.js:6`)
	p.expect("check --tiles 8 fits.json", 2, `nothing is run`)
	p.expect("check --max-tile-bytes lots shared.js", 2, `512KiB`)
	p.expect("check", 2, `needs a script`)

	p.expect("diff fits.json over.json", 0, `(?s)yes +NO.*\+1\.00 MiB`)
	p.expect("--tiles 4 -e fr.command(':diff\\x20over.json')", 0, `NO +yes`)
	p.expect("diff fits.json shared.js", 1, `shared\.js is not a frepl profile`)
	p.expect("diff fits.json", 2, `two saved profiles`)
}

func TestOutputsNeverReplaceTheScript(t *testing.T) {
	p := newProject(t)
	script := p.read("shared.js")
	p.expect("report -o shared.js shared.js", 2, `is the input`)
	for _, name := range []string{"shared.js", "a.cjs", "a.mts", "a.cts", "A.JS", "a.IPYNB"} {
		p.expect("--trace "+name, 2, `script's name`)
	}
	p.expect("--trace x.json --profile x.json shared.js", 2, `both write`)
	p.expect("report shared.js", 2, `-o OUT`)
	p.expect("report -o clicks.js shared.js", 2, `already exists`)
	p.expect("report -o out.html absent.js", 1, `absent`)
	if p.read("shared.js") != script || !strings.HasPrefix(p.read("clicks.js"), "//") {
		t.Error("a file was replaced")
	}
}

type traceEvent struct {
	Name, Cat, Ph string
	Start         float64 `json:"ts"`
	Dur           float64
	Pid, Tid      int
	Args          struct{ Cycles, Flops int }
}

func TestTraceNestsAndAddsUp(t *testing.T) {
	p := newProject(t)
	for args, want := range map[string][]string{
		"shared.js 3":                   {"Repeat ×3", "turn 0", "turn 2", "layer1", "exp"},
		"shared.js 20000":               {"turn 100", "all later runs, summed by step"},
		"--no-run shared.js 1000000000": {"turns 0 to 999999999, summed"},
		"-i undone.js":                  {"exp"},
	} {
		p.expect("--tiles 4 --profile p.json --trace t.json "+args, 0, "")
		var trace struct{ TraceEvents []traceEvent }
		if text := p.read("t.json"); json.Unmarshal([]byte(text), &trace) != nil || len(text) > 10e6 {
			t.Fatalf("%s: the trace of %d bytes is too long, or not JSON", args, len(text))
		}
		figures, cycles, first, last := p.profile("p.json"), map[string]int{}, math.Inf(1), 0.0
		sums := map[float64]float64{} // start plus duration, by the end in nanoseconds
		open := map[int][]float64{}   // by track, the ends in nanoseconds
		for _, e := range trace.TraceEvents {
			want = slices.DeleteFunc(want, func(name string) bool { return name == e.Name })
			if e.Ph != "X" {
				continue
			}
			start, end := math.Round(e.Start*1000), math.Round(e.Start*1000)+math.Round(e.Dur*1000)
			if sum, met := sums[end]; met && sum != e.Start+e.Dur || sums[start] != 0 && sums[start] != e.Start {
				t.Fatalf("%s: %+v does not meet its neighbours exactly, in floats", args, e)
			}
			sums[end] = e.Start + e.Dur
			ends := slices.DeleteFunc(open[e.Tid], func(earlier float64) bool { return earlier <= start })
			if len(ends) > 0 && end > slices.Min(ends) {
				t.Fatalf("%s: %+v overlaps a slice that does not hold it", args, e)
			}
			open[e.Tid], first, last = append(ends, end), min(first, start), max(last, end)
			cycles[e.Cat] += e.Args.Cycles
		}
		if first <= 0 {
			t.Errorf("%s: a slice starts at 0, and DevTools would cut it off", args)
		}
		c := figures.Cycles
		got := [...]int{cycles["op"], cycles["compute"], cycles["exchange"], cycles["sync"]}
		if got != [...]int{c.Total, c.Compute, c.Exchange, c.Sync} || math.Abs(last-first-float64(c.Total)/figures.Target.ClockHz*1e9) > 1 || len(want) > 0 {
			t.Errorf("%s: the trace has %v cycles in %v ns and lacks %q; the profile has %+v", args, got, last, want, c)
		}
	}
}

func TestTraceHasAProcessForEachIPU(t *testing.T) {
	p := newProject(t)
	script := `const stage = (x) => (x ?? fr.ones([64])).exp()
		fr.pipeline([stage, (x) => stage(stage(x))], {microBatches: 6}).run()`
	if err := os.WriteFile(filepath.Join(p.dir, "stages.js"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, mode := range []string{"", "--no-run "} {
		p.expect(mode+"--tiles 2 --ipus 2 --replicas 1 --profile p.json --trace t.json stages.js", 0, "")
		var trace struct{ TraceEvents []traceEvent }
		if err := json.Unmarshal([]byte(p.read("t.json")), &trace); err != nil {
			t.Fatal(err)
		}
		busy, last := make([]int, 2), 0.0
		for _, e := range trace.TraceEvents {
			if e.Ph == "X" && e.Tid > 1 {
				busy[e.Pid/2] += e.Args.Cycles
				last = max(last, 1000*(e.Start+e.Dur))
			}
		}
		figures := p.profile("p.json")
		elapsed := float64(figures.Cycles.Total) / figures.Target.ClockHz * 1e9
		if busy[0] != figures.IPUs[0].Busy || busy[1] != figures.IPUs[1].Busy || math.Abs(last-elapsed) > 2 {
			t.Errorf("%sthe IPUs are busy for %v cycles of %v ns, want %v of %v", mode, busy, last, figures.IPUs, elapsed)
		}
	}
}
