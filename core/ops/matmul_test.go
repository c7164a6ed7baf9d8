package ops_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"frepl/core"
	"frepl/core/plan"
	"frepl/internal/enginetest"
	"frepl/ipu/dtype"
	"frepl/ipu/target"
	"frepl/jsbind"
)

// lowered is the cycles of a matmul's steps, and the most bytes that a tile holds for them besides the result.
func lowered(t *testing.T, c core.Config, p plan.Product, mapping string) (cycles, bytes int) {
	printed := enginetest.Run(t, c, jsbind.Cell{Name: "product", Text: fmt.Sprintf(`
		const [g, m, k, n] = [%d, %d, %d, %d], dtype = %q
		const a = fr.variable("a", {shape: [g, m, k], dtype}), b = fr.variable("b", {shape: [g, k, n], dtype})
		%s
		fr.matMul(a, b, {partials: %q, availableMemoryProportion: %v}).hostAccess()
		const {cycles, memory} = fr.profile()
		console.log(cycles.total, Math.max(...memory.categories.temporaries))`, p.G, p.M, p.K, p.N, p.DType, mapping, p.Partials, p.Proportion)})
	if _, err := fmt.Sscan(printed, &cycles, &bytes); err != nil {
		t.Fatal(printed)
	}
	return cycles, bytes
}

func TestMatMulsCostWhatTheirPlansSay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	size := func(most float64) int { return int(math.Pow(most, 0.2+0.8*random.Float64())) }
	var errors []float64
	for i := range 60 {
		c := core.Config{NoRun: true, Tiles: []int{1472, 64, 37, 16}[i%4], IPUs: []int{1, 1, 2, 1, 4}[i%5], Replicas: 1}
		p := plan.Product{G: 1, M: size(1500), K: size(1500), N: size(1500), Proportion: []float64{0.6, 0.6, 0.1, 0.02}[random.IntN(4)]}
		p.DType, p.Partials = []dtype.Type{dtype.Float32, dtype.Float16, dtype.Float16}[i%3], []dtype.Type{dtype.Float32, dtype.Float32, dtype.Float16}[i%3]
		if i%7 == 0 {
			p.G = size(20)
		}
		target, _ := target.New("", c.Tiles, c.IPUs, 1)
		chosen := plan.PlanMatMul(plan.Machine{Target: target, Range: target.AllTiles()}, p, 1)[0]
		what := fmt.Sprintf("%+v on %d × %d tiles, split %+v in series %+v", p, c.IPUs, c.Tiles, chosen.Tiles, chosen.Series)

		cycles, _ := lowered(t, c, p, "")
		miss := math.Abs(float64(chosen.Cycles)/float64(cycles) - 1)
		if errors = append(errors, miss); miss > 0.15 {
			t.Errorf("%s: planned %d cycles, and took %d", what, chosen.Cycles, cycles)
		}
		// Operands that lie elsewhere must all be received, and may be copied first, which is the worst case for memory.
		copies := (chosen.LeftLayout().Counts().Max() + chosen.RightLayout().Counts().Max()) * p.DType.Size()
		most := copies + max(copies, chosen.TemporaryBytes)
		if _, bytes := lowered(t, c, p, "fr.mapping.setDefault(fr.mapping.oneTile(), [a, b])"); bytes > most {
			t.Errorf("%s: planned %d bytes, and took %d", what, most, bytes)
		}
	}
	if slices.Sort(errors); errors[len(errors)/2] > 0.02 {
		t.Errorf("the estimates' median error is %.3f", errors[len(errors)/2])
	}
}

func TestAProportionThatCannotBeKeptIsReportedOnce(t *testing.T) {
	for proportion, want := range map[string]int{"0.1": 0, "0.0001": 1, "0": 0, "undefined": 0} {
		var warnings []string
		c := core.Config{NoRun: true, Tiles: 16, Warn: func(message string) { warnings = append(warnings, message) }}
		enginetest.Run(t, c, jsbind.Cell{Name: "twice", Text: `const a = fr.ones([256, 256])
			for (const _ of [1, 2]) fr.matMul(a, a, {availableMemoryProportion: ` + proportion + `})`})
		if len(warnings) != want {
			t.Errorf("a proportion of %s gives the warnings %q", proportion, warnings)
		}
	}
}

func TestSerialSlicesShareTheirCode(t *testing.T) {
	stateBytes := func(proportion string) string {
		return enginetest.Run(t, core.Config{NoRun: true, Tiles: 16}, jsbind.Cell{Name: "sliced", Text: `
			const [a, b] = ["a", "b"].map((name) => fr.variable(name, {shape: [512, 512], dtype: "float16"}))
			fr.matMul(a, b, {availableMemoryProportion: ` + proportion + `})
			console.log(Math.max(...fr.profile().memory.categories.vertexState))`})
	}
	if whole, sliced := stateBytes("0.6"), stateBytes("0.02"); whole != sliced {
		t.Errorf("the vertices take %s bytes in one slice, and %s in many", whole, sliced)
	}
}
