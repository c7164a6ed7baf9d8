package exchange

import (
	"testing"

	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/target"
	"frepl/ipu/views"
)

// setUp gives traffic among four tiles, and 100 words on tile 0.
func setUp() (*Traffic, views.View) {
	machine, _ := target.New("mk2", 4, 1, 1)
	traffic := NewTraffic(machine, func(v layout.Vector) layout.Vector { return v })
	traffic.Reset(nil)
	v := &views.Variable{DType: dtype.Uint32, Len: 100, Mapping: views.MappingOf(views.Placement{Layout: layout.OneTile(100, 0)})}
	return traffic, v.Whole()
}

func requireBytes(t *testing.T, what string, got layout.Vector, want ...int) {
	t.Helper()
	if !got.Equal(layout.Vector{Values: want}) {
		t.Errorf("%s %+v, want %v", what, got, want)
	}
}

func TestAMulticastIsSentOnce(t *testing.T) {
	traffic, all := setUp()
	traffic.Fetch([]Access{{0, all}, {1, all}, {2, all}, {3, all}}, false)
	e := traffic.Total(false)
	requireBytes(t, "sent", e.Sent, 400)
	requireBytes(t, "received", e.Received, 0, 400, 400, 400)
	// 400 bytes take 100 cycles, after the path's 60.
	if cycles := e.Phases[1].Cycles; cycles != 160 {
		t.Errorf("it takes %d cycles, want 160", cycles)
	}
}

func TestOverlappingNeedsMoveEachElementOnce(t *testing.T) {
	traffic, all := setUp()
	traffic.Fetch([]Access{{1, all.Slice(0, 0, 30)}, {2, all.Slice(0, 35, 50)}, {1, all.Slice(0, 20, 40)}}, true)
	e := traffic.Total(false)
	requireBytes(t, "sent", e.Sent, 200)
	requireBytes(t, "received", e.Received, 0, 160, 60)
}

func TestWhatStaysOnItsTileIsNoExchange(t *testing.T) {
	traffic, all := setUp()
	traffic.Fetch([]Access{{0, all}}, false)
	traffic.Deliver(Access{0, all})
	if e := traffic.Total(false); len(e.Phases) > 0 {
		t.Errorf("got %+v", e.Phases)
	}
}
