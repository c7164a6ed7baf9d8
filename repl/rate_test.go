package repl

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"
)

func TestCommandsGiveTheRate(t *testing.T) {
	u := newUser(t, Options{Flags: strings.Fields("--no-run --tiles=4 --ipus=2 --replicas=1")})
	u.enter(`fr.pipeline([() => { fr.countSamples(3); return fr.ones([64]).sin() }, (x) => x.cos()], {microBatches: 5}).run()`)
	p := u.Engine().Profile()
	rate := humanize.Commaf(math.Round(15 * p.Target.ClockHz / float64(p.Cycles.Total)))
	for command, want := range map[string]string{
		":time":                         "15 samples: " + rate + " a second",
		":cycles":                       rate + " samples/s",
		":whatif --ipus 8":              `replicas +1 +4 (?s:.*)samples/s +` + rate + ` +[\d,]+ +4\.00×`,
		":whatif --ipus 3":              `uses only 2 of a replica's 3 IPUs`,
		":whatif --ipus 4 --replicas 1": `replicas with --replicas 2`,
		":whatif --ipus 2,4":            `1\.00× +` + rate + `\n.* 2\.00×`,
	} {
		if shown := u.enter(command); !regexp.MustCompile(want).MatchString(shown) {
			t.Errorf("%s: want /%s/, got\n%s", command, want, shown)
		}
	}
}

func TestWhatIfSaysWhatMoreIPUsDoForAPlainProgram(t *testing.T) {
	u := newUser(t, Options{})
	if shown := u.enter("fr.ones([64]).sin()", ":whatif --ipus 4"); !strings.Contains(shown, "4.00× the work") ||
		!strings.Contains(shown, "add --replicas 1") {
		t.Errorf("got\n%s", shown)
	}
}
