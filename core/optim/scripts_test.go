package optim_test

import (
	"testing"

	"frepl/internal/enginetest"
)

func TestOps(t *testing.T) { enginetest.Ops(t) }

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }
