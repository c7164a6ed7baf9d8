package main

import (
	"fmt"
	"slices"
)

func moveRoutines() []routine {
	arrays := params("[]uint32", "dst", "src")
	return []routine{
		elementwise{name: "copyStreaming", arrays: []string{"dst", "x"}, streams: true, formula: func(in []*expr) []*expr { return in[1:] }}.routine(),
		{name: "fence", assemble: func(a *assembler) { a.op("SFENCE"); a.op("RET") }},
		{name: "pickRows", params: slices.Concat(arrays, params("[]uint32", "indices"), params("int", "cols")), assemble: pickRows},
		{
			name: "pickBytes", assemble: pickBytes,
			params: slices.Concat(params("[]uint8", "dst", "src"), params("[]uint32", "indices"), params("int", "cols", "rowBytes")),
		},
		{name: "repeatEach", params: slices.Concat(arrays, params("int", "times")), assemble: repeatEach},
		{name: "copyRows", params: slices.Concat(arrays, params("int", "dstStride", "srcStride", "rows", "cols")), assemble: copyRows},
		{name: "transposeStrip", params: slices.Concat(arrays, params("int", "dstStride", "srcStride", "blocks")), assemble: transposeStrip},
	}
}

const moveDst, moveSrc, dstStride, srcStride = "DI", "SI", "R8", "R9"

func loadMoveArguments(a *assembler) {
	a.op("MOVQ", a.arg("dst_base"), moveDst)
	a.op("MOVQ", a.arg("src_base"), moveSrc)
	a.loadStride(a.arg("dstStride"), dstStride)
	a.loadStride(a.arg("srcStride"), srcStride)
}

// copyRow copies the routine's cols elements.
func copyRow(a *assembler, from string) {
	const left, offset = "CX", "AX"
	a.op("MOVQ", a.arg("cols"), left)
	a.op("XORL", offset, offset)
	a.sweep(left, a.tileVectors(), func(vectors int, partial bool) {
		for v := range vectors {
			a.load(a.at(v, from, offset), a.vector(v), partial)
		}
		for v := range vectors {
			a.store(a.vector(v), a.at(v, moveDst, offset), partial)
		}
		a.op("ADDQ", imm(vectors*a.bytes()), offset)
	})
}

func copyRows(a *assembler) {
	const rowsLeft = "DX"
	loadMoveArguments(a)
	a.op("MOVQ", a.arg("rows"), rowsLeft)
	a.whileAtLeast("row", rowsLeft, 1, func() {
		copyRow(a, moveSrc)
		a.op("ADDQ", srcStride, moveSrc)
		a.op("ADDQ", dstStride, moveDst)
	})
	a.ret()
}

const pickedRow, rowBytes = "R9", "R8"

// pickRows copies the rows of src that indices lists.
func pickRows(a *assembler) {
	a.loadStride(a.arg("cols"), rowBytes)
	eachPickedRow(a, func() { copyRow(a, pickedRow) })
}

// pickBytes is pickRows for rows that have a few bytes beyond their cols words. Those go in a word that overlaps.
func pickBytes(a *assembler) {
	lastWord := func(row string) string { return "-4(" + row + ")(" + rowBytes + "*1)" }
	a.op("MOVQ", a.arg("rowBytes"), rowBytes)
	eachPickedRow(a, func() {
		copyRow(a, pickedRow)
		a.op("MOVL", lastWord(pickedRow), "AX")
		a.op("MOVL", "AX", lastWord(moveDst))
	})
}

