package sparse_test

import (
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
)

func TestSparseFiguresAreTheSameWithoutData(t *testing.T) {
	const script = "sparse_figures.js"
	enginetest.RequireSame(t, "without data", enginetest.RunScript(t, core.Config{NoRun: true}, script), enginetest.InBothModes(t, core.Config{}, script))
}

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }
