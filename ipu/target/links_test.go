package target

import "testing"

func TestRoutesFollowTheLadder(t *testing.T) {
	target, _ := New("mk1", 0, 16, 1)
	for ends, want := range map[[2]int]Route{{3, 3}: {}, {1, 0}: {1, 4}, {0, 2}: {1, 2}, {1, 2}: {2, 2}, {15, 0}: {8, 2}} {
		if got := target.Route(ends[0], ends[1]); got != want {
			t.Errorf("from %d to %d: got %+v, want %+v", ends[0], ends[1], got, want)
		}
	}
	// Four links of 13.6 GB/s move 54,400 bytes in 1 µs, after 150 ns. The clock is 1.6 GHz.
	if got := target.LinkCycles(54_400, target.Route(0, 1)); got != 1840 {
		t.Errorf("within a pair: got %d cycles, want 1840", got)
	}
	if got := target.LinkCycles(54_400, target.Route(0, 1).And(target.Route(1, 2))); got != 3696 {
		t.Errorf("two hops at half the width: got %d cycles, want 3696", got)
	}
}
