package main

import (
	"fmt"
	"slices"
	"strings"
)

// isa describes an instruction set. The routines' templates take their vector width from it.
type isa struct {
	name      string
	arch      string // as Go names it
	prefix    string // of a vector register's name
	lanes     int
	registers int
	hasMasks  bool // the K registers
}

func instructionSets() []isa {
	return []isa{
		{name: "AVX2", arch: "amd64", prefix: "Y", lanes: 8, registers: 16},
		{name: "AVX512", arch: "amd64", prefix: "Z", lanes: 16, registers: 32, hasMasks: true},
		{name: "NEON", arch: "arm64", prefix: "V", lanes: 4, registers: 32},
	}
}

func (s isa) isNEON() bool { return s.arch == "arm64" }

func (s isa) bytes() int { return 4 * s.lanes }

func (s isa) vector(i int) string { return fmt.Sprint(s.prefix, i) }

// vectors names the registers first..first+count.
func (s isa) vectors(first, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = s.vector(first + i)
	}
	return names
}

// tailMask is the register that selects the lanes of a partial vector.
func (s isa) tailMask() string {
	if s.hasMasks {
		return "K7"
	}
	return s.vector(s.registers - 1)
}

// spare lists the vector registers from first up, less the tail mask and those that NEON's spellings use.
func (s isa) spare(first int) []string {
	return slices.DeleteFunc(s.vectors(first, s.registers-first), func(r string) bool {
		return r == s.tailMask() || r == armOperand || r == armScratch
	})
}

// assembler collects the text of one assembly file.
type assembler struct {
	isa
	text      strings.Builder
	constants []uint32
	offsets   map[string]int // of the current routine's arguments
	arm       arm            // only for NEON
}

func newAssembler(set isa) *assembler {
	a := &assembler{isa: set}
	a.arm.write = a.write
	return a
}

func assembleFile(set isa, routines []routine) string {
	a := newAssembler(set)
	a.text.WriteString(banner + "//go:build !purego\n\n#include \"textflag.h\"\n#include \"go_asm.h\"\n")
	if set.isNEON() {
		a.text.WriteString(armMacros)
	}
	for _, r := range routines {
		if !r.runsOn(set) {
			continue
		}
		fmt.Fprintf(&a.text, "\n// func %s%s%s\n", r.name, set.name, r.signature())
		fmt.Fprintf(&a.text, "TEXT ·%s%s(SB), NOSPLIT, $0-%d\n", r.name, set.name, a.layOut(r))
		if set.isNEON() {
			a.op("LEAQ", "constants<>(SB)", armConstants)
		}
		r.assemble(a)
	}
	a.table("constants", a.constants)
	if !set.hasMasks {
		a.table("tailMasks", slices.Concat(slices.Repeat([]uint32{^uint32(0)}, set.lanes), make([]uint32, set.lanes)))
		a.table("magnitude", slices.Repeat([]uint32{magnitudeBits}, set.lanes))
	}
	return a.text.String()
}

// layOut places the arguments on the stack, and returns their size.
func (a *assembler) layOut(r routine) int {
	a.offsets = map[string]int{}
	size := 0
	for _, p := range r.params {
		a.offsets[p.name] = size
		switch {
		case strings.HasPrefix(p.goType, "[]"):
			a.offsets[p.name+"_base"], a.offsets[p.name+"_len"] = size, size+8
			size += 24
		case p.goType == "float32": // always last, so no argument after it needs aligning
			size += 4
		default:
			size += 8
		}
	}
	if r.returns {
		size = (size + 7) &^ 7
		a.offsets["ret"] = size
		size += 8
	}
	return size
}

func (a *assembler) table(name string, words []uint32) {
	a.text.WriteString("\n")
	for i, word := range words {
		fmt.Fprintf(&a.text, "DATA %s<>+%d(SB)/4, $0x%08x\n", name, 4*i, word)
	}
	fmt.Fprintf(&a.text, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", name, 4*len(words))
}

// op writes an instruction, given by its name on x86. As always in Go, the destination comes last.
func (a *assembler) op(name string, operands ...string) {
	if a.isNEON() {
		a.arm.op(name, operands)
	} else {
		a.write(name, operands...)
	}
}

func (a *assembler) write(name string, operands ...string) {
	fmt.Fprintf(&a.text, "\t%s\n", strings.TrimSpace(name+" "+strings.Join(operands, ", ")))
}

func (a *assembler) label(name string) {
	a.arm.label()
	fmt.Fprintf(&a.text, "%s:\n", name)
}

func (a *assembler) ret() {
	a.op("VZEROUPPER")
	a.op("RET")
}

// jumpIf compares x with y and jumps on the condition, such as "LT".
func (a *assembler) jumpIf(x, condition, y, label string) {
	a.op("CMPQ", x, y)
	a.op("J"+condition, label)
}

// whileAtLeast repeats body, and takes step from the counter, until less than step is left.
func (a *assembler) whileAtLeast(name, counter string, step int, body func()) {
	a.jumpIf(counter, "LT", imm(step), name+"_end")
	a.label(name)
	body()
	a.op("SUBQ", imm(step), counter)
	a.jumpIf(counter, "GE", imm(step), name)
	a.label(name + "_end")
}

func (a *assembler) arg(name string) string {
	offset, ok := a.offsets[name]
	if !ok {
		panic("no argument " + name)
	}
	return fmt.Sprintf("%s+%d(FP)", name, offset)
}

// loadStride reads a count of elements as a count of bytes.
func (a *assembler) loadStride(from, register string) {
	a.op("MOVQ", from, register)
	a.op("SHLQ", "$2", register)
}

func (a *assembler) constant(word uint32) string {
	if a.isNEON() {
		if !slices.Contains(a.constants, word) {
			a.constants = append(a.constants, slices.Repeat([]uint32{word}, a.lanes)...)
		}
		return fmt.Sprintf("%d(%s)", 4*slices.Index(a.constants, word), armConstants)
	}
	if !slices.Contains(a.constants, word) {
		a.constants = append(a.constants, word)
	}
	return fmt.Sprintf("constants<>+%d(SB)", 4*slices.Index(a.constants, word))
}

// at addresses the i'th vector after a base register, plus an index register if one is given.
func (a *assembler) at(i int, base string, index ...string) string {
	address := fmt.Sprintf("%d(%s)", i*a.bytes(), base)
	for _, register := range index {
		address += "(" + register + "*1)"
	}
	return address
}

func imm(n int) string { return fmt.Sprint("$", n) }
