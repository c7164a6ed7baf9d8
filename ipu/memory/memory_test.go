package memory

import (
	"reflect"
	"testing"

	"frepl/internal/iputest"
	"frepl/ipu"
	"frepl/ipu/views"
)

// chain makes a → b → c → d on tile 0, of 1, 10, 20 and 40 words. Only a is persistent.
func chain(g *ipu.Graph) []*ipu.Program {
	var steps []*ipu.Program
	from := iputest.Words(g, "a", 1, 0, views.Persistent)
	for i, name := range []string{"b", "c", "d"} {
		to := iputest.Words(g, name, 10<<i, 0, views.Temporary)
		steps = append(steps, g.Execute(iputest.Sum(from, to, 0, 1)))
		from = to
	}
	return steps
}

func TestATemporaryLivesFromItsWriteToItsLastRead(t *testing.T) {
	g := iputest.NewGraph(t, 2, 1)
	model := New(g)
	for i, step := range chain(g) {
		g.Append(step)
		if got, want := model.Profile().Categories.Temporaries[0], []int{40, 120, 240}[i]; got != want {
			t.Errorf("after step %d the peak is %d bytes, want %d", i, got, want)
		}
	}
}

func TestAValueFromBeforeALoopLivesThroughIt(t *testing.T) {
	g := iputest.NewGraph(t, 2, 1)
	steps := chain(g)
	g.Append(steps[0])
	g.Append(g.Repeat(2, g.Parent(ipu.Sequence, "", steps[1:]...)))
	if got := New(g).Profile().Categories.Temporaries[0]; got != 280 {
		t.Errorf("the peak is %d bytes, want 280", got)
	}
}

func TestUndoneStepsAreForgotten(t *testing.T) {
	g := iputest.NewGraph(t, 2, 1)
	model, mark := New(g), g.Mark()
	empty := model.Profile()
	g.Append(g.Parent(ipu.Sequence, "", chain(g)...))
	model.Profile()
	g.Truncate(mark)
	if got := model.Profile(); !reflect.DeepEqual(got, empty) {
		t.Errorf("got %+v, want %+v", got, empty)
	}
}

func TestAllocationsAddUpToThePeak(t *testing.T) {
	g := iputest.NewGraph(t, 2, 1)
	steps := chain(g)
	last := steps[2].Step.Set.Writes[0]
	steps = append(steps, g.Execute(iputest.Sum(last, iputest.Words(g, "e", 1, 1, views.Temporary), 1, 1)))
	g.Append(g.Parent(ipu.Sequence, "", steps...))
	model := New(g)
	// Tile 1 receives d's 160 bytes into a buffer, beside the 4 of e.
	for tile, want := range []struct{ position, bytes int }{{2, 240}, {3, 164}} {
		list := model.Fullest(tile).Allocations(tile)
		position, bytes := model.Fullest(tile).Peak(tile)
		total := 0
		for _, a := range list {
			if a.LiveAt(position) {
				total += a.Bytes
			}
		}
		if position != want.position || bytes != want.bytes || total != model.Profile().Peak[tile] {
			t.Errorf("tile %d peaks at %d with %d bytes of %d, want %+v", tile, position, bytes, total, want)
		}
	}
}
