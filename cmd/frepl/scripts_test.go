package main

import (
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"frepl/internal/snapshot"
)

// claim is what a script's output must show, whatever its snapshot says. holds gets the pattern's groups.
type claim struct {
	pattern string
	holds   func(n []float64) bool
}

var claims = map[string]claim{
	"digits":           {`accuracy ([\d.]+)%`, func(n []float64) bool { return n[0] >= 95 }},
	"digits-conv":      {`accuracy ([\d.]+)%`, func(n []float64) bool { return n[0] >= 98.1 }}, // as the dense network
	"char-transformer": {`loss ([\d.]+) to ([\d.]+)\n.*\|.* it computes on what it holds`, func(n []float64) bool { return n[1] < n[0]/10 }},
	"sparse-digits":    {`(\d+) of 512 weights have moved.* gained (\d+) steps\naccuracy ([\d.]+)%`, func(n []float64) bool { return n[0] > 100 && n[1] == 0 && n[2] >= 95 }},
	"knowledge-graph":  {`Hits@10 ([\d.]+)`, func(n []float64) bool { return n[0] >= 0.97 }},
	"data-parallel":    {`identical.* (\d+) of .*\ndiffering.* (\d+) of `, func(n []float64) bool { return n[0] == 0 && n[1] > 0 }},
	// Two rows of 66 floats cross each of 15 borders.
	"stencil": {`largest error (\S+)\neach step exchanges (\d+)`, func(n []float64) bool { return n[0] < 1e-6 && n[1] == 2*66*4*15 }},
	// The exact speed half a cell from the middle is 1e-4 · 7.5 · 8.5 / (2 · √3/12). The script checks every row.
	"lattice-boltzmann": {`(\S+) █+\nfrom the wall`, func(n []float64) bool { return math.Abs(n[0]-0.02208) < 1e-4 }},
	"n-body":            {`energy (\S+) before, (\S+) after`, func(n []float64) bool { return math.Abs(n[1]/n[0]-1) < 1e-3 }},
	"monte-carlo":       {`π ≈ (\S+) ± (\S+)`, func(n []float64) bool { return math.Abs(n[0]-math.Pi) < 4*n[1] && n[1] <= 0.002 }},
}

// realModels have the numbers of parameters of PyTorch's BertForPreTraining, GPT2LMHeadModel and resnet50.
// They have no data, and are built here on fewer tiles, which is quicker to plan for.
var realModels = map[string]string{"bert": "110106428", "gpt2": "124439808", "resnet50": "25557032"}

func checkRealModel(t *testing.T, path, parameters string) {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	output, err := frepl(t, t.TempDir(), "--no-run", "--tiles=300", "--ipus=4", "--replicas=1", path).CombinedOutput()
	if err != nil || !regexp.MustCompile(parameters+` parameters\n(?s:.*)\d samples/s`).Match(output) {
		t.Errorf("want %s parameters and a rate, got %v\n%s", parameters, err, output)
	}
}

func (c claim) check(t *testing.T, output string) {
	groups := regexp.MustCompile(c.pattern).FindStringSubmatch(output)
	if groups == nil {
		t.Fatalf("no /%s/ in:\n%s", c.pattern, output)
	}
	numbers := make([]float64, len(groups)-1)
	for i, group := range groups[1:] {
		var err error
		if numbers[i], err = strconv.ParseFloat(group, 64); err != nil {
			t.Fatal(err)
		}
	}
	if !c.holds(numbers) {
		t.Errorf("the claim fails: %s", groups[0])
	}
}

func TestExampleScripts(t *testing.T) {
	const dir = "../../scripts"
	paths, err := filepath.Glob(dir + "/*.js")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	index := snapshot.Read(t, dir+"/README.md")
	for _, path := range paths {
		file := filepath.Base(path)
		name := strings.TrimSuffix(file, ".js")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(index, "("+file+")") {
				t.Errorf("the index lacks %s", file)
			}
			if parameters, isReal := realModels[name]; isReal {
				checkRealModel(t, path, parameters)
				return
			}
			status := 0
			if name == "too-big" {
				status = 3
			}
			cmd := frepl(t, t.TempDir(), "check", file)
			cmd.Dir = dir
			output, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != status {
				t.Fatalf("frepl check: %v, want status %d\n%s", err, status, output)
			}
			if c, ok := claims[name]; ok {
				c.check(t, string(output))
			}
			snapshot.Check(t, dir+"/output/"+name+".txt", string(output))
		})
	}
}
