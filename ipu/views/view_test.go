package views

import (
	"math/rand/v2"
	"slices"
	"testing"

	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// naive is a view with every element listed.
type naive struct{ shape, elements []int }

func (a naive) remake(shape []int, source func(index []int) int) naive {
	out, index := naive{shape: shape}, make([]int, len(shape))
	for i := range (View{Shape: shape}).Len() {
		for d, stride := range denseStrides(shape) {
			index[d] = i / stride % shape[d]
		}
		out.elements = append(out.elements, source(index))
	}
	return out
}

func (a naive) at(index []int) int {
	flat := 0
	for d, i := range index {
		flat = flat*a.shape[d] + i%a.shape[d]
	}
	return a.elements[flat]
}

func with(list []int, at, value int) []int {
	list = slices.Clone(list)
	list[at] = value
	return list
}

// randomChange applies one view operation to a view and to its list of elements.
func randomChange(random *rand.Rand, v View, a naive) (View, naive) {
	d := random.IntN(3)
	switch size := a.shape[d]; random.IntN(5) {
	case 0:
		p := random.Perm(3)
		return v.Permute(p), a.remake([]int{a.shape[p[0]], a.shape[p[1]], a.shape[p[2]]}, func(i []int) int {
			return a.at([]int{i[slices.Index(p, 0)], i[slices.Index(p, 1)], i[slices.Index(p, 2)]})
		})
	case 1:
		begin := random.IntN(size)
		end := begin + 1 + random.IntN(size-begin)
		return v.Slice(d, begin, end), a.remake(with(a.shape, d, end-begin), func(i []int) int { return a.at(with(i, d, i[d]+begin)) })
	case 2:
		shape := [][]int{{a.shape[2], a.shape[0], a.shape[1]}, {1, a.shape[0] * a.shape[1], a.shape[2]}, {a.shape[0], 1, a.shape[1] * a.shape[2]}}[d]
		return v.Reshape(shape...), naive{shape, a.elements}
	case 3:
		return Concat([]View{v, v.Slice(d, 0, 1)}, d), a.remake(with(a.shape, d, size+1), a.at)
	default:
		return v.Slice(d, 0, 1).Broadcast(with(a.shape, d, 3)), a.remake(with(a.shape, d, 3), func(i []int) int { return a.at(with(i, d, 0)) })
	}
}

// indices is host data in which each element holds its own index.
type indices struct{}

func (indices) Readable(v *Variable) dtype.Array {
	words := make([]uint32, v.Len)
	for i := range words {
		words[i] = uint32(i)
	}
	return dtype.Array{Memory: words}
}

func (indices) Writable(*Variable, bool) dtype.Array { return dtype.Array{} }
func (indices) Scratch(n int) []uint32               { return make([]uint32, n) }
func (indices) Pool() *kernel.Pool                   { return nil }

func (host indices) Dense(v View) []uint32 {
	words := make([]uint32, v.Len())
	kernel.Copy(nil, Packed(words, v.Shape), v.Strided(host))
	return words
}

func gathered(v View) []uint32 {
	words := make([]uint32, v.Len())
	v.Gather(words, indices{})
	return words
}

func TestViewsAgreeWithListsOfElements(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	variable := &Variable{DType: dtype.Uint32, Len: 120}
	whole := naive{shape: []int{4, 5, 6}}
	for i := range 120 {
		whole.elements = append(whole.elements, i)
	}
	for turn := range 2000 {
		v, want := Of(variable, whole.shape), whole
		for range 1 + random.IntN(6) + turn%4/3*40 { // some are deep enough to be listed
			v, want = randomChange(random, v, want)
		}
		equal := func(got []uint32) bool {
			return slices.EqualFunc(got, want.elements, func(a uint32, b int) bool { return int(a) == b })
		}
		loaded, dense := gathered(v), indices{}.Dense(v)
		if !equal(loaded) || !equal(dense) {
			t.Fatalf("got %v by runs and %v whole, want %v", loaded, dense, want.elements)
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(want.elements))); v.Repeats() != (len(distinct) < v.Len()) {
			t.Fatalf("Repeats is %v for %v", v.Repeats(), want.elements)
		}
	}
}

func TestRepeatedRearrangingStaysShallow(t *testing.T) {
	v := Of(&Variable{DType: dtype.Uint32, Len: 64}, []int{8, 8})
	want := gathered(v)
	for range 300 {
		rolled := Concat([]View{v.Slice(0, 3, 8), v.Slice(0, 0, 3)}, 0)
		v = rolled.Reshape(4, 16).Permute([]int{1, 0}).Reshape(8, 8)
		before := slices.Clone(want)
		for i := range want {
			want[i] = before[(i%4*16+i/4+24)%64]
		}
	}
	if got, depth := gathered(v), v.source.nested().depth; !slices.Equal(got, want) || depth > mostLayers {
		t.Errorf("got %v at a depth of %d, want %v", got, depth, want)
	}
}

// treeOf gives the levels of concatenations, and the parts of the widest.
func treeOf(v View) (height, most int) {
	c := v.joined()
	if c == nil {
		return 0, 0
	}
	for _, part := range c.parts {
		h, m := treeOf(part)
		height, most = max(height, h), max(most, m)
	}
	return height + 1, max(most, len(c.parts))
}

func TestAViewThatGrowsAtEitherEndStaysBalanced(t *testing.T) {
	const rows = 1 << 10
	all := Of(&Variable{DType: dtype.Uint32, Len: 2 * rows}, []int{rows, 2})
	row := func(i int) View { return all.Slice(0, i, i+1) }
	v := Concat([]View{row(rows/2 - 1), row(rows / 2)}, 0)
	for i := 1; i < rows/2; i++ {
		v = Concat([]View{Concat([]View{row(rows/2 - 1 - i), v}, 0), row(rows/2 + i)}, 0)
	}
	if height, most := treeOf(v); height > 2*10 || most > mostInlined {
		t.Errorf("it has %d levels, and one of %d parts", height, most)
	}
	want := gathered(all)
	if !slices.Equal(gathered(v), want) || !slices.Equal(indices{}.Dense(v), want) {
		t.Error("its elements are out of order")
	}
}

func TestARowOfAReshapedConcatHasOnlyItsOwnVariables(t *testing.T) {
	var parts []View
	for id := range 100 {
		parts = append(parts, Of(&Variable{ID: id, DType: dtype.Uint32, Len: 4}, []int{2, 2}))
	}
	var ids []int
	Concat(parts, 1).Reshape(100, 4).Slice(0, 57, 58).EachVariable(func(v *Variable) { ids = append(ids, v.ID) })
	if !slices.Equal(ids, []int{14, 15}) {
		t.Errorf("the row has the variables %v, want 14 and 15", ids)
	}
}

func TestAViewLargerThanItsVariablesRepeatsWithoutBeingListed(t *testing.T) {
	row := Of(&Variable{DType: dtype.Float32, Len: 3}, []int{1, 3})
	padded := Concat([]View{row, row.Broadcast([]int{1 << 10, 3})}, 0)
	if !padded.Repeats() {
		t.Error("a padding with the edge does not repeat")
	}
	if allocations := testing.AllocsPerRun(1, func() { padded.Repeats() }); allocations > 2 {
		t.Errorf("it took %v allocations to tell", allocations)
	}
}
