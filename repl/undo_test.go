package repl

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frepl/core"
	"frepl/core/files"
	"frepl/repl/journal"
	"frepl/repl/notebook"
)

var stride = flag.Int("stride", 7, "the undo tests stop a cell at every `N`th stop point")

// A scenario is a notebook of testdata/undo: a cell that sets a session up, and one, of a statement to a line, that
// changes it.
type scenario struct {
	t             *testing.T
	flags         []string
	setUp, change string
	probe         string
}

func eachScenario(t *testing.T, test func(scenario)) {
	paths, _ := filepath.Glob("testdata/undo/*.js")
	probe, err := files.ReadText("testdata/undo-state.js")
	if err != nil || paths == nil {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		text, _ := files.ReadText(path)
		book, err := notebook.Parse(path, text)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Chdir(t.TempDir())
			test(scenario{t, append([]string{"--tiles=4"}, book.Flags...), book.Cells[0].Text, book.Cells[1].Text, probe})
		})
	}
}

func (s scenario) start(flags ...string) user {
	u := newUser(s.t, Options{Flags: append(flags, s.flags...)})
	u.enter(s.setUp)
	return u
}

// expectState compares everything that can be found out about a session, which is then used up.
func (s scenario) expectState(u user, want, when string) {
	s.t.Helper()
	s.expectTotals(u, when)
	got, wanted := strings.Split(u.enter(s.probe), "\n"), strings.Split(want, "\n")
	for i := range min(len(got), len(wanted)) {
		if got[i] != wanted[i] {
			s.t.Fatalf("%s:\n got %.600s\nwant %.600s", when, got[i], wanted[i])
		}
	}
	if len(got) != len(wanted) {
		s.t.Fatalf("%s: the state has %d parts, want %d", when, len(got), len(wanted))
	}
}

// expectTotals holds the running totals of the prompt's cost line to a fresh count.
func (s scenario) expectTotals(u user, when string) {
	s.t.Helper()
	if got, want := u.Engine().Summary(), u.Engine().Profile(); got.Steps != len(want.Steps) ||
		got.Cycles != want.Cycles.Total {
		s.t.Fatalf("%s: the summary has %d steps and %d cycles, want %d and %d",
			when, got.Steps, got.Cycles, len(want.Steps), want.Cycles.Total)
	}
}

// stopAt runs a cell, and interrupts it at the first point from m on. It returns that point, unless the cell ended
// first.
func (u user) stopAt(text string, m core.StopPoint) (core.StopPoint, bool) {
	u.t.Helper()
	if err := u.runCell(context.Background(), notebook.Cell{
		Text: text, Stop: &notebook.Stop{Events: m.Events, Turns: m.Turns, Steps: m.Steps}, Interrupted: true,
	}, silence()); err != nil {
		u.t.Fatalf("stopping at %v: %v", m, err)
	}
	return u.Engine().Reached()
}

// points lists every point at which a cell can stop.
func (u user) points(text string) (all []core.StopPoint) {
	for next := (core.StopPoint{}); ; next.Steps++ {
		var stopped bool
		next, stopped = u.stopAt(text, next)
		u.enter(":undo")
		if !stopped {
			return all
		}
		all = append(all, next)
	}
}

func TestFailedCellLeavesNoTrace(t *testing.T) {
	eachScenario(t, func(s scenario) {
		for _, mode := range []string{"--checked=false", "--checked"} {
			clean, lines := s.start(mode).enter(s.probe), strings.Split(s.change, "\n")
			changed := s.start(mode)
			changed.enter(s.change)
			s.expectTotals(changed, "after the change")
			if changed.enter(s.probe) == clean {
				s.t.Fatal("the probe does not see the change")
			}
			for n := range lines {
				u := s.start(mode)
				u.refuse(strings.Join(lines[:n+1], "\n")+"\nthrow new Error('st' + 'op')", "stop")
				s.expectState(u, clean, fmt.Sprintf("with %s, after a failure that follows %s", mode, lines[n]))
			}
		}
	})
}

