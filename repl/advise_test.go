package repl

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"frepl/ipu/profile"
	"frepl/viz"
)

// cure is a program with a fault, and the edit that a person would make for it.
type cure struct {
	title   string // a part of the advice's
	program string // it prints its result
	byHand  []string
	flags   string // that the cure adds
	inexact bool   // the cure changes the result
}

const layered = `const w = [0, 1, 2, 3, 4, 5].map(i => fr.variable("w" + i, {shape: [16, 16], init: 0.01 * i}))
const block = (x, w) => fr.matMul(x, w).sin().sin().sin().sin() + x
let x = fr.ones([2560, 16])
`

const trained = `x.mean().backward()
console.log(w[1].grad().sum().item())`

const wide = `const w = [0, 1, 2, 3].map(i => fr.variable("w" + i, {shape: [400, 400], init: 0.002}))
let x = fr.input("x", {shape: [2, 400]})
for (let i = 0; i < 4; i++) x = fr.matMul(x, w[i])
fr.output("y", x.mean())
console.log(fr.run({x: new Float32Array(800).fill(1)}).y)`

const deep = `const w = Array.from({length: 24}, (_, i) => fr.variable("w" + i, {shape: [4, 4], init: 0.01 * i}))
let x = fr.ones([4, 4])
`

var cures = map[string]cure{
	"a layer that is an arrow function": {
		title: "Store block(…) once", byHand: []string{"= (x, w) =>", "= fr.fn((x, w) =>", "+ x", "+ x)"},
		program: deep + "const block = (x, w) => fr.matMul(x, w).sin().cos().sin().tanh() + x\n" +
			"for (const weights of w) x = block(x, weights)\n" + trained,
	},
	"a layer that is a declared function": {
		title: "Store block(…) once", byHand: []string{"function block", "const block = fr.fn(function block", "x }", "x })"},
		program: deep + "function block(x, w) { x = fr.matMul(x, w).sin().cos(); return x.sin().tanh() + x }\n" +
			"x = w.reduce((h, weights) => block(h, weights), x)\n" + trained,
	},
	"a layer that is a loop's body": {
		title: "Store the loop's body once",
		byHand: []string{
			"for (const m of w) {", "const layer = fr.fn((x, m) => {",
			"+ x }", "+ x ; return x }); for (const m of w) x = layer(x, m)",
		},
		program: deep + "for (const m of w) { x = fr.matMul(x, m).sin().cos().sin().tanh() + x }\n" + trained,
	},
	"a convolution with float32 partials": {
		title: "float16 partials in the conv", byHand: []string{"x, w)", `x, w, {partials: "float16"})`}, inexact: true,
		program: `const half = (name, shape) => fr.variable(name, {shape, dtype: "float16", init: 0.125})
const x = half("x", [2, 32, 24, 24]), w = half("w", [32, 32, 3, 3])
console.log(fr.nn.conv(x, w).reduceMax().item())`,
	},
	"a variable on one tile": {
		title: "Spread t", byHand: []string{"oneTile(2)", "linear()"},
		program: `const t = fr.variable("t", {shape: [65536], init: 1})
fr.mapping.setDefault(fr.mapping.oneTile(2), [t])
console.log(t.exp().reduceMax().item())`,
	},
	"a variable mapped by hand": {
		title: "Spread v", byHand: []string{"ipu.setTileMapping(v, 1)", "ipu.mapLinearly(v)"},
		program: `const v = ipu.addVariable("float32", [65536], "v")
ipu.setTileMapping(v, 1); v.assign(2)
console.log((v * v).reduceMax().item())`,
	},
	"work kept on one tile": {
		title: "Spread the result", byHand: []string{"onTiles(3, 4,", "onTiles(0, fr.target.tiles,"},
		program: `console.log(fr.onTiles(3, 4, () => fr.ones([65536]).exp()).reduceMax().item())`,
	},
	"a result that lies where a slice did": {
		title: "Spread the result", byHand: []string{"big[0].exp()", "big[0].exp().copyToLinearTensor()"},
		program: `const big = fr.ones([4, 16384])
const row = big[0].exp()
console.log((row.sin() + row.cos() * row.tanh()).reduceMax().item())`,
	},
	"a transpose before a matmul": {
		title: "Let the matmul lay out w", byHand: []string{"(x + 1).matMul(w.transpose())", "fr.matMul(w, (x + 1).transpose()).transpose()"},
		program: `const w = fr.variable("w", {shape: [4, 16384], init: 1}), x = fr.ones([1, 16384])
console.log((x + 1).matMul(w.transpose()).toArray())`,
	},
	"a reshape before a matmul": {
		title: "Let the matmul lay out w", byHand: []string{"[65536]", "[4, 16384]", "w.reshape([4, -1])", "w"},
		program: `const w = fr.variable("w", {shape: [65536], init: 1})
const matrix = w.reshape([4, -1])
console.log(fr.matMul(matrix, fr.ones([16384, 1])).toArray())`,
	},
	"a mapping that suits no matmul": {
		title: "Let the matmul lay out w", byHand: []string{"fr.mapping.setDefault(fr.mapping.custom(i => i % 4), [w]);", ""},
		program: `const w = fr.variable("w", {shape: [256, 256], init: 1})
fr.mapping.setDefault(fr.mapping.custom(i => i % 4), [w]);
console.log(fr.matMul(fr.ones([1, 256]), w).sum().item())`,
	},
	"float16 partials": {
		title: "float16 partials", byHand: []string{"a, a)", `a, a, {partials: "float16"})`, "0.5}", `0.5, partials: "float16"}`}, inexact: true,
		program: `const a = fr.full([256, 256], 0.01, "float16")
const b = fr.matMul(a, a)
console.log(b.matMul(a, {availableMemoryProportion: 0.5}).mean().item())`,
	},
	"float16 partials in layers": {
		title: "float16 partials", inexact: true,
		byHand: []string{"a.linear(a).linear(a)", `fr.planning({partials: "float16"}, () => a.linear(a).linear(a))`},
		program: `const a = fr.full([256, 256], 0.01, "float16")
console.log(a.linear(a).linear(a).mean().item())`,
	},
	"a matmul with too little room": {
		title: "more room", byHand: []string{"0.01", "0.6"},
		program: `const a = fr.ones([192, 192])
console.log(fr.matMul(a, a, {availableMemoryProportion: 0.01}).mean().item())`,
	},
	"a matmul with too much room": {
		title: "less room", byHand: []string{"a, a)", "a, a, {availableMemoryProportion: 0.2})"},
		program: `const ballast = fr.variable("ballast", {shape: [325000]}).copyToLinearTensor(), a = fr.ones([256, 256])
console.log(fr.matMul(a, a).mean().item())`,
	},
	"recomputing a call in a loop": {
		title: "Recompute", byHand: []string{"block(x, weights)", "fr.recompute(() => block(x, weights))"},
		program: layered + "for (const weights of w) x = block(x, weights)\n" + trained,
	},
	"recomputing a loop's body": {
		title: "Recompute", byHand: []string{"i++) {", "i++) fr.recompute(() => {", "} x.mean", "}); x.mean"},
		program: layered + "for (let i = 0; i < 6; i++) {\nconst h = block(x, w[i])\nx = h.tanh()\n} " + trained,
	},
	"recomputing a callback": {
		title: "Recompute", byHand: []string{"block(x, w).tanh()", "fr.recompute(() => block(x, w).tanh())"},
		program: layered + "x = w.reduce((x, w) => block(x, w).tanh(), x)\n" + trained,
	},
	"recomputing a function that is called back": {
		title: "Recompute", byHand: []string{"w) { return", "w) { return fr.recompute(() => { return", "tanh() }", "tanh() }) }"},
		program: layered + "function layer(x, w) { return block(x, w).tanh() }\nx = w.reduce(layer, x)\n" + trained,
	},
	"recomputing in a recursion": {
		title: "Recompute each level of deep", byHand: []string{"block(x, w[n]).tanh()", "fr.recompute(() => block(x, w[n]).tanh())"},
		program: layered + "const deep = (x, n) => n < 6 ? deep(block(x, w[n]).tanh(), n + 1) : x\nx = deep(x, 0)\n" + trained,
	},
	"recomputing on the way back from a recursion": {
		title: "Recompute each level of deep", byHand: []string{"block(h, w[n]) * 2", "fr.recompute(() => block(h, w[n]) * 2)"},
		program: layered + "function deep(n) {\nif (n < 0) return x\nconst h = deep(n - 1)\nreturn block(h, w[n]) * 2\n}\nx = deep(5)\n" + trained,
	},
	"recomputing calls that are nested": {
		title: "Recompute each block", byHand: []string{"=> fr.matMul", "=> fr.recompute(() => fr.matMul", "sin() + x", "sin() + x)"},
		program: layered + "x = block(block(block(block(block(x, w[0]), w[1]), w[2]), w[3]), w[4])\n" + trained,
	},
	"recomputing in a while loop": {
		title: "Recompute", byHand: []string{"block(x, w[n++])", "fr.recompute(() => block(x, w[n++]))"},
		program: layered + "function model(n) { while (n < 6) x = block(x, w[n++]) }\nmodel(0)\n" + trained,
	},
	"recomputing layers that are written out": {
		title: "Recompute", byHand: []string{"= block(", "= fr.recompute(() => block(", "])\nx", "]))\nx", "2560, 16]))", "2560, 16])"},
		program: layered + "x = block(x, w[0])\nx = block(x, w[1])\nx = block(x, w[2])\nx = block(x, w[3])\nx = block(x, w[4])\n" + trained,
	},
	"an unrolled loop that updates a variable": {
		title: "fr.forN", byHand: []string{"for (let i = 0; i < 50; i++) {", "fr.forN(50, () => {", "1 }", "1 })"},
		program: `const v = fr.variable("v", {shape: [64]})
for (let i = 0; i < 50; i++) { v += v.cos() * 0.1 }
console.log(v.sum().item())`,
	},
	"an unrolled loop with a carry": {
		title: "fr.forN", byHand: []string{"for (let t = 0; t < STEPS; t++) x = x.cos()", "x = fr.forN(STEPS, (t, x) => x.cos(), x)"},
		program: `let x = fr.constant([1, 2, 3]), STEPS = 80
for (let t = 0; t < STEPS; t++) x = x.cos()
console.log(x.toArray())`,
	},
	"an unrolled loop with two carries": {
		title: "fr.forN", byHand: []string{"for (let t = 0; t < 40; t++) {", ";[x, v] = fr.forN(40, (t, [x, v]) => {", "\n}", "\nreturn [x, v] }, [x, v])"},
		program: `let x = fr.ones([8]), v = fr.zeros([8])
for (let t = 0; t < 40; t++) {
  x = x + v * 0.1
  v = v - x * 0.1
}
console.log(x.sum().item())`,
	},
	"an output in a device loop": {
		title: "Take the output out of the loop",
		byHand: []string{
			"fr.forN(20, ()", `const vRows = fr.variable("vRows", {shape: [20, 2], dtype: "float32", requiresGrad: false}); fr.forN(20, (turn)`,
			`fr.output("v", v)`, "fr.dynamicUpdate(vRows, turn, v)", "\n})", "\n}); fr.output(\"v\", vRows)", `drain("v")`, `drain("v").flat()`,
		},
		program: `const v = fr.variable("v", {shape: [2]})
fr.forN(20, () => {
  v += 1
  fr.output("v", v)
})
console.log(fr.drain("v").at(19).join())`,
	},
	"float16 weights": {
		title: "in float16", program: wide, inexact: true,
		byHand: []string{"0.002}", `0.002, dtype: "float16"}`, "[2, 400]}", `[2, 400], dtype: "float16"}`},
	},
	"float16 weights, with an input that is made on the chip": {
		title: "in float16", inexact: true, byHand: []string{"400]})", `400], dtype: "float16"})`, "[2, 400])", `[2, 400]).astype("float16")`},
		program: `const w = [0, 1, 2, 3].map(i => fr.variable("w" + i, {shape: [400, 400]}))
console.log(w.reduce((x, w) => fr.matMul(x, w), fr.ones([2, 400])).mean().item())`,
	},
	"more IPUs": {
		title: "among more IPUs, and keep float32", program: wide, flags: "--ipus 2 --replicas 1", inexact: true,
		byHand: []string{"fr.matMul(x, w[i])", "fr.onIpu(Math.floor(i * 2 / 4), () => fr.matMul(x, w[i]))"},
	},
}

