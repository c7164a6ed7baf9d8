package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"frepl/repl/journal"
	"frepl/viz"
)

// user drives a session on four tiles.
type user struct {
	*Session
	t *testing.T
}

func newUser(t *testing.T, options Options) user {
	if options.Flags == nil {
		options.Flags = []string{"--tiles=4"}
	}
	s, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return user{s, t}
}

// enter runs inputs that must succeed, and returns what the last one showed.
func (u user) enter(inputs ...string) string {
	u.t.Helper()
	var shown strings.Builder
	for _, input := range inputs {
		shown.Reset()
		if err := u.Execute(context.Background(), input, Output{Stdout: &shown, Stderr: io.Discard}); err != nil {
			u.t.Fatalf("%s: %v", input, err)
		}
	}
	return strings.TrimSuffix(shown.String(), "\n")
}

func (u user) expect(input, want string) {
	u.t.Helper()
	if got := u.enter(input); got != want {
		u.t.Errorf("%s: got %q, want %q", input, got, want)
	}
}

func (u user) refuse(input, because string) {
	u.t.Helper()
	if err := u.Execute(context.Background(), input, silence()); err == nil ||
		!strings.Contains(asCellError(err).Report(false), because) {
		u.t.Errorf("%s: got %v, want an error with %q", input, err, because)
	}
}

// interrupt runs input, and cancels it when it first prints.
func (u user) interrupt(input string) {
	u.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stdout := writerFunc(func() io.Writer { cancel(); return io.Discard })
	if err := u.Execute(ctx, input, Output{Stdout: stdout, Stderr: io.Discard}); !interrupted(err) {
		u.t.Fatalf("%s: got %v, want an interruption", input, err)
	}
}

const declareV = `const v = fr.variable("v", {shape: [], init: 1})`

func TestPipeCutsCells(t *testing.T) {
	long := "[\n" + strings.Repeat("1,\n", 5000) + "].length"
	want := []string{
		"let a = [1,\n2]", "a\n\n// why\n  .length", "if (a) {}\nelse {}", "try {}\ncatch {}\nfinally {}",
		"let elsewhere",
		"elsewhere = `\n:quit\n`", ".5", long, "({a: 1,\nb: 2})", "function f() {\n}",
	}
	text := strings.Join(want[:9], "\n") + "\n// no cell\n:time function f() {\n}\n:quit\nunread"
	for _, lineEnd := range []string{"\n", "\r\n"} {
		u := newUser(t, Options{})
		failures, err := u.Pipe(context.Background(), strings.NewReader(strings.ReplaceAll(text, "\n", lineEnd)),
			silence())
		var got []string
		for _, cell := range u.live.cells {
			got = append(got, cell.Text)
		}
		if failures != 0 || err != nil || !slices.Equal(got, want) {
			t.Errorf("%d failures, %v, and the cells %.40q", failures, err, got)
		}
	}
}

func TestPipeJoinsAnIndentedLineThatStartsWithAnOperator(t *testing.T) {
	for lines, want := range map[string]string{
		"  - b": "4", "\t* b\n\n  // and\n  + 1": "13", "  > b\n  ? 7\n  : 8": "7", "  % b": "0", "  != b": "true",
		"- b": "6", "  ++b": "6", "  !b": "6", "  %time b": "6", "  :cells": "6", "  /* no\n*/ - b": "6",
	} {
		u := newUser(t, Options{})
		failures, err := u.Pipe(t.Context(), strings.NewReader("let b = 2\nconst y = 6\n"+lines), silence())
		if got := u.enter("y"); got != want || failures > 0 || err != nil {
			t.Errorf("%q: y is %s, want %s; %d failures, %v", lines, got, want, failures, err)
		}
	}
}

func TestPipeCountsAnUnfinishedCellAsFailed(t *testing.T) {
	if failures, err := newUser(t, Options{}).Pipe(context.Background(), strings.NewReader(":nope\n1\nf(\n"),
		silence()); failures != 2 || err != nil {
		t.Errorf("%d failures, %v", failures, err)
	}
}

func TestInterruptKeepsWhatFinished(t *testing.T) {
	u := newUser(t, Options{})
	u.enter(declareV)
	const endless = `v += 1; console.log("now"); for (;;);`
	u.interrupt(endless)
	u.enter(":undo")
	u.expect("v.item()", "1")

	u.interrupt(endless)
	u.expect("v.item()", "2")
	u.enter(":edit 2 0", ":whatif --tiles 2")
	u.expect("v.item()", "2")
	u.enter(":edit 3 v += 5")
	u.expect("v.item()", "6")
}

