package repl

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"frepl/viz"
)

func TestHabitsBecomeCommands(t *testing.T) {
	u := newUser(t, Options{})
	for habit, command := range map[string]string{
		"fr.sum?": ":help fr.sum", "?fr.sum": ":help fr.sum", "sum??": ":help sum", "help(fr.sum)": ":help fr.sum",
		":mem?": ":help :mem",
		"help":  ":help ", ".help": ":help", "exit": ":quit", "quit()": ":quit", ".exit": ":quit",
		"process.exit();": ":quit", ":q": ":quit",
		"%time 1 + 1": ":time 1 + 1", "%%time\na\nb": ":time a\nb", "%run a.js": ":load a.js", "%whos": ":vars",
		"a ?": "a ?", "a?.b": "a?.b", ".5": ".5", "exit(1)": "exit(1)", "helper": "helper",
	} {
		if got := u.meant(habit); got != command {
			t.Errorf("%q became %q, want %q", habit, got, command)
		}
	}
	u.enter("const exit = 3, help = () => 4")
	u.expect("exit", "3")
	u.expect("help()", "4")
	u.expect("exit?", "3")
	if u.Incomplete("exit?") {
		t.Error("the prompt waits for more after exit?")
	}
}

func TestHabitsFromNumPyAreNamed(t *testing.T) {
	u := newUser(t, Options{})
	u.enter(`const x = fr.variable("x", {shape: [2, 2]}), list = [5, 6], none = null`)
	for input, cure := range map[string]string{
		"x[0, 1]": "t[i][j]", "x[0, 1] += 1": "t[i][j]", "x[0, 1].item()": "t[i][j]",
		"x.T": "transpose()", "x.tolist()": "toArray()", "np.zeros(3)": "did you mean fr.zeros?",
		"process.argv": "fr.args",
		"np.pi":        "are in fr", "cat([x, x])": "fr.concat", "x.log_softmax()": "logSoftmax",
		"fr.randn([2])":         "randomNormal",
		"torch.nn.MaxPool2d(2)": "fr.nn.maxPool", "x[0, 1:]": "t.slice", "x.gather(1, x)": "takeAlong",
	} {
		u.refuse(input, cure)
	}
	u.expect("list[0, 1] += 1; [list[0, 1], none?.a[0, 1]]", "[ 7, undefined ]")
}

func TestSavedCellsKeepTheirTypesAndImports(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("out dir", 0o777); err != nil {
		t.Fatal(err)
	}
	u := newUser(t, Options{})
	u.enter(`fr.io.writeText("two.js", "export const two = 2"); fr.io.writeText("typed.ts", "const n: number = 3")`,
		":reset",
		":load typed.ts", ":edit 1 const n: number = 4", `import {two} from "./two.js"`)
	for _, name := range []string{"a.js", "a.ts", "a.ipynb"} {
		u.enter(":save out dir/" + name)
		again := newUser(t, Options{})
		again.enter(":load out dir/" + name)
		again.expect("n * two", "8")
	}
}

func TestExportHasColorThoughTheSessionHasNone(t *testing.T) {
	t.Chdir(t.TempDir())
	page := func(color bool, inputs ...string) string {
		u := newUser(t, Options{Screen: func() viz.Screen { return viz.Screen{Width: 80, Height: 24, Color: color} }})
		u.enter(append(inputs, ":export a.html")...)
		text, err := os.ReadFile("a.html")
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	if inputs := []string{"fr.arange(512)", ":tiles _", `fr.command(":mem")`}; page(false, inputs...) != page(true,
		inputs...) {
		t.Error("the page differs from that of a session in colour")
	}
	changing := []string{`fr.io.writeText("n", "a")`, `fr.io.readText("n").repeat(9)`, `fr.io.writeText("n", "b")`}
	if !strings.Contains(page(false, changing...), "aaaaaaaaa") {
		t.Error("the page shows what a replay printed, and not what the session did")
	}
}

func TestLessonInANotebookOffersNoEnterKey(t *testing.T) {
	var shown strings.Builder
	out := Output{Stdout: &shown, Stderr: io.Discard, Suggest: func(string) {}, InNotebook: true}
	if err := newUser(t, Options{}).Execute(context.Background(), ":tutorial 1\n:t 1.8\n:t solution", out); err != nil {
		t.Fatal(err)
	}
	if text := shown.String(); strings.Contains(text, "Enter") || !strings.Contains(text, ":t check") {
		t.Error(text)
	}
}

func TestImportedNamesFollowTheirModule(t *testing.T) {
	t.Chdir(t.TempDir())
	u := newUser(t, Options{})
	u.enter(`fr.io.writeText("count.js", "export let n = 0; export const bump = () => ++n")`)
	u.expect(`import {n as count, bump} from "./count.js"`, "")
	u.expect("bump(); count", "1")
	u.refuse("count = 5", "constant")
	u.expect("const count = 7; bump(); count", "7")
	u.enter(":undo")
	u.expect("bump() === count", "true")
}

func TestALessonTakesItsWordsBare(t *testing.T) {
	u := newUser(t, Options{})
	u.refuse("next", "not defined")
	if page := u.enter(":tutorial 1", "next"); !strings.Contains(page, "page 2 of") {
		t.Error(page)
	}
	u.refuse(":t reset", "again")
}
