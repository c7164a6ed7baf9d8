package main

import (
	"fmt"
	"strings"
)

const codesType, floatsType = "[]uint16", "[]float32"

// onHalves is an element-wise routine whose arrays may be float16 codes. Only AVX-512 could mask a vector of those.
// So it needs at least one whole vector, and its last one overlaps the one before.
type onHalves struct {
	name   string
	params []param // the result, and then the operands, of which the last may be a scalar
	// formula must stay within float16's range if the result is codes.
	formula halfFormula
	// toldAhead adds a last argument: how many codes ahead to fetch.
	toldAhead bool
}

type halfFormula func(operands []*expr) *expr

func saturated(f halfFormula) halfFormula {
	return func(operands []*expr) *expr { return saturateHalf(f(operands)) }
}

func halfRoutines() []routine {
	fromCodes := func(more ...param) []param { return append(params(codesType, "dst", "a"), more...) }
	same := func(x []*expr) *expr { return x[0] }
	list := []onHalves{
		{name: "decodeHalves", params: []param{{"dst", floatsType}, {"src", codesType}}, formula: same, toldAhead: true},
		{name: "encodeHalves", params: []param{{"dst", codesType}, {"src", floatsType}}, formula: saturated(same)},
		{name: "expHalves", params: fromCodes(), formula: func(x []*expr) *expr { return expOfHalf(x[0]) }},
		{
			name: "multiplyAddHalves", params: fromCodes(params(floatsType, "scale", "shift")...),
			formula: saturated(func(x []*expr) *expr { return fma(x[1], x[0], x[2]) }),
		},
	}
	halfDifference := func(a, b *expr) *expr { return mul(sub(a, b), num(0.5)) }
	for _, op := range []struct {
		name string
		f    func(a, b *expr) *expr
	}{{"add", add}, {"sub", sub}, {"mul", mul}, {"centre", halfDifference}} {
		formula := saturated(func(x []*expr) *expr { return op.f(x[0], x[1]) })
		for _, b := range []param{{"Halves", codesType}, {"HalvesFloats", floatsType}, {"HalvesScalar", "float32"}} {
			list = append(list, onHalves{name: op.name + b.name, params: fromCodes(param{"b", b.goType}), formula: formula})
		}
	}
	var routines []routine
	for _, h := range list {
		r := routine{name: h.name, params: h.params, assemble: h.assemble, twin: h.twin()}
		if h.toldAhead {
			r.params = append(r.params, param{"ahead", "int"})
		}
		routines = append(routines, r)
	}
	return routines
}

// expOfHalf rounds to the same float16 as finiteExp does, with fewer cases to tell apart.
// The last term restores an infinity, and is too small to change anything else.
func expOfHalf(x *expr) *expr {
	const roundsToZero, roundsToLargest = -20, 11.09
	x = atLeast(num(roundsToZero), x)
	return fma(x, num(smallestNormal), expInRange(atMost(num(roundsToLargest), x)))
}

// saturateHalf brings a finite x within float16's range. The last term restores an infinity. For a finite x it is
// at most 4, which 65504 does not feel.
func saturateHalf(x *expr) *expr {
	return fma(x, num(smallestNormal), within(largestHalf, x))
}

// within clamps x to ±bound. What it makes of NaN differs between processors, but the last term above restores that too.
func within(bound float32, x *expr) *expr {
	const smallerMagnitude = "$2" // with the sign of x
	emit := func(a *assembler, dst string, args, scratch []string) {
		if a.hasMasks {
			a.op("VRANGEPS", smallerMagnitude, args[1], args[0], dst)
			return
		}
		a.op("VMINPS", args[1], args[0], scratch[0])
		a.op("VMAXPS", args[2], scratch[0], dst)
	}
	goText := "choose(%[1]s > %[2]s, %[2]s, choose(%[1]s < %[3]s, %[3]s, %[1]s))"
	e := &expr{args: []*expr{x, num(bound), num(-bound)}, goText: goText, scratch: 1, emit: emit}
	return e.orOnNEON(clamp(-bound, bound, x))
}

// halvesAhead is how many bytes ahead a routine fetches codes. It gets a piece at a time, with other work between,
// and the processor does not fetch the next piece by itself.
const halvesAhead = 4 << 10

// prefetchHalves fetches what lies that far beyond so many bytes at a pointer.
func (a *assembler) prefetchHalves(pointer string, bytes int) {
	for line := 0; line < bytes; line += 64 {
		a.op("PREFETCHT1", fmt.Sprintf("%d(%s)", halvesAhead+line, pointer))
	}
}

func (p param) isArray() bool { return strings.HasPrefix(p.goType, "[]") }

