package repl

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"frepl/ipu/profile"
	"frepl/viz"
)

var explainingViews = []string{":why", ":live", ":ops", ":cycles", ":exchange", ":plan", ":graph"}

// transformer is a session that has built a large training step, on a screen that can be changed.
func transformer(t testing.TB, screen *viz.Screen) *Session {
	code, err := os.ReadFile("testdata/transformer.js")
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(Options{Flags: []string{"--no-run"}, Screen: func() viz.Screen { return *screen }})
	if err == nil {
		err = s.Eval(t.Context(), string(code), silence())
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func requireOneScreen(t *testing.T, command, shown string, screen viz.Screen) {
	t.Helper()
	rows := strings.Split(shown, "\n")
	if shown == "" || len(rows) >= screen.Height || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) > screen.Width }) {
		t.Errorf("%s does not fit %+v:\n%s", command, screen, shown)
	}
}

func TestALargeModelIsFoldedIntoOneScreen(t *testing.T) {
	var screen viz.Screen
	u := user{transformer(t, &screen), t}
	before := u.Engine().Profile()
	for _, screen = range []viz.Screen{{Width: 80, Height: 24, Color: true}, {Width: 40, Height: 24}} {
		for _, command := range explainingViews {
			shown := u.enter(command)
			requireOneScreen(t, command, shown, screen)
			if screen.Width == 80 && command != ":plan" && !strings.Contains(shown, "0…23") {
				t.Errorf("%s does not fold the layers:\n%s", command, shown)
			}
		}
	}
	if !reflect.DeepEqual(before, u.Engine().Profile()) {
		t.Error("looking changed the profile")
	}
	for _, command := range []string{":step", ":continue layer3 matMul", ":tile 7"} {
		requireOneScreen(t, command, u.enter(command), screen)
	}
}

// mixedModel has a loop, a branch, recomputation, a pile, streams, a second program and links between IPUs.
const mixedModel = `
const w = fr.variable("w", {shape: [64, 48], init: 0.1}), pile = fr.variable("pile", {shape: [48], init: 1})
fr.mapping.setDefault(fr.mapping.oneTile(5), [pile])
const x = fr.input("x", {shape: [8, 64]})
fr.forN(2, (i) => {
  const y = fr.recompute(() => fr.scope("layer1", () => (fr.matMul(x, w) + pile).tanh().exp()))
  y.logSoftmax().sum().backward()
  fr.nn.sgd(w, 0.01)
  fr.if(i > 0, () => { pile += 1 })
})
const p = fr.program(() => fr.output("rows", w.gather(fr.constant([1, 5], "uint32")).exp()))
fr.run({x: new Float32Array(512).map((_, i) => i % 7)})
p.run()`

var twoIPUs = []string{"--tiles=4", "--ipus=2", "--replicas=1"}

// addsUp reports whether the figures that a pattern finds in a view, which may be rounded to three digits, make a total.
func addsUp(t *testing.T, shown, pattern string, total int) bool {
	sum, rounding := 0.0, 0.0
	for _, found := range regexp.MustCompile(pattern).FindAllStringSubmatch(shown, -1) {
		n, err := humanize.ParseBytes(found[1])
		if err != nil {
			t.Fatal(err)
		}
		if sum += float64(n); strings.ContainsAny(found[1], "kK") {
			rounding += 0.005 * float64(n)
		}
	}
	return math.Abs(sum-float64(total)) <= rounding
}

func TestMemoryViewsAgreeWithTheProfile(t *testing.T) {
	u := newUser(t, Options{Flags: twoIPUs})
	u.enter(mixedModel)
	memory := u.Engine().Profile().Memory
	for tile, peak := range memory.Peak {
		live, err := u.Engine().Liveness(tile, nil)
		if err != nil {
			t.Fatal(err)
		}
		held, most := map[string]int{"constants": 0}, 0
		for _, h := range live.Held {
			held[h.Category] += h.Here
		}
		for _, m := range live.Moments {
			most = max(most, m.Results+m.Gradients+m.Buffers)
		}
		c := memory.Categories
		want := map[string]int{"variables": c.Variables[tile], "constants": c.Constants[tile], "temporaries": c.Temporaries[tile]}
		if !reflect.DeepEqual(held, want) || most != c.Temporaries[tile] {
			t.Errorf("tile %d holds %v and peaks at %d, want %v", tile, held, most, want)
		}
		shown := u.enter(":why " + strconv.Itoa(tile))
		if !addsUp(t, shown, `(?m)^ *([\d.]+ K?i?B) `, peak) {
			t.Errorf("the rows do not add up to %d:\n%s", peak, shown)
		}
	}
}

