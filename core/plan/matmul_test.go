package plan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/target"
)

func machine(t testing.TB, tiles, ipus int) Machine {
	target, err := target.New("mk2", tiles, ipus, 1)
	if err != nil {
		t.Fatal(err)
	}
	return Machine{target, target.AllTiles()}
}

func randomProduct(random *rand.Rand, largest float64) Product {
	size := func() int { return int(math.Pow(largest, 0.3+0.7*random.Float64())) }
	p := Product{G: 1, M: size(), K: size(), N: size(), DType: dtype.Float16, Partials: dtype.Float32, Proportion: DefaultProportion}
	if random.IntN(2) == 0 {
		p.DType = dtype.Float32
	}
	if random.IntN(4) == 0 {
		p.G = 2 + random.IntN(9)
	}
	return p
}

func TestAMatMulWorkedByHand(t *testing.T) {
	// On two tiles, each holds 16 columns, stores half of the left operand and receives the rest.
	p := Product{G: 1, M: 18, K: 16, N: 32, DType: dtype.Float16, Partials: dtype.Float16}
	plan := MatMul{Product: p, Machine: machine(t, 2, 1), Tiles: Split{1, 1, 1, 2}, Series: Split{1, 1, 1, 1}}
	plan.amp = cycles.NewAMP(plan.Target, p.DType, p.Partials)
	plan.estimate()
	const sync, path, exchange, vertex, operands = 150, 60, 18 * 16 / 4, cycles.Launch + 391, 2 * (18*16 + 16*16)
	if plan.Cycles != sync+path+exchange+vertex || plan.TemporaryBytes != operands {
		t.Errorf("got %d cycles and %d bytes, want %d and %d", plan.Cycles, plan.TemporaryBytes, sync+path+exchange+vertex, operands)
	}
}

func TestSlicesAreCopiedInAndOut(t *testing.T) {
	// A copy takes 25 + 6 · (63 + 2 for each vector of a worker) cycles. Two tiles share the left block.
	copying := func(elements int) int { return cycles.Launch + 25 + 6*(63+2*elements/6/4) }
	left, right, result := copying(48*96/2), copying(96*24), copying(48*24)
	for series, want := range map[Split]int{
		{1, 1, 1, 1}: 0, {1, 2, 1, 1}: left + result, {1, 1, 2, 1}: left + right, {1, 1, 1, 2}: right + result,
	} {
		plan := MatMul{Product: Product{DType: dtype.Float16}, Machine: machine(t, 2, 1), Tiles: Split{1, 1, 1, 2}, Series: series}
		if got := plan.SlicingCycles(Split{1, 48, 96, 24}, true); got != want {
			t.Errorf("in the series %v: got %d cycles, want %d", series, got, want)
		}
	}
}

// quickestOfAll tries every split that has at most as many parts as there are tiles and reduces well, in one slice.
func quickestOfAll(m Machine, p Product) int {
	plan, quickest, tiles := MatMul{Product: p, Machine: m, Series: Split{1, 1, 1, 1}, amp: cycles.NewAMP(m.Target, p.DType, p.Partials)}, math.MaxInt, m.Range.Len()
	for _, plan.Swapped = range []bool{false, true} {
		grainM, grainK, grainN := plan.grains()
		for g := 1; g <= min(p.G, tiles); g++ {
			for m := 1; m <= min(ceilDiv(p.M, grainM), tiles/g); m++ {
				for k := 1; k <= min(ceilDiv(p.K, grainK), tiles/g/m); k++ {
					for n := 1; n <= min(ceilDiv(p.N, grainN), tiles/g/m/k) && reducesWell(k); n++ {
						plan.Tiles = Split{g, m, k, n}
						if plan.estimate(); plan.TemporaryBytes <= plan.Bound() {
							quickest = min(quickest, plan.Cycles)
						}
					}
				}
			}
		}
	}
	return quickest
}

func TestTheSearchComesNearAnExhaustiveOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 100 {
		m, p := machine(t, []int{1472, 100, 16, 7}[i%4], 1), randomProduct(random, 3000)
		if got, best := PlanMatMul(m, p, 1)[0], quickestOfAll(m, p); float64(got.Cycles) > 1.1*float64(best) {
			t.Errorf("%+v on %d tiles takes %d cycles, but %d are possible", p, m.Tiles, got.Cycles, best)
		}
	}
}

func TestASmallerProportionTradesCyclesForBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 40 {
		m, p := machine(t, []int{1472, 64}[i%2], 1), randomProduct(random, 3000)
		p.Proportion = 0
		least := PlanMatMul(m, p, 1)[0]
		tighter := least
		for _, p.Proportion = range []float64{0.01, 0.05, 0.2, 0.6} {
			plans := PlanMatMul(m, p, 3)
			plan := plans[0]
			if plan.TemporaryBytes > max(plan.Bound(), least.TemporaryBytes) {
				t.Errorf("%+v takes %d bytes, though %d are enough", p, plan.TemporaryBytes, least.TemporaryBytes)
			}
			if float64(plan.Cycles) > 1.01*float64(tighter.Cycles) {
				t.Errorf("%+v takes %d cycles, but %d with less memory", p, plan.Cycles, tighter.Cycles)
			}
			if alone := PlanMatMul(m, p, 1)[0]; *alone != *plan {
				t.Errorf("%+v: asking for runners-up changes the winner", p)
			}
			tighter = plan
		}
	}
}

func TestLayoutsStoreEachElementOnceWithinTheRange(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 60 {
		m, p := machine(t, 64, 2), randomProduct(random, 700)
		m.Range, p.Proportion = layout.Range{Begin: random.IntN(60), End: 60 + random.IntN(68)}, random.Float64()/10
		plan := PlanMatMul(m, p, 1)[0]
		for i, l := range []*layout.Layout{plan.LeftLayout(), plan.RightLayout(), plan.ResultLayout()} {
			if want := p.G * []int{p.M * p.K, p.K * p.N, p.M * p.N}[i]; l.Counts().Sum() != want || !l.Within(m.Range) {
				t.Errorf("%+v: layout %d has %d elements on the tiles %v, want %d in %v", p, i, l.Counts().Sum(), l.Tiles(), want, m.Range)
			}
		}
	}
}

func TestSplitsAndSpreads(t *testing.T) {
	// The largest parts of 10 are then 10, 5, 4, 3, 2 and 1.
	if got := splits(10, 100); !slices.Equal(got, []int{1, 2, 3, 4, 5, 10}) {
		t.Errorf("splits of 10: %v", got)
	}
	if got := spread(3, 16, 4, 6); got != (Spread{3, 2, 4}) {
		t.Errorf("3 × 16 on six tiles: %+v", got)
	}
}

func BenchmarkPlanMatMul(b *testing.B) {
	for _, ipus := range []int{1, 4, 16} {
		for _, p := range []Product{
			{G: 1, M: 512, K: 1024, N: 4096, Proportion: 0.6},
			{G: 1, M: 997, K: 3001, N: 1999, Proportion: 0.6},
			{G: 1, M: 8191, K: 8191, N: 8191, Proportion: 0.6},
			{G: 1, M: 8191, K: 8191, N: 8191, Proportion: 0.05},
			{G: 1, M: 4099, K: 4099, N: 4099, Proportion: 0},
			{G: 1, M: 3, K: 1000003, N: 5, Proportion: 0.6},
			{G: 1, M: 100003, K: 50021, N: 30011, Proportion: 0.6},
			{G: 96, M: 511, K: 65, N: 511, Proportion: 0.6},
			{G: 1021, M: 1021, K: 1021, N: 1021, Proportion: 0.1},
		} {
			p.DType, p.Partials = dtype.Float16, dtype.Float32
			b.Run(fmt.Sprintf("ipus=%d/%dx%dx%dx%d/%v", ipus, p.G, p.M, p.K, p.N, p.Proportion), func(b *testing.B) {
				m := machine(b, 0, ipus)
				var plan *MatMul
				for b.Loop() {
					plan = PlanMatMul(m, p, 1)[0]
				}
				b.ReportMetric(float64(plan.Cycles), "cycles")
				b.ReportMetric(float64(plan.TemporaryBytes), "bytes")
			})
		}
	}
}
