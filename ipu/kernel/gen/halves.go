package main

import (
	"fmt"
	"slices"
)

// The routines for float16 codes take whole vectors only, since only AVX-512 could mask a vector of them.
func halfRoutines() []routine {
	return []routine{
		{name: "decodeHalves", params: []param{{"dst", "[]float32"}, {"src", "[]uint16"}}, assemble: decodeHalves},
		{
			name:     "encodeHalves",
			params:   slices.Concat(params("[]uint16", "dst"), params("[]float32", "src"), params("float32", "overflow")),
			assemble: encodeHalves,
		},
	}
}

// halvesAt addresses the codes of the i'th vector after a base register.
func (a *assembler) halvesAt(i int, base string) string {
	return fmt.Sprintf("%d(%s)", i*a.bytes()/2, base)
}

// sweepHalves covers dst with groups of vectors, and then single ones. Each side has so many bytes in an element.
func sweepHalves(a *assembler, group, dstBytes, srcBytes int, step func(vectors int)) {
	const left = "CX"
	a.op("MOVQ", a.arg("dst_base"), moveDst)
	a.op("MOVQ", a.arg("src_base"), moveSrc)
	a.op("MOVQ", a.arg("dst_len"), left)
	for _, vectors := range []int{group, 1} {
		a.whileAtLeast(fmt.Sprint("vectors", vectors), left, vectors*a.lanes, func() {
			step(vectors)
			a.op("ADDQ", imm(vectors*a.lanes*dstBytes), moveDst)
			a.op("ADDQ", imm(vectors*a.lanes*srcBytes), moveSrc)
		})
	}
	a.ret()
}

// halvesAhead is how many bytes ahead codes are fetched. They come a piece at a time, with other work between,
// and the processor does not fetch the next piece by itself.
const halvesAhead = 4 << 10

func decodeHalves(a *assembler) {
	sweepHalves(a, 4, 4, 2, func(vectors int) {
		for line := 0; line < vectors*a.bytes()/2; line += 64 {
			a.op("PREFETCHT1", fmt.Sprintf("%d(%s)", halvesAhead+line, moveSrc))
		}
		for v := range vectors {
			a.op("VCVTPH2PS", a.halvesAt(v, moveSrc), a.vector(v))
			a.store(a.vector(v), a.at(v, moveDst), false)
		}
	})
}

func encodeHalves(a *assembler) {
	const group = 2
	formula := func(x *expr) []*expr { return []*expr{withinHalf(x, x, scalar("overflow"))} }
	step := func(c *compiler, vectors int) {
		inputs, copies := newBinding(), make([][]*expr, vectors)
		for v := range copies {
			x := input("x")
			inputs.load[x] = func(register string) { c.load(c.at(v, moveSrc), register, false) }
			copies[v] = formula(x)
		}
		for v, results := range c.compile(inputs, copies...) {
			c.op("VCVTPS2PH", "$0", results[0], c.halvesAt(v, moveDst))
		}
	}
	c := newCompiler(a, a.spare(0))
	c.hoist(formula(input("x")), func(trial *compiler) { step(trial, group) })
	sweepHalves(a, group, 2, 4, func(vectors int) { step(c, vectors) })
}
