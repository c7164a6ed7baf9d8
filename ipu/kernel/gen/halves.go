package main

import (
	"fmt"
	"strings"
)

const codesType, floatsType = "[]uint16", "[]float32"

// onHalves is an element-wise routine whose arrays may be float16 codes. It takes whole vectors only, since only
// AVX-512 could mask a vector of them.
type onHalves struct {
	name    string
	params  []param // the result, and then the operands, of which the last may be a scalar
	formula func(operands []*expr) *expr
}

func halfRoutines() []routine {
	same := func(x []*expr) *expr { return x[0] }
	list := []onHalves{
		{"decodeHalves", []param{{"dst", floatsType}, {"src", codesType}}, same},
		{"encodeHalves", []param{{"dst", codesType}, {"src", floatsType}}, same},
	}
	for _, op := range []struct {
		name string
		f    func(a, b *expr) *expr
	}{{"add", add}, {"sub", sub}, {"mul", mul}} {
		formula := func(x []*expr) *expr { return op.f(x[0], x[1]) }
		for _, b := range []param{{"Halves", codesType}, {"HalvesFloats", floatsType}, {"HalvesScalar", "float32"}} {
			list = append(list, onHalves{op.name + b.name, append(params(codesType, "dst", "a"), param{"b", b.goType}), formula})
		}
	}
	var routines []routine
	for _, h := range list {
		routines = append(routines, routine{name: h.name, params: h.params, assemble: h.assemble, twin: h.twin()})
	}
	return routines
}

// saturateHalf brings a finite x within float16's range. The last term restores an infinity. For a finite x it is
// at most 4, which 65504 does not feel.
func saturateHalf(x *expr) *expr {
	return fma(x, num(smallestNormal), atLeast(num(-largestHalf), atMost(num(largestHalf), x)))
}

// halvesAhead is how many bytes ahead a conversion fetches codes. It gets a piece at a time, with other work between,
// and the processor does not fetch the next piece by itself.
const halvesAhead = 4 << 10

func (p param) isArray() bool { return strings.HasPrefix(p.goType, "[]") }

func (h onHalves) pointer(i int) string { return []string{"DI", "SI", "DX"}[i] }

// vectorBytes is the size of a vector's elements in the i'th array.
func (h onHalves) vectorBytes(a *assembler, i int) int {
	if h.params[i].goType == codesType {
		return a.bytes() / 2
	}
	return a.bytes()
}

func (h onHalves) address(a *assembler, i, vector int) string {
	return fmt.Sprintf("%d(%s)", vector*h.vectorBytes(a, i), h.pointer(i))
}

func (h onHalves) twin() string {
	var operands []*expr
	for _, p := range h.params[1:] {
		element := map[string]string{codesType: "fromHalf(%s[i])", floatsType: "%s[i]", "float32": "%s"}[p.goType]
		operands = append(operands, input(fmt.Sprintf(element, p.name)))
	}
	result := h.formula(operands)
	if h.params[0].goType == codesType {
		result = instruction("VCVTPS2PH", "$0", "toHalf(%s)", saturateHalf(result))
	}
	return fmt.Sprintf("for i := range dst {\n%s}\n", goStatements([]string{"dst[i]"}, []*expr{result}))
}

// result is the formula for one vector of a group, with its operands bound.
func (h onHalves) result(c *compiler, inputs binding, vector int) []*expr {
	var operands []*expr
	for i, p := range h.params[1:] {
		if !p.isArray() {
			operands = append(operands, scalar(p.name))
			continue
		}
		x, address := input(p.name), h.address(c.assembler, i+1, vector)
		load := map[string]string{codesType: "VCVTPH2PS", floatsType: "VMOVUPS"}[p.goType]
		inputs.load[x] = func(register string) { c.op(load, address, register) }
		operands = append(operands, x)
	}
	if h.params[0].goType == codesType {
		return []*expr{saturateHalf(h.formula(operands))}
	}
	return []*expr{h.formula(operands)}
}

// step computes a group of vectors, and moves the pointers on.
func (h onHalves) step(c *compiler, vectors int) {
	inputs, copies := newBinding(), make([][]*expr, vectors)
	for v := range copies {
		copies[v] = h.result(c, inputs, v)
	}
	for v, results := range c.compile(inputs, copies...) {
		if address := h.address(c.assembler, 0, v); h.params[0].goType == codesType {
			c.op("VCVTPS2PH", "$0", results[0], address)
		} else {
			c.store(results[0], address, false)
		}
	}
	onlyConverts := len(h.params) == 2
	for i, p := range h.params {
		bytes := vectors * h.vectorBytes(c.assembler, i)
		for line := 0; onlyConverts && p.goType == codesType && line < bytes; line += 64 {
			c.op("PREFETCHT1", fmt.Sprintf("%d(%s)", halvesAhead+line, h.pointer(i)))
		}
		if p.isArray() {
			c.op("ADDQ", imm(bytes), h.pointer(i))
		}
	}
}

func (h onHalves) assemble(a *assembler) {
	const left, group = "CX", 4
	for i, p := range h.params {
		if p.isArray() {
			a.op("MOVQ", a.arg(p.name+"_base"), h.pointer(i))
		}
	}
	a.op("MOVQ", a.arg("dst_len"), left)
	c := newCompiler(a, a.spare(0))
	c.hoist(h.result(c, newBinding(), 0), func(trial *compiler) { h.step(trial, group) })
	a.whileAtLeast("group", left, group*a.lanes, func() { h.step(c, group) })
	a.whileAtLeast("single", left, a.lanes, func() { h.step(c, 1) })
	a.ret()
}
