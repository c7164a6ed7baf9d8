package cycles

import (
	"testing"

	"frepl/ipu/dtype"
	"frepl/ipu/target"
)

func machine(t *testing.T, name string) *target.Target {
	machine, err := target.New(name, 0, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return machine
}

// The expected values are worked by hand from poplibs' estimators, which leave out the launch.
func TestVerticesAgainstWorkedEstimates(t *testing.T) {
	const half, float = dtype.Float16, dtype.Float32
	mk1, mk2 := machine(t, "mk1"), machine(t, "mk2")
	for _, c := range []struct {
		what      string
		got, want int
	}{
		{"add 1,024 floats: 86 pairs a worker", Binary(Rate{Cycles: 3, Elements: 2}, float, false, false).Of(mk2, 1024), 1733},
		{"add 24 halves in place", Binary(Rate{Cycles: 3, Elements: 4}, half, true, false).Of(mk2, 24), 377},
		{"one more starts another turn", Binary(Rate{Cycles: 3, Elements: 4}, half, true, false).Of(mk2, 25), 395},
		{"tanh of 120 floats", Unary(Rate{Cycles: 12, Elements: 2}, false).Of(mk2, 120), 842},
		{"cast 240 floats", Cast(float, half).Of(mk2, 240), 360},
		{"one partial is only cast", SumPartials(mk2, 1, 240, float, half), 360},
		{"four partials of 240: 10 turns of 15", SumPartials(mk2, 4, 240, float, half), 1053},
		{"half partials go 8 at a time: 5 turns of 17", SumPartials(mk2, 4, 240, half, half), 663},
		{"a short run stays on one worker", ReduceRuns(mk2, 1, 20, 2, true), 162},
		{"a long run is cut in six, and combined", ReduceRuns(mk2, 1, 1200, 2, true), 702 + Launch + 120},
		{"twelve runs of 100, two a worker", ReduceRuns(mk2, 12, 1200, 2, true), 774},
		{"two scattered values", ReduceScattered(mk2, 2), 582},
		{"36 scattered values, six a worker", ReduceScattered(mk2, 36), 966 + Launch + 120},
		{"10 rows of 12, a vector a worker", Shared(mk2, ReduceRows(10, 12, 2)), 222},
		{"12 hits of 16 words, and 6 misses", Gather(mk2, 12, 6, 16), 648},
		{"the same, added by one worker", ScatterAdd(mk2, 12, 6, 16), 6 * (36 + 12*56 + 6*5)},
		{"a single row is shared", ScatterAdd(mk2, 1, 0, 60), 6 * (36 + 8 + 3*10)},
		{"16 rows of 8 halves stay on one worker", Columns{1, 16, 8, half, true}.Cycles(mk2), dispatch + 6*(24+2*22)},
		{"for a maximum, two workers take a vector each", Columns{1, 16, 8, half, false}.Cycles(mk2), dispatch + 6*(24+22)},
		{"60 such rows are shared, and combined as floats", Columns{1, 60, 8, half, true}.Cycles(mk2), 2*dispatch + Launch + 6*(24+2*16+24+4*12)},
		{"a truncated normal at 2 deviations takes three tries", TruncatedNormal(float, 2).Of(mk2, 120), 4 + 6*(26+10*38)},
		{"120 floats are transposed four at a time", Transpose(float).Of(mk2, 120), 20 + 6*(35+5*7)},
		{"one pass of 60 rows", NewAMP(mk2, half, half).Product(1, 60, 16, 16, true), 559},
		{"sizes round up to 2 × 2 blocks", NewAMP(mk2, half, half).Product(1, 55, 17, 17, true), 1921},
		{"float partials halve the columns", NewAMP(mk2, half, float).Product(1, 60, 16, 16, true), 938},
		{"mk1 takes two slower passes", NewAMP(mk1, half, half).Product(1, 60, 16, 16, true), 1058},
		{"floats, going on from partials", NewAMP(mk2, float, float).Product(1, 60, 8, 16, false), 817},
		{"floats, zeroing them first", NewAMP(mk2, float, float).Product(1, 60, 8, 16, true), 1297},
	} {
		if c.got-Launch != c.want {
			t.Errorf("%s: got %d cycles, want %d", c.what, c.got-Launch, c.want)
		}
	}
}

func TestLongProductsApproachThePublishedPeaks(t *testing.T) {
	for _, c := range []struct {
		chip             string
		inputs, partials dtype.Type
		teraflops        float64
	}{
		{"mk1", dtype.Float32, dtype.Float32, 31.1}, {"mk1", dtype.Float16, dtype.Float32, 124.5},
		{"mk2", dtype.Float32, dtype.Float32, 62.4}, {"mk2", dtype.Float16, dtype.Float16, 249.7},
		{"bow", dtype.Float16, dtype.Float16, 348.6}, {"c600", dtype.Float32, dtype.Float32, 70.7},
	} {
		const rows, inner, columns = 60_000, 64, 64
		chip := machine(t, c.chip)
		seconds := float64(NewAMP(chip, c.inputs, c.partials).Product(1, rows, inner, columns, false)) / chip.ClockHz
		if share := 2 * rows * inner * columns * float64(chip.Tiles) / seconds / (c.teraflops * 1e12); share < 0.995 || share > 1.001 {
			t.Errorf("%s in %s reaches %.4f of its peak", c.chip, c.inputs, share)
		}
	}
}