func TestTimeoutStopsEachCell(t *testing.T) {
	u := newUser(t, Options{Flags: []string{"--tiles=4", "--timeout=200ms"}})
	u.refuse("let kept = 7; for (;;);", "timed out after 200ms")
	u.expect("kept", "7")
}

func TestResume(t *testing.T) {
	t.Chdir(t.TempDir())
	first := newUser(t, Options{
		Flags: []string{"--tiles=3", "--target=mk1"}, Args: []string{"x"}, Journal: journal.New("state", "here", true),
	})
	first.enter(declareV, "v += 100", ":undo", "v += 10",
		`fr.io.writeText("out.txt", "1"); fr.io.writeText("in.txt", "1")`, `fr.io.readText("in.txt")`)
	first.refuse("v += 1000; nope", "nope")
	first.interrupt(`console.log("now"); for (;;);`)
	first.enter("v *= 2", ":edit 2 v += 20", ":mark tuned")
	if err := errors.Join(os.Remove("out.txt"), os.Remove("in.txt")); err != nil {
		t.Fatal(err)
	}

	second := newUser(t, Options{Flags: []string{}, Journal: journal.New("state", "here", true)})
	var said strings.Builder
	if err := second.Resume(context.Background(), 0, Output{Stdout: &said, Stderr: &said}); err != nil {
		t.Fatal(err)
	}
	if got, want := second.enter(":diff tuned"), first.enter(":diff tuned"); got != want {
		t.Errorf("the mark gives\n%s\nand gave\n%s", got, want)
	}
	second.expect("console.log(v.item(), fr.target.name, fr.target.tiles, fr.args[0])", "42 mk1 3 x")
	if _, err := os.Stat("out.txt"); err == nil {
		t.Error("a cell wrote its file again")
	}
	if !strings.Contains(said.String(), "cell 4 is left out") ||
		!strings.Contains(said.String(), "cell 4 was interrupted in plain JavaScript") {
		t.Errorf("the user is told:\n%s", &said)
	}
}

func TestResumeHasAMarkThatWasSetWithoutCells(t *testing.T) {
	for _, emptying := range []string{":undo", ":reset"} {
		state := t.TempDir()
		first := newUser(t, Options{Journal: journal.New(state, "here", true)})
		first.enter(declareV, emptying, ":mark empty", declareV)
		second := newUser(t, Options{Journal: journal.New(state, "here", true)})
		if err := second.Resume(t.Context(), 0, silence()); err != nil {
			t.Fatal(err)
		}
		if got, want := second.enter(":diff empty"), first.enter(":diff empty"); got != want {
			t.Errorf("after %s the mark gives\n%s\nand gave\n%s", emptying, got, want)
		}
	}
}

func TestSavedNotebookBringsItsMachine(t *testing.T) {
	t.Chdir(t.TempDir())
	const state = "console.log(fr.target.name, fr.target.tiles, noise.data().join(), fr.profile().cycles.total)"
	typed := newUser(t, Options{Flags: []string{"--target=mk1", "--tiles=3", "--seed=9"}})
	typed.enter("const noise = 0", "const noise = fr.randomNormal(0, 1, [5])", ":save a book.js",
		`:save "a book.ipynb"`)
	want := typed.enter(state)
	for _, path := range []string{"a book.js", "a book.ipynb"} {
		plain := newUser(t, Options{Flags: []string{}})
		narrower := newUser(t, Options{Flags: []string{"--tiles=2"}})
		plain.enter(":load " + path)
		plain.expect(state, want)
		narrower.enter(":load " + path)
		narrower.expect("console.log(fr.target.name, fr.target.tiles)", "mk1 2")
	}
}

func TestFailedEditLeavesTheFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	u := newUser(t, Options{})
	u.enter("const n = 1", `fr.io.writeText("log", "" + n); fr.io.writeText("log" + n, "")`,
		`if (fr.io.readText("log") === "2") throw new Error("two")`)
	u.refuse(":edit 1 const n = 2", "two")
	entries, err := os.ReadDir(".")
	if got := fmt.Sprint(entries, err); got != "[- log - log1] <nil>" {
		t.Errorf("the folder holds %s", got)
	}
	u.expect(`console.log(n, fr.io.readText("log"))`, "1 1")
}

