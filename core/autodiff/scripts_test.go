package autodiff_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
)

var programs = flag.Int("programs", 80, "how many random programs to differentiate")

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }

func TestRandomGradientsAreRightOrRefused(t *testing.T) {
	right := 0
	for seed := range *programs {
		printed := enginetest.RunScript(t, core.Config{Checked: seed%4 == 0}, "random_gradients.js", fmt.Sprint(seed))
		if strings.HasPrefix(printed, "right") {
			right++
		}
	}
	if right < *programs/2 || right == *programs {
		t.Errorf("%d of %d programs had a gradient: some must be refused, and most must not", right, *programs)
	}
}
