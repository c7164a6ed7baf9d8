package main

import (
	"fmt"
	"strings"
)

// Go's assembler lacks most of NEON's arithmetic, so it is written as words, each with Arm's spelling beside it.

// encoding is an instruction's word with all its registers zero, and the suffix of each register, result first.
type encoding struct {
	word     int
	suffixes string
}

const (
	threeOfFloats = ".4s .4s .4s"
	threeOfBytes  = ".16b .16b .16b"
	twoOfFloats   = ".4s .4s"
)

// encodings has names of two parts where Arm uses one name for several instructions.
var encodings = map[string]encoding{
	"fadd":      {0x4e20d400, threeOfFloats},
	"fsub":      {0x4ea0d400, threeOfFloats},
	"fmul":      {0x6e20dc00, threeOfFloats},
	"fdiv":      {0x6e20fc00, threeOfFloats},
	"fmax":      {0x4e20f400, threeOfFloats},
	"fmin":      {0x4ea0f400, threeOfFloats},
	"fmla":      {0x4e20cc00, threeOfFloats},
	"fmla.lane": {0x4f801000, ".4s .4s .s[0]"},
	"fcmeq":     {0x4e20e400, threeOfFloats},
	"fcmge":     {0x6e20e400, threeOfFloats},
	"fcmgt":     {0x6ea0e400, threeOfFloats},
	"add":       {0x4ea08400, threeOfFloats},
	"sub":       {0x6ea08400, threeOfFloats},
	"cmeq":      {0x6ea08c00, threeOfFloats},
	"smax":      {0x4ea06400, threeOfFloats},
	"smin":      {0x4ea06c00, threeOfFloats},
	"umax":      {0x6ea06400, threeOfFloats},
	"umin":      {0x6ea06c00, threeOfFloats},
	"zip1":      {0x4e803800, threeOfFloats},
	"zip2":      {0x4e807800, threeOfFloats},
	"zip1.2d":   {0x4ec03800, ".2d .2d .2d"},
	"zip2.2d":   {0x4ec07800, ".2d .2d .2d"},
	"and":       {0x4e201c00, threeOfBytes},
	"bic":       {0x4e601c00, threeOfBytes},
	"orr":       {0x4ea01c00, threeOfBytes},
	"eor":       {0x6e201c00, threeOfBytes},
	"bsl":       {0x6e601c00, threeOfBytes},
	"bit":       {0x6ea01c00, threeOfBytes},
	"bif":       {0x6ee01c00, threeOfBytes},
	"not":       {0x6e205800, ".16b .16b"},
	"fabs":      {0x4ea0f800, twoOfFloats},
	"fsqrt":     {0x6ea1f800, twoOfFloats},
	"scvtf":     {0x4e21d800, twoOfFloats},
	"fcvtns":    {0x4e21a800, twoOfFloats},
	"frintn":    {0x4e218800, twoOfFloats},
	"frintm":    {0x4e219800, twoOfFloats},
	"frintp":    {0x4ea18800, twoOfFloats},
	"frintz":    {0x4ea19800, twoOfFloats},
	"fcvtn":     {0x0e216800, ".4h .4s"},
	"fcvtl":     {0x0e217800, ".4s .4h"},
	"umaxv":     {0x6eb0a800, ".s .4s"},
}

// encode writes an instruction whose registers are in Arm's order: the result, then the sources.
func (m *arm) encode(name string, registers ...string) {
	word, suffixes := encodings[name].word, strings.Fields(encodings[name].suffixes)
	var operands []string
	for i, register := range registers {
		word |= number(register) << []int{0, 5, 16}[i]
		operands = append(operands, fmt.Sprint("v", number(register), suffixes[i]))
	}
	mnemonic, _, _ := strings.Cut(name, ".")
	m.word(word, mnemonic+" "+strings.Join(operands, ", "))
}

func (m *arm) word(word int, meaning string) {
	m.write(fmt.Sprintf("WORD $0x%08x // %s", word, strings.ToLower(meaning)))
}
