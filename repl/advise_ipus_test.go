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
