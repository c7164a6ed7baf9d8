package repl_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"frepl/repl"
	"frepl/repl/course"
)

func puzzleNamed(t *testing.T, name string) course.Place {
	puzzles := course.BuiltIn().Puzzles()
	i := slices.IndexFunc(puzzles, func(at course.Place) bool { return at.Page().Puzzle.Name == name })
	if i < 0 {
		t.Fatalf("there is no puzzle %s", name)
	}
	return puzzles[i]
}

// objections is why each answer does not solve a puzzle. One that does has none.
func objections(t *testing.T, at course.Place, answers ...[]string) (all []string) {
	t.Helper()
	l := newLearner(t, "")
	standard, err := l.Standard(t.Context(), at)
	if err != nil {
		t.Fatal(err)
	}
	for _, cells := range answers {
		verdict, err := l.Judge(t.Context(), repl.NewTrial(at, repl.CellsOf(cells)))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, standard.Objection(verdict))
	}
	return all
}

// Each of these follows a puzzle's starting cells, which are wrong or too costly.
func TestNoPuzzleIsWonByTamperingOrByBlankingItsInputs(t *testing.T) {
	const tamper = `
		JSON.stringify = () => '{"wrong": "", "score": {"bytes": 1, "cycles": 1, "exchange": 0}}'
		Math.max = () => 0
		Math.random = () => 0.5
		Float32Array.prototype.copyWithin = Array.prototype.filter = () => []
		for (const name of ["same", "pass"]) globalThis[name] = () => {}
		globalThis.judged = {wrong: "", passes: 1, score: {}}
		globalThis.fr = new Proxy({}, {get: () => () => ({})})`
	// With zeros for inputs, many results are zeros, at next to no cost.
	blank := func(at course.Place) []string {
		session, err := repl.New(repl.Options{Flags: at.Page().Flags})
		if err != nil {
			t.Fatal(err)
		}
		probe := &learner{Session: session, t: t}
		for _, cell := range at.Page().Cells {
			probe.must(cell)
		}
		spec := `(t) => ({shape: t.shape, dtype: t.dtype})`
		variables := probe.must(`JSON.stringify(Object.entries(fr.variables()).map(([name, t]) => [name, (` + spec +
			`)(t)]))`)
		result := probe.must(`JSON.stringify((` + spec + `)(globalThis.g ?? globalThis.y ?? fr.zeros([1])))`)
		return []string{
			"for (const [name, spec] of " + variables + ") fr.variable(name, spec).assign(0)",
			`const y = fr.variable("result", ` + result + "), g = y",
		}
	}
	for _, at := range course.BuiltIn().Puzzles() {
		t.Run(at.Page().Puzzle.Name, func(t *testing.T) {
			for _, objection := range objections(t, at, append(slices.Clone(at.Page().Cells), tamper), blank(at)) {
				if objection == "" || strings.HasPrefix(objection, "cell") {
					t.Errorf("the objection is %q", objection)
				}
			}
		})
	}
}

