package ipu

import (
	"fmt"
	"slices"
	"testing"

	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

func TestASwitchThatIsInUseKeepsItsCasesWhenItGrows(t *testing.T) {
	machine, _ := target.New("", 1, 1, 1)
	g := NewGraph(machine)
	control := g.AddVariable("control", dtype.Int32, 1, views.Persistent)
	g.Place(control, layout.OneTile(1, 0), reason.Linear)
	add := func(choice *Program, value int) *Program {
		return g.AddCase(choice, value, g.Parent(Sequence, fmt.Sprint(value)))
	}
	require := func(choice *Program, want string) {
		t.Helper()
		got := ""
		for _, child := range choice.Children {
			got += child.Label
		}
		if got != want {
			t.Errorf("the children are %s, want %s", got, want)
		}
	}
	inUse := add(add(g.Branch(Switch, control.Whole(), g.Parent(Sequence, "d")), 1), 2).Keep()
	longer := add(inUse, 3)
	mark := g.Mark()
	require(add(longer, 4), "1234d")
	g.Truncate(mark)
	require(longer, "123d")
	require(inUse, "12d")
	if got := []int{longer.CaseFor(2), longer.CaseFor(4), inUse.CaseFor(3)}; !slices.Equal(got, []int{1, 3, 2}) {
		t.Errorf("the cases are at %v", got)
	}
}