func TestTimeViewsAgreeWithTheProfile(t *testing.T) {
	u := newUser(t, Options{Flags: twoIPUs})
	u.enter(mixedModel)
	p := u.Engine().Profile()
	flops, listed := 0, 0
	for _, s := range p.Steps {
		flops += s.Flops
		if s.Op != "if" && (s.Kind == profile.KindExchange || s.Kind == profile.KindLink) {
			listed += s.Bytes
		}
	}
	for _, s := range u.Engine().Schedule(nil).Steps {
		s.Transfers(func(_, _, _, bytes int) { listed -= s.Runs * bytes })
	}
	if listed != 0 || p.Cycles.Link == 0 {
		t.Errorf("the messages are %d bytes short, and the links take %d cycles", listed, p.Cycles.Link)
	}
	total := humanize.Comma(int64(p.Cycles.Total)) + " cycles"
	share := func(kind string, cycles int) string {
		return fmt.Sprintf("%s %.0f%%", kind, 100*float64(cycles)/float64(p.Cycles.Total))
	}
	for command, wanted := range map[string][]string{
		":ops":      {total, fmt.Sprintf("%.3gk FLOPs", float64(flops)/1e3)},
		":cycles":   {total, share("compute", p.Cycles.Compute)},
		":exchange": {humanize.IBytesN(uint64(p.Exchange.Bytes), 3), humanize.Comma(int64(p.Cycles.Exchange+p.Cycles.Link)) + " cycles"},
	} {
		for _, want := range wanted {
			if shown := u.enter(command); !strings.Contains(shown, want) {
				t.Errorf("%s lacks %q:\n%s", command, want, shown)
			}
		}
	}
	for _, by := range viz.OpsGroupings {
		shown := u.enter(":ops all by=" + by)
		if !addsUp(t, shown, `(?m)^[^├│└ ].*?  ([\d,.]+k?) +[<>\d.]+%`, p.StepCycles()) {
			t.Errorf("the rows do not add up to %d:\n%s", p.StepCycles(), shown)
		}
	}
}

func TestShareOfPeakIsOfThePublishedRate(t *testing.T) {
	for _, c := range []struct {
		target, dtype string
		teraflops     float64
	}{{"mk2", "float16", 249.7}, {"mk2", "float32", 62.4}, {"mk1", "float16", 124.5}, {"mk1", "float32", 31.1}} {
		u := newUser(t, Options{Flags: []string{"--no-run", "--target=" + c.target}})
		u.enter(fmt.Sprintf("fr.ones([4], %q).exp()", c.dtype))
		target, steps := u.Engine().Target(), u.Engine().Schedule(nil).Steps
		if got := float64(steps[len(steps)-1].PeakFlops*target.Tiles) * target.ClockHz / 1e12; math.Abs(got-c.teraflops) > 0.1 {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestViewsSurviveAnyScreenAndName(t *testing.T) {
	const model = `const name = '<b>"重み"</b>\x1b[2J\x07\n', v = fr.variable(name, {shape: [32, 32]}) // ` + "\x1b[2J" + `
const y = fr.scope(name, () => fr.matMul(fr.input(name, v.spec), v).sum())`
	for _, flags := range [][]string{{"--tiles=1"}, {"--tiles=7", "--ipus=2"}, {"--tiles=100", "--no-run"}} {
		for _, screen := range []viz.Screen{{Width: 1, Height: 1}, {Width: 17, Height: 5}, {Width: 40, Height: 24}, {Width: 200, Height: 60}} {
			u := newUser(t, Options{Flags: flags, Screen: func() viz.Screen { return screen }})
			inputs := slices.Concat(explainingViews, []string{model}, explainingViews,
				[]string{":step fr.run({[name]: new Float32Array(1024)})", ":tile 0", ":next", ":tile 0", ":continue", ":plot v"}, explainingViews)
			for _, input := range inputs {
				if shown := u.enter(input); strings.ContainsAny(shown, "\x1b\x07") {
					t.Errorf("%s on %+v obeys an escape code: %q", input, screen, shown)
				} else if input != model && screen.Width >= 40 {
					requireOneScreen(t, input, shown, screen)
				}
			}
		}
	}
}

func BenchmarkExplaining(b *testing.B) {
	s := transformer(b, &viz.Screen{Width: 80, Height: 24, Color: true})
	for _, command := range explainingViews {
		b.Run(command[1:], func(b *testing.B) {
			for b.Loop() {
				if err := s.Execute(b.Context(), command, silence()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Tile 0 has a, which is 4 KiB, and b is spread, so three quarters of a leave it on each of 5 runs.
func TestExchangeTotalsWhatLayoutsForce(t *testing.T) {
	u := newUser(t, Options{})
	u.enter(`const a = fr.variable("a", {shape: [1024]}), b = fr.variable("b", {shape: [1024]})
fr.mapping.setDefault(fr.mapping.oneTile(0), [a]); fr.mapping.setDefault(fr.mapping.linear(), [b])
const p = fr.program(() => fr.forN(5, () => { b.assign(a) })); b += 1`)
	if shown := u.enter(":exchange"); !strings.Contains(shown, "not run, from [1]:3") {
		t.Errorf("the program that has not run is not named:\n%s", shown)
	}
	u.enter("p.run()")
	if shown := u.enter(":exchange"); !strings.Contains(shown, "rearranged 15.0 KiB") || strings.Contains(shown, "not run") {
		t.Errorf("got\n%s", shown)
	}
	if shown := u.enter(":cycles"); !strings.Contains(shown, "(5 runs)") {
		t.Errorf("the loop is not marked:\n%s", shown)
	}
}
