package cycles

import (
	"testing"

	"frepl/ipu/dtype"
)

// The expected values are a worker's cycles for one more value, in poplibs' estimator.
func TestSparseGradientOfOneValue(t *testing.T) {
	for _, c := range []struct {
		dtype       dtype.Type
		batch, want int
	}{
		{dtype.Float32, 2, 4}, {dtype.Float32, 4, 5}, {dtype.Float32, 6, 12}, {dtype.Float32, 64, 41},
		{dtype.Float16, 4, 4}, {dtype.Float16, 8, 5}, {dtype.Float16, 12, 14}, {dtype.Float16, 64, 27},
	} {
		s := Sparse{Target: machine(t, "mk2"), DType: c.dtype, Partials: dtype.Float32, Block: 1, Z: c.batch}
		if got := (s.GradW(1, 2) - s.GradW(1, 1)) / s.Workers; got != c.want {
			t.Errorf("%s, a batch of %d: got %d cycles, want %d", c.dtype, c.batch, got, c.want)
		}
	}
}
