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

func (indices) Readable(v *Variable) []uint32 {
	words := make([]uint32, v.Len)
	for i := range words {
		words[i] = uint32(i)
	}
	return words
}

func (indices) Writable(*Variable, bool) []uint32 { return nil }
func (indices) Scratch(n int) []uint32            { return make([]uint32, n) }
func (indices) Pool() *kernel.Pool                { return nil }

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
	for range 2000 {
		v, want := Of(variable, whole.shape), whole
		for range 1 + random.IntN(6) {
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
