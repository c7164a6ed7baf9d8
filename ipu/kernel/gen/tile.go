package main

import "fmt"

// The tile routines keep a block of a matrix product, or of a table of distances, in registers
// while they run along the inner dimension. The kernel package's tile type holds their arguments.

const tileRows = 6

// tileVectors is the width of a full tile: its totals fill three quarters of the registers.
func (s isa) tileVectors() int { return s.registers / 8 }

// General registers of the tile routines.
const (
	tileArgs     = "AX"
	upperA       = "SI" // A's rows 0 to 2
	lowerA       = "DI" // A's rows 3 to 5
	rowOfB       = "BX"
	depthLeft    = "CX"
	rowOfC       = "DX"
	aheadBytes   = "DX" // only along a chain, when rowOfC is not in use
	aRowBytes    = "R8"
	aStepBytes   = "R9"
	bStepBytes   = "R10"
	nextCut      = "R11"
	cutsLeft     = "R12"
	addsToOutput = "R13"
	cRowBytes    = "R14"
)

func field(name string) string { return "tile_" + name + "(" + tileArgs + ")" }

func fieldLength(name string) string { return "(tile_" + name + "+8)(" + tileArgs + ")" }

// tileStep is how a routine reads an element of A, and adds the term of that and a vector of B to a total.
type tileStep struct {
	load func(a *assembler, address, register string) (x string)
	add  func(a *assembler, x, y, total, scratch string)
}

func tileRoutines() []routine {
	tile := func(name string, heights []int, step tileStep) routine {
		return routine{name: name, params: params("*tile", "t"), assemble: func(a *assembler) { assembleTile(a, heights, step) }}
	}
	return []routine{
		tile("productTile", []int{6, 5, 4, 3, 2, 1}, tileStep{(*assembler).loadFactor, func(a *assembler, x, y, total, _ string) {
			a.op("VFMADD231PS", y, x, total)
		}}),
		tile("squaresTile", []int{6, 1}, tileStep{(*assembler).broadcast, func(a *assembler, x, y, total, scratch string) {
			a.op("VSUBPS", y, x, scratch)
			a.op("VFMADD231PS", scratch, scratch, total)
		}}),
		tile("magnitudesTile", []int{6, 1}, tileStep{(*assembler).broadcast, func(a *assembler, x, y, total, scratch string) {
			a.op("VSUBPS", y, x, scratch)
			switch {
			case a.isNEON():
				a.arm.encode("fabs", scratch, scratch)
			case a.hasMasks:
				a.op("VANDPS", a.vector(a.registers-2), scratch, scratch)
			default:
				a.op("VANDPS", "magnitude<>(SB)", scratch, scratch)
			}
			a.op("VADDPS", scratch, total, total)
		}}),
	}
}

// tileShape is one version of a tile routine. If it is partial, its last vector is masked.
type tileShape struct {
	*assembler
	rows, width int
	partial     bool
}

func (s tileShape) id() string {
	if s.partial {
		return fmt.Sprintf("tile%dx%d_partial", s.rows, s.width)
	}
	return fmt.Sprintf("tile%dx%d", s.rows, s.width)
}

func assembleTile(a *assembler, heights []int, step tileStep) {
	const cols = depthLeft
	a.op("MOVQ", a.arg("t"), tileArgs)
	a.op("MOVQ", field("a"), upperA)
	a.op("MOVQ", field("b"), rowOfB)
	a.loadStride(field("aRow"), aRowBytes)
	a.loadStride(field("aStep"), aStepBytes)
	a.loadStride(field("bStep"), bStepBytes)
	a.op("LEAQ", "("+aRowBytes+")("+aRowBytes+"*2)", lowerA)
	a.op("ADDQ", upperA, lowerA)
	a.op("MOVQ", field("cuts"), nextCut)
	a.op("MOVQ", fieldLength("cuts"), cutsLeft)
	a.op("MOVBQZX", field("adds"), addsToOutput)
	if a.hasMasks {
		a.op("VBROADCASTSS", a.constant(magnitudeBits), a.vector(a.registers-2))
	}
	a.op("MOVQ", field("cols"), cols)
	a.op("LEAQ", "-1("+cols+")", rowOfC)
	a.op("ANDQ", imm(a.lanes-1), rowOfC)
	a.op("INCQ", rowOfC)
	a.setTailMask(rowOfC)

	for _, shape := range chooseShape(a, heights, field("rows"), cols) {
		shape.assemble(step)
	}
}

