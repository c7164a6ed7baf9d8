package ipu

import (
	"slices"
	"testing"

	"frepl/ipu/target"
)

func TestOnlyRevisionsThatHeldWhatWasUndoneAreOutdated(t *testing.T) {
	machine, _ := target.New("", 2, 1, 1)
	g := NewGraph(machine)
	g.Append(g.Sync(false))
	before, mark := g.Revision(), g.Mark()
	g.Append(g.Sync(false))
	during := g.Revision()
	if !g.OnlyGrewSince(before) {
		t.Error("an append outdates an earlier revision")
	}
	g.Truncate(mark)
	after := g.Revision()
	g.Append(g.Sync(false))
	for revision, want := range map[int]bool{before: true, during: false, after: true} {
		if got := g.OnlyGrewSince(revision); got != want {
			t.Errorf("OnlyGrewSince(%d) = %v, want %v", revision, got, want)
		}
	}
}

func TestManyUndosLeaveAShortRecord(t *testing.T) {
	machine, _ := target.New("", 2, 1, 1)
	g := NewGraph(machine)
	var undone []int
	for range 3 * rewritesKept {
		mark := g.Mark()
		g.Append(g.Sync(false))
		undone = append(undone, g.Revision())
		g.Truncate(mark)
	}
	if len(g.rewrites) > rewritesKept || slices.ContainsFunc(undone, g.OnlyGrewSince) || !g.OnlyGrewSince(0) {
		t.Errorf("the record has %d ranges, from %v", len(g.rewrites), g.rewrites[0])
	}
}
