package main

import (
	"fmt"
	"strconv"
	"strings"
)

// vectorOp spells one of x86's vector instructions. Its last two operands are the first source and the result.
func (m *arm) vectorOp(name string, operands []string) {
	first, dst := operands[0], operands[len(operands)-1]
	if same := sameInstruction(name); same != "" {
		m.encode(same, dst, operands[1], m.inVector(first))
		return
	}
	switch name {
	case "VMOVUPS", "VMOVAPS", "VMOVNTPS":
		m.moveVector("FMOVQ", first, dst)
	case "VMOVSS":
		m.moveVector("FMOVS", first, dst)
	case "VBROADCASTSS", "VPBROADCASTD":
		m.broadcast(first, dst)
	case "VANDNPS":
		m.encode("bic", dst, m.inVector(first), operands[1])
	case "VMAXPS": // x86 gives the second source unless the first is strictly greater, even for NaN and ±0.
		second := m.inVector(first)
		m.encode("fcmgt", armScratch, operands[1], second)
		m.blend(armScratch, operands[1], second, dst)
	case "VMINPS":
		second := m.inVector(first)
		m.encode("fcmgt", armScratch, second, operands[1])
		m.blend(armScratch, operands[1], second, dst)
	case "VCMPPS":
		m.compare(first, operands[2], m.inVector(operands[1]), dst)
	case "VFMADD231PS":
		m.multiplyAdd(dst, operands[1], m.inVector(first))
	case "VFMADD213PS":
		m.moveVector("FMOVQ", first, armScratch)
		m.multiplyAdd(armScratch, operands[1], dst)
		m.moveVector("FMOVQ", armScratch, dst)
	case "VSQRTPS":
		m.encode("fsqrt", dst, m.inVector(first))
	case "VCVTDQ2PS":
		m.encode("scvtf", dst, m.inVector(first))
	case "VCVTPS2DQ":
		m.encode("fcvtns", dst, m.inVector(first))
	case "VROUNDPS":
		m.encode([]string{"frintn", "frintm", "frintp", "frintz"}[immediate(first)&3], dst, operands[1])
	case "VCVTPS2PH":
		m.toHalves(operands[1], dst)
	case "VCVTPH2PS":
		m.fromHalves(first, dst)
	case "VPSLLD":
		m.write("VSHL", first, operands[1]+".S4", dst+".S4")
	case "VPSRLD":
		m.write("VUSHR", first, operands[1]+".S4", dst+".S4")
	case "VPSRAD":
		word := 0x4f000400 | (64-immediate(first))<<16 | number(operands[1])<<5 | number(dst)
		m.word(word, fmt.Sprintf("sshr %s.4s, %s.4s, #%s", dst, operands[1], first[1:]))
	case "VPERMILPS":
		m.permute(first, operands[1], dst)
	case "VTESTPS": // of a mask with itself
		m.encode("umaxv", armScratch, first)
		m.write("FMOVS", asFloat(armScratch), armValue)
		m.write("CMP", "$0", armValue)
		m.hasFlags = true
	default:
		unknown(name, operands...)
	}
}

// sameInstruction is Arm's name for an instruction of two sources that it has too.
func sameInstruction(name string) string {
	return map[string]string{
		"VADDPS": "fadd", "VSUBPS": "fsub", "VMULPS": "fmul", "VDIVPS": "fdiv", "VFMAX": "fmax", "VFMIN": "fmin",
		"VANDPS": "and", "VORPS": "orr", "VXORPS": "eor", "VPADDD": "add", "VPSUBD": "sub", "VPCMPEQD": "cmeq",
		"VPMAXSD": "smax", "VPMINSD": "smin", "VPMAXUD": "umax", "VPMINUD": "umin",
		"VUNPCKLPS": "zip1", "VUNPCKHPS": "zip2", "VUNPCKLPD": "zip1.2d", "VUNPCKHPD": "zip2.2d",
	}[name]
}

