package nn_test

import (
	"strconv"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
)

func TestOps(t *testing.T) { enginetest.Ops(t) }

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }

func TestCosts(t *testing.T) { enginetest.RunScript(t, core.Config{NoRun: true}, "costs.js") }

// BenchmarkLayers times repeated runs of a recorded layer. Building it is included, once.
func BenchmarkLayers(b *testing.B) {
	for _, layer := range strings.Fields(enginetest.RunScript(b, core.Config{}, "speed.js")) {
		for _, pass := range []string{"inference", "training"} {
			b.Run(layer+"/"+pass, func(b *testing.B) {
				enginetest.RunScript(b, core.Config{}, "speed.js", layer, pass, strconv.Itoa(b.N))
			})
		}
	}
}
