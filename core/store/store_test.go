package store_test

import (
	"path/filepath"
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
)

func TestSaving(t *testing.T) {
	enginetest.InBothModes(t, core.Config{Tiles: 2, IPUs: 2}, "saving.js", filepath.ToSlash(t.TempDir()))
}
