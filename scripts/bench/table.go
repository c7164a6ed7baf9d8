package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func printLine(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func printHeader(threadCounts []int) {
	cells := []string{"Workload"}
	for _, threads := range threadCounts {
		heading := fmt.Sprintf("%d threads: frepl, ms", threads)
		if threads == 1 {
			heading = "1 thread: frepl, ms"
		}
		cells = append(cells, heading, "peer, ms", "ratio")
	}
	printLine(cells...)
	fmt.Println("|---|" + strings.Repeat("--:|", len(cells)-1))
}

func printRow(name string, timings []timing) {
	cells := []string{name}
	for _, t := range timings {
		theirs := milliseconds(t.theirs)
		if t.peer != "PyTorch" {
			theirs += " (" + t.peer + ")"
		}
		cells = append(cells, milliseconds(t.ours), theirs, fmt.Sprintf("%.2f", t.ratio))
	}
	printLine(cells...)
}

func milliseconds(seconds float64) string {
	if seconds >= 0.1 {
		return fmt.Sprintf("%.0f", 1000*seconds)
	}
	return fmt.Sprintf("%.3g", 1000*seconds)
}

// printSummary is given each row's timings, by number of threads.
func printSummary(s section, timings [][]timing) {
	mean, worst := []string{"**geometric mean**"}, []string{"**worst row**"}
	for column := range timings[0] {
		logs := 0.0
		var ratios []float64
		for _, row := range timings {
			ratios = append(ratios, row[column].ratio)
			logs += math.Log(row[column].ratio)
		}
		highest := slices.Max(ratios)
		mean = append(mean, "", "", fmt.Sprintf("**%.2f**", math.Exp(logs/float64(len(ratios)))))
		worst = append(worst, s.rows[slices.Index(ratios, highest)].Name, "", fmt.Sprintf("**%.2f**", highest))
	}
	printLine(mean...)
	printLine(worst...)
}
