package main

import (
	"fmt"
	"math"
	"testing"

	"github.com/dustin/go-humanize"
)

func TestSamplesASecondAreShownAndJudged(t *testing.T) {
	const flags = "--no-run --tiles 4 --ipus 3 --replicas 1"
	p := newProject(t)
	p.expect(flags+" --profile one.json pipeline.js", 0, "")
	p.expect("--no-run --tiles 4 --ipus 6 --replicas 2 --profile two.json pipeline.js", 0, "")
	figures := p.profile("one.json")
	rate := 8 * 64 * figures.Target.ClockHz / float64(figures.Cycles.Total)

	p.expect(fmt.Sprintf("check %s --min-rate %f pipeline.js", flags, rate-1), 0, `ok +[\d,]+ samples/s`)
	p.expect(fmt.Sprintf("check --min-rate %f one.json", rate+1), 3, `FAIL +[\d,]+ samples/s · 1 under`)
	p.expect("check --tiles 4 --min-rate 1 narrow_model.js", 3, `FAIL +no rate is known`)
	p.expect("check --min-rate 0 one.json", 2, `above 0`)
	p.expect("diff one.json two.json", 0, `samples/s +`+humanize.Commaf(math.Round(rate))+` +[\d,]+ +2\.00×`)
}
