package storage_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"frepl/internal/fault"
	"frepl/internal/iputest"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/storage"
	"frepl/ipu/target"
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

func TestLargeNarrowVariablesTakeTheirOwnBytesAndAreUndone(t *testing.T) {
	const n = 1<<15 + 1
	one, three := math.Float32bits(1), math.Float32bits(3)
	machine, err := target.New("mk2", 1, 2, 2)
	if err != nil {
		t.Fatal(err)
	}
	for _, narrow := range []dtype.Type{dtype.Float16, dtype.Float8E5M2.Scaled(-2)} {
		g := ipu.NewGraph(machine)
		// There is room for two replicas, and for one copy to undo with.
		data := storage.New(g, 0, storage.Options{MaxBytes: 3 * (n*narrow.Size() + 3)})
		x := g.AddVariable("x", narrow, n, views.Persistent).Whole()
		data.Adopt(x.Variable(), slices.Repeat([]uint32{one}, n))
		data.BeginCell(true)
		data.Store(x.Slice(0, n-1, n), 1, []uint32{three})
		ends := func() []uint32 {
			return append(data.Load(x.Slice(0, n-2, n), 1), data.Peek(x, 0, n-1))
		}
		changed := ends()
		data.UndoCell()
		if !slices.Equal(changed, []uint32{one, three, one}) || !slices.Equal(ends(), []uint32{one, one, one}) {
			t.Errorf("%s: got %x, and after the undo %x", narrow, changed, ends())
		}
	}
}

func TestASharedArrayIsCopiedWhenEitherSideIsWritten(t *testing.T) {
	const n = 2000
	g := iputest.NewGraph(t, 1, 1)
	data := storage.New(g, 0, storage.Options{MaxBytes: 1 << 20})
	x, y := iputest.Words(g, "x", n, 0, views.Persistent), iputest.Words(g, "y", n, 0, views.Persistent)
	data.Store(x, 0, slices.Repeat([]uint32{1}, n))
	expect := func(when string, inX, inY uint32) {
		t.Helper()
		got := []uint32{data.Peek(x, 0, 0), data.Peek(y, 0, 0), data.Peek(x, 0, n-1)}
		if !slices.Equal(got, []uint32{inX, inY, 1}) {
			t.Errorf("%s: got %v, want %d, %d and 1", when, got, inX, inY)
		}
	}
	frame := data.NewFrame()
	for _, written := range []views.View{x, y} {
		data.BeginCell(true)
		if !frame.Share(x, y) {
			t.Fatal("a whole variable was not shared")
		}
		data.Store(written.Slice(0, 0, 1), 0, []uint32{7})
		frame.Close()
		if written.Same(x) {
			expect("after a write to x", 7, 1)
		} else {
			expect("after a write to y", 1, 7)
		}
		data.UndoCell()
		expect("after the undo", 1, 0)
	}
}

func TestAPackedFormLastsUntilItsVariableChanges(t *testing.T) {
	g := iputest.NewGraph(t, 1, 1)
	data := storage.New(g, 0, storage.Options{MaxBytes: 1 << 20})
	x, frame, packings := iputest.Words(g, "x", 2000, 0, views.Persistent), data.NewFrame(), 0
	use := func() []uint32 {
		return frame.Packed(x, key.Of("first"), 1, func(packed []uint32) {
			packed[0] = data.Peek(x, 0, 0)
			packings++
		})
	}
	for _, word := range []uint32{3, 4} {
		data.Store(x.Slice(0, 0, 1), 0, []uint32{word})
		first, _, third := use(), use(), use()
		if first != nil || !slices.Equal(third, []uint32{word}) {
			t.Errorf("for %d, the first use gave %v and the third %v", word, first, third)
		}
	}
	if packings != 2 {
		t.Errorf("two values were packed %d times", packings)
	}
}
