// Bench times the same workloads in frepl, PyTorch and onnxruntime, checks that their results agree, and prints a
// Markdown table of our time as a share of the quicker peer's. docs/performance.md has the method and the figures.
//
//	go run ./scripts/bench [-python PATH] [-rows REGEXP]
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"frepl/ipu/kernel"
)

var (
	python      = flag.String("python", "python3", "an interpreter that has the packages in docs/performance.md")
	pattern     = flag.String("rows", "", "run only the rows or sections whose names match this regular expression")
	modelFolder = flag.String("models", filepath.Join(os.TempDir(), "frepl-models"), "where exported models are kept")
	threads     = flag.Int("threads", 0, "use only this many threads; by default first one, then all")
	rounds      = flag.Int("rounds", 5, "how often the sides take turns")
	turn        = flag.Duration("turn", 25*time.Millisecond, "about how long one side's turn is")
	cpu         = flag.Bool("cpu", false, "count processor time, for one thread of a busy machine")
	profile     = flag.String("profile", "", "write a CPU profile to this file, with the timed runs tagged by row")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	chosen, err := chosenSections()
	if err != nil {
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		if err = pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if err := os.MkdirAll(*modelFolder, 0o755); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "frepl-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	python, err := startPeers(*python, folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, python.close()) }()
	return printTable(python, chosen, folder)
}

func chosenSections() (chosen []section, err error) {
	wanted, err := regexp.Compile(*pattern)
	if err != nil {
		return nil, err
	}
	for _, s := range sections {
		unwanted := func(r row) bool { return !wanted.MatchString(r.Name) && !wanted.MatchString(s.name) }
		s.rows = slices.DeleteFunc(slices.Clone(s.rows), unwanted)
		if len(s.rows) > 0 {
			chosen = append(chosen, s)
		}
	}
	if len(chosen) == 0 || *rounds < 1 {
		return nil, errors.New("there is nothing to run: see -rows and -rounds")
	}
	return chosen, nil
}

// printTable goes on after a row that fails, so that one fault does not cost a whole run.
func printTable(python *peers, chosen []section, folder string) (failure error) {
	threadCounts := slices.Compact([]int{1, runtime.GOMAXPROCS(0)})
	if *threads > 0 {
		threadCounts = []int{*threads}
	}
	log.Printf("kernels: %s", kernel.Level())
	printHeader(threadCounts)
	for _, s := range chosen {
		printLine("*" + s.name + "*")
		var all [][]timing
		for _, r := range s.rows {
			timings, err := measure(python, r, folder, threadCounts)
			if err != nil {
				printLine(r.Name, "failed")
				log.Printf("%s: %v", r.Name, err)
				failure = errors.New("some rows failed")
				continue
			}
			printRow(r.Name, timings)
			all = append(all, timings)
		}
		if s.hasMean && len(all) == len(s.rows) {
			printSummary(s, all)
		}
	}
	return failure
}
