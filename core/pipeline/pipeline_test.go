package pipeline_test

import (
	"testing"

	"frepl/internal/enginetest"
)

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }
