package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The templates are written with x86's names for instructions, registers and addresses. For NEON, each
// instruction is spelled here as the few of Arm's that do the same. One that is not known stops the generator.

// Registers that templates never see.
const (
	armConstants = "R19" // points to the table of constants, each a whole vector
	armTailCount = "R20" // how many lanes a partial vector has
	armPointer   = "R21"
	armValue     = "R22"
	armOperand   = "V29" // a vector operand that x86 takes from memory
	armScratch   = "V30"
)

// armSums hold the sums of a base and an index, since Arm's vector loads take only one register.
func armSums() []string { return []string{"R23", "R24", "R25", "R26"} }

// arm writes one file's instructions.
type arm struct {
	write func(name string, operands ...string)
	// sums lists the base and index whose sum each of armSums holds now.
	sums []string
	// hasFlags is whether the flags are what x86's would be. Arithmetic on Arm does not set them.
	hasFlags bool
}

func (m *arm) label() {
	m.sums = nil
	m.hasFlags = false
}

func (m *arm) op(name string, operands []string) {
	switch {
	case name == "VZEROUPPER" || name == "SFENCE":
		// Arm has no wide state to clear, and its stores here are ordinary ones.
	case strings.HasPrefix(name, "PREFETCH"):
		// The distances were found by measuring x86 processors, so Arm is left to its own prefetcher.
	case strings.HasPrefix(name, "V"):
		m.vectorOp(name, operands)
	case strings.HasPrefix(name, "J"):
		m.jump(name, operands[0])
	default:
		m.scalarOp(name, operands)
		m.sums = nil
	}
}

func unknown(name string, operands ...string) {
	panic(fmt.Sprintf("NEON has no spelling for %s %s: add one in neon.go or neon_vector.go", name, operands))
}

func (m *arm) jump(name, label string) {
	condition := name[1:]
	switch {
	case name == "JMP":
		m.write("B", label)
	case !slices.Contains([]string{"EQ", "NE", "LT", "LE", "GT", "GE"}, condition):
		unknown(name, label)
	case !m.hasFlags:
		panic(name + " " + label + " must follow a comparison or DECQ")
	default:
		m.write("B"+condition, label)
	}
}

func (m *arm) scalarOp(name string, operands []string) {
	moves := map[string]string{"MOVQ": "MOVD", "MOVL": "MOVWU", "MOVB": "MOVB", "MOVBQZX": "MOVBU"}
	arithmetic := map[string]string{
		"ADDQ": "ADD", "SUBQ": "SUB", "IMULQ": "MUL", "ANDQ": "AND", "ANDL": "ANDW", "XORL": "EORW",
		"SHLQ": "LSL", "SHRQ": "LSR",
	}
	switch {
	case name == "RET" || name == "PCALIGN":
		m.write(name, operands...)
	case name == "UD2":
		m.write("UNDEF")
	case moves[name] != "" && isMemory(operands[1]):
		m.write(moves[name], m.inRegister("MOVD", operands[0]), m.operand(operands[1]))
	case moves[name] != "":
		m.write(moves[name], m.operand(operands[0]), general(operands[1]))
	case name == "LEAQ":
		m.write("MOVD", "$"+m.operand(operands[0]), general(operands[1]))
	case arithmetic[name] != "":
		source := m.operand(operands[0])
		if isMemory(source) || name == "IMULQ" {
			source = m.inRegister("MOVD", operands[0])
		}
		m.write(arithmetic[name], source, general(operands[1]))
		m.hasFlags = false
	case name == "INCQ":
		m.scalarOp("ADDQ", []string{"$1", operands[0]})
	case name == "DECQ":
		counter := m.inRegister("MOVD", operands[0])
		m.write("SUBS", "$1", counter)
		if isMemory(operands[0]) {
			m.write("MOVD", counter, m.operand(operands[0]))
		}
		m.hasFlags = true
	case name == "CMPQ" && isMemory(operands[1]):
		m.write("CMP", m.inRegister("MOVD", operands[1]), general(operands[0]))
		m.hasFlags = true
	case name == "CMPQ" || name == "CMPB":
		load := map[string]string{"CMPQ": "MOVD", "CMPB": "MOVB"}[name]
		m.write("CMP", m.operand(operands[1]), m.inRegister(load, operands[0]))
		m.hasFlags = true
	default:
		unknown(name, operands...)
	}
}

// general is the Arm register that stands for one of x86's. R8 to R15 keep their names.
func general(name string) string {
	if i := slices.Index([]string{"AX", "BX", "CX", "DX", "SI", "DI", "BP"}, name); i >= 0 {
		return fmt.Sprint("R", i)
	}
	if _, err := strconv.Atoi(strings.TrimPrefix(name, "R")); err != nil {
		unknown("the register", name)
	}
	return name
}

func isMemory(operand string) bool { return strings.HasSuffix(operand, ")") && operand[0] != '$' }

// inRegister names a general register that holds an operand's value, which load fetches if need be.
func (m *arm) inRegister(load, operand string) string {
	if !isMemory(operand) && operand[0] != '$' {
		return general(operand)
	}
	m.write(load, m.operand(operand), armValue)
	return armValue
}

var addressPattern = regexp.MustCompile(`^(.*)\((\w+)\)(?:\((\w+)\*(\d)\))?$`)

// operand spells a number, a general register or an address. It first adds any index to its base.
func (m *arm) operand(text string) string {
	if text[0] == '$' || strings.HasSuffix(text, "(FP)") || strings.HasSuffix(text, "(SB)") {
		return text
	}
	parts := addressPattern.FindStringSubmatch(text)
	if parts == nil {
		return general(text)
	}
	offset, base, index, scale := parts[1], general(parts[2]), parts[3], parts[4]
	if index != "" {
		shift := map[string]string{"1": "", "2": "<<1", "4": "<<2", "8": "<<3"}[scale]
		base = m.sum(base, general(index)+shift)
	}
	return offset + "(" + base + ")"
}

// sum names a register that holds base + index, and reuses it until a general register changes.
func (m *arm) sum(base, index string) string {
	key := base + "+" + index
	if !slices.Contains(m.sums, key) {
		if len(m.sums) == len(armSums()) {
			m.sums = nil
		}
		m.write("ADD", index, base, armSums()[len(m.sums)])
		m.sums = append(m.sums, key)
	}
	return armSums()[slices.Index(m.sums, key)]
}

// NEON has no masked loads or stores. These go by the bits of armTailCount, from 0 to 4, at armPointer.
// Each takes a register by both of its names.
const armMacros = `
#define LOAD_TAIL(F, V) \
	TBZ $2, R20, 3(PC); FMOVQ (R21), F; B 10(PC); \
	TBZ $1, R20, 6(PC); FMOVD (R21), F; TBZ $0, R20, 7(PC); ADD $8, R21; VLD1 (R21), V.S[2]; B 4(PC); \
	VEOR V.B16, V.B16, V.B16; TBZ $0, R20, 2(PC); FMOVS (R21), F

#define STORE_TAIL(F, V) \
	TBZ $2, R20, 3(PC); FMOVQ F, (R21); B 9(PC); \
	TBZ $1, R20, 6(PC); FMOVD F, (R21); TBZ $0, R20, 6(PC); ADD $8, R21; VST1 V.S[2], (R21); B 3(PC); \
	TBZ $0, R20, 2(PC); FMOVS F, (R21)
`

// moveTail calls one of those macros.
func (m *arm) moveTail(macro, address, register string) {
	m.write("MOVD", "$"+m.operand(address), armPointer)
	m.write(fmt.Sprintf("%s(%s, %s)", macro, asFloat(register), register))
}
