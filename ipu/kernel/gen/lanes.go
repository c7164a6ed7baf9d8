package main

import "fmt"

// Whole and partial vectors, which each instruction set reads, writes and blends in its own way.

// setTailMask selects the first count lanes, 0 to all. It overwrites R14, and leaves in R15 the
// address of the mask if the instruction set keeps it in a vector.
func (a *assembler) setTailMask(count string) {
	if a.hasMasks {
		a.op("MOVQ", "$-1", "R14")
		a.op("BZHIQ", count, "R14", "R14")
		a.op("KMOVW", "R14", a.tailMask())
		return
	}
	if a.isNEON() {
		a.op("MOVQ", count, armTailCount)
	}
	a.op("LEAQ", fmt.Sprintf("tailMasks<>+%d(SB)", a.bytes()), "R15")
	a.loadStride(count, "R14")
	a.op("SUBQ", "R14", "R15")
	a.op("VMOVUPS", "(R15)", a.tailMask())
}

// load reads a vector. A partial one touches no memory past the tail mask, and is padded with zeros.
func (a *assembler) load(address, register string, partial bool) {
	switch {
	case !partial:
		a.op("VMOVUPS", address, register)
	case a.isNEON():
		a.arm.moveTail("LOAD_TAIL", address, register)
	case a.hasMasks:
		a.op("VMOVUPS.Z", address, a.tailMask(), register)
	default:
		a.op("VMASKMOVPS", address, a.tailMask(), register)
	}
}

func (a *assembler) store(register, address string, partial bool) {
	switch {
	case !partial:
		a.op("VMOVUPS", register, address)
	case a.isNEON():
		a.arm.moveTail("STORE_TAIL", address, register)
	case a.hasMasks:
		a.op("VMOVUPS", register, a.tailMask(), address)
	default:
		a.op("VMASKMOVPS", register, a.tailMask(), address)
	}
}

// blend sets dst to yes in the mask's lanes, and to no in the others.
func (a *assembler) blend(mask, yes, no, dst string) {
	switch {
	case a.isNEON():
		a.arm.blend(mask, yes, no, dst)
	case a.hasMasks:
		a.op("VBLENDMPS", yes, no, mask, dst)
	default:
		a.op("VBLENDVPS", mask, yes, no, dst)
	}
}

// loadFactor reads one float that multiplies every lane, and returns it as the second operand of VFMADD231PS.
func (a *assembler) loadFactor(address, register string) string {
	if a.isNEON() {
		a.op("VMOVSS", address, register)
		return register + firstLane
	}
	return a.broadcast(address, register)
}

func (a *assembler) broadcast(address, register string) string {
	a.op("VBROADCASTSS", address, register)
	return register
}

// sweep covers a counter's worth of elements: with groups of vectors, then single vectors, then a
// partial one. step handles that many vectors and moves its pointers on.
func (a *assembler) sweep(counter string, group int, step func(vectors int, partial bool)) {
	a.whileAtLeast("group", counter, group*a.lanes, func() { step(group, false) })
	a.whileAtLeast("single", counter, a.lanes, func() { step(1, false) })
	a.jumpIf(counter, "EQ", "$0", "swept")
	a.setTailMask(counter)
	step(1, true)
	a.label("swept")
}
