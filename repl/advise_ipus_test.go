package repl

import (
	"slices"
	"strings"
	"testing"

	"frepl/ipu/profile"
)

// typed is a program and its flags once a change has been typed, after those that it is on top of.
func typed(t *testing.T, program, flags string, advice profile.Advice, change profile.Change) (string, string) {
	t.Helper()
	var changes []profile.Change
	for _, number := range change.OnTopOf {
		changes = append(changes, advice.Changes[number-1])
	}
	for _, next := range append(changes, change) {
		for _, edit := range next.Lines {
			if line := strings.Split(program, "\n")[edit.Line-1]; strings.TrimSpace(line) != edit.Old {
				t.Fatalf("%q is an edit of\n%s\nbut by then the line is\n%s", next.Title, edit.Old, line)
			}
		}
		program, flags = withEdits(program, next.Lines...), flags+" "+next.Flags
	}
	return program, flags
}

// expectQuotedFigures types each change into a session that knows nothing of the advice.
func expectQuotedFigures(t *testing.T, program, flags string, advice profile.Advice) {
	t.Helper()
	for _, change := range advice.Changes {
		if change.Untried != "" {
			continue
		}
		edited, allFlags := typed(t, program, flags, advice, change)
		cured := newUser(t, Options{Flags: strings.Fields(allFlags)})
		if cured.enter(edited); cured.outcome() != change.After {
			t.Errorf("%q quotes %+v, but gives %+v:\n%s", change.Title, change.After, cured.outcome(), edited)
		}
	}
}

func adviceOn(t *testing.T, program, flags string) profile.Advice {
	t.Helper()
	u := newUser(t, Options{Flags: strings.Fields(flags)})
	u.enter(program)
	return u.advice()
}

func changeTitled(t *testing.T, advice profile.Advice, title string) profile.Change {
	t.Helper()
	i := slices.IndexFunc(advice.Changes, func(change profile.Change) bool { return strings.Contains(change.Title, title) })
	if i < 0 || advice.Changes[i].Untried != "" {
		t.Fatalf("want %q tried, got %+v", title, advice.Changes)
	}
	return advice.Changes[i]
}

// tiedModel is a small language model as a newcomer writes it: one training step, with no placement. Its table of words
// is used at both ends, and its mask is made once, outside the program.
const tiedModel = `const [L, D, T, V] = [12, 256, 16, WORDS]
const v = (name, shape) => fr.variable(name, {shape, dtype: "float16"})
const words = v("words", [V, D]), layers = Array.from({length: L}, (_, i) => v("w" + i, [D, D]))
const mask = fr.arange(D) > fr.arange(T).expandDims(1)
const block = (x, w) => x + fr.select(mask, 0, x.matMul(w)).tanh()
const step = fr.program(() => {
  const tokens = fr.input("tokens", {shape: [T], dtype: "uint32"})
  let x = words.gather(tokens)
  for (let i = 0; i < L; i++) {
    x = block(x, layers[i])
  }
  const loss = fr.nn.softmaxCrossEntropy(x.matMul(words.transpose()), tokens).mean()
  loss.backward()
  fr.nn.adamUpdate(Object.values(fr.variables()), {lr: 1e-4})
})
step.run()`

// With 900 words, one IPU cannot hold the table with its Adam state.
func TestThePlanKeepsATableOfWordsOnOneIPU(t *testing.T) {
	const flags = "--tiles=4 --no-run"
	for words, cure := range map[string]string{"256": "Share the 12 layers out among", "900": "Pipeline the 12 layers"} {
		program := strings.Replace(tiedModel, "WORDS", words, 1)
		advice := adviceOn(t, program, flags)
		expectQuotedFigures(t, program, flags, advice)
		changeTitled(t, advice, "Pipeline the 12 layers")
		changeTitled(t, advice, "state in remote buffers")
		last := advice.Changes[len(advice.Plan)-1]
		if !advice.Planned.Fits || !strings.HasPrefix(last.Title, cure) {
			t.Fatalf("%s words: want a plan that fits, and ends in %q, got %+v", words, cure, advice)
		}
		edited, allFlags := typed(t, program, flags, advice, last)
		cured := newUser(t, Options{Flags: strings.Fields(allFlags)})
		cured.enter(edited)
		cured.expect(`words.tileMapping().slice(4).flat().length`, "0")
		if slices.ContainsFunc(cured.Engine().Profile().IPUs, func(chip profile.IPU) bool { return chip.Borrows != "" }) {
			t.Errorf("a stage fetches the mask from other IPUs:\n%s", edited)
		}
	}
}

