package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

// timing holds medians over the rounds: the seconds of our run and of the quicker peer's, and their ratio.
type timing struct {
	ours, theirs, ratio float64
	peer                string
}

var started = time.Now()

func clock() time.Duration {
	if *cpu {
		return processorTime()
	}
	return time.Since(started)
}

func (r row) modelFile() string {
	if r.Trains {
		return filepath.Join(*modelFolder, r.Model+"-training.onnx")
	}
	return filepath.Join(*modelFolder, r.Model+".onnx")
}

// tolerance is the difference allowed between results, as a share of the largest element.
func (r row) tolerance() float64 {
	switch {
	case r.Inputs[0].Half:
		return 2e-3
	case r.Model != "":
		return 1e-3
	default:
		return 1e-4
	}
}

// measure gives a row's timing for each number of threads.
func measure(python *peers, r row, folder string, threadCounts []int) ([]timing, error) {
	names, err := ask[[]string](python, "prepare", arguments{"row": r, "folder": folder, "path": r.modelFile()})
	if err != nil {
		return nil, err
	}
	var timings []timing
	for _, threads := range threadCounts {
		frepl, err := startOurs(r, folder, threads)
		if err != nil {
			return nil, err
		}
		difference, err := ask[float64](python, "difference", arguments{"folder": folder, "threads": threads})
		if err != nil {
			return nil, err
		}
		if difference > r.tolerance() {
			return nil, fmt.Errorf("the results differ by %.2g of the largest element", difference)
		}
		sides := []*side{{seconds: func(runs int, warms bool) (seconds float64, err error) {
			pprof.Do(context.Background(), pprof.Labels("row", r.Name), func(context.Context) {
				seconds, err = frepl.seconds(runs, warms)
			})
			return seconds, err
		}}}
		for _, name := range names {
			sides = append(sides, &side{name: name, seconds: func(runs int, warms bool) (float64, error) {
				with := arguments{"peer": name, "runs": runs, "cpu": *cpu, "warms": warms}
				return ask[float64](python, "seconds", with)
			}})
		}
		runtime.GC()
		if err := takeTurns(sides); err != nil {
			return nil, err
		}
		timings = append(timings, compareSides(sides[0], sides[1:]))
	}
	return timings, nil
}

// side is one of the programs that take turns.
type side struct {
	name    string
	seconds func(runs int, warms bool) (float64, error)
	latest  float64   // seconds of one run
	times   []float64 // the same, for each round
}

// takeTurns starts with a round that is not counted, to find how many runs fill a turn.
func takeTurns(sides []*side) (err error) {
	for round := range 1 + *rounds {
		for _, s := range sides {
			runs := 1
			if round > 0 {
				runs += int(turn.Seconds() / max(s.latest, 1e-6))
			}
			// The other sides have emptied the caches. Only a short run would have found its data there.
			warms := s.latest < turn.Seconds()
			if s.latest, err = s.seconds(runs, warms); err != nil {
				return err
			}
			if round > 0 {
				s.times = append(s.times, s.latest)
			}
		}
	}
	return nil
}

func compareSides(frepl *side, others []*side) timing {
	quickest := others[0]
	for _, other := range others {
		if median(other.times) < median(quickest.times) {
			quickest = other
		}
	}
	var ratios []float64
	for round, seconds := range frepl.times {
		ratios = append(ratios, seconds/quickest.times[round])
	}
	return timing{ours: median(frepl.times), theirs: median(quickest.times), ratio: median(ratios), peer: quickest.name}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
