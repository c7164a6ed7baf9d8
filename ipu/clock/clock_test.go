package clock_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"frepl/internal/iputest"
	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// machine is a graph on IPUs of two tiles, and a device for it.
type machine struct {
	*ipu.Graph
	device *device.Device
}

func newMachine(t *testing.T, ipus int, o device.Options) machine {
	g := iputest.NewGraph(t, 2, ipus)
	return machine{g, iputest.NewDevice(g, o)}
}

func (m machine) words(n, on int) views.View {
	return iputest.Words(m.Graph, "v", n, 2*on, views.Persistent)
}

func (m machine) work(on, cycles int) *ipu.Program {
	return m.Execute(iputest.Sum(m.words(1, on), m.words(1, on), 2*on, cycles))
}

// send has one IPU read words from another.
func (m machine) send(from, to, words int) *ipu.Program {
	return m.Execute(iputest.Sum(m.words(words, from), m.words(1, to), 2*to, 0))
}

func (m machine) load(into views.View) *ipu.Program {
	return m.Host(ipu.HostStep{Type: ipu.Copy, Writes: []views.View{into}, Run: func(ipu.HostAccess) {}})
}

func (m machine) sequence(programs ...*ipu.Program) *ipu.Program {
	return m.Parent(ipu.Sequence, "", programs...)
}

func (m machine) time(programs ...*ipu.Program) int {
	before := m.device.Counts.Cycles()
	m.device.Run(m.sequence(programs...))
	return m.device.Counts.Cycles() - before
}

func TestAnIPUWaitsOnlyForWhatItNeeds(t *testing.T) {
	m := newMachine(t, 3, device.Options{})
	send := m.send(0, 1, 1)
	sent := send.Step.Cost.Cycles
	m.time(m.work(0, 1000), m.work(1, 300), m.work(2, 50), send, m.work(1, 2000), m.work(0, 100))
	elapsed := m.device.Counts.Elapsed()
	if elapsed.Total != 3000+sent || elapsed.Compute != 3000 || elapsed.Sync != 600 {
		t.Errorf("the critical path is %+v", elapsed)
	}
	want := []profile.IPU{{Busy: 1100 + sent, Idle: 1900}, {Busy: 2300 + sent, Idle: 700}, {Busy: 50, Idle: 2950 + sent}}
	if got := m.device.Counts.IPUs(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTransfersThatCrossOneRailTakeTurns(t *testing.T) {
	m := newMachine(t, 8, device.Options{})
	one := m.time(m.send(0, 4, 1000))
	if apart := m.time(m.send(0, 4, 1000), m.send(3, 7, 1000)); apart != one {
		t.Errorf("on different rails two take %d cycles, and one %d", apart, one)
	}
	if shared := m.time(m.send(0, 4, 1000), m.send(2, 6, 1000)); shared != 2*one {
		t.Errorf("on one rail two take %d cycles, and one %d", shared, one)
	}
}

func TestFourIPUsShareAHostLink(t *testing.T) {
	m := newMachine(t, 8, device.Options{NoRun: true})
	const words = 1 << 20
	load := func(ipus ...int) (loads []*ipu.Program) {
		for _, on := range ipus {
			// On both tiles, which then take 8 bytes a cycle, and do not hold the host up.
			loads = append(loads, m.load(views.Concat([]views.View{
				m.words(words/2, on), iputest.Words(m.Graph, "v", words/2, 2*on+1, views.Persistent),
			}, 0)))
		}
		return loads
	}
	one := m.time(load(0)...)
	if apart := m.time(load(0, 4)...); apart != one {
		t.Errorf("on two links two take %d cycles, and one %d", apart, one)
	}
	// 16 MiB at 12.5 GB/s.
	if got, want := m.time(load(0, 1, 2, 3)...), 16*words/12.5*1.325; math.Abs(float64(got)-want) > 4 {
		t.Errorf("four take %d cycles, want %.0f", got, want)
	}
	// IPU 1 does not wait for the transfer that IPU 0 makes later.
	small := m.load(m.words(1, 0))
	got := m.time(m.work(0, 1e6), small, m.load(m.words(1, 1)), m.work(1, 1e6))
	if want := 1e6 + small.Step.Cost.Cycles; got != want {
		t.Errorf("independent work takes %d cycles, want %d", got, want)
	}
}

func TestABackgroundTransferOverlapsCompute(t *testing.T) {
	for _, noRun := range []bool{false, true} {
		m := newMachine(t, 1, device.Options{NoRun: noRun})
		next := m.words(1, 0)
		load := m.load(next)
		m.InBackground(load)
		use, loading := m.Execute(iputest.Sum(next, m.words(1, 0), 0, 10)), load.Step.Cost.Cycles
		for _, compute := range []int{100, 100_000} {
			got := m.time(m.Repeat(50, m.sequence(use, load, m.work(0, compute))))
			if want := 50 * (10 + max(loading, compute)); got != want {
				t.Errorf("beside %d cycles of compute it takes %d, want %d", compute, got, want)
			}
		}
	}
}

func randomProgram(m machine, random *rand.Rand, depth int) *ipu.Program {
	var steps []*ipu.Program
	for range 2 + random.IntN(8) {
		switch a, b := random.IntN(6), random.IntN(6); random.IntN(8) {
		case 0, 1:
			steps = append(steps, m.send(a, b, 1+random.IntN(50)))
		case 2:
			steps = append(steps, m.load(m.words(1+random.IntN(20_000), a)))
		case 3:
			if depth < 2 {
				steps = append(steps, m.Repeat(random.IntN(12), randomProgram(m, random, depth+1)))
			}
		default:
			steps = append(steps, m.work(a, 1000*(1+random.IntN(4))))
		}
	}
	return m.sequence(steps...)
}

func TestSummedTurnsTakeExactlyAsLongAsTurnsOneByOne(t *testing.T) {
	for seed := range uint64(60) {
		run := func(o device.Options) (profile.Cycles, []profile.IPU) {
			m := newMachine(t, 6, o)
			random := rand.New(rand.NewPCG(seed, 1))
			m.time(m.work(int(seed%6), 50_000), m.Repeat(2+random.IntN(60), randomProgram(m, random, 0)))
			return m.device.Counts.Elapsed(), m.device.Counts.IPUs()
		}
		want, wantIPUs := run(device.Options{})
		if got, gotIPUs := run(device.Options{NoRun: true}); got != want || !reflect.DeepEqual(gotIPUs, wantIPUs) {
			t.Fatalf("seed %d: got %+v and %v, want %+v and %v", seed, got, gotIPUs, want, wantIPUs)
		}
	}
}

func TestTheSlowestStageSetsThePaceOfALongLoop(t *testing.T) {
	m := newMachine(t, 2, device.Options{NoRun: true})
	send := m.send(0, 1, 1)
	got := m.time(m.Repeat(1e9, m.sequence(m.work(0, 300), send, m.work(1, 500))))
	if want := 300 + 1e9*(500+send.Step.Cost.Cycles); got != want {
		t.Errorf("it takes %d cycles, want %d", got, want)
	}
}

func TestAFailedCallLeavesNoTime(t *testing.T) {
	m := newMachine(t, 2, device.Options{})
	m.Append(m.work(0, 1000))
	m.device.RunMain()
	mark := m.device.Mark()
	m.Append(m.send(0, 1, 1))
	m.device.RunMain()
	m.device.Truncate(mark)
	m.Append(m.work(1, 700))
	m.device.RunMain()
	if got := m.device.Counts.Cycles(); got != 1000 {
		t.Errorf("the time is %d, want 1000", got)
	}
}