func (p param) elementBytes() int {
	if p.goType == codesType {
		return 2
	}
	return 4
}

func (h onHalves) pointer(i int) string { return []string{"DI", "SI", "DX", "BX"}[i] }

// place gives the address of a vector in the i'th array.
type place func(i int) string

// inGroup is the place of one vector of the group that the pointers are at.
func (h onHalves) inGroup(a *assembler, vector int) place {
	return func(i int) string {
		return fmt.Sprintf("%d(%s)", vector*a.lanes*h.params[i].elementBytes(), h.pointer(i))
	}
}

// atEnd is the place of the last vector, given the register that counts the elements beyond the pointers.
func (h onHalves) atEnd(a *assembler, left string) place {
	return func(i int) string {
		size := h.params[i].elementBytes()
		return fmt.Sprintf("%d(%s)(%s*%d)", -a.lanes*size, h.pointer(i), left, size)
	}
}

func (h onHalves) twin() string {
	var operands []*expr
	for _, p := range h.params[1:] {
		element := map[string]string{codesType: "fromHalf(%s[i])", floatsType: "%s[i]", "float32": "%s"}[p.goType]
		operands = append(operands, input(fmt.Sprintf(element, p.name)))
	}
	result := h.formula(operands)
	if h.params[0].goType == codesType {
		result = instruction("VCVTPS2PH", "$0", "toHalf(%s)", result)
	}
	return fmt.Sprintf("for i := range dst {\n%s}\n", goStatements([]string{"dst[i]"}, []*expr{result}))
}

// result is the formula for one vector, with its operands bound.
func (h onHalves) result(c *compiler, inputs binding, at place) []*expr {
	var operands []*expr
	for i, p := range h.params[1:] {
		if !p.isArray() {
			operands = append(operands, scalar(p.name))
			continue
		}
		x := input(p.name)
		load := map[string]string{codesType: "VCVTPH2PS", floatsType: "VMOVUPS"}[p.goType]
		inputs.load[x] = func(register string) { c.op(load, at(i+1), register) }
		operands = append(operands, x)
	}
	return []*expr{h.formula(operands)}
}

func (h onHalves) store(a *assembler, register string, at place) {
	if h.params[0].goType == codesType {
		a.op("VCVTPS2PH", "$0", register, at(0))
	} else {
		a.store(register, at(0), false)
	}
}

// step computes a group of vectors, and moves the pointers on.
func (h onHalves) step(c *compiler, vectors int) {
	inputs, copies := newBinding(), make([][]*expr, vectors)
	for v := range copies {
		copies[v] = h.result(c, inputs, h.inGroup(c.assembler, v))
	}
	for v, results := range c.compile(inputs, copies...) {
		h.store(c.assembler, results[0], h.inGroup(c.assembler, v))
	}
	for i, p := range h.params {
		bytes := vectors * c.lanes * p.elementBytes()
		if p.goType == codesType {
			h.prefetch(c.assembler, h.pointer(i), bytes)
		}
		if p.isArray() {
			c.op("ADDQ", imm(bytes), h.pointer(i))
		}
	}
}

const codesAhead = "R8"

func (h onHalves) prefetch(a *assembler, pointer string, bytes int) {
	if !h.toldAhead {
		a.prefetchHalves(pointer, bytes)
		return
	}
	for line := 0; line < bytes; line += 64 {
		a.op("PREFETCHT1", fmt.Sprintf("%d(%s)(%s*2)", line, pointer, codesAhead))
	}
}

func (h onHalves) assemble(a *assembler) {
	const left = "CX"
	for i, p := range h.params {
		if p.isArray() {
			a.op("MOVQ", a.arg(p.name+"_base"), h.pointer(i))
		}
	}
	if h.toldAhead {
		a.op("MOVQ", a.arg("ahead"), codesAhead)
	}
	a.op("MOVQ", a.arg("dst_len"), left)
	c, last, atEnd := newCompiler(a, a.spare(1)), a.vector(0), h.atEnd(a, left)
	group := 4
	for group > 1 && !c.fits(func(trial *compiler) { h.step(trial, group) }) {
		group /= 2
	}
	inputs := newBinding()
	lastResult := h.result(c, inputs, atEnd)
	c.hoist(lastResult, func(trial *compiler) { h.step(trial, group) })
	// The last vector is computed first, since the result may overwrite an operand.
	c.move(c.compile(inputs, lastResult)[0][0], last)
	a.whileAtLeast("group", left, group*a.lanes, func() { h.step(c, group) })
	a.whileAtLeast("single", left, a.lanes, func() { h.step(c, 1) })
	h.store(a, last, atEnd)
	a.ret()
}
