package main

import (
	"fmt"
	"slices"
)

// The sparse routines fetch rows of a dense matrix by index. Their twins are in the kernel package.

func sparseRoutines() []routine {
	floats := func(names ...string) []param { return params("[]float32", names...) }
	return []routine{
		{name: "addProduct", params: append(floats("dst", "x"), param{"factor", "float32"}), assemble: assembleAddProduct},
		{name: "addTerms", params: slices.Concat(floats("dst", "values", "dense"), params("[]Term", "terms"), params("int", "stride")), assemble: assembleAddTerms},
		{name: "addDots", params: slices.Concat(floats("dst", "x", "dense"), params("[]uint32", "rows"), params("int", "stride")), assemble: assembleAddDots},
	}
}

func assembleAddProduct(a *assembler) {
	const dst, x, left = "DI", "SI", "CX"
	factor, total, operand := a.vector(0), a.vector(1), a.vector(2)
	a.op("MOVQ", a.arg("dst_base"), dst)
	a.op("MOVQ", a.arg("dst_len"), left)
	a.op("MOVQ", a.arg("x_base"), x)
	a.op("VBROADCASTSS", a.arg("factor"), factor)
	a.sweep(left, 2, func(vectors int, partial bool) {
		for v := range vectors {
			a.load(a.at(v, dst), total, partial)
			a.load(a.at(v, x), operand, partial)
			a.op("VFMADD231PS", operand, factor, total)
			a.store(total, a.at(v, dst), partial)
		}
		a.op("ADDQ", imm(vectors*a.bytes()), dst)
		a.op("ADDQ", imm(vectors*a.bytes()), x)
	})
	a.ret()
}

// assembleAddTerms ends chains by masks, since they are often too short for a branch to be predicted.
func assembleAddTerms(a *assembler) {
	const dst, dense, left, values, rowBytes, term, termsLeft, row, index = "DI", "SI", "CX", "R8", "R9", "R10", "R11", "AX", "BX"
	const group, termBytes = 4, 8
	totals, chains := a.vectors(0, group), a.vectors(group, group)
	value, ends, scratch := a.vector(2*group), a.vector(2*group+1), a.vector(2*group+2)
	a.op("MOVQ", a.arg("dst_base"), dst)
	a.op("MOVQ", a.arg("dst_len"), left)
	a.op("MOVQ", a.arg("values_base"), values)
	a.op("MOVQ", a.arg("dense_base"), dense)
	a.loadStride(a.arg("stride"), rowBytes)
	a.sweep(left, group, func(vectors int, partial bool) {
		loop := fmt.Sprintf("terms_%d_%t", vectors, partial)
		for v, chain := range chains[:vectors] {
			a.load(a.at(v, dst), totals[v], partial)
			a.op("VXORPS", chain, chain, chain)
		}
		a.op("MOVQ", a.arg("terms_base"), term)
		a.op("MOVQ", a.arg("terms_len"), termsLeft)
		a.whileAtLeast(loop, termsLeft, 1, func() {
			a.op("MOVL", fmt.Sprintf("(const_SpareTerms*%d+Term_Value)(%s)", termBytes, term), index)
			a.op("PREFETCHT0", "("+values+")("+index+"*4)")
			a.op("MOVL", "Term_Value("+term+")", index)
			a.op("MOVL", "Term_Row("+term+")", row)
			a.op("ANDL", imm(magnitudeBits), row)
			a.op("IMULQ", rowBytes, row)
			a.op("VBROADCASTSS", "("+values+")("+index+"*4)", value)
			a.op("VPBROADCASTD", "Term_Row("+term+")", ends)
			a.op("VPSRAD", "$31", ends, ends)
			for v, chain := range chains[:vectors] {
				a.load(a.at(v, dense, row), scratch, partial)
				a.op("VFMADD231PS", scratch, value, chain)
				a.op("VANDPS", chain, ends, scratch)
				a.op("VANDNPS", chain, ends, chain)
				a.op("VADDPS", scratch, totals[v], totals[v])
			}
			a.op("ADDQ", imm(termBytes), term)
		})
		for v, total := range totals[:vectors] {
			a.store(total, a.at(v, dst), partial)
		}
		a.op("ADDQ", imm(vectors*a.bytes()), dst)
		a.op("ADDQ", imm(vectors*a.bytes()), dense)
	})
	a.ret()
}

// assembleAddDots uses eight lanes in every instruction set, because their number fixes the order of the sum.
func assembleAddDots(a *assembler) {
	const dst, rows, rowsLeft, rowBytes, x, row, left = "DI", "R8", "R9", "R10", "SI", "AX", "CX"
	const lanes = 8
	a.op("MOVQ", a.arg("dst_base"), dst)
	a.op("MOVQ", a.arg("rows_base"), rows)
	a.op("MOVQ", a.arg("rows_len"), rowsLeft)
	a.loadStride(a.arg("stride"), rowBytes)
	a.op("MOVQ", a.arg("x_len"), left)
	// The chains are one register on x86, and two on Arm.
	chains, ofX, ofRow := []string{"Y0"}, "Y1", "Y2"
	if a.isNEON() {
		chains, ofX, ofRow = []string{"V0", "V1"}, "V2", "V3"
	}
	width := lanes / len(chains)
	a.op("ANDQ", imm(width-1), left)
	a.setTailMask(left)
	step := func(chain string, partial bool) {
		a.load("("+x+")", ofX, partial)
		a.load("("+row+")", ofRow, partial)
		a.op("VFMADD231PS", ofRow, ofX, chain)
		a.op("ADDQ", imm(4*width), x)
		a.op("ADDQ", imm(4*width), row)
	}
	a.whileAtLeast("rows", rowsLeft, 1, func() {
		a.op("MOVL", "("+rows+")", row)
		a.op("IMULQ", rowBytes, row)
		a.op("ADDQ", a.arg("dense_base"), row)
		a.op("MOVQ", a.arg("x_base"), x)
		a.op("MOVQ", a.arg("x_len"), left)
		for _, chain := range chains {
			a.op("VXORPS", chain, chain, chain)
		}
		a.whileAtLeast("whole", left, lanes, func() {
			for _, chain := range chains {
				step(chain, false)
			}
		})
		a.jumpIf(left, "EQ", "$0", "fold")
		if len(chains) == 2 {
			a.jumpIf(left, "LT", imm(width), "low")
			step(chains[0], false)
			step(chains[1], true)
			a.op("JMP", "fold")
			a.label("low")
			a.op("VXORPS", ofX, ofX, ofX)
			a.op("VADDPS", ofX, chains[1], chains[1]) // padding turns -0 into 0
		}
		step(chains[0], true)
		a.label("fold")
		if len(chains) == 1 {
			a.op("VEXTRACTF128", "$1", "Y0", "X1")
		}
		a.op("VADDPS", "X1", "X0", "X0")
		for _, distance := range []int{2, 1} {
			swapLanes(a, distance, "X0", "X1")
			a.op("VADDPS", "X1", "X0", "X0")
		}
		a.op("VMOVSS", "("+dst+")", "X1")
		a.op("VADDPS", "X1", "X0", "X0")
		a.op("VMOVSS", "X0", "("+dst+")")
		a.op("ADDQ", "$4", dst)
		a.op("ADDQ", "$4", rows)
	})
	a.ret()
}
