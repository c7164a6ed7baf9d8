package conv_test

import (
	"testing"

	"frepl/internal/enginetest"
)

func TestOps(t *testing.T) { enginetest.Ops(t) }
