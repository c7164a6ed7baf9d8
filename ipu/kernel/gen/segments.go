package main

import (
	"fmt"
	"math"
	"slices"
)

// The order of a reduction is defined on these lanes, whatever the vector width. The twin,
// sumInLanes in the kernel package, spells it out.
const (
	orderLanes = 16
	orderBanks = 4
)

// segmentTerm is what a segment's elements contribute.
type segmentTerm int

const (
	elements segmentTerm = iota
	squares
	squaresAbout // of the differences from what dst holds at first
)

func segmentRoutines() []routine {
	segments := func(name string, src source, identity float64, combine func(x, y *expr) *expr, term segmentTerm) routine {
		return routine{
			name:     name,
			params:   []param{{"dst", floatsType}, src.param, {"cuts", "[]int"}, {"first", "int"}},
			assemble: func(a *assembler) { reduceSegments(a, src, float32(identity), combine, term) },
		}
	}
	floats, halves := floatSource(), halfSource()
	return []routine{
		segments("sumSegments", floats, 0, add, elements),
		segments("sumSquareSegments", floats, 0, add, squares),
		segments("sumSquareAboutSegments", floats, 0, add, squaresAbout),
		segments("maxSegments", floats, math.Inf(-1), maximum, elements),
		segments("minSegments", floats, math.Inf(1), minimum, elements),
		segments("sumHalfSegments", halves, 0, add, elements),
		segments("sumSquareHalfSegments", halves, 0, add, squares),
		segments("maxHalfSegments", halves, math.Inf(-1), maximum, elements),
		segments("minHalfSegments", halves, math.Inf(1), minimum, elements),
		{name: "skipBelow", params: slices.Concat(params("[]float32", "x"), params("float32", "bar")), returns: true, assemble: skipBelow},
		{name: "skipNumbers", params: params("[]float32", "x"), returns: true, assemble: skipNumbers},
	}
}

// reduceSegments sets dst[j] to the reduction of src[cuts[j]-first:cuts[j+1]-first].
func reduceSegments(a *assembler, from source, identity float32, combine func(x, y *expr) *expr, term segmentTerm) {
	const dst, src, cuts, segmentsLeft, next, left = "DI", "BX", "DX", "R8", "SI", "CX"
	const fewLanes = 4
	perBank := orderLanes / a.lanes
	totals := a.vectors(0, orderBanks*perBank)
	neutral, x, centre := a.vector(len(totals)), a.vector(len(totals)+1), a.vector(len(totals)+2)
	taken := len(totals) + 2
	if term == squaresAbout {
		taken++
	}
	c := newCompiler(a, a.spare(taken))
	c.hoist([]*expr{combine(input(""), input(""))}, func(trial *compiler) { trial.update(totals[0], x, combine) })
	reset := func(registers []string) {
		for _, register := range registers {
			c.move(neutral, register)
		}
	}
	load := func(v int, partial bool) {
		from.load(a, v, next, x, partial)
		if term == squaresAbout {
			a.op("VSUBPS", centre, x, x)
		}
		if term != elements {
			a.op("VMULPS", x, x, x)
		}
	}
	take := func(registers []string) {
		for v, register := range registers {
			load(v, false)
			c.update(register, x, combine)
		}
		from.advance(a, len(registers), next)
	}
	// halve folds the upper half of the registers onto the lower until count are left.
	halve := func(registers []string, count int) {
		for n := len(registers) / 2; n >= count; n /= 2 {
			for v := range n {
				c.update(registers[v], registers[n+v], combine)
			}
		}
	}
	takeTail := func(register string) {
		a.setTailMask(left)
		load(0, true)
		a.blend(a.tailMask(), x, neutral, x)
		c.update(register, x, combine)
	}

	a.op("VBROADCASTSS", a.constant(math.Float32bits(identity)), neutral)
	a.op("MOVQ", a.arg("dst_base"), dst)
	a.op("MOVQ", a.arg("dst_len"), segmentsLeft)
	a.op("MOVQ", a.arg("src_base"), src)
	from.loadStride(a, a.arg("first"), next)
	a.op("SUBQ", next, src)
	a.op("MOVQ", a.arg("cuts_base"), cuts)
	a.whileAtLeast("segment", segmentsLeft, 1, func() {
		a.op("MOVQ", "("+cuts+")", next)
		a.op("MOVQ", "8("+cuts+")", left)
		a.op("SUBQ", next, left)
		a.op("LEAQ", fmt.Sprintf("(%s)(%s*%d)", src, next, from.elementBytes()), next)
		reset(totals[:perBank])
		if term == squaresAbout {
			a.broadcast("("+dst+")", centre)
		}
		// The lanes beyond the first few would only be neutral, so a very short segment skips them.
		a.jumpIf(left, "GT", imm(fewLanes), "many")
		takeTail(totals[0])
		a.op("JMP", "few")
		a.label("many")
		a.jumpIf(left, "LT", imm(orderBanks*orderLanes), "short")
		reset(totals[perBank:])
		if math.IsInf(float64(identity), 0) { // only a maximum or a minimum starts from infinity
			takeExtremes(a, from, totals, x, next, left)
		} else {
			a.whileAtLeast("banks", left, orderBanks*orderLanes, func() { take(totals) })
		}
		halve(totals, perBank)
		a.label("short")
		a.whileAtLeast("lanes", left, orderLanes, func() { take(totals[:perBank]) })
		a.jumpIf(left, "EQ", "$0", "across")
		for v := range perBank - 1 {
			whole := fmt.Sprint("whole_", v)
			a.jumpIf(left, "GT", imm(a.lanes), whole)
			takeTail(totals[v])
			a.op("JMP", "across")
			a.label(whole)
			take(totals[v : v+1])
			a.op("SUBQ", imm(a.lanes), left)
		}
		takeTail(totals[perBank-1])
		a.label("across")
		halve(totals[:perBank], 1)
		for distance := a.lanes / 2; distance >= 1; distance /= 2 {
			if distance == fewLanes/2 {
				a.label("few")
			}
			swapLanes(a, distance, totals[0], x)
			c.update(totals[0], x, combine)
		}
		a.op("VMOVSS", "X0", "("+dst+")")
		a.op("ADDQ", "$4", dst)
		a.op("ADDQ", "$8", cuts)
	})
	a.ret()
}

