package explorer_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"frepl/ipu/profile"
	"frepl/repl"
	"frepl/viz"
	"frepl/viz/explorer"
	"frepl/viz/units"
)

// model has a layout that piles a tensor on one tile, a loop, scopes, a gradient, a view and a program that never runs.
const model = `const w = fr.variable("w", {shape: [64, 48], init: 0.5}), odd = fr.variable("重み\x1b[2J\n", {shape: [4096]})
fr.mapping.setDefault(fr.mapping.oneTile(fr.target.tiles - 1), [odd])
const x = fr.arange(8 * 64, "float32").reshape([8, 64]) / 512
let y = fr.scope("net", () => fr.matMul(x, w))
for (let i = 0; i < 3; i++) y = fr.scope("net/layer" + i, () => fr.recompute(() => y.tanh() + y))
y.sum().backward()
fr.forN(5, () => { odd += odd.sum() })
const later = fr.program("later", () => { w -= 1 })`

// user drives an explorer over a session.
type user struct {
	*explorer.Explorer
	t       testing.TB
	session *repl.Session
}

// explore runs code and then :explore with an argument.
func explore(t testing.TB, flags, code, argument string, screen viz.Screen) *user {
	u := &user{t: t}
	session, err := repl.New(repl.Options{
		Flags: strings.Fields(flags),
		Explore: func(_ context.Context, data *profile.Exploration) error {
			u.Explorer = explorer.New(data, screen)
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	u.session = session
	u.command(code)
	u.command(":explore " + argument)
	return u
}

func (u *user) command(input string) string {
	var shown strings.Builder
	if err := u.session.Execute(u.t.Context(), input, repl.Output{Stdout: &shown, Stderr: io.Discard}); err != nil {
		u.t.Fatal(err)
	}
	return shown.String()
}

// press takes keys with spaces between them, and draws before each as a terminal would.
func (u *user) press(keys string) string {
	for _, key := range strings.Fields(keys) {
		u.Frame()
		u.Press(key)
	}
	return ansi.Strip(u.Frame())
}

func (u *user) goToTile(tile int) string {
	return u.press("g " + strings.Join(strings.Split(strconv.Itoa(tile), ""), " ") + " enter")
}

// clickOn clicks the first place where some text is shown.
func (u *user) clickOn(shown string) string {
	u.t.Helper()
	for y, row := range strings.Split(u.press(""), "\n") {
		if before, _, found := strings.Cut(row, shown); found {
			u.Click(ansi.StringWidth(before), y)
			return u.press("")
		}
	}
	u.t.Fatalf("no %q in:\n%s", shown, u.press(""))
	return ""
}

func expect(t testing.TB, frame string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(frame) {
			t.Errorf("no %q in:\n%s", pattern, frame)
		}
	}
}

var small, large = viz.Screen{Width: 80, Height: 24}, viz.Screen{Width: 200, Height: 60}

func TestItsFiguresAreThoseOfTheCommands(t *testing.T) {
	u := explore(t, "--tiles 8", model, "", large)
	figure := func(shown, pattern string) string {
		t.Helper()
		found := regexp.MustCompile(pattern).FindStringSubmatch(shown)
		if found == nil {
			t.Fatalf("no %q in:\n%s", pattern, shown)
		}
		return regexp.QuoteMeta(found[1])
	}
	for tile := range 8 {
		why := u.command(fmt.Sprint(":why ", tile))
		peak, w := figure(why, `needs (\S+ \S+)`), figure(why, `(\S+ \S+) +\S+ +█ w `)
		expect(t, u.goToTile(tile), fmt.Sprintf(`memory · tile %d: %s`, tile, peak), `█ w +`+w)
		// The slider, which adds up another way, reaches the same peak at the same superstep.
		expect(t, u.press("p"), `tile \d: `+peak, `\d `+figure(u.command(fmt.Sprint(":live ", tile)), `▲ (.*?) · `)+
			` · `)
		u.press("a")
	}

	exchange := u.command(":exchange")
	sender, _ := strconv.Atoi(figure(exchange, `tile (\d+) sends most`))
	expect(t, u.goToTile(sender), `sends `+figure(exchange, `sends most: (\S+ \w+)`))
	for _, tile := range []int{0, 7} {
		busy := figure(u.command(fmt.Sprint(":cycles tiles=", tile)), `· waiting (\S+)`)
		waits, _ := strconv.Atoi(strings.ReplaceAll(figure(u.goToTile(tile), `waits ([\d,]+)`), ",", ""))
		if got := units.Percent(waits, u.session.Engine().Profile().Cycles.Total); regexp.QuoteMeta(got) != busy {
			t.Errorf("tile %d waits %s of the time, but :cycles says %s", tile, got, busy)
		}
	}
	modules := u.command(":ops by=module")
	expect(t, u.press("shift+tab m"), `net/ +`+figure(modules, `net/ +([\d,]+)`),
		`sum +`+figure(modules, `\nsum +([\d,]+)`))
}

// Two tiles each own 64 elements of v, and each reads the other's half to add it to its own.
func TestThePanesAreLinked(t *testing.T) {
	const swap = `const v = fr.variable("v", {shape: [128], init: Array.from({length: 128}, (_, i) => i + 0.5)})
const sum = v + fr.concat([v.slice(0, 64, 128), v.slice(0, 0, 64)], 0)`
	u := explore(t, "--tiles 2", swap, "v", large)
	expect(t, u.press("u"), `gets 256 B •v from tile 1`, `sends 256 B •v to tile 1`, `↕─ 1 `, `› +add •`,
		`\[1\]:2  const sum`,
		`tile 0 owns \[0:64\]`, `reads all  ↓ receives 64 in add`, `\[0\] is now 0\.5, on tile 0`)
	expect(t, u.press("tab tab"+strings.Repeat(" down", 8)), `\[64\] is now 64\.5, on tile 1`, `tile 1 now`,
		`tile 1 owns \[64:128\]`)
	expect(t, u.clickOn("─ 0 ─"), `\[Chip\]`, `tile 0 now`, `tile 0 owns`)
	expect(t, u.clickOn("▒ sum"), `\[Tile\]`, `sum float32 \[128\]`, `sum · tile 0: 256 B`)
	expect(t, u.press("/ n o p e enter"), `No superstep matches "nope"`)
	expect(t, u.press("g 2 enter"), `There is no tile "2"`)
}

func TestTheMapOfAddressesFollowsTheMomentAndTheTensor(t *testing.T) {
	u := explore(t, "--tiles 8", model, "w", small)
	u.goToTile(0)
	address := regexp.MustCompile(`on tile 0 · at (0x\w+)`).FindStringSubmatch(u.command(":origin w[0, 0]"))
	if address == nil {
		t.Fatal(":origin gives no address")
	}
	expect(t, u.press("tab m u"), `Addresses on tile 0`, `•w is at `+address[1], `▲ net/matMul`)
}

func TestPlayingRunsToTheEnd(t *testing.T) {
	u := explore(t, "--tiles 4", "fr.ones([64]).exp().tanh()", "", small)
	expect(t, u.press("space"), `pause`, `1/3 ones`)
	u.Tick()
	u.Tick()
	expect(t, u.press(""), `play`, `3/3 tanh`)
}

func TestZoomGoesFromAPodToOneTile(t *testing.T) {
	u := explore(t, "--no-run --ipus 16 --replicas 1", "fr.onIpu(9, () => fr.ones([1 << 20]))", "", small)
	expect(t, u.goToTile(9*1472), `IPU 0 `, `IPU 9 +╋`, `IPU 15`)
	if frame := u.press("+"); strings.Contains(frame, "IPU 8") || !strings.Contains(frame, "IPU 9  ╋") {
		t.Errorf("want IPU 9 alone:\n%s", frame)
	}
	expect(t, u.press("+ right"), `tile 13249: `)
	expect(t, u.press("+"), `╋  13249 +╋╭─ 13250`)
	expect(t, u.press("+"), `tile 13249 \(IPU 9\) · 6 workers`)
}

func TestAViewsElementsAreMarked(t *testing.T) {
	const code = `const m = fr.ones([2, 64]); m.sum(1)
const view = fr.flip(m.transpose(), 0)`
	expect(t, explore(t, "--tiles 2", code, "view", large).press("right"), `tile 1 owns \[0:64, 1\]`,
		`reads \[0:64, 1\]`)
}

func TestAFunctionsTimeIsSharedByHowOftenEachPlaceCallsIt(t *testing.T) {
	const code = `const f = fr.fn((x) => x.tanh())
fr.forN(3, (_, x) => fr.forN(2, (_, y) => f(y), x), f(fr.ones([8])))`
	u := explore(t, "--tiles 1", code, "", large)
	frame := u.press("/ t a n h enter")
	once, _ := strconv.Atoi(regexp.MustCompile(`tanh · \S+ · (\d+) cycles · 7 runs`).FindStringSubmatch(frame)[1])
	expect(t, frame, `› +tanh +`+units.Brief(once)+` `)
	expect(t, u.press("n"), `› +tanh +`+units.Brief(6*once)+` `)
}

func TestASmallScreenExplainsBothTheShadesAndTheArrows(t *testing.T) {
	u := explore(t, "--no-run", "const m = fr.ones([512, 512]); m + m.transpose()", "", small)
	expect(t, u.press(". . right"), `↑ sends to it`, `┃.*(≤|0 \S+ )\S+ KiB`)
}

// Each tile owns one row. A cell takes in several, so the rows on the screen are a fixed number of tiles apart.
func TestNeighbouringOwnersLookDifferent(t *testing.T) {
	for rows := 13; rows <= 13*12; rows += 13 {
		for _, color := range []bool{false, true} {
			u := explore(t, fmt.Sprint("--no-run --tiles ", rows), fmt.Sprintf("const m = fr.ones([%d, 64])", rows), "m",
				viz.Screen{Width: 80, Height: 24, Color: color})
			u.press("tab tab")
			lines := strings.Split(u.Frame(), "\n")[4:16] // after the row that has the marks
			for i := range len(lines) - 1 {
				_, upper, _ := strings.Cut(rowLabel.ReplaceAllString(lines[i], "|"), "|")
				_, lower, _ := strings.Cut(rowLabel.ReplaceAllString(lines[i+1], "|"), "|")
				if upper == lower {
					t.Fatalf("two owners look the same in:\n%s", u.Frame())
				}
			}
		}
	}
}

var rowLabel = regexp.MustCompile(`\d+ `)

// Whatever is pressed or clicked, at whatever size, the frame fills the screen exactly and the session is unchanged.
func TestRandomUse(t *testing.T) {
	keys := strings.Fields(`tab tab tab shift+tab up down down left right + + - enter enter esc , . . < > space a p w u f s c m n ? ` +
		`1 2 3 4 5 6 g / e home end pgup pgdown backspace`)
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ flags, code, argument string }{
		{"--tiles 8", model, "w.transpose()"}, {"--tiles 1", model, ""}, {"--tiles 70 --ipus 3 --replicas 1 --no-run",
			model, "odd"},
		{"--tiles 3", "const none = fr.ones([0, 2]), one = fr.ones([])", "one"}, {"--tiles 2", "", ""},
		{"--tiles 8", model, "saved"},
	} {
		u := explore(t, c.flags, c.code, strings.TrimPrefix(c.argument, "saved"), small)
		before, _ := json.Marshal(u.session.Engine().ProfileWithLines())
		if c.argument == "saved" {
			saved, _ := profile.Parse("saved", string(before))
			u.Explorer = explorer.New(profile.Saved(saved), viz.Screen{Color: true})
		}
		for _, size := range [][2]int{{80, 24}, {200, 60}, {40, 14}, {131, 38}, {79, 50}} {
			u.Resize(size[0], size[1])
			for range 60 {
				requireSize(t, u.Frame(), size[0], size[1])
				switch x, y := random.IntN(size[0]), random.IntN(size[1]); random.IntN(8) {
				case 0:
					u.Click(x, y)
				case 1:
					u.Scroll(x, y, random.IntN(2) == 0)
					u.Tick()
				default:
					u.Press(keys[random.IntN(len(keys))])
				}
			}
		}
		if after, _ := json.Marshal(u.session.Engine().ProfileWithLines()); !bytes.Equal(before, after) {
			t.Errorf("%s: exploring changed the profile", c.flags)
		}
	}
}

func requireSize(t *testing.T, frame string, width, height int) {
	t.Helper()
	rows := strings.Split(frame, "\n")
	misfit := slices.IndexFunc(rows, func(row string) bool { return ansi.StringWidth(row) > width })
	if len(rows) != height || misfit >= 0 || strings.Contains(frame, "\x1b[2J") {
		t.Fatalf("%d rows for %d × %d, with row %d too wide, or a name is obeyed:\n%s", len(rows), width, height,
			misfit, frame)
	}
}

func TestASavedProfileHasItsTilesAndSteps(t *testing.T) {
	u := explore(t, "--tiles 8", model, "", large)
	figures := u.session.Engine().ProfileWithLines()
	u.Explorer = explorer.New(profile.Saved(figures), large)
	expect(t, u.press(""), `tile 7: `+units.Bytes(figures.Memory.Peak[7]),
		`all steps +`+units.Brief(figures.Cycles.Total),
		`chosen at \[1\]:2 puts all 16\.0 KiB`)
	expect(t, u.press("/ t a n h enter 3"), `net/layer0/tanh`, `y\.tanh\(\)|for \(let`, `has only memory by tile`)
}

func TestTheIPUsPaneHasALaneForEachAndChoosesItsTiles(t *testing.T) {
	const code = `const sines = (n) => (x = fr.ones([256])) => n > 0 ? sines(n - 1)(x.sin()) : x
fr.pipeline([sines(1), sines(4), sines(2)], {microBatches: 400}).run()`
	for _, screen := range []viz.Screen{small, large} {
		u := explore(t, "--no-run --tiles 4 --ipus 3 --replicas 1", code, "", screen)
		expect(t, u.press("shift+tab"), `IPU 0 .* 25% `, `IPU 1 .* >?(99|100)% `, `IPU 2 .* 50% `, `IPU 1 \(stage 1\) is the slowest`)
		expect(t, u.clickOn("IPU 2 "+string([]rune(strings.SplitN(u.press(""), " IPU 2 ", 2)[1])[:20])), `IPU 2 of 3 · stage 2`)
		expect(t, u.press("up up tab"), `tile [0-3]:`)
	}
}

// BenchmarkBERTLarge is a training step over 16 IPUs, on a large screen in colour.
func BenchmarkBERTLarge(b *testing.B) {
	screen := viz.Screen{Width: 200, Height: 60, Color: true}
	b.Run("spread", func(b *testing.B) {
		const code = `require("../../repl/testdata/large/models.js").transformer({words: 30522, dtype: "float16", spread: true})`
		benchmarkKeys(b, explore(b, "--no-run --ipus 16 --replicas 1", code, "", screen))
	})
	b.Run("pipelined", func(b *testing.B) {
		const code = `fr.args.push("large"); require("../../scripts/bert.js")`
		benchmarkKeys(b, explore(b, "--no-run --target bow --ipus 16 --replicas 4", code, "", screen))
	})
}

func benchmarkKeys(b *testing.B, u *user) {
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			u.command(":explore")
			u.Frame()
		}
	})
	for _, c := range [][3]string{
		{"move", "", "right"}, {"step", "", "."}, {"moveInAStep", "w", "right"}, {"shade", "", "s"},
		{"stepWithATensor", "tab enter", "."}, {"tree", "shift+tab shift+tab", "down"}, {"lanes", "shift+tab", "down"},
	} {
		b.Run(c[0], func(b *testing.B) {
			u.command(":explore")
			u.press(c[1])
			var slowest time.Duration
			for b.Loop() {
				start := time.Now()
				u.Press(c[2])
				u.Frame()
				slowest = max(slowest, time.Since(start))
			}
			b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
		})
	}
}
