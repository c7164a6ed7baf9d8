package repl

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"frepl/internal/onnxtest"
	"frepl/jsbind"
	"frepl/repl/syntax"
)

var oddCalls = flag.Int("odd-calls", 4, "TestOddArguments calls each function `N` times")

const fuzzPatience = 300 * time.Millisecond

// hazard enters an input that may fail or run for ever, and returns all that the user sees. It must reach no bug.
func (u user) hazard(input string, patience time.Duration) string {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var said strings.Builder
	out := Output{Stdout: &said, Stderr: &said}
	if err := u.Execute(ctx, input, out); err != nil {
		out.Report(err)
	}
	if showsBug(said.String()) && !showsBug(input) {
		u.t.Errorf("%s\n%.500s", input, &said)
	}
	return said.String()
}

// oddCaller calls the declared functions as their examples do, but with odd arguments.
type oddCaller struct {
	script    string
	functions []jsbind.Help
}

func newOddCaller(t testing.TB) oddCaller {
	script, err := os.ReadFile("testdata/odd-arguments.js")
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	isProperty := func(h jsbind.Help) bool { return !strings.Contains(h.Signature, "(") || !strings.Contains(h.Name, ".") }
	return oddCaller{string(script), slices.DeleteFunc(s.live.js.Decls(), isProperty)}
}

func (c oddCaller) start(t *testing.T, machine int) user {
	flags := [][]string{{}, {"--checked"}, {"--ipus=2"}, {"--no-run"}}[machine%4]
	u := newUser(t, Options{Flags: append(flags, "--tiles=4", "--max-memory=256MB")})
	u.enter(c.script)
	return u
}

var soundOutcome = regexp.MustCompile(`(?m)^(accepted$|refused: )|: (interrupted$|out of memory|too much recursion)`)

// call spoils one argument for each choice, which is the numbers of a place and of a value.
func (c oddCaller) call(u user, function jsbind.Help, choices ...[2]uint8) {
	u.t.Helper()
	dot := strings.LastIndex(function.Name, ".")
	owner, member := function.Name[:dot], function.Name[dot+1:]
	example := strings.Replace(function.Example, "."+member+"(", ".captured(", 1)
	if example == function.Example { // it shows an operator
		example = owner + ".captured(fr.ones([2]), fr.ones([2]))"
	}
	rest, _ := json.Marshal([]any{member, append([]string{}, function.Options...), choices})
	cell := fmt.Sprintf("odd(() => { %s }, ...%s)", example, rest)
	if said := u.hazard(cell, fuzzPatience); !soundOutcome.MatchString(said) {
		u.t.Errorf("%s\n%s", cell, said)
	}
	if u.NextCell() > 2 {
		u.enter(":undo")
	}
}

func TestOddArguments(t *testing.T) {
	caller, random := newOddCaller(t), rand.New(rand.NewPCG(1, 2))
	onnxtest.ChdirBesideSample(t)
	users := []user{caller.start(t, 0), caller.start(t, 1), caller.start(t, 2), caller.start(t, 3)}
	for _, function := range caller.functions {
		for i := range *oddCalls {
			caller.call(users[i%len(users)], function, [2]uint8{uint8(random.Uint32()), uint8(random.Uint32())})
		}
	}
}

func FuzzCall(f *testing.F) {
	caller := newOddCaller(f)
	f.Add(uint16(0), uint8(0), uint8(0), uint8(0), uint8(1), uint8(70))
	f.Fuzz(func(t *testing.T, function uint16, machine, place, value, otherPlace, otherValue uint8) {
		onnxtest.ChdirBesideSample(t)
		caller.call(caller.start(t, int(machine)), caller.functions[int(function)%len(caller.functions)], [2]uint8{place, value}, [2]uint8{otherPlace, otherValue})
	})
}

func TestOddCommandArguments(t *testing.T) {
	t.Chdir(t.TempDir())
	arguments := []string{
		"", "0", "-1", "1 1", "99999999999999999999", "1e3", "[", `"`, "\x00\xff", "=", "by=", "sort=x", "--", "--tiles=0", "[1]:", ".",
		"empty", "lazy", "pending", "inside", "nan", "store", "ipu.Program()", "fr.ones([0, 2]) heat", "nan histogram", "[]", "null", "fr.reset()",
	}
	const oddNames = `const empty = fr.ones([0]), lazy = fr.variable("lazy", {shape: [2]}), nan = fr.constant([NaN, Infinity]), store = fr.buffer("store", {shape: [1, 1]})
		let inside; fr.program(() => { inside = nan + 1 }); const pending = fr.input("never", {shape: [2]}) + 1`
	for _, c := range allCommands() {
		for _, flag := range []string{"--ipus=2", "--no-run"} {
			u := newUser(t, Options{Flags: []string{"--tiles=2", flag}})
			u.hazard(c.name, fuzzPatience) // with nothing to show
			u.enter(oddNames)
			for _, argument := range arguments {
				u.hazard(c.name+" "+argument, fuzzPatience)
			}
		}
	}
}

// FuzzCommand gives a command any argument. The session must go on, and after a command that only looks be as it was.
func FuzzCommand(f *testing.F) {
	commands, random := allCommands(), rand.New(rand.NewPCG(1, 2))
	for i, c := range commands {
		_, argument := syntax.CutWord(sampleCommand(random, c))
		f.Add(uint8(i), argument)
	}
	f.Fuzz(func(t *testing.T, choice uint8, argument string) {
		if strings.ContainsAny(argument, `/\~`) || strings.Contains(argument, "..") {
			t.Skip("it could name a file outside the test's folder")
		}
		t.Chdir(t.TempDir())
		c, u := commands[int(choice)%len(commands)], newUser(t, Options{Flags: []string{"--tiles=4", "--max-memory=256MB"}})
		u.enter(modelCell, "losses = [step.run().loss]")
		before := u.Engine().Summary()
		u.Complete(c.name + " " + argument)
		u.hazard(c.name+" "+argument, fuzzPatience)
		if after := u.Engine().Summary(); !c.promptOnly && !strings.Contains(argument, "\n") && after != before {
			t.Errorf("%s %s changed the figures from %+v to %+v", c.name, argument, before, after)
		}
		u.expect("6 * 7", "42")
	})
}
