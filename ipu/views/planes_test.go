package views

import (
	"maps"
	"math/rand/v2"
	"testing"

	"frepl/ipu/dtype"
	"frepl/ipu/layout"
)

func TestTileBytesAgreeWithACountOfElements(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	whole := naive{shape: []int{4, 5, 6}}
	for i := range 120 {
		whole.elements = append(whole.elements, i)
	}
	for range 8000 {
		cols := []int{6, 30, 120, 10, 3}[random.IntN(5)]
		l := layout.Grid(layout.Cuts(120/cols, 1+random.IntN(4), 1), layout.Cuts(cols, 1+random.IntN(4), 1), func(int, int) int { return random.IntN(8) })
		variable := &Variable{DType: dtype.Uint8, Len: 120, Mapping: MappingOf(Placement{Layout: l})}
		v, listed := Of(variable, whole.shape), whole
		for range random.IntN(7) {
			v, listed = randomChange(random, v, listed)
		}
		if width := v.Shape[2]; random.IntN(2) == 0 {
			r := layout.Rect{Row0: random.IntN(v.Len() / width), Row1: v.Len() / width, Col0: random.IntN(width), Col1: width}
			all := listed.elements
			v, listed = v.Pick(width, []layout.Rect{r}), naive{}
			for row := r.Row0; row < r.Row1; row++ {
				listed.elements = append(listed.elements, all[row*width:][r.Col0:r.Col1]...)
			}
		}
		want, covered, bytes := map[int]bool{}, map[int]bool{}, map[int]int{}
		for _, element := range listed.elements {
			if !want[element] {
				want[element] = true
				bytes[l.TileOf(element)]++
			}
		}
		v.Planes(func(p Plane) {
			p.Runs(func(_ *Variable, start, stride, count int) {
				for i := range count {
					covered[start+i*stride] = true
				}
			})
		})
		if got := maps.Collect(v.TileBytes().NonZero()); !maps.Equal(covered, want) || !maps.Equal(got, bytes) {
			t.Fatalf("the elements %v give the bytes %v, want %v; the planes cover %v", listed.elements, got, bytes, covered)
		}
	}
}
