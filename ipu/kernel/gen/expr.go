package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	signBit       = 0x80000000
	magnitudeBits = 0x7fffffff
	quietNaN      = 0x7fc00000
)

// expr is a formula over float32 lanes. One formula gives both the vector code and the Go twin,
// operation for operation, which is why their bits agree.
type expr struct {
	args   []*expr
	goText string // a format with a verb for each argument
	emit   func(a *assembler, dst string, args, scratch []string)

	isMask  bool
	scratch int                       // registers that emit needs besides dst
	address func(a *assembler) string // of a scalar that all lanes share

	nonzero     bool  // it is a constant number other than 0
	accumulates bool  // NEON can only write the result over the last argument
	onNEON      *expr // the same value in fewer of NEON's instructions, if there is such a way
}

// input is a value that the surrounding routine supplies.
func input(goText string) *expr { return &expr{goText: goText} }

// scalar is a float32 argument of the routine.
func scalar(name string) *expr {
	return &expr{goText: name, address: func(a *assembler) string { return a.arg(name) }}
}

func bits(word uint32) *expr {
	return &expr{
		goText:  fmt.Sprintf("fromBits(%#x)", word),
		address: func(a *assembler) string { return a.constant(word) },
	}
}

func num(value float32) *expr {
	e := bits(math.Float32bits(value))
	e.nonzero = value != 0
	if !math.IsInf(float64(value), 0) {
		e.goText = fmt.Sprintf("float32(%v)", value)
	}
	return e
}

func infinity() *expr { return num(float32(math.Inf(1))) }

// instruction is an operation that AVX2 and AVX-512 spell alike, with any immediate first.
func instruction(name, immediate, goText string, args ...*expr) *expr {
	return &expr{args: args, goText: goText, emit: func(a *assembler, dst string, args, _ []string) {
		operands := slices.Clone(args)
		slices.Reverse(operands)
		a.op(name, slices.Concat(strings.Fields(immediate), operands, []string{dst})...)
	}}
}

func add(x, y *expr) *expr { return instruction("VADDPS", "", "%s + %s", x, y) }
func sub(x, y *expr) *expr { return instruction("VSUBPS", "", "%s - %s", x, y) }
func div(x, y *expr) *expr { return instruction("VDIVPS", "", "%s / %s", x, y) }

// mul's conversion stops Go from fusing it with a later addition.
func mul(x, y *expr) *expr { return instruction("VMULPS", "", "float32(%s * %s)", x, y) }
func sqrt(x *expr) *expr   { return instruction("VSQRTPS", "", "float32(math.Sqrt(float64(%s)))", x) }

// atLeast and atMost clamp x, and keep it if it is NaN.
func atLeast(bound, x *expr) *expr {
	e := instruction("VMAXPS", "", "choose(%[1]s > %[2]s, %[1]s, %[2]s)", bound, x)
	if bound.nonzero {
		e.onNEON = neonMax(bound, x)
	}
	return e
}

func atMost(bound, x *expr) *expr {
	e := instruction("VMINPS", "", "choose(%[1]s < %[2]s, %[1]s, %[2]s)", bound, x)
	if bound.nonzero {
		e.onNEON = neonMin(bound, x)
	}
	return e
}

// neonMax and neonMin are NaN if either operand is, and put 0 above -0. x86 has nothing like them.
func neonMax(x, y *expr) *expr { return instruction("VFMAX", "", "", x, y) }
func neonMin(x, y *expr) *expr { return instruction("VFMIN", "", "", x, y) }

func (e *expr) orOnNEON(same *expr) *expr {
	e.onNEON = same
	return e
}

func onBits(name, operator string, x, y *expr) *expr {
	return instruction(name, "", "fromBits(toBits(%s) "+operator+" toBits(%s))", x, y)
}

func and(x, y *expr) *expr    { return onBits("VANDPS", "&", x, y) }
func or(x, y *expr) *expr     { return onBits("VORPS", "|", x, y) }
func xor(x, y *expr) *expr    { return onBits("VXORPS", "^", x, y) }
func intAdd(x, y *expr) *expr { return onBits("VPADDD", "+", x, y) }
func intSub(x, y *expr) *expr { return onBits("VPSUBD", "-", x, y) }
func abs(x *expr) *expr       { return and(x, bits(magnitudeBits)) }
func neg(x *expr) *expr       { return xor(x, bits(signBit)) }