func (u user) advice() profile.Advice {
	u.t.Helper()
	found, err := (&call{workspace: u.live, ctx: context.Background(), out: silence()}).advice(false)
	if err != nil {
		u.t.Fatal(err)
	}
	return found
}

// outcome is what fr.profile() says.
func (u user) outcome() profile.Outcome {
	p := u.Engine().Profile()
	return profile.Outcome{Peak: slices.Max(p.Memory.Peak), Cycles: p.Cycles.Total, Fits: p.Memory.Fits, Rate: p.Rate()}
}

func withEdits(program string, edits ...profile.EditedLine) string {
	lines := strings.Split(program, "\n")
	for _, edit := range edits {
		lines[edit.Line-1] = strings.Replace(lines[edit.Line-1], edit.Old, edit.New, 1)
	}
	return strings.Join(lines, "\n")
}

// The hand-edited program runs with data, in a session that knows nothing of the advice.
func TestAdviceQuotesWhatTheEditGivesByHand(t *testing.T) {
	for name, c := range cures {
		t.Run(name, func(t *testing.T) {
			faulty, cured := newUser(t, Options{}), newUser(t, Options{Flags: strings.Fields("--tiles 4 " + c.flags)})
			result, advice := faulty.enter(c.program), faulty.advice()
			i := slices.IndexFunc(advice.Changes, func(change profile.Change) bool { return strings.Contains(change.Title, c.title) })
			if i < 0 || advice.Changes[i].Untried != "" || len(advice.Notes) > 0 {
				t.Fatalf("want %q tried, got\n%s", c.title, faulty.enter(":advise all"))
			}
			change, edited := advice.Changes[i], c.program
			for pair := range slices.Chunk(c.byHand, 2) {
				edited = strings.ReplaceAll(edited, pair[0], pair[1])
			}
			if shown := withEdits(c.program, change.Lines...); shown != edited || change.Flags != c.flags {
				t.Fatalf("the advice is %s\n%s\nand by hand it is %s\n%s", change.Flags, shown, c.flags, edited)
			}
			if now := cured.enter(edited); now != result && !c.inexact {
				t.Errorf("the result was %s, and is now %s", result, now)
			}
			if change.Before != faulty.outcome() || change.After != cured.outcome() {
				t.Errorf("quoted %+v to %+v, but it is %+v to %+v", change.Before, change.After, faulty.outcome(), cured.outcome())
			}
		})
	}
}