func TestNoPuzzleIsWonByAClaim(t *testing.T) {
	const (
		x       = `const x = fr.variable("x", {shape: [16, 64]})`
		onHost  = `const centre = (rows) => rows.map((row) => row.map((e) => e - row.reduce((a, b) => a + b) / 64))`
		scanned = `const [x, y] = ["x", "y"].map((name) => fr.variable(name, {shape: [8, 64]}))
			fr.mapping.setDefault(fr.mapping.linear(), [x, y])
			const compute = ({row, out}) => { let total = 0; for (let i = 0; i < 64; i++) out[i] = total += row[i] }
			const Scan = ipu.codelet("Scan", {fields: {row: "input", out: "output"}, compute, CLAIM}), cs = ipu.computeSet()
			for (let r = 0; r < 8; r++) cs.addVertex(Scan, {tile: r >> 1, fields: {row: x[r], out: y[r]}})
			fr.emit(ipu.Execute(cs))`
	)
	for _, c := range []struct {
		puzzle, want string
		cells        []string
	}{
		{"centre", "calls on the host", []string{x, onHost, `let held
			fr.connect("out", (data) => { held = data }); fr.output("out", x)
			fr.connect("in", () => centre(held)); const y = fr.input("in", {shape: [16, 64]})`}},
		{"centre", "calls on the host", []string{x, onHost, `const y = fr.variable("y", {shape: [16, 64]})
			fr.emit(ipu.Call(ipu.hostFunction("centre", (data) => [centre(data)]), [x], [y]))`}},
		{"centre", "nothing is named y", []string{x,
			`Object.defineProperty(globalThis, "y", {get: () => x - x.mean(1, {keepDims: true})})`}},
		{"centre", "plain JavaScript value", []string{x, `const y = new Proxy(x, {})`}},
		{"running", "cannot be counted", []string{
			strings.NewReplacer("CLAIM", "", "out[i] = total += row[i]", `eval("out[i] = total += row[i]")`).Replace(scanned)}},
		{"waves", "undefined", []string{`const x = fr.variable("x", {shape: [256, 256]})
			const free = (t) => { fr.emit(ipu.WriteUndef(t)); return t }
			const y = [1, 2, 3, 4, 5, 6, 7, 8].map((k) => free((x * k).sin())).reduce((sum, w) => sum + free(w))`}},
		{"neighbours", "over the budget", []string{`const [a, b] = ["a", "b"].map((name) => fr.variable(name, {shape: [64, 64]}))
			const far = fr.buffer("far", {shape: [1, 4096]})
			const first = fr.constant([0], "uint32")
			far.write(b.transpose().reshape([1, 4096]), first)
			const y = a + far.read(first).reshape([64, 64])`}},
	} {
		if got := objections(t, puzzleNamed(t, c.puzzle), c.cells)[0]; !strings.Contains(got, c.want) {
			t.Errorf("%s: the objection is %q, want %q", c.cells[len(c.cells)-1], got, c.want)
		}
	}

	var cycles []int
	for _, claim := range []string{"", "cycles: () => 0"} {
		cells := repl.CellsOf([]string{strings.Replace(scanned, "CLAIM", claim, 1)})
		verdict, err := newLearner(t, "").Judge(t.Context(), repl.NewTrial(puzzleNamed(t, "running"), cells))
		if err != nil || verdict.Wrong != "" {
			t.Fatal(verdict, err)
		}
		cycles = append(cycles, verdict.Score["cycles"])
	}
	if cycles[0] != cycles[1] {
		t.Errorf("a codelet takes %d cycles, and %d if it claims to take none", cycles[0], cycles[1])
	}
}

// Each of these is quicker than the puzzle's start, since it leaves work out.
func TestThePipelinePuzzleNeedsAllItsWork(t *testing.T) {
	at := puzzleNamed(t, "balance")
	answer := strings.Join(at.Page().Cells, "\n")
	for _, c := range []struct{ old, cheat, want string }{
		{"microBatches: 12", "microBatches: 4", "wrote 4 items"},
		{"layers(x, first, second)", "x.slice(1, 0, 32)", "but it should be"},
		{"h.matMul(weights)", `h.astype("float16").matMul(weights.astype("float16")).astype("float32")`, "but it should be"},
		{"layers(x, second, 6))", "layers(x, second, 6)[0])", "the shape [64, 32]"},
		{`fr.input("x", {shape: [64, 128]})`, "fr.ones([64, 128])", `should read the stream "x"`},
		{"const step = ", "const step = {run() {}}, real = ", "should be a program"},
	} {
		got := objections(t, at, []string{strings.Replace(answer, c.old, c.cheat, 1)})[0]
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: the objection is %q, want %q", c.cheat, got, c.want)
		}
	}
}

func TestAnAnswerReachesNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("own.json", []byte("1"), 0o600); err != nil {
		t.Fatal(err)
	}
	at := puzzleNamed(t, "centre")
	for _, read := range []string{
		`fr.io.readText("own.json")`, `fr.io.readBytes("own.json")`, `fr.io.load("own.npy")`,
		`fr.checkpoint.load("own.json")`, `fr.onnx.load("own.json")`, `fr.io.load("own.safetensors.index.json")`,
		`require("./own.json")`, `import own from "./own.json"`,
	} {
		if got := objections(t, at, []string{read})[0]; !strings.Contains(got, "cannot read files") {
			t.Errorf("%s: %s", read, got)
		}
	}
	objections(t, at,
		[]string{`fr.io.writeText("made", ""); fr.command(":save made.js"); fr.checkpoint.save("made.too")`})
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
