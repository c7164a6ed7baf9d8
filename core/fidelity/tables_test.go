package fidelity_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"frepl/viz/units"
)

// table is the points of one kind, and a rule that each must keep, if there is one.
type table struct {
	kind, title string
	holds       func(point) bool
}

const onChips, inSimulator = "On chips: ", "In Poplar's simulator: "

var tables = []table{
	{"rate", onChips + "samples a second", point.isNear},
	{"verdict", onChips + "what fits", nil},
	{"code", "Poplar's report of BERT: bytes on the mean tile", point.isNear},
	{"report", "Other reports: bytes on one tile", point.isNear},
	{"cycles", onChips + "cycles of single ops", point.isNear},
	{"conv rate", onChips + "TFLOP/s of convolutions, in 2019", nil},
	{"speed-up", onChips + "dynamic sparse against dense", point.isNear},
	{"ceiling", onChips + "static sparsity, a ceiling for ours", func(p point) bool { return p.Ours <= p.Published }},
	{"layer cycles", inSimulator + "cycles", nil},
	{"layer bytes", inSimulator + "bytes, summed over the tiles", nil},
}

// longTables has a row for every point.
func longTables(measured points) string {
	var page strings.Builder
	for _, t := range tables {
		fmt.Fprintf(&page, "\n## %s\n", t.title)
		list, last := measured.ofKind(t.kind), "Error"
		if t.kind == "verdict" {
			last = "Fullest tile"
		}
		for _, group := range list.groups() {
			if group != "" {
				fmt.Fprintf(&page, "\n### %s\n", group)
			}
			fmt.Fprintf(&page, "\n| Target | Workload | Published | Ours | %s | Source |\n", last)
			page.WriteString("|---|---|--:|--:|--:|---|\n")
			for _, p := range list.inGroup(group) {
				page.WriteString(p.row())
			}
		}
	}
	return page.String()
}

func (p point) row() string {
	published, ours, last := figure(p.Published), figure(p.Ours), signedPercent(p.ratio()-1)
	if p.Kind == "verdict" {
		published, ours, last = verdict(p.PublishedFits), verdict(p.OurFits), percent(p.Ours/p.Capacity)
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | [%s] |\n", p.Target, p.title(), published, ours, last, p.Source)
}

func (p point) title() string {
	switch {
	case p.SetsConstant:
		return p.Workload + " †"
	case p.HostBound:
		return p.Workload + " ‡"
	case p.Misses || !p.agrees():
		return p.Workload + " **(a miss)**"
	}
	return p.Workload
}

func verdict(fits bool) string {
	if fits {
		return "fits"
	}
	return "does not fit"
}

func figure(x float64) string {
	if x < 100 {
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return units.Exact(int(math.Round(x)))
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func signedPercent(share float64) string { return fmt.Sprintf("%+d%%", int(math.Round(100*share))) }
