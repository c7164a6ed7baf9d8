package fidelity_test

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
)

// point is a published figure beside ours; see testdata/point.js.
type point struct {
	Kind, Group, Target, Workload, Source string
	Published, Ours                       float64
	SetsConstant, Misses, HostBound       bool

	// For a verdict, Ours is the bytes of the fullest tile.
	PublishedFits, OurFits bool
	Capacity               float64
}

func (p point) ratio() float64 { return p.Ours / p.Published }

func (p point) error() float64 { return math.Abs(p.ratio() - 1) }

// isNear is the test for a figure that is not far off.
func (p point) isNear() bool { return max(p.ratio(), 1/p.ratio()) <= 1.5 }

func (p point) agrees() bool { return p.OurFits == p.PublishedFits }

type points []point

// measure runs every script of points. Unless all are wanted, they leave out their slow ones.
func measure(t *testing.T, all bool) (measured points) {
	var args []string
	if all {
		args = []string{"all"}
	}
	paths, err := filepath.Glob("testdata/*_points.js")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		printed := enginetest.RunScript(t, core.Config{NoRun: name != "codelet_points.js"}, name, args...)
		for line := range strings.Lines(printed) {
			if strings.HasPrefix(line, "warning: ") {
				continue // some of the workloads do not fit
			}
			var p point
			err := json.Unmarshal([]byte(line), &p)
			if err != nil || !slices.ContainsFunc(tables, func(t table) bool { return t.kind == p.Kind }) {
				t.Fatalf("%s printed %s, which is not a point", path, line)
			}
			measured = append(measured, p)
		}
	}
	return measured
}

func (list points) where(keep func(point) bool) points {
	return slices.DeleteFunc(slices.Clone(list), func(p point) bool { return !keep(p) })
}

func (list points) ofKind(kind string) points {
	return list.where(func(p point) bool { return p.Kind == kind })
}

func (list points) inGroup(group string) points {
	return list.where(func(p point) bool { return p.Group == group })
}

func (list points) groups() (groups []string) {
	for _, p := range list {
		groups = append(groups, p.Group)
	}
	return slices.Compact(groups)
}

// independent leaves out the points that the model's constants were taken from, since they cannot miss.
func (list points) independent() points {
	return list.where(func(p point) bool { return !p.SetsConstant })
}

func (list points) share(holds func(point) bool) float64 {
	return float64(len(list.where(holds))) / float64(len(list))
}

func (list points) sorted(by func(point) float64) []float64 {
	values := make([]float64, len(list))
	for i, p := range list {
		values[i] = by(p)
	}
	slices.Sort(values)
	return values
}

func (list points) medianError() float64 {
	errors := list.sorted(point.error)
	return (errors[len(errors)/2] + errors[(len(errors)-1)/2]) / 2
}
