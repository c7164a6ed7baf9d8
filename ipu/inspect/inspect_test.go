package inspect

import (
	"slices"
	"testing"

	"frepl/internal/iputest"
	"frepl/ipu/device"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

func TestTheProfileGivesWhatRanAndWhatATileHolds(t *testing.T) {
	g := iputest.NewGraph(t, 4, 1)
	d := iputest.NewDevice(g, device.Options{})
	in, out := iputest.Words(g, "in", 100, 0, views.Persistent), iputest.Words(g, "out", 1, 3, views.Temporary)
	g.Origin.Op = "sum"
	g.Append(g.Repeat(5, g.Execute(iputest.Sum(in, out, 3, 1000))))
	d.RunMain()
	inspector := New(g, d)

	// 400 bytes take 100 cycles, after the path's 60.
	p, want := inspector.Profile(), profile.Cycles{Sync: 5 * 150, Exchange: 5 * 160, Compute: 5 * 1000, Total: 5 * 1310}
	if p.Cycles != want || p.Exchange.Bytes != 5*400 || inspector.Summary().Cycles != want.Total {
		t.Errorf("got %+v and %d bytes, want %+v and %d", p.Cycles, p.Exchange.Bytes, want, 5*400)
	}
	holdings := []profile.Holding{
		{Name: "exchanged for sum", Category: "temporaries", Bytes: 400},
		{Name: "out", Type: "uint32 []", Category: "temporaries", Layout: "test", Bytes: 4},
	}
	if got := inspector.Tile(3).Holdings; !slices.Equal(got, holdings) {
		t.Errorf("tile 3 holds %+v, want %+v", got, holdings)
	}
}
