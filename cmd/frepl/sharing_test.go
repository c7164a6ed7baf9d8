package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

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
	p.expect("report -o clicks.js absent.js", 1, `absent`)
	if p.read("shared.js") != script || !strings.HasPrefix(p.read("clicks.js"), "//") {
		t.Error("a file was replaced")
	}
}

type traceEvent struct {
	Name, Cat, Ph string
	Start         float64 `json:"ts"`
	Dur           float64
	Tid           int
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

func TestReportInABrowser(t *testing.T) {
	p := newProject(t)
	p.expect("report --tiles 4 --profile p.json -o page.html shared.js", 0, "Wrote")
	p.expect("report -o saved.html p.json", 0, "Wrote")
	for _, name := range []string{"page.html", "saved.html"} {
		if page := p.read(name); strings.Contains(page, "<img") || !strings.Contains(page, "w.assign(w.exp())") {
			t.Errorf("%s has a name as HTML, or lacks the code", name)
		}
	}

	figures := p.profile("p.json")
	exact := func(n int) string { return humanize.Comma(int64(n)) }
	c, flops := figures.Cycles, 0
	for _, step := range figures.Steps {
		flops += step.Flops
	}
	var headlines []string
	for _, n := range []int{figures.Memory.Peak[2], c.Total, flops, figures.Exchange.Bytes, c.Compute, c.Exchange, c.Sync} {
		headlines = append(headlines, exact(n))
	}
	seen := p.browse(p.read("page.html") + "<script>" + p.read("clicks.js") + "</script>")
	for view, pattern := range map[string]string{
		"error":    `^$`,
		"start":    `Does not fit.*Tile 2, the fullest.*1\.00 MiB`,
		"figures":  "^" + strings.Join(headlines, " ") + "$",
		"tile":     `^Tile 1\s+` + exact(figures.Memory.Peak[1]) + ` bytes.*layer\*/w ×3\s+768 B`, // 3 × 64 floats
		"tensor":   `shared\.js:4\s+const layers =`,
		"variable": `^</script><img src=x onerror=alert\(1\)>\\u001b\[31m{{data}}.*shared\.js:2\s+const table.*chosen at shared\.js:3.*1,048,576`,
		"step":     `^exp.*shared\.js:5\s+const turn.*\n5\s+const turn`,
		"flame":    `^everything\s+layer\* ×3\s+exp`,
		"sorted":   `^layer2/w\nlayer1/w\nlayer0/w$`,
		"images":   `^0$`,
	} {
		if !regexp.MustCompile("(?s)" + pattern).MatchString(seen[view]) {
			t.Errorf("%s: the page showed %q, want /%s/", view, seen[view], pattern)
		}
	}
}

// browse opens a page in headless Chromium, and returns what clicks.js saw there.
func (p project) browse(page string) (seen map[string]string) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		p.Skip("clicking through the report needs chromium on PATH")
	}
	path := filepath.Join(p.dir, "clicked.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		p.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + filepath.Join(p.dir, "browser"), "--window-size=1400,900", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it
	}
	dom, err := exec.CommandContext(p.Context(), browser, append(args, path)...).Output()
	title := regexp.MustCompile(`<title>seen:(.*?)</title>`).FindSubmatch(dom)
	if title == nil {
		p.Fatalf("chromium: %v, %.200s", err, dom)
	}
	text, err := url.PathUnescape(string(title[1]))
	if err != nil || json.Unmarshal([]byte(text), &seen) != nil {
		p.Fatalf("the title is %s", title[1])
	}
	return seen
}