func TestEditor(t *testing.T) {
	u := newUser(t, Options{Editor: func(text string) (string, error) {
		return strings.ReplaceAll(text, "20", "2 *\n 20"), nil
	}})
	u.enter("const a = 20", "const b = a + 2", ":edit 1")
	u.expect("b", "42")

	var offered string
	out := silence()
	out.Suggest = func(input string) { offered = input }
	u.options.Editor = nil
	if err := u.Execute(context.Background(), ":edit 1", out); err != nil || offered != ":edit 1\nconst a = 2 *\n 20" {
		t.Errorf("without an editor, the user is offered %q, %v", offered, err)
	}
}

func TestLongViewIsShortened(t *testing.T) {
	u := newUser(t, Options{Screen: func() viz.Screen { return viz.Screen{Width: 80, Height: 10} }})
	u.enter(slices.Repeat([]string{"0"}, 30)...)
	var shown strings.Builder
	if err := u.Execute(context.Background(), ":cells", Output{Stdout: &shown, Shorten: true}); err != nil {
		t.Fatal(err)
	}
	if want := "[1]  0\n[2]  0\n[3]  0\n[4]  0\n… 24 more lines; :more shows all\n[29] 0\n[30] 0\n"; shown.String() != want {
		t.Errorf("got:\n%s", &shown)
	}
	u.expect(":more", u.enter(":cells"))
}

func TestComplete(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("data", 0o700), os.WriteFile("data/my file.csv", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	u := newUser(t, Options{})
	u.enter("const weights = fr.ones([2]); let calls = 0; const trap = () => { calls++; return weights }")
	for text, want := range map[string]string{
		":und": ":undo", "1\n:und": ":undo", ":tiles weig": "weights", "f(1,\n fr.logSig": "logSigmoid",
		"weights.toA": "toArray",
		":load da":    "data/", `fr.io.load("data/my `: "my file.csv", ":whatif --ta": "--target",
		":whatif --target=b":                   "bow",
		`fr.variable("v", {shape: [1, 2], req`: "requiresGrad", "weights.sum(0, {\n  kee": "keepDims",
		":fit --ipus 4 --tra": "--train", ":fit --train da": "data/",
		"f({weig":      "weights",
		":help logSig": "logSigmoid", "// weig": "", "trap().toA": "toArray", ":nope a": "", "1 ? 2\n: weig": "weights",
	} {
		prefix, candidates := u.Complete(text)
		if got := strings.Join(candidates, " "); !strings.HasSuffix(got, want) || want == "" && got != "" ||
			!strings.HasSuffix(text, prefix) {
			t.Errorf("%q: got %q after %q, want %q", text, got, prefix, want)
		}
	}
	u.expect("calls", "0")
}

func TestEveryCommandAndFunctionHasHelp(t *testing.T) {
	u := newUser(t, Options{})
	for _, c := range u.commands {
		if help := u.enter(":help " + c.name); c.doc == "" || !strings.Contains(help, c.usage()) {
			t.Errorf("%s: %q", c.name, help)
		}
	}
	for _, decl := range u.live.js.Decls() {
		if help := u.enter(":help " + decl.Name); !strings.Contains(help, decl.Example) {
			t.Errorf("%s: %q", decl.Name, help)
		}
	}
}

// BenchmarkCell is a typed line with one small op, late in a long session.
// Run it with -benchtime 200x: each timed line makes the session longer, and a nearly full tile runs the allocator.
func BenchmarkCell(b *testing.B) {
	for _, earlier := range []int{100, 10_000} {
		b.Run(fmt.Sprint("after ", earlier), func(b *testing.B) { benchmarkCellAfter(b, earlier) })
	}
}

func benchmarkCellAfter(b *testing.B, earlier int) {
	s, err := New(Options{Journal: journal.New(b.TempDir(), "here", true)})
	if err != nil {
		b.Fatal(err)
	}
	out := silence()
	out.Cost = io.Discard
	enter := func(input string) {
		if err := s.Execute(context.Background(), input, out); err != nil {
			b.Fatal(err)
		}
	}
	enter("let x = fr.ones([8])")
	for range earlier {
		enter("x = x + 1")
	}
	for b.Loop() {
		enter("x = x + 1")
	}
}

// writerFunc calls a function at each write, to find where the text goes.
type writerFunc func() io.Writer

func (f writerFunc) Write(p []byte) (int, error) { return f().Write(p) }
