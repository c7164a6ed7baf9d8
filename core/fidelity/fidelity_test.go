package fidelity_test

import (
	"flag"
	"math"
	"strings"
	"testing"

	"frepl/internal/snapshot"
	"frepl/ipu/profile"
)

const pagePath, tablesPath, readmePath = "../../docs/fidelity.md", "../../docs/fidelity-tables.md", "../../README.md"

var all = flag.Bool("all", false, "build the slow workloads too, and check the pages whole; -update implies it")

func TestModelIsNearPublishedFigures(t *testing.T) {
	isWhole := *all || snapshot.Updating()
	measured := measure(t, isWhole)
	checkEachPoint(t, measured)
	checkLayers(t, measured)
	if !isWhole {
		checkRowsAreOnPage(t, measured)
		return
	}
	checkWholeModels(t, measured)
	checkParts(t, tablesPath, map[string]string{"tables": longTables(measured) + "\n"})
	checkParts(t, pagePath, map[string]string{
		"rates": ratesSummary(measured), "verdicts": verdictsSummary(measured),
		"chips": chipsSummary(measured), "simulator": simulatorSummary(measured),
	})
	checkParts(t, readmePath, map[string]string{"fidelity": headline(measured)})
}

func checkEachPoint(t *testing.T, measured points) {
	for _, table := range tables {
		for _, p := range measured.ofKind(table.kind) {
			if table.holds != nil && table.holds(p) == p.Misses {
				t.Errorf("%s of %s: ours is %s, against %s", p.Kind, p.Workload, figure(p.Ours), figure(p.Published))
			}
		}
	}
}

func requireMedian(t *testing.T, what string, list points, most float64) {
	if median := list.medianError(); median > most {
		t.Errorf("%s: the median error is %s, and may be at most %s", what, percent(median), percent(most))
	}
}

func requireShare(t *testing.T, what string, list points, holds func(point) bool, least float64) {
	if list.share(holds) < least {
		t.Errorf("only %s %s, and %s must", list.howMany(holds), what, percent(least))
	}
}

func checkLayers(t *testing.T, measured points) {
	cycles, bytes := measured.ofKind("layer cycles"), measured.ofKind("layer bytes")
	for _, group := range cycles.groups() {
		// The median of a few points is less steady.
		list, most := cycles.inGroup(group), 0.15
		if len(list) < 20 {
			most = 0.25
		}
		requireMedian(t, group+", cycles", list, most)
	}
	for _, group := range bytes.groups() {
		requireMedian(t, group+", bytes", bytes.inGroup(group), 0.2)
	}
	requireShare(t, "layers come within a factor of 1.5", cycles, point.isNear, 0.95)
	requireMedian(t, "cycles on chips", measured.ofKind("cycles").independent(), 0.15)
	if want := math.Ceil(20*bytes.medianError()) / 20; want != profile.MemoryError {
		t.Errorf("bytes are off by a median of %s, so profile.MemoryError must be %v", percent(bytes.medianError()), want)
	}
}

func checkWholeModels(t *testing.T, measured points) {
	requireMedian(t, "samples a second", measured.ofKind("rate"), 0.15)
	requireShare(t, "verdicts agree", measured.ofKind("verdict"), point.agrees, 0.85)
}

func checkRowsAreOnPage(t *testing.T, measured points) {
	page := snapshot.Read(t, tablesPath)
	for _, p := range measured {
		if !strings.Contains(page, p.row()) {
			t.Fatalf("%s lacks this row (scripts/regenerate.sh rewrites it):\n%s", tablesPath, p.row())
		}
	}
}

// checkParts compares what lies between the comments that name each part of a page.
func checkParts(t *testing.T, path string, parts map[string]string) {
	page := snapshot.Read(t, path)
	for name, part := range parts {
		top, foot := "<!-- "+name+": go test ./core/fidelity -update -->\n", "<!-- end of "+name+" -->\n"
		before, rest, _ := strings.Cut(page, top)
		_, after, found := strings.Cut(rest, foot)
		if !found {
			t.Fatalf("%s has lost the comments around its %s", path, name)
		}
		page = before + top + part + foot + after
	}
	snapshot.Check(t, path, page)
}
