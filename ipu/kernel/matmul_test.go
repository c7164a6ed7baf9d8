package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func (m Matrix) at(batch, row, col int) float32 {
	return m.Data[batch*m.BatchStride+row*m.RowStride+col*m.ColStride]
}

// definedOutput follows Product's documentation word for word.
func definedOutput(m *Product, index int) float32 {
	batch, row, col := index/(m.M*m.N), index/m.N%m.M, index%m.N
	round := func(x float32) float32 {
		one := [1]float32{x}
		if m.HalfPartials {
			roundHalfOrGo(one[:], halfOverflow(m.NaNOnOverflow))
		}
		return one[0]
	}
	slabs := m.Slabs
	if slabs == nil {
		slabs = []int{0, m.K}
	}
	var total float32
	for s := range len(slabs) - 1 {
		chain := choose(m.Continue, m.C[index], 0)
		for k := slabs[s]; k < slabs[s+1]; k++ {
			chain = fma(m.A.at(batch, row, k), m.B.at(batch, k, col), chain)
			if (k-slabs[s])%16 == 15 || k == slabs[s+1]-1 {
				chain = round(chain)
			}
		}
		total = choose(s == 0, chain, round(total+chain))
	}
	return total
}

func randomMatrix(r *rand.Rand, batch, rows, cols int) Matrix {
	pad := r.IntN(2) * r.IntN(40)
	strides := [][2]int{{cols + pad, 1}, {cols, 1}, {1, rows + pad}, {1, rows}, {0, 1}, {1, 0}, {2*cols + pad, 2}}[r.IntN(7)]
	m := Matrix{RowStride: strides[0], ColStride: strides[1]}
	span := (rows-1)*m.RowStride + max(cols-1, 0)*m.ColStride + 1
	m.BatchStride = []int{0, span, rows * m.RowStride}[r.IntN(3)]
	m.Data = normals(r, max(span+(batch-1)*m.BatchStride, 0))
	return m
}

func randomProduct(r *rand.Rand, batch, m, k, n int) *Product {
	p := &Product{
		Batch: batch, M: m, K: k, N: n, A: randomMatrix(r, batch, m, k), B: randomMatrix(r, batch, k, n),
		C: normals(r, batch*m*n), HalfPartials: r.IntN(4) == 0, NaNOnOverflow: r.IntN(2) == 0,
	}
	if p.HalfPartials && r.IntN(2) == 0 {
		for i := range p.A.Data {
			p.A.Data[i] *= 5000
		}
	}
	if p.Continue = r.IntN(4) == 0; !p.Continue && r.IntN(4) > 0 {
		p.Slabs = [][]int{{0, k}, {0, k}, {0, 0, k, k}}[r.IntN(3)]
		for range []int{1, 2, k / 8}[r.IntN(3)] {
			p.Slabs = append(p.Slabs, r.IntN(k+1))
		}
		slices.Sort(p.Slabs)
	}
	return p
}

func packAfresh(n int, pack func([]uint32)) []uint32 {
	packed := make([]uint32, n)
	pack(packed)
	return packed
}

func TestMatMulFollowsItsDefinition(t *testing.T) {
	r := newRandom()
	var shapes [][4]int
	for m := 1; m <= 14; m++ {
		for _, n := range []int{1, 7, 8, 10, 16, 17, 33, 48, 49, 64, 65} {
			shapes = append(shapes, [4]int{1 + r.IntN(3), m, r.IntN(70), n})
		}
	}
	for range 8 {
		shapes = append(shapes, [][4]int{
			{1, 13, 1700, 19}, {1, 3, 600, 131}, {1, 101, 130, 70}, {1, 1, 3000, 1}, {1, 300, 300, 1},
			{5, 20, 40, 70}, {1, 1600, 9, 3}, {1, 2, 20, 4200}, {1, 14, 530, 270},
		}...)
	}
	for _, shape := range shapes {
		p := randomProduct(r, shape[0], shape[1], shape[2], shape[3])
		want := make([]float32, len(p.C))
		for i := range want {
			want[i] = definedOutput(p, i)
		}
		for _, l := range levels() {
			for _, pool := range []*Pool{nil, NewPool(2 + r.IntN(5))} {
				if l == levelGo && host != levelGo && (pool != nil || len(want)*p.K > 500_000) {
					continue
				}
				c := contraction{*p, l, productTerm}
				c.C = guarded(t, r, p.C)
				var seen []float32
				c.Then, seen = copyRowsOf(c.C, c.N)
				if r.IntN(2) == 0 {
					c.KeepA, c.KeepB = packAfresh, packAfresh
				}
				c.run(pool)
				checkBits(t, seen, c.C, "the sequel", l, shape)
				checkBits(t, c.C, want, l, pool.Threads(), shape, p.Slabs, p.Continue, p.HalfPartials)
			}
		}
	}
}

