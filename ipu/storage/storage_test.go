package storage_test

import (
	"slices"
	"strings"
	"testing"

	"frepl/internal/fault"
	"frepl/internal/iputest"
	"frepl/ipu/storage"
	"frepl/ipu/views"
)

func TestUndoingACellRestoresWhatItWrote(t *testing.T) {
	g := iputest.NewGraph(t, 1, 1)
	data := storage.New(g, 0, storage.Options{MaxBytes: 1 << 10})
	x := iputest.Words(g, "x", 3, 0, views.Persistent)
	data.Store(x, 0, []uint32{1, 2, 3})
	data.BeginCell(true)
	data.Store(x.Slice(0, 1, 2), 0, []uint32{7})
	changed := data.Load(x, 0)
	data.UndoCell()
	if got := data.Load(x, 0); !slices.Equal(changed, []uint32{1, 7, 3}) || !slices.Equal(got, []uint32{1, 2, 3}) {
		t.Errorf("got %v, and after the undo %v", changed, got)
	}
}

func TestOnlyDataThatIsKeptCountsAgainstTheLimit(t *testing.T) {
	g := iputest.NewGraph(t, 1, 1)
	data := storage.New(g, 0, storage.Options{MaxBytes: 4000, Finished: func(*views.Variable) bool { return true }})
	touch := func() { data.Peek(iputest.Words(g, "x", 600, 0, views.Persistent), 0, 0) }
	last := g.LastVariable()
	touch()
	data.DropAfter(last)
	touch()
	if err := fault.Catch(touch); err == nil || !strings.Contains(err.Message, "600 elements need") {
		t.Errorf("got %v for 4,800 bytes", err)
	}
}
