package fidelity_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/snapshot"
	"frepl/jsbind"
)

const (
	pagePath            = "../../docs/fidelity.md"
	tableTop, tableFoot = "<!-- tables: go test ./core/fidelity -update -->\n", "<!-- end of tables -->\n"
)

// point is a published figure beside ours; see testdata/point.js.
type point struct {
	Kind, Target, Workload, Source string
	Published, Ours                float64
	SetsConstant, Misses           bool
}

func (p point) ratio() float64 { return p.Ours / p.Published }

// kind is a table of points, and what must hold for them. A bound of 0 is none.
type kind struct {
	name, title    string
	difference     string // the last figure's heading, if it is not an error
	median, factor float64
	holds          func(point) bool
}

var kinds = []kind{
	{name: "cycles", title: "Cycles", median: 0.15, factor: 1.5},
	{name: "bytes", title: "Bytes, summed over the tiles", median: 0.25},
	{name: "speed-up", title: "Dynamic sparse over dense: the winner must be the same", median: 0.15, factor: 1.5, holds: func(p point) bool { return p.Ours > 1 == (p.Published > 1) }},
	{name: "ceiling", title: "Static sparsity: a ceiling that ours must stay under", difference: "Margin", holds: func(p point) bool { return p.Ours <= p.Published }},
}

func measure(t *testing.T, path string) []point {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := core.New(core.Config{NoRun: filepath.Base(path) != "codelet_points.js"})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	cell := jsbind.Cell{Name: path, Text: string(text), Dir: filepath.Dir(path), FirstLine: 1}
	if _, err = jsbind.New(jsbind.Options{Engine: engine, Stdout: &out, Stderr: os.Stderr}).Run(cell); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	var points []point
	for line := range bytes.Lines(out.Bytes()) {
		var p point
		if err := json.Unmarshal(line, &p); err != nil || !slices.ContainsFunc(kinds, func(k kind) bool { return k.name == p.Kind }) {
			t.Fatalf("%s printed %s, which is not a point", path, line)
		}
		points = append(points, p)
	}
	return points
}

// medianError leaves out the points that the model's constants were taken from, since they cannot miss.
func medianError(points []point) float64 {
	var errors []float64
	for _, p := range points {
		if !p.SetsConstant {
			errors = append(errors, math.Abs(p.ratio()-1))
		}
	}
	slices.Sort(errors)
	return (errors[len(errors)/2] + errors[(len(errors)-1)/2]) / 2
}

func (k kind) check(t *testing.T, points []point) {
	if k.median > 0 && medianError(points) > k.median {
		t.Errorf("%s: the median error is %.0f%%", k.name, 100*medianError(points))
	}
	for _, p := range points {
		if k.factor > 0 && max(p.ratio(), 1/p.ratio()) > k.factor || k.holds != nil && k.holds(p) == p.Misses {
			t.Errorf("%s of %s: ours is %s, against %s", k.name, p.Workload, figure(p.Ours), figure(p.Published))
		}
	}
}

func (k kind) table(points []point) string {
	var page strings.Builder
	fmt.Fprintf(&page, "\n**%s.**", k.title)
	if k.median > 0 {
		fmt.Fprintf(&page, " The median error is %.0f%%, and may be at most %.0f%%.", 100*medianError(points), 100*k.median)
	}
	if k.factor > 0 {
		fmt.Fprintf(&page, " No point may be off by more than a factor of %v.", k.factor)
	}
	fmt.Fprintf(&page, "\n\n| Target | Workload | Published | Ours | %s | Source |\n|---|---|--:|--:|--:|---|\n", cmp.Or(k.difference, "Error"))
	for _, p := range points {
		if p.SetsConstant {
			p.Workload += " †"
		}
		if p.Misses {
			p.Workload += " **(a miss)**"
		}
		fmt.Fprintf(&page, "| %s | %s | %s | %s | %+d%% | [%s] |\n",
			p.Target, p.Workload, figure(p.Published), figure(p.Ours), int(math.Round(100*(p.ratio()-1))), p.Source)
	}
	return page.String()
}

func figure(x float64) string {
	if x < 100 {
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	digits := strconv.Itoa(int(x))
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func TestModelIsNearPublishedFigures(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/*_points.js")
	byKind := map[string][]point{}
	for _, path := range scripts {
		for _, p := range measure(t, path) {
			byKind[p.Kind] = append(byKind[p.Kind], p)
		}
	}
	tables := ""
	for _, k := range kinds {
		if points := byKind[k.name]; len(points) > 0 {
			k.check(t, points)
			tables += k.table(points)
		}
	}
	checkPage(t, tables)
}

func checkPage(t *testing.T, tables string) {
	before, rest, _ := strings.Cut(snapshot.Read(t, pagePath), tableTop)
	_, after, found := strings.Cut(rest, tableFoot)
	if !found {
		t.Fatalf("%s has lost the comments around its tables", pagePath)
	}
	snapshot.Check(t, pagePath, before+tableTop+tables+"\n"+tableFoot+after)
}