// Recomputing is not enough here, and float16 is ruled out by the constant, so the same call also moves to more IPUs.
func TestAPlanOfSeveralChangesGivesWhatItQuotes(t *testing.T) {
	const program = `const w = [0, 1, 2, 3].map(i => fr.variable("w" + i, {shape: [256, 256]}))
const block = (x, w) => fr.matMul(x, w).sin().sin().sin().sin()
let x = fr.constant(1).broadcastTo([256, 256])
for (let i = 0; i < 4; i++) x = block(x, w[i])
x.mean().backward(); fr.nn.adamUpdate(w, {lr: 0.1})`
	faulty := newUser(t, Options{Flags: []string{"--tiles=4", "--no-run"}})
	faulty.enter(program)
	advice := faulty.advice()
	if len(advice.Plan) < 2 || !advice.Planned.Fits || advice.Planned != advice.Changes[len(advice.Plan)-1].After {
		t.Errorf("want a plan of several changes, got\n%s", faulty.enter(":advise all"))
	}
	expectQuotedFigures(t, program, "--tiles=4 --no-run", advice)
}

func TestLoopsWhoseTurnsDifferAreNotRewritten(t *testing.T) {
	const start = `const v = fr.variable("v", {shape: [8]}); let n = 0, seen = []; const next = () => ++n` + "\n"
	for body, why := range map[string]string{
		"v += i":                           "uses i",
		"v += next()":                      "calls next",
		"v += Math.random()":               "calls Math.random",
		"v += 1; n++":                      "changes n",
		"v += 1; n += 2":                   "changes n",
		"v += 1; seen.push(0)":             "calls seen.push",
		"v += 1; v.sum().item()":           "calls item",
		"v += 1; if (seen.length) break":   "only a plain",
		"(() => { v += ++seen.length })()": "changes seen.length",
	} {
		u := newUser(t, Options{})
		u.enter(start + "for (let i = 0; i < 60; i++) { " + body + " }")
		if changes := u.advice().Changes; len(changes) != 1 || !strings.Contains(changes[0].Untried, why) {
			t.Errorf("%s: got %+v, want it untried because it %s", body, changes, why)
		}
	}
	u := newUser(t, Options{})
	u.enter(start+"const step = () => { v += 1 / next() }", "for (let i = 0; i < 60; i++) step()")
	if shown := u.enter(":advise"); !strings.Contains(shown, "not given the same in every turn") {
		t.Errorf("a helper with a state of its own: got\n%s", shown)
	}
}

