package target

import (
	"math"
	"slices"
	"testing"
)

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

func TestTheLinksOfAPodCloseIntoARing(t *testing.T) {
	pod, _ := New("mk2", 0, 64, 1)
	if got, want := pod.Path(0, 61), []Hop{{0, 62}, {62, 60}, {60, 61}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := pod.Route(63, 1); got != (Route{1, 2}) {
		t.Errorf("from the last IPU to the second: %+v", got)
	}
}

func TestFlowsShareTheHopsThatTheyCross(t *testing.T) {
	machine, _ := New("mk1", 0, 8, 1)
	// Two links move 27,200 bytes in 1 µs, after 310 ns for two hops.
	for want, flows := range map[int][]Flow{
		2096: {{0, 4, 27_200}, {6, 2, 27_200}},
		3696: {{0, 4, 27_200}, {2, 6, 27_200}},
	} {
		if got := machine.FlowCycles(flows); got != want {
			t.Errorf("%v: got %d cycles, want %d", flows, got, want)
		}
	}
}

// Jia et al. measured 13.78 GB/s to four IPUs in all, and 55.04 to sixteen.
func TestReplicasShareHostLinks(t *testing.T) {
	for ipus, want := range map[int]float64{4: 13.78, 16: 55.04} {
		machine, _ := New("mk1", 0, ipus, 0)
		seconds := float64(machine.HostCycles([]int{1e9})) / machine.ClockHz
		if got := float64(ipus) / seconds; math.Abs(got/want-1) > 0.01 {
			t.Errorf("%d IPUs get %.2f GB/s, want %.2f", ipus, got, want)
		}
	}
}
