package repl

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"frepl/internal/onnxtest"
	"frepl/repl/journal"
	"frepl/repl/syntax"
)

var (
	soakFor   = flag.Duration("soak", 0, "run TestSoak for this long")
	soakPause = flag.Duration("soak-pause", 0, "TestSoak's rest between inputs")
	soakSeed  = flag.Uint64("soak-seed", 1, "chooses TestSoak's inputs")
)

// TestSoak enters cells, commands, failures and interruptions at random, and fails on a bug or on growth.
// A replay starts a new engine and so would hide a leak in the old one. So there are two sessions: one
// whose history is edited freely, and one that undoes each cell in place and keeps its engine to the end.
func TestSoak(t *testing.T) {
	if *soakFor == 0 {
		t.Skip("it needs a duration: -soak 1h -timeout 0")
	}
	// A test binary, unlike the product, records each call stack that allocates. That table grows by megabytes a minute.
	runtime.MemProfileRate = 0
	onnxtest.ChdirBesideSample(t)
	random, worked := rand.New(rand.NewPCG(*soakSeed, 0)), map[string]int{}
	edited, lasting := newSoaker(t, random, worked, "edited"), newSoaker(t, random, worked, "lasting")
	for _, cell := range largerChanges { // the soak lets a cell fail, so one that is out of date would go unseen
		lasting.enter(strings.ReplaceAll(cell, "SIZE", "16"), ":undo")
	}
	engine, started, interval := lasting.Engine(), time.Now(), min(time.Minute, *soakFor/12)
	var samples []footprint
	for time.Since(started) < *soakFor {
		for due := time.Now().Add(interval); time.Now().Before(due); {
			edited.editingRound()
			for range 30 {
				lasting.passingInput()
			}
		}
		now := measureFootprint()
		samples = append(samples, now)
		fmt.Printf("%8s  %8d inputs  heap %6.1f MiB  resident %6.1f MiB  %d goroutines\n",
			time.Since(started).Round(time.Second), edited.inputs+lasting.inputs, now.heap, now.resident, now.goroutines)
	}
	if lasting.Engine() != engine {
		t.Error("the lasting session was replayed")
	}
	expectFlat(t, samples)
	for _, c := range allCommands() {
		if worked[c.name] == 0 {
			t.Logf("%s never succeeded", c.name)
		}
	}
}

type footprint struct {
	heap, resident float64 // MiB; resident is 0 without /proc
	goroutines     int
}

func measureFootprint() footprint {
	runtime.GC() // so that the next collection frees what cleanups let go
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	var size, resident int
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(statm), &size, &resident)
	}
	return footprint{float64(stats.HeapAlloc) / (1 << 20), float64(resident*os.Getpagesize()) / (1 << 20), runtime.NumGoroutine()}
}

// expectFlat compares the least of the last quarter with the most of the second. Caches fill in the first.
func expectFlat(t *testing.T, samples []footprint) {
	quarter := len(samples) / 4
	if quarter == 0 {
		t.Fatalf("%d samples show no trend: soak for longer", len(samples))
	}
	check := func(what string, slack float64, of func(footprint) float64) {
		var values []float64
		for _, sample := range samples {
			values = append(values, of(sample))
		}
		if early, late := slices.Max(values[quarter:2*quarter]), slices.Min(values[len(values)-quarter:]); late > 1.1*early+slack {
			t.Errorf("%s grew from %.1f to %.1f", what, early, late)
		}
	}
	check("the heap (MiB)", 1, func(f footprint) float64 { return f.heap })
	check("resident memory (MiB)", 16, func(f footprint) float64 { return f.resident })
	check("the number of goroutines", 4, func(f footprint) float64 { return float64(f.goroutines) })
}

type soaker struct {
	user
	random *rand.Rand
	worked map[string]int // by command
	inputs int
	recent []string
}

func newSoaker(t *testing.T, random *rand.Rand, worked map[string]int, name string) *soaker {
	flags := []string{"--target=c600", "--tiles=16", "--ipus=2"} // only this chip multiplies FP8
	s := &soaker{user: newUser(t, Options{Flags: flags, Journal: journal.New("state", name, true)}), random: random, worked: worked}
	s.enter(modelCell)
	return s
}

// try enters an input, which may fail, but not for a bug. It is interrupted after patience.
func (s *soaker) try(input string, patience time.Duration) error {
	s.inputs, s.recent = s.inputs+1, append(s.recent[max(0, len(s.recent)-40):], input)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var said strings.Builder
	out := Output{Stdout: &said, Stderr: &said, Cost: io.Discard, Shorten: true}
	err := s.Execute(ctx, input, out)
	if err != nil {
		out.Report(err)
	} else if name, _ := syntax.CutWord(input); isCommand(name) {
		s.worked[name]++
	}
	if showsBug(said.String()) {
		s.t.Fatalf("%s\nafter:\n%s", &said, strings.Join(s.recent, "\n"))
	}
	time.Sleep(*soakPause)
	return err
}

func (s *soaker) cell() string {
	return strings.ReplaceAll(pick(s.random, slices.Concat(modelChanges, largerChanges)), "SIZE", fmt.Sprint(1<<s.random.IntN(8)))
}

// someCell enters a cell that works, one that fails, or one that never ends.
func (s *soaker) someCell() {
	switch n := s.random.IntN(20); {
	case n == 0:
		_ = s.try(pick(s.random, endlessCells), time.Duration(s.random.IntN(5000))*time.Microsecond)
	case n < 6:
		if input := s.cell() + "\n" + pick(s.random, mistakes); s.try(input, time.Minute) == nil {
			s.t.Fatalf("this did not fail: %s", input)
		}
	default:
		_ = s.try(s.cell(), time.Minute)
	}
}

// commandPatience is short because a command such as :rerun can start an endless cell again. In a minute that
// queues millions of outputs, and Go never returns its bookkeeping for such a peak, which would read as growth.
const commandPatience = 2 * time.Second

func (s *soaker) someCommand(allowed func(command) bool) {
	if c := pick(s.random, allCommands()); allowed(c) {
		_ = s.try(sampleCommand(s.random, c), commandPatience)
	}
}

// passingInput leaves the session as it was, with no replay.
func (s *soaker) passingInput() {
	if s.random.IntN(3) == 0 {
		s.someCommand(func(c command) bool { return !c.promptOnly })
	} else if s.someCell(); s.NextCell() > 2 {
		s.enter(":undo")
	}
}

// editingRound grows a notebook while it edits it, and then starts again.
func (s *soaker) editingRound() {
	for range 30 {
		switch n := s.random.IntN(12); {
		case n == 0:
			_ = s.try(pick(s.random, soakNotes), time.Minute)
		case n == 1:
			for _, input := range []string{":undo", ":undo", ":redo", ":redo"} {
				_ = s.try(input, time.Minute)
			}
		case n < 7:
			s.someCommand(func(command) bool { return true })
		default:
			s.someCell()
		}
	}
	s.enter(":reset", modelCell)
}
