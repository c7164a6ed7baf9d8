package main

import (
	"fmt"
	"slices"
)

// elementwise is a routine that applies a formula at every index of its arrays.
type elementwise struct {
	name    string
	arrays  []string
	scalars []string
	// streams stores past the caches, which needs dst to start on a cache line.
	streams bool
	// aligns starts with a partial vector, up to a boundary in dst. It is for routines that are given single rows.
	aligns bool
	// formula takes an element of each array, and returns the new elements of the first arrays.
	formula func(in []*expr) []*expr
}

func unary(name string, f func(x *expr) *expr) routine {
	formula := func(in []*expr) []*expr { return []*expr{f(in[1])} }
	return elementwise{name: name, arrays: []string{"dst", "x"}, formula: formula}.routine()
}

func binary(name string, f func(a, b *expr) *expr) routine {
	formula := func(in []*expr) []*expr { return []*expr{f(in[1], in[2])} }
	return elementwise{name: name, arrays: []string{"dst", "a", "b"}, formula: formula}.routine()
}

func withScalar(name string, f func(a, b *expr) *expr) routine {
	formula := func(in []*expr) []*expr { return []*expr{f(in[1], scalar("b"))} }
	return elementwise{
		name: name, arrays: []string{"dst", "a"}, scalars: []string{"b"}, aligns: true, formula: formula,
	}.routine()
}

func streaming(name string, f func(a, b *expr) *expr) routine {
	formula := func(in []*expr) []*expr { return []*expr{f(in[1], in[2])} }
	return elementwise{name: name, arrays: []string{"dst", "a", "b"}, streams: true, formula: formula}.routine()
}

func ternary(name string, f func(a, b, c *expr) *expr) routine {
	formula := func(in []*expr) []*expr { return []*expr{f(in[1], in[2], in[3])} }
	return elementwise{name: name, arrays: []string{"dst", "a", "b", "c"}, formula: formula}.routine()
}

func (e elementwise) routine() routine {
	var elements []string
	for _, array := range e.arrays {
		elements = append(elements, array+"[i]")
	}
	return routine{
		name:     e.name,
		params:   slices.Concat(params("[]float32", e.arrays...), params("float32", e.scalars...)),
		assemble: e.assemble,
		twin:     fmt.Sprintf("for i := range %s {\n%s}\n", e.arrays[0], goStatements(elements, e.formula(e.inputs()))),
	}
}

func (e elementwise) inputs() []*expr {
	var in []*expr
	for _, array := range e.arrays {
		in = append(in, input(array+"[i]"))
	}
	return in
}

func (e elementwise) assemble(a *assembler) {
	const left, offset = "CX", "AX"
	pointers := []string{"DI", "SI", "DX", "BX"}
	for i, array := range e.arrays {
		a.op("MOVQ", a.arg(array+"_base"), pointers[i])
	}
	a.op("MOVQ", a.arg(e.arrays[0]+"_len"), left)
	a.op("XORL", offset, offset)
	step := func(c *compiler, vectors int, partial bool) {
		inputs := newBinding()
		copies := make([][]*expr, vectors)
		for v := range copies {
			in := e.inputs()
			for i, element := range in {
				inputs.load[element] = func(register string) { c.load(c.at(v, pointers[i], offset), register, partial) }
			}
			copies[v] = e.formula(in)
		}
		for v, results := range c.compile(inputs, copies...) {
			for i, register := range results {
				if e.streams && !partial {
					c.op("VMOVNTPS", register, c.at(v, pointers[i], offset))
				} else {
					c.store(register, c.at(v, pointers[i], offset), partial)
				}
			}
		}
		c.op("ADDQ", imm(vectors*c.bytes()), offset)
	}
	c := newCompiler(a, a.spare(0))
	// Long formulas need several copies in flight to hide their latency.
	group := a.tileVectors()
	for group > 1 && !c.fits(func(trial *compiler) { step(trial, group, false) }) {
		group /= 2
	}
	c.hoist(e.formula(e.inputs()), func(trial *compiler) { step(trial, group, false) })
	if e.aligns && !a.isNEON() {
		const head, worthAligning = "R8", 8
		a.jumpIf(left, "LT", imm(worthAligning*a.lanes), "aligned")
		a.op("XORL", head, head)
		a.op("SUBQ", pointers[0], head)
		a.op("SHRQ", "$2", head)
		a.op("ANDQ", imm(a.lanes-1), head)
		a.op("JEQ", "aligned")
		a.setTailMask(head)
		step(c, 1, true)
		a.op("SUBQ", head, left)
		a.loadStride(head, offset)
		a.label("aligned")
	}
	a.sweep(left, group, func(vectors int, partial bool) { step(c, vectors, partial) })
	a.ret()
}
