package memory

import (
	"testing"

	"frepl/internal/iputest"
	"frepl/ipu"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// An mk2 tile, in bytes.
const (
	bank     = 16 << 10
	plain    = 208 << 10
	capacity = 624 << 10
	floor    = bank + stackBytes // the lowest data, if there is little code
)

// oneStep is a step on tile 0 from a persistent variable to a temporary.
func oneStep(t *testing.T, inBytes, outBytes int, codelet ipu.Codelet) *Model {
	g := iputest.NewGraph(t, 2, 1)
	in := iputest.Words(g, "in", inBytes/4, 0, views.Persistent)
	set := iputest.Sum(in, iputest.Words(g, "out", outBytes/4, 0, views.Temporary), 0, 1)
	set.Codelets = []ipu.Codelet{codelet}
	g.Append(g.Execute(set))
	return New(g)
}

func TestTheVerdictFollowsTheHighestAddress(t *testing.T) {
	matrixUnit := ipu.Codelet{Name: "AMP", Banks: ipu.MatrixUnitBanks}
	const otherCode = baseCodeBytes + 20 // and the step's control code
	for _, c := range []struct {
		name          string
		in, out, want int
		codelet       ipu.Codelet
	}{
		{name: "data starts in the bank after the code", in: 40, out: 80, want: floor + 120},
		{name: "a product's result starts the interleaved region", in: 40, out: 56, codelet: matrixUnit, want: plain + 56},
		{name: "it cannot use the plain region", in: 40, out: 420 << 10, codelet: matrixUnit, want: plain + 420<<10},
		{name: "it skips its input's last bank", in: plain, out: 390 << 10, codelet: matrixUnit, want: plain + 2*bank + 390<<10},
		{name: "without that rule the same bytes fit", in: plain, out: 390 << 10, want: floor + plain + 390<<10},
		{name: "code that overflows its region counts as past the end", in: 8, out: 8,
			codelet: ipu.Codelet{CodeBytes: plain}, want: capacity + otherCode},
	} {
		model := oneStep(t, c.in, c.out, c.codelet)
		var want profile.Overfull
		if c.want > capacity {
			want.Needs = c.want
		}
		if got := model.Overflow(model.Peaks()); got != want {
			t.Errorf("%s: the quick verdict is %+v, want %+v", c.name, got, want)
		}
		got := model.Profile()
		if got.Allocated[0] != c.want || got.Fits != (c.want <= capacity) || got.Peak[0] > capacity {
			t.Errorf("%s: %d bytes take %d, want %d; fits is %v", c.name, got.Peak[0], got.Allocated[0], c.want, got.Fits)
		}
		if got.Allocated[1] != floor {
			t.Errorf("%s: the empty tile takes %d, want %d", c.name, got.Allocated[1], floor)
		}
	}
}

func TestTheMapReusesAddressesAndOverlapsNothingLive(t *testing.T) {
	g := iputest.NewGraph(t, 2, 1)
	g.Append(g.Parent(ipu.Sequence, "", chain(g)...))
	model := New(g)
	placed, needed := model.Map(model.HighestIn(0), 0)
	// a takes 8 bytes with its padding; then come c and b, which live longest, and d takes b's place.
	if want := floor + 8 + 80 + 160; needed != want || model.Profile().Allocated[0] != want {
		t.Errorf("the tile needs %d, want %d", needed, want)
	}
	for i, a := range placed {
		for _, b := range placed[:i] {
			if a.First <= b.Last && b.First <= a.Last && a.Address < b.Address+b.Bytes && b.Address < a.Address+a.Bytes {
				t.Errorf("%+v overlaps %+v", a, b)
			}
		}
	}
}