// chooseShape jumps to the version for a tile's height and its number of columns, and lists all the versions.
func chooseShape(a *assembler, heights []int, height, cols string) []tileShape {
	var shapes []tileShape
	for _, rows := range heights {
		other := fmt.Sprint("not_", rows, "_rows")
		a.jumpIf(height, "NE", imm(rows), other)
		full := tileShape{a, rows, a.tileVectors(), false}
		a.jumpIf(cols, "EQ", imm(full.width*a.lanes), full.id())
		shapes = append(shapes, full)
		for width := 1; width <= full.width; width++ {
			shape := tileShape{a, rows, width, true}
			a.jumpIf(cols, "LE", imm(width*a.lanes), shape.id())
			shapes = append(shapes, shape)
		}
		a.label(other)
	}
	a.op("UD2")
	return shapes
}

func (s tileShape) total(row, v int) string { return s.vector(row*s.width + v) }

func (s tileShape) masked(v int) bool { return s.partial && v == s.width-1 }

// restoreMask reloads a tail mask that shares its register with the steps' scratch.
func (s tileShape) restoreMask() {
	if s.partial && !s.hasMasks && !s.isNEON() {
		s.op("VMOVUPS", "(R15)", s.tailMask())
	}
}

// eachVector visits the tile's place in the array that a field holds.
func (s tileShape) eachVector(array string, visit func(total, address string, masked bool)) {
	s.op("MOVQ", field(array), rowOfC)
	s.loadStride(field(array+"Row"), cRowBytes)
	for row := range s.rows {
		for v := range s.width {
			visit(s.total(row, v), s.at(v, rowOfC), s.masked(v))
		}
		if row < s.rows-1 {
			s.op("ADDQ", cRowBytes, rowOfC)
		}
	}
}

func (s tileShape) assemble(step tileStep) {
	id := s.id()
	ofB := s.vectors(tileRows*s.tileVectors(), s.width)
	ofA, scratch := s.vector((tileRows+1)*s.tileVectors()), s.vector(s.registers-1)

	s.label(id)
	s.op("MOVQ", field("depth"), depthLeft)
	if !s.partial {
		s.eachVector("out", func(_, address string, _ bool) { s.op("PREFETCHT0", address) })
	}
	s.jumpIf(fieldLength("from"), "EQ", "$0", id+"_zero")
	s.eachVector("from", func(total, address string, masked bool) { s.load(address, total, masked) })
	s.op("JMP", id+"_chain")
	s.label(id + "_zero")
	for _, total := range s.vectors(0, s.rows*s.width) {
		s.op("VXORPS", total, total, total)
	}

	s.label(id + "_chain")
	s.jumpIf(depthLeft, "EQ", "$0", id+"_finish")
	s.loadStride(field("ahead"), aheadBytes)
	s.op("PCALIGN", "$32")
	s.label(id + "_step")
	s.restoreMask()
	for v, register := range ofB {
		s.load(s.at(v, rowOfB), register, s.masked(v))
	}
	for row := range s.rows {
		address := "(" + []string{upperA, lowerA}[row/3] + ")"
		if row%3 > 0 {
			address += fmt.Sprintf("(%s*%d)", aRowBytes, row%3)
		}
		x := step.load(s.assembler, address, ofA)
		for v, register := range ofB {
			step.add(s.assembler, x, register, s.total(row, v), scratch)
		}
	}
	if !s.partial && s.rows == tileRows {
		// B comes from the second-level cache, which on Intel's processors is too late unless asked four rows ahead.
		for line := 0; line < s.width*s.bytes(); line += 64 {
			s.op("PREFETCHT0", fmt.Sprintf("%d(%s)(%s*4)", line, rowOfB, bStepBytes))
		}
		s.op("PREFETCHT1", "("+upperA+")("+aheadBytes+"*1)")
		s.op("PREFETCHT1", "("+lowerA+")("+aheadBytes+"*1)")
	}
	s.op("ADDQ", aStepBytes, upperA)
	if s.rows > 3 {
		s.op("ADDQ", aStepBytes, lowerA)
	}
	s.op("ADDQ", bStepBytes, rowOfB)
	s.op("DECQ", depthLeft)
	s.op("JNE", id+"_step")

	s.label(id + "_finish")
	s.restoreMask()
	s.jumpIf(addsToOutput, "EQ", "$0", id+"_store")
	s.eachVector("out", func(total, address string, masked bool) {
		if masked {
			s.load(address, ofA, true)
			address = ofA
		}
		s.op("VADDPS", address, total, total)
	})
	s.label(id + "_store")
	s.eachVector("out", s.store)

	s.jumpIf(cutsLeft, "GE", "$2", id+"_slab")
	s.ret()
	s.label(id + "_slab")
	s.op("MOVQ", "8("+nextCut+")", depthLeft)
	s.op("SUBQ", "("+nextCut+")", depthLeft)
	s.op("ADDQ", "$8", nextCut)
	s.op("DECQ", cutsLeft)
	s.op("MOVQ", "$1", addsToOutput)
	s.op("JMP", id+"_zero")
}