func TestInterruptedCellCanBeUndoneAndReplayed(t *testing.T) {
	eachScenario(t, func(s scenario) {
		clean, worn := s.start().enter(s.probe), s.start()
		points := worn.points(s.change)
		s.expectState(worn, clean, fmt.Sprintf("after %d interruptions, each undone", len(points)))
		for i := 0; i < len(points); i += *stride {
			undone, kept := s.start(), s.start()
			undone.stopAt(s.change, points[i])
			undone.enter(":undo")
			s.expectState(undone, clean, fmt.Sprintf("after undoing a stop at %v", points[i]))

			kept.stopAt(s.change, points[i])
			want := kept.enter(s.probe)
			kept.enter("0", ":drop 3 4")
			s.expectState(kept, want, fmt.Sprintf("after replaying a stop at %v", points[i]))
		}
	})
}

// Wherever a loop is stopped, the variables hold the work of just the steps that the profile says have run.
func TestInterruptionKeepsWholeSteps(t *testing.T) {
	u := newUser(t, Options{})
	u.enter(`const [a, b] = ["a", "b"].map((name) => fr.variable(name, {shape: [100]}))
		const runs = (name) => fr.profile().steps.find((step) => step.kind === "compute" && step.name.startsWith(name + "/"))?.count ?? 0`)
	const loop = `fr.forN(3, () => { fr.scope("a", () => { a += 1 }); ` +
		`fr.forN(2, () => fr.scope("b", () => { b += 1 })) })`
	var seen []string
	for _, m := range u.points(loop) {
		u.stopAt(loop, m)
		values := u.enter("[a, b].map((t) => [...new Set(t.data())]).join(' ')")
		u.expect(`runs("a") + " " + runs("b")`, values)
		u.enter(":drop 2 3 4")
		if len(seen) == 0 || seen[len(seen)-1] != values {
			seen = append(seen, values)
		}
	}
	if got, want := strings.Join(seen, ", "), "0 0, 1 0, 1 1, 1 2, 2 2, 2 3, 2 4, 3 4, 3 5, 3 6"; got != want {
		t.Errorf("the stops found %s, want %s", got, want)
	}
}

func TestTrainingRunSurvivesCtrlC(t *testing.T) {
	for _, endless := range []string{
		"ipu.Loop(step).run()", "fr.forN(2 ** 31, () => fr.emit(step))", "for (;;) { turns++; step.run() }",
	} {
		t.Chdir(t.TempDir())
		first := newUser(t, Options{Journal: journal.New("state", "here", true)})
		first.enter(declareV,
			`let turns = 0; const step = fr.program(() => { v += 1; fr.if(v > 20, () => fr.print("v", v)) })`)
		first.interrupt(endless)
		const state = "[v.item() > 20, v.item(), turns, Math.random()].join()"
		want := first.enter(state)
		if !strings.HasPrefix(want, "true") {
			t.Errorf("%s: the work was not kept: %s", endless, want)
		}
		first.expect(":edit 4 "+state, want+"\nChanged cell 4.")
		first.enter(":drop 4")

		second := newUser(t, Options{Journal: journal.New("state", "here", true)})
		if err := second.Resume(context.Background(), 0, silence()); err != nil {
			t.Fatal(err)
		}
		second.expect(state, want)
	}
}

func TestMathRandomFollowsTheSeed(t *testing.T) {
	draw := func(seed string) string {
		return newUser(t, Options{Flags: []string{"--seed=" + seed}}).enter("Math.random()")
	}
	if a, again, b := draw("1"), draw("1"), draw("2"); a != again || a == b {
		t.Errorf("the seeds 1, 1 and 2 draw %s, %s and %s", a, again, b)
	}
}

// Journals hold stop points, so the counting of events and turns is part of their format.
func TestStoredStopMeansTheSamePlace(t *testing.T) {
	sample, err := os.ReadFile("journal/testdata/format1-stop.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	state := t.TempDir()
	newUser(t, Options{Journal: journal.New(state, "here", true)}).enter("0")
	next := journal.New(state, "here", true)
	path := next.List()[0].Path
	u := newUser(t, Options{Journal: next})
	if err := errors.Join(os.WriteFile(path, sample, 0o600), u.Resume(context.Background(), 0, silence())); err != nil {
		t.Fatal(err)
	}
	u.expect("v.item()", "7") // it stopped as the eighth turn began
}