// eachPickedRow goes through the indices. The processor cannot guess where a later row starts, so it is told.
func eachPickedRow(a *assembler, copyPicked func()) {
	const rowsLeft, index, row, rowsAhead = "DX", "BX", pickedRow, 6
	locate := func(ahead int) {
		a.op("MOVL", fmt.Sprintf("%d(%s)", 4*ahead, index), row)
		a.op("IMULQ", rowBytes, row)
		a.op("ADDQ", moveSrc, row)
	}
	a.op("MOVQ", a.arg("dst_base"), moveDst)
	a.op("MOVQ", a.arg("src_base"), moveSrc)
	a.op("MOVQ", a.arg("indices_base"), index)
	a.op("MOVQ", a.arg("indices_len"), rowsLeft)
	a.whileAtLeast("row", rowsLeft, 1, func() {
		a.jumpIf(rowsLeft, "LE", imm(rowsAhead), "copy")
		locate(rowsAhead)
		a.op("PREFETCHT0", "("+row+")")
		a.op("PREFETCHT0", "-1("+row+")("+rowBytes+"*1)")
		a.label("copy")
		locate(0)
		copyPicked()
		a.op("ADDQ", "$4", index)
		a.op("ADDQ", rowBytes, moveDst)
	})
	a.ret()
}

// repeatEach writes each element of src so many times to dst.
func repeatEach(a *assembler) {
	const rowsLeft, left, times, next = "DX", "CX", "BX", "AX"
	a.op("MOVQ", a.arg("dst_base"), moveDst)
	a.op("MOVQ", a.arg("src_base"), moveSrc)
	a.op("MOVQ", a.arg("src_len"), rowsLeft)
	a.op("MOVQ", a.arg("times"), times)
	a.whileAtLeast("row", rowsLeft, 1, func() {
		a.op("VBROADCASTSS", "("+moveSrc+")", a.vector(0))
		a.op("MOVQ", times, left)
		a.op("MOVQ", moveDst, next)
		a.sweep(left, 4, func(vectors int, partial bool) {
			for v := range vectors {
				a.store(a.vector(0), a.at(v, next), partial)
			}
			a.op("ADDQ", imm(vectors*a.bytes()), next)
		})
		a.op("ADDQ", "$4", moveSrc)
		a.op("LEAQ", "("+moveDst+")("+times+"*4)", moveDst)
	})
	a.ret()
}

// transposeStrip transposes square blocks, a vector wide, that lie side by side in src.
func transposeStrip(a *assembler) {
	const blocksLeft, row = "CX", "AX"
	loadMoveArguments(a)
	a.op("MOVQ", a.arg("blocks"), blocksLeft)
	a.whileAtLeast("block", blocksLeft, 1, func() {
		rows, other := a.vectors(0, a.lanes), a.vectors(a.lanes, a.lanes)
		a.op("MOVQ", moveSrc, row)
		for _, register := range rows {
			a.load(a.at(0, row), register, false)
			a.op("PREFETCHT0", a.at(2, row))
			a.op("ADDQ", srcStride, row)
		}
		// mix combines each pair of registers a distance apart into their low and high parts.
		mix := func(distance int, low, high []string) {
			for i := range rows {
				if i&distance == 0 {
					x, y := rows[i], rows[i+distance]
					a.op(low[0], slices.Concat(low[1:], []string{y, x, other[i]})...)
					a.op(high[0], slices.Concat(high[1:], []string{y, x, other[i+distance]})...)
				}
			}
			rows, other = other, rows
		}
		// First each 4x4 block within a 128-bit lane, which leaves the middle two of four swapped.
		mix(1, []string{"VUNPCKLPS"}, []string{"VUNPCKHPS"})
		mix(2, []string{"VUNPCKLPD"}, []string{"VUNPCKHPD"})
		switch a.lanes {
		case 16:
			mix(4, []string{"VSHUFF32X4", "$0x88"}, []string{"VSHUFF32X4", "$0xdd"})
			mix(8, []string{"VSHUFF32X4", "$0x88"}, []string{"VSHUFF32X4", "$0xdd"})
		case 8:
			mix(4, []string{"VPERM2F128", "$0x20"}, []string{"VPERM2F128", "$0x31"})
		}
		for i := range rows {
			a.store(rows[i&^3+[]int{0, 2, 1, 3}[i&3]], a.at(0, moveDst), false)
			a.op("ADDQ", dstStride, moveDst)
		}
		a.op("ADDQ", imm(a.bytes()), moveSrc)
	})
	a.ret()
}