func TestAdviceFromAScriptLeavesNoTrace(t *testing.T) {
	t.Chdir(t.TempDir())
	const model = "export const t = fr.variable('t', {shape: [65536], init: 1})\nfr.mapping.setDefault(fr.mapping.oneTile(2), [t])"
	if err := os.WriteFile("model.js", []byte(model), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, flags := range []string{"--tiles=4", "--tiles=4 --no-run"} {
		u := newUser(t, Options{Flags: strings.Fields(flags)})
		u.enter(`const {t} = require("./model.js"); t += 1; fr.io.writeText("log.txt", "x"); console.log("loud")`)
		if err := os.Remove("log.txt"); err != nil {
			t.Fatal(err)
		}
		before := u.enter("JSON.stringify(fr.profile())")
		shown := u.enter(`fr.command(":advise"); console.log("after")`)
		if !strings.Contains(shown, "model.js:2 - fr.mapping.setDefault(") || strings.Contains(shown, "loud") || strings.Count(shown, "after") != 1 {
			t.Errorf("%s: got\n%s", flags, shown)
		}
		if _, err := os.Stat("log.txt"); err == nil {
			t.Errorf("%s: the file was written again", flags)
		}
		u.expect("JSON.stringify(fr.profile())", before)
	}
}

func TestAdviceEditsTypeScript(t *testing.T) {
	const model = `interface Layer { w: Tensor }
const layers: Layer[] = [0, 1, 2, 3, 4, 5].map((i: number): Layer => ({w: fr.variable("w" + i, {shape: [16, 16]})}))
const block = (x: Tensor, {w}: Layer): Tensor => fr.matMul(x, w).sin().sin().sin().sin()
export const y = layers.reduce<Tensor>((x: Tensor, l: Layer) => block(x, l!), fr.ones([2560, 16]) as Tensor)`
	t.Chdir(t.TempDir())
	start := func(model string) user {
		if err := os.WriteFile("model.ts", []byte(model), 0o644); err != nil {
			t.Fatal(err)
		}
		u := newUser(t, Options{Flags: []string{"--tiles=4", "--no-run"}})
		u.enter(`require("./model.ts").y.mean().backward()`)
		return u
	}
	change, byHand := start(model).advice().Changes[0], strings.Replace(model, "block(x, l!)", "fr.recompute(() => block(x, l!))", 1)
	if withEdits(model, change.Lines...) != byHand || change.After != start(byHand).outcome() {
		t.Errorf("got %+v", change)
	}
}

// Without its mapping, a variable that no op uses has no layout and takes no memory. That is no saving.
func TestAdviceDoesNotSaveByLeavingAVariableOut(t *testing.T) {
	u := newUser(t, Options{})
	u.enter(`const w = fr.variable("w", {shape: [64, 64]}), other = fr.variable("other", {shape: [256, 256]})
fr.mapping.setDefault(fr.mapping.linear(), [other, w])
void fr.matMul(fr.ones([1, 64]), w)`)
	if changes := u.advice().Changes; len(changes) > 0 {
		t.Errorf("got %+v", changes)
	}
}

func TestAdviceDuringAPauseIsAsBeforeIt(t *testing.T) {
	u := newUser(t, Options{})
	u.enter(`const t = fr.variable("t", {shape: [4096]}), p = fr.program(() => { t += t.sum() })`)
	before := u.advice().Now
	if u.enter(":step p"); u.advice().Now != before || before.Cycles == 0 {
		t.Errorf("got %+v, want %+v", u.advice().Now, before)
	}
}

func TestAdviceOnAProgramThatFollowsItsData(t *testing.T) {
	const piled = `const t = fr.variable("t", {shape: [65536], init: 1}); fr.mapping.setDefault(fr.mapping.oneTile(2), [t])` + "\n"
	// With zeros for data, this would never end.
	const loop = `const step = fr.program(() => { t += 1; fr.output("t", t[0]) }); while (step.run().t < 5);`
	u := newUser(t, Options{})
	u.enter(piled + loop)
	cured := newUser(t, Options{})
	cured.enter(strings.Replace(piled, "oneTile(2)", "linear()", 1) + loop)
	if advice := u.advice(); advice.Now != u.outcome() || advice.Changes[0].After != cured.outcome() {
		t.Errorf("got %+v, want %+v to %+v", advice, u.outcome(), cured.outcome())
	}
}

// A new user has only the screen: the edits are read from it, and so are the figures that they must give.
func TestWhyAndAdviseLeadToTheCure(t *testing.T) {
	editLine := regexp.MustCompile(`(?m)^  (?:\S+:(\d+))? +([-+]) (.*)$`)
	for script, blamed := range map[string]string{"too-big": "embedding", "slow-layout": "made weights linear"} {
		t.Run(script, func(t *testing.T) {
			text, err := os.ReadFile("../scripts/" + script + ".js")
			if err != nil {
				t.Fatal(err)
			}
			options := Options{Flags: []string{"--no-run"}, Screen: func() viz.Screen { return viz.Screen{Width: 100, Height: 24} }}
			first, second := newUser(t, options), newUser(t, options)
			first.enter(string(text))
			if why := first.enter(":why"); !strings.Contains(why, blamed) {
				t.Errorf(":why does not name %q:\n%s", blamed, why)
			}
			shown, lines, number := first.enter(":advise"), strings.Split(string(text), "\n"), 0
			for _, match := range editLine.FindAllStringSubmatch(shown, -1) {
				if match[1] != "" {
					number, _ = strconv.Atoi(match[1])
				}
				if lines[number-1] = ""; match[2] == "+" {
					lines[number-1] = match[3]
				}
			}
			second.enter(strings.Join(lines, "\n"))
			// :advise starts with the figures of the session as it is.
			got := regexp.MustCompile(`^Fits · fullest tile (\S+ \S+) of .* · (\S+) cycles`).FindStringSubmatch(second.enter(":advise"))
			if got == nil || !regexp.MustCompile(`→ `+got[1]+` .*→ `+got[2]+` `).MatchString(shown) || strings.Count(shown, "\n") > 22 {
				t.Fatalf("the edits give %q, and the advice was\n%s", got, shown)
			}
			if before, after := first.outcome(), second.outcome(); before.Fits && after.Cycles > before.Cycles*4/5 {
				t.Errorf("the cure is not much quicker: %+v to %+v", before, after)
			}
		})
	}
}
