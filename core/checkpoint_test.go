package core_test

import (
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
)

func TestCheckpointOfFormat1OpensWhole(t *testing.T) {
	enginetest.RunScript(t, core.Config{}, "checkpoints.js")
}

func TestCheckpointsHoldSparsePatterns(t *testing.T) {
	enginetest.InBothModes(t, core.Config{Tiles: 2}, "sparse_checkpoints.js", t.TempDir())
}

func TestFloat8IsRoundedAndStoredAsPyTorchDoes(t *testing.T) {
	enginetest.InBothModes(t, core.Config{Tiles: 2}, "float8_formats.js", t.TempDir())
}

func TestLargeNarrowVariablesKeepTheirValues(t *testing.T) {
	enginetest.InBothModes(t, core.Config{Tiles: 2, IPUs: 2, Replicas: 2}, "narrow_storage.js", t.TempDir())
}