func immediate(operand string) int {
	n, err := strconv.ParseInt(strings.TrimPrefix(operand, "$"), 0, 32)
	if err != nil {
		unknown("the immediate", operand)
	}
	return int(n)
}

// number is the index of a vector register. X names one of 128 bits on x86, so it does here too.
func number(register string) int {
	n, err := strconv.Atoi(strings.TrimLeft(register, "VX"))
	if err != nil {
		unknown("the register", register)
	}
	return n
}

// asFloat is the name by which Go's loads and stores know a vector register.
func asFloat(register string) string { return fmt.Sprint("F", number(register)) }

// inVector names a vector register that holds an operand.
func (m *arm) inVector(operand string) string {
	if !isMemory(operand) {
		return operand
	}
	m.moveVector("FMOVQ", operand, armOperand)
	return armOperand
}

func (m *arm) moveVector(instruction, from, to string) {
	switch {
	case isMemory(from):
		m.write(instruction, m.operand(from), asFloat(to))
	case isMemory(to):
		m.write(instruction, asFloat(from), m.operand(to))
	case from != to:
		m.encode("orr", to, from, from)
	}
}

func (m *arm) toHalves(from, to string) {
	if !isMemory(to) {
		m.encode("fcvtn", to, from)
		return
	}
	m.encode("fcvtn", armScratch, from)
	m.moveVector("FMOVD", armScratch, to)
}

func (m *arm) fromHalves(from, to string) {
	if isMemory(from) {
		m.moveVector("FMOVD", from, armOperand)
		from = armOperand
	}
	m.encode("fcvtl", to, from)
}

func (m *arm) broadcast(address, dst string) {
	if strings.HasSuffix(address, "("+armConstants+")") {
		m.moveVector("FMOVQ", address, dst)
		return
	}
	m.moveVector("FMOVS", address, dst)
	m.write("VDUP", dst+".S[0]", dst+".S4")
}

// firstLane marks an operand of a multiply-add whose first lane serves for all.
const firstLane = "[0]"

// multiplyAdd adds x·y to total.
func (m *arm) multiplyAdd(total, x, y string) {
	if factor, isLane := strings.CutSuffix(x, firstLane); isLane {
		m.encode("fmla.lane", total, y, factor)
	} else {
		m.encode("fmla", total, x, y)
	}
}

// blend needs every bit of the mask's lanes to be alike.
func (m *arm) blend(mask, yes, no, dst string) {
	switch dst {
	case no:
		m.encode("bit", dst, yes, mask)
	case yes:
		m.encode("bif", dst, no, mask)
	default:
		m.moveVector("FMOVQ", mask, dst)
		m.encode("bsl", dst, yes, no)
	}
}

// compare takes one of x86's predicates. Its fifth bit only says whether a NaN raises a flag.
func (m *arm) compare(predicate, x, y, dst string) {
	const equal, less, lessEqual, eitherNaN, notGreater = 0, 1, 2, 3, 10
	switch immediate(predicate) & 15 {
	case equal:
		m.encode("fcmeq", dst, x, y)
	case less:
		m.encode("fcmgt", dst, y, x)
	case lessEqual:
		m.encode("fcmge", dst, y, x)
	case eitherNaN:
		m.encode("fmax", dst, x, y)
		m.encode("fcmeq", dst, dst, dst)
		m.encode("not", dst, dst)
	case notGreater:
		m.encode("fcmgt", dst, x, y)
		m.encode("not", dst, dst)
	default:
		unknown("VCMPPS", predicate)
	}
}

func (m *arm) permute(pattern, src, dst string) {
	src, dst = fmt.Sprint("V", number(src)), fmt.Sprint("V", number(dst))
	switch pattern {
	case swapPairs:
		m.write("VEXT", "$8", src+".B16", src+".B16", dst+".B16")
	case swapNeighbours:
		m.write("VREV64", src+".S4", dst+".S4")
	default:
		unknown("VPERMILPS", pattern)
	}
}
