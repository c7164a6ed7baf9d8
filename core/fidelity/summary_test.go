package fidelity_test

import (
	"fmt"
	"math"
	"strings"

	"frepl/ipu/profile"
)

// The parts of docs/fidelity.md and of the README that sum up the points.

func (list points) errorRange() string {
	ratios := list.sorted(point.ratio)
	return signedPercent(ratios[0]-1) + " to " + signedPercent(ratios[len(ratios)-1]-1)
}

func (list points) howMany(holds func(point) bool) string {
	return fmt.Sprintf("%d of %d", len(list.where(holds)), len(list))
}

func ratesSummary(measured points) string {
	var page strings.Builder
	rates := measured.ofKind("rate")
	fmt.Fprintf(&page, "**Samples a second are off by a median of %s**, and %s are within a factor of 1.5.\n\n",
		percent(rates.medianError()), rates.howMany(point.isNear))
	page.WriteString("| Model | Target | Published | Ours | Error |\n|---|---|--:|--:|--:|\n")
	for _, p := range rates {
		fmt.Fprintf(&page, "| %s | %s | %s | %s | %s |\n",
			p.title(), p.Target, figure(p.Published), figure(p.Ours), signedPercent(p.ratio()-1))
	}
	return page.String()
}

func verdictsSummary(measured points) string {
	var page strings.Builder
	verdicts := measured.ofKind("verdict")
	fitting := verdicts.where(func(p point) bool { return p.PublishedFits })
	failing := verdicts.where(func(p point) bool { return !p.PublishedFits })
	fmt.Fprintf(&page, "**%s published verdicts agree**: %s set-ups that fit a chip, and %s that do not. The others:\n\n",
		verdicts.howMany(point.agrees), fitting.howMany(point.agrees), failing.howMany(point.agrees))
	for _, p := range verdicts.where(func(p point) bool { return !p.agrees() }) {
		fmt.Fprintf(&page, "- %s. It %s, and our fullest tile is at %s.\n",
			p.Workload, verdict(p.PublishedFits), percent(p.Ours/p.Capacity))
	}
	isClose := func(p point) bool { return math.Abs(p.Ours/p.Capacity-1) <= profile.MemoryError }
	farFromLimit := verdicts.where(func(p point) bool { return !isClose(p) })
	withinMargin := func(p point) bool { return p.error() <= profile.MemoryError }
	fmt.Fprintf(&page, "\nWithin %s of the limit, a verdict reads \"fits, narrowly\" or \"just over\", and a chip may "+
		"decide otherwise. That margin is\nthe median error of our bytes in Poplar's simulator, rounded up; "+
		"%s layers are within it. Outside it, %s verdicts agree.\n",
		percent(profile.MemoryError), measured.ofKind("layer bytes").howMany(withinMargin), farFromLimit.howMany(point.agrees))
	return page.String()
}

func chipsSummary(measured points) string {
	var page strings.Builder
	page.WriteString("| What | Points | Median error | Range |\n|---|--:|--:|--:|\n")
	for _, row := range [...]struct{ kind, what string }{
		{"cycles", "Cycles of single ops and exchanges"},
		{"conv rate", "The rate of convolutions on a mk1, with the libraries of 2019"},
		{"speed-up", "The gain of dynamic sparse over dense"},
		{"code", "Code and vertex state in Poplar's report of BERT large, which set their sizes"},
		{"report", "A tile's bytes with gaps, in Poplar's other reports"},
	} {
		list := measured.ofKind(row.kind).independent()
		fmt.Fprintf(&page, "| %s | %d | %s | %s |\n", row.what, len(list), percent(list.medianError()), list.errorRange())
	}
	return page.String()
}

func simulatorSummary(measured points) string {
	var page strings.Builder
	cycles, bytes := measured.ofKind("layer cycles"), measured.ofKind("layer bytes")
	page.WriteString("| Layers | Points | Cycles: median error | Range | Bytes: median error | Range |\n")
	page.WriteString("|---|--:|--:|--:|--:|--:|\n")
	addRow := func(name string, cycles, bytes points) {
		sizes := " | "
		if len(bytes) > 0 {
			sizes = percent(bytes.medianError()) + " | " + bytes.errorRange()
		}
		fmt.Fprintf(&page, "| %s | %d | %s | %s | %s |\n",
			name, len(cycles), percent(cycles.medianError()), cycles.errorRange(), sizes)
	}
	for _, group := range cycles.groups() {
		addRow(group, cycles.inGroup(group), bytes.inGroup(group))
	}
	addRow("**All**", cycles, bytes)
	fmt.Fprintf(&page, "\nThe cycles of %s are within a factor of 1.5.\n", cycles.howMany(point.isNear))
	return page.String()
}

func headline(measured points) string {
	rates := measured.ofKind("rate")
	return fmt.Sprintf("Against whole models on real chips, %s verdicts of fitting agree, and %d rates are off by a "+
		"median of %s (%s).\nAgainst Poplar's simulator, single layers are off by a median of %s in cycles and %s in bytes.\n",
		measured.ofKind("verdict").howMany(point.agrees), len(rates), percent(rates.medianError()), rates.errorRange(),
		percent(measured.ofKind("layer cycles").medianError()), percent(measured.ofKind("layer bytes").medianError()))
}