// withSignOf gives a magnitude the sign of x.
func withSignOf(x, magnitude *expr) *expr { return or(magnitude, and(x, bits(signBit))) }

func intToFloat(x *expr) *expr { return instruction("VCVTDQ2PS", "", "float32(int32(toBits(%s)))", x) }

func fma(x, y, z *expr) *expr {
	emit := func(a *assembler, dst string, args, _ []string) {
		switch dst {
		case args[0]:
			a.op("VFMADD213PS", args[2], args[1], dst)
		case args[1]:
			a.op("VFMADD213PS", args[2], args[0], dst)
		case args[2]:
			a.op("VFMADD231PS", args[1], args[0], dst)
		default:
			a.op("VMOVAPS", args[2], dst)
			a.op("VFMADD231PS", args[1], args[0], dst)
		}
	}
	return &expr{args: []*expr{x, y, z}, goText: "fma(%s, %s, %s)", emit: emit, accumulates: true}
}

func mask(e *expr) *expr {
	e.isMask = true
	return e
}

func less(x, y *expr) *expr      { return mask(instruction("VCMPPS", "$0x11", "%s < %s", x, y)) }
func lessEqual(x, y *expr) *expr { return mask(instruction("VCMPPS", "$0x12", "%s <= %s", x, y)) }
func equal(x, y *expr) *expr     { return mask(instruction("VCMPPS", "$0x00", "%s == %s", x, y)) }
func sameBits(x, y *expr) *expr {
	return mask(instruction("VPCMPEQD", "", "toBits(%s) == toBits(%s)", x, y))
}

func eitherNaN(x, y *expr) *expr {
	return mask(instruction("VCMPPS", "$0x03", "eitherNaN(%s, %s)", x, y))
}

func choose(condition, yes, no *expr) *expr {
	return &expr{args: []*expr{condition, yes, no}, goText: "choose(%s, %s, %s)", emit: func(a *assembler, dst string, args, _ []string) {
		a.blend(args[0], args[1], args[2], dst)
	}}
}

func roundToInteger(mode, goName string, x *expr) *expr {
	return &expr{args: []*expr{x}, goText: "float32(math." + goName + "(float64(%s)))", emit: func(a *assembler, dst string, args, _ []string) {
		if a.hasMasks {
			a.op("VRNDSCALEPS", mode, args[0], dst)
		} else {
			a.op("VROUNDPS", mode, args[0], dst)
		}
	}}
}

// throughHalf converts to IEEE float16 and back.
func throughHalf(x *expr) *expr {
	return &expr{args: []*expr{x}, goText: "throughHalf(%s)", emit: func(a *assembler, dst string, args, _ []string) {
		half := map[string]string{"Y": "X", "Z": "Y", "V": "V"}[a.prefix] + dst[1:]
		a.op("VCVTPS2PH", "$0", args[0], half)
		a.op("VCVTPH2PS", half, dst)
	}}
}

// timesPowerOfTwo is x·2ⁿ rounded once, for x near 1 or zero and a whole n within ±200.
func timesPowerOfTwo(x, n *expr) *expr {
	return &expr{args: []*expr{x, n}, goText: "timesPowerOfTwo(%s, %s)", scratch: 2, emit: func(a *assembler, dst string, args, scratch []string) {
		if a.hasMasks {
			a.op("VSCALEFPS", args[1], args[0], dst)
			return
		}
		// 2ⁿ may be out of range, so it is applied in halves. The first product is exact.
		first, second := scratch[0], scratch[1]
		a.op("VCVTPS2DQ", args[1], second)
		a.op("VPBROADCASTD", a.constant(2*127), first)
		a.op("VPADDD", first, second, second)
		a.op("VPSRAD", "$1", second, first)
		a.op("VPSUBD", first, second, second)
		a.op("VPSLLD", "$23", first, first)
		a.op("VPSLLD", "$23", second, second)
		a.op("VMULPS", first, args[0], dst)
		a.op("VMULPS", second, dst, dst)
	}}
}

// polynomial evaluates by Horner's rule; the constant term comes first.
func polynomial(x *expr, coefficients ...float32) *expr {
	if len(coefficients) == 1 {
		return num(coefficients[0])
	}
	return fma(polynomial(x, coefficients[1:]...), x, num(coefficients[0]))
}