// takeExtremes goes through whole banks, and leaves in the first three totals the elements whose bits are
// greatest and least as signed integers, and greatest as unsigned ones. The maximum, the minimum and
// any NaN are among those, and integers compare more cheaply than floats that may be NaN or -0.
func takeExtremes(a *assembler, from source, totals []string, x, next, left string) {
	keepers := []string{"VPMAXSD", "VPMINSD", "VPMAXUD"}
	for i := range keepers {
		from.load(a, 0, next, totals[i], false)
	}
	a.whileAtLeast("banks", left, orderBanks*orderLanes, func() {
		for v := range totals {
			from.load(a, v, next, x, false)
			for i, keep := range keepers {
				a.op(keep, x, totals[i], totals[i])
			}
		}
		from.advance(a, len(totals), next)
	})
}

// Patterns for the instructions that reorder four things.
const swapPairs, swapNeighbours = "$0x4e", "$0xb1"

// swapLanes exchanges each lane with the one that is a distance away.
func swapLanes(a *assembler, distance int, src, dst string) {
	switch {
	case distance == 8:
		a.op("VSHUFF32X4", swapPairs, src, src, dst)
	case distance == 4 && a.hasMasks:
		a.op("VSHUFF32X4", swapNeighbours, src, src, dst)
	case distance == 4:
		a.op("VPERM2F128", "$1", src, src, dst)
	case distance == 2:
		a.op("VPERMILPS", swapPairs, src, dst)
	default:
		a.op("VPERMILPS", swapNeighbours, src, dst)
	}
}

// skipNumbers returns a count of leading elements that holds no NaN, and stops close to the first.
func skipNumbers(a *assembler) {
	const x, left, skipped = "SI", "CX", "AX"
	a.op("MOVQ", a.arg("x_base"), x)
	a.op("MOVQ", a.arg("x_len"), left)
	a.op("XORL", skipped, skipped)
	a.whileAtLeast("pair", left, 2*a.lanes, func() {
		a.load(a.at(0, x), a.vector(0), false)
		if a.hasMasks {
			a.op("VCMPPS", "$3", a.at(1, x), a.vector(0), "K1")
			a.op("KORTESTW", "K1", "K1")
		} else {
			a.op("VCMPPS", "$3", a.at(1, x), a.vector(0), a.vector(0))
			a.op("VTESTPS", a.vector(0), a.vector(0))
		}
		a.op("JNE", "pair_end")
		a.op("ADDQ", imm(2*a.bytes()), x)
		a.op("ADDQ", imm(2*a.lanes), skipped)
	})
	a.op("MOVQ", skipped, a.arg("ret"))
	a.ret()
}

// skipBelow returns a count of leading elements that are below bar. It stops at the first that is not,
// or where less than a vector is left. NEON stops at the start of that element's vector.
func skipBelow(a *assembler) {
	const x, left, skipped, found, notAbove = "SI", "CX", "AX", "DX", "$0x1a"
	a.op("MOVQ", a.arg("x_base"), x)
	a.op("MOVQ", a.arg("x_len"), left)
	a.op("VBROADCASTSS", a.arg("bar"), a.vector(0))
	a.op("XORL", skipped, skipped)
	a.whileAtLeast("vector", left, a.lanes, func() {
		switch address := "(" + x + ")(" + skipped + "*4)"; {
		case a.isNEON():
			a.op("VCMPPS", notAbove, address, a.vector(0), a.vector(1))
			a.op("VTESTPS", a.vector(1), a.vector(1))
		case a.hasMasks:
			a.op("VCMPPS", notAbove, address, a.vector(0), "K1")
			a.op("KMOVW", "K1", found)
			a.op("TESTL", found, found)
		default:
			a.op("VCMPPS", notAbove, address, a.vector(0), a.vector(1))
			a.op("VMOVMSKPS", a.vector(1), found)
			a.op("TESTL", found, found)
		}
		a.op("JNE", "found")
		a.op("ADDQ", imm(a.lanes), skipped)
	})
	a.op("JMP", "done")
	a.label("found")
	if !a.isNEON() {
		a.op("BSFL", found, found)
		a.op("ADDQ", found, skipped)
	}
	a.label("done")
	a.op("MOVQ", skipped, a.arg("ret"))
	a.ret()
}
