package ops

import (
	"frepl/ipu"
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// A kernel multiplies words. Where the host holds a large factor or result as codes, the product goes a box of the
// result at a time, so that only a band of each is ever words. No sum is cut, so the bits are the same.

const (
	// bandLen bounds the elements of a band.
	bandLen = 2 << 20
	// skinnyBandLen keeps a band in the second-level cache, for a product that uses each element only skinny times.
	skinnyBandLen, skinny = 64 << 10, 16
	// bandUnit is a whole number of any kernel's tiles, in rows and in columns.
	bandUnit = 192
)

// multiplyInBands calls multiply on [G, M, K] × [G, K, N] → [G, M, N], or on parts of that.
func multiplyInBands(f ipu.Frame, a, b, out views.View, multiply func(a, b, out views.View)) {
	groups, m, k, n := a.Shape[0], a.Shape[1], a.Shape[2], b.Shape[2]
	if !a.DType.IsNarrowFloat() || k == 0 || out.Len() == 0 || out.Shares(a) || out.Shares(b) {
		multiply(a, b, out)
		return
	}
	room, unit := bandLen, bandUnit
	if min(m, n) <= skinny {
		room, unit = skinnyBandLen, bandUnit/3
	}
	// A view of several variables is put together afresh for each slice of it, so it stays whole.
	depth, height, width := groups, m, n
	if b.Variable() != nil {
		width = evenBand(n, room/k, unit)
	}
	if a.Variable() != nil && b.Variable() != nil {
		height = evenBand(m, room/max(k, width), unit)
		depth = evenBand(groups, room/max(height*k, k*width, height*width), 1)
	}
	if out.IsWhole() {
		f.Writable(out.Variable(), true) // or writing the first box would clear the rest
	}
	for g0 := 0; g0 < groups; g0 += depth {
		for m0 := 0; m0 < m; m0 += height {
			for n0 := 0; n0 < n; n0 += width {
				g1, m1, n1 := min(g0+depth, groups), min(m0+height, m), min(n0+width, n)
				f.Part(func() {
					multiply(a.Box(g0, g1, m0, m1, 0, k), b.Box(g0, g1, 0, k, n0, n1), out.Box(g0, g1, m0, m1, n0, n1))
				})
			}
		}
	}
}

// evenBand is the size that cuts n into equal bands of about most, in whole units.
func evenBand(n, most, unit int) int {
	bands := layout.CeilDiv(n, max(most, unit))
	return min(n, layout.CeilDiv(layout.CeilDiv(n, bands), unit)*unit)
}
