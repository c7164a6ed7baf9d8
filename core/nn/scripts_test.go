package nn_test

import (
	"testing"

	"frepl/core"
	"frepl/internal/enginetest"
)

func TestOps(t *testing.T) { enginetest.Ops(t) }

func TestBehaviour(t *testing.T) { enginetest.Behaviour(t) }

func TestCosts(t *testing.T) { enginetest.RunScript(t, core.Config{NoRun: true}, "costs.js") }
