package repl

import (
	"strings"
	"testing"
)

// Each hint must be one that the program has not followed already, and that would help.
func TestWhyGivesTheHintThatFits(t *testing.T) {
	const (
		chain  = "let x = fr.ones([256, 256]).startGrad(); const sines = (h) => h.sin().sin().sin().sin().sin().sin()\n"
		stages = `const layer = (name, x) => x.matMul(fr.variable(name, {shape: [64, 64]})).sin().sin()
const stages = [() => layer("a", fr.input("x", {shape: [1024, 64]})), (x) => layer("b", x), (x) => layer("c", x).mean()]
const optimizer = fr.optim.sgd({lr: 1})
`
		threeIPUs = "--ipus=3 --replicas=1"
	)
	for name, c := range map[string]struct{ flags, program, says, never string }{
		"a tensor that is even over its own IPU": {
			flags: threeIPUs, program: `fr.onIpu(1, () => fr.variable("w", {shape: [640, 640]}).sum())`, never: "Spread",
		},
		"a tensor that is piled within its IPU": {
			flags: threeIPUs, program: `fr.onTiles(5, 6, () => fr.variable("w", {shape: [256, 256]}).sum())`,
			says: "Spread evenly over an IPU's 4, it would take 64.0 KiB",
		},
		"small constants that pile up": {
			flags: "--tiles=64", says: "with constant ×200 on 1 tile",
			program: `let x = fr.zeros([500])
for (let i = 0; i < 200; i++) x = x + fr.onTiles(0, 1, () => fr.constant(Array.from({length: 500}, (_, j) => i + j)))`,
		},
		"results that are kept": {program: chain + "sines(x).sum().backward()", says: "is kept for backward: fr.recompute"},
		"results that are made again": {
			program: chain + "for (const i of [0, 1]) { const h = x; x = fr.recompute(() => sines(h)) }; x.sum().backward()",
			says:    "cut it into several fr.recompute calls", never: "is kept for backward",
		},
		"the inputs of many recomputations": {
			program: chain + "for (let i = 0; i < 8; i++) { const h = x; x = fr.recompute(() => h.sin().sin()) }; x.sum().backward()",
			says:    "more layers in each fr.recompute", never: "is kept for backward",
		},
		"a stash": {
			flags: threeIPUs, program: stages + "fr.pipeline(stages, {microBatches: 8, optimizer}).run()",
			says: "with recompute: true",
		},
		"a stash of inputs alone": {
			flags: threeIPUs, program: stages + "fr.pipeline(stages, {microBatches: 8, optimizer, recompute: true}).run()",
			says: "a smaller micro batch", never: "with recompute: true",
		},
		"the slowest stage": {
			flags: threeIPUs, says: "IPU 1 (stages 1–2) is the slowest",
			program: `const work = (x) => x.sin()
fr.pipeline([() => work(fr.ones([4096])), work, {ipu: 1, run: work}, {ipu: 2, run: work}], {microBatches: 32}).run()`,
		},
	} {
		u := newUser(t, Options{Flags: strings.Fields("--no-run --tiles=4 " + c.flags)})
		shown := u.enter(c.program, ":why")
		if why := strings.Join(strings.Fields(shown), " "); !strings.Contains(why, c.says) || c.never != "" && strings.Contains(why, c.never) {
			t.Errorf("%s: want %q and not %q, got\n%s", name, c.says, c.never, shown)
		}
	}
}