// The IPUs of this pipeline take turns, though it has many micro batches.
func TestATensorFromBeforeAPipelineIsBlamedAndMadeInItsStages(t *testing.T) {
	const flags = "--tiles=4 --ipus=3 --replicas=1 --no-run"
	const program = `const scale = SCALE
const stage = (name) => (x = fr.ones([64, 64])) => (x * scale).matMul(fr.variable(name, {shape: [64, 64]})) * scale
fr.pipeline(["a", "b", "c"].map(stage), {microBatches: 64}).run()`
	for scale, isRemade := range map[string]bool{
		"fr.ones([64, 64]).tril()": true, "fr.randomNormal(0, 1, [64, 64])": false, `fr.variable("s", {shape: [64, 64]}) * 2`: false,
	} {
		program := strings.Replace(program, "SCALE", scale, 1)
		u := newUser(t, Options{Flags: strings.Fields(flags)})
		why := strings.Join(strings.Fields(u.enter(program, ":why")), " ")
		if !strings.Contains(why, "fetches the result of") || strings.Contains(why, "more micro batches") {
			t.Errorf("%s: :why says %s", scale, why)
		}
		advice := u.advice()
		if remade := slices.ContainsFunc(advice.Changes, func(c profile.Change) bool {
			return strings.HasPrefix(c.Title, "Make scale") && 2*c.After.Cycles < c.Before.Cycles
		}); remade != isRemade {
			t.Errorf("%s: got %+v", scale, advice.Changes)
		}
		expectQuotedFigures(t, program, flags, advice)
	}
}

func TestAdviceOnAPipelineThatTrains(t *testing.T) {
	const flags = "--tiles=4 --ipus=4 --replicas=2 --no-run"
	const program = `const layer = (name, x) => x.matMul(fr.variable(name, {shape: [WIDTH, WIDTH]})).tanh().tanh().tanh().tanh()
fr.pipeline([() => layer("a", fr.input("x", {shape: [ROWS, WIDTH]})), (x) => layer("b", x).mean()], {
  microBatches: 8, optimizer: fr.optim.adamW({lr: 0.1STATE})}).run()`
	for _, c := range []struct{ width, rows, state, title string }{
		{"64", "700", "", "stash only its input"},
		{"384", "4", "", "only its share"},
		{"448", "4", "", "in remote buffers"},
		{"128", "4", `, state: "remote"`, "state on the chip"},
	} {
		program := strings.NewReplacer("WIDTH", c.width, "ROWS", c.rows, "STATE", c.state).Replace(program)
		advice := adviceOn(t, program, flags)
		changeTitled(t, advice, c.title)
		expectQuotedFigures(t, program, flags, advice)
	}
}

// With data, the pipeline that replaces placed layers gives what they gave.
func TestLayersThatTakeTurnsBecomeAPipeline(t *testing.T) {
	const flags = "--tiles=4 --ipus=2 --replicas=1"
	const program = `const w = [1, 2, 3, 4].map((i) => fr.variable("w" + i, {shape: [256, 256], init: 0.001 * i}))
fr.connect("x", () => 0.5)
const step = fr.program(() => {
  let x = fr.onIpu(0, () => fr.ones([64, 256]) * fr.input("x", {shape: []}))
  for (let i = 0; i < 4; i++) x = fr.onIpu(i >> 1, () => x.matMul(w[i]).tanh())
  fr.output("y", x.reduceMax())
})
console.log(step.run().y.toFixed(5))`
	u := newUser(t, Options{Flags: strings.Fields(flags)})
	want, advice := u.enter(program), u.advice()
	edited, _ := typed(t, program, flags, advice, changeTitled(t, advice, "Pipeline the 4 layers"))
	newUser(t, Options{Flags: strings.Fields(flags)}).expect(edited, want)
}