func TestMatMulAgainstFloat64(t *testing.T) {
	r := newRandom()
	const m, k, n = 37, 300, 41
	p := Product{Batch: 1, M: m, K: k, N: n, A: Matrix{normals(r, m*k), k, 1, 0}, B: Matrix{normals(r, k*n), 1, k, 0}, C: make([]float32, m*n)}
	MatMul(nil, &p)
	for i, got := range p.C {
		want := 0.0
		for c := range k {
			want += float64(p.A.Data[i/n*k+c]) * float64(p.B.Data[i%n*k+c])
		}
		if math.Abs(float64(got)-want) > 1e-4 {
			t.Fatalf("element %d is %v, want %v", i, got, want)
		}
	}
}

func TestDistances(t *testing.T) {
	r := newRandom()
	for _, shape := range [][3]int{{1, 1, 1}, {3, 4, 0}, {0, 3, 2}, {3, 0, 2}, {5, 1, 9}, {7, 10, 3}, {13, 33, 17}, {8, 50, 40}, {14, 67, 601}} {
		m, n, k := shape[0], shape[1], shape[2]
		a, b, weight := normals(r, m*k), normals(r, n*k), normals(r, m*n)
		copy(b, a[:min(len(a), k)])
		l1, l2, grad1, grad2 := make([]float64, m*n), make([]float64, m*n), make([]float64, m*k), make([]float64, m*k)
		for pair, w := range weight {
			for c := range k {
				d := float64(a[pair/n*k+c]) - float64(b[pair%n*k+c])
				l1[pair], l2[pair] = l1[pair]+math.Abs(d), math.Hypot(l2[pair], d)
				grad1[pair/n*k+c] += float64(w) * max(-1, min(d*1e100, 1))
				grad2[pair/n*k+c] += float64(w) * d
			}
		}
		check := func(want []float64, public func(dst []float32), at func(l level, dst []float32)) {
			t.Helper()
			first := normals(r, len(want))
			public(first)
			for i, got := range first {
				if !(math.Abs(float64(got)-want[i]) <= 1e-5*(1+math.Abs(want[i]))) {
					t.Fatalf("%v: element %d is %v, want %v", shape, i, got, want[i])
				}
			}
			for _, l := range levels() {
				got := guarded(t, r, normals(r, len(want)))
				at(l, got)
				checkBits(t, got, first, l, shape)
			}
		}
		p := NewPool(3)
		check(l1, func(dst []float32) { L1Distance(p, dst, a, b, m, n, k) },
			func(l level, dst []float32) { l.distance(nil, magnitudeTerm, dst, a, b, m, n, k) })
		check(l2, func(dst []float32) { L2Distance(p, dst, a, b, m, n, k) },
			func(l level, dst []float32) { l.distance(nil, squareTerm, dst, a, b, m, n, k) })
		check(grad1, func(dst []float32) { L1DistanceGrad(p, dst, weight, a, b, m, n, k) },
			func(l level, dst []float32) { distanceGrad{l, magnitudeTerm, dst, weight, a, b, m, n, k}.run(nil) })
		check(grad2, func(dst []float32) { L2DistanceGrad(p, dst, weight, a, b, m, n, k) },
			func(l level, dst []float32) { distanceGrad{l, squareTerm, dst, weight, a, b, m, n, k}.run(nil) })
	}
}

func TestSmallCallsDoNotAllocate(t *testing.T) {
	x, out := make([]float32, 64*64), make([]float32, 64*64)
	product := Product{Batch: 1, M: 32, K: 32, N: 64, A: Matrix{x, 32, 1, 0}, B: Matrix{x, 64, 1, 0}, C: out, Slabs: []int{0, 16, 32}}
	dst := Strided{Words(out), 0, []int{4, 8, 9}, []int{72, 9, 1}}
	src := Strided{Words(x), 0, dst.Shape, []int{0, 1, 8}}
	cuts := []int{0, 20, 40}
	for _, pool := range []*Pool{nil, NewPool(2)} {
		if allocations := testing.AllocsPerRun(10, func() {
			MatMul(pool, &product)
			Copy(pool, dst, src)
			ReadRange(dst.Data[:200], src, 5)
			Reduce(pool, Sum, out, x, cuts, 1)
			ReduceRows(pool, Maximum, out, x, cuts, 3)
			GatherRows(pool, dst.Data, src.Data, src.Data[:3], 5)
			L2DistanceGrad(pool, out, x, x, x, 3, 4, 5)
		}); allocations != 0 {
			t.Errorf("%v allocations with %d threads", allocations, pool.Threads())
		}
	}
}
