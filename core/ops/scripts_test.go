package ops_test

import (
	"strconv"
	"strings"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
	"frepl/jsbind"
)

func TestOps(t *testing.T) { enginetest.Ops(t) }

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }

func TestALargeScatterNeedsLittleRoom(t *testing.T) {
	printed := enginetest.Run(t, core.Config{NoRun: true}, jsbind.Cell{Name: "edges", Text: `
		const nodes = fr.variable("nodes", {shape: [19717, 64], dtype: "float16"})
		nodes.scatterAdd(fr.variable("to", {shape: [88648], dtype: "uint32"}), fr.ones([88648, 64], "float16"))
		console.log(Math.max(...fr.profile().memory.peak))`})
	// The indices alone are 346 KiB, so no tile may get them all.
	if peak, err := strconv.Atoi(strings.TrimSpace(printed)); err != nil || peak > 150<<10 {
		t.Errorf("the fullest tile has %s bytes", printed)
	}
}
