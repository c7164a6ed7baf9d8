package main

import (
	"fmt"
	"slices"
)

// fold is a routine that runs down the columns of a matrix, row after row:
//
//	dst[i] = from[i], then dst[i] = step(dst[i], src[row*stride+i], point[i], weight[row])
//
// Only a weighted fold takes point and weight.
type fold struct {
	name     string
	src      source
	weighted bool
	step     func(total, x, point, weight *expr) *expr
}

func foldRoutines() []routine {
	plain := func(name string, src source, combine func(x, y *expr) *expr) routine {
		return fold{name, src, false, func(total, x, _, _ *expr) *expr { return combine(total, x) }}.routine()
	}
	addSquare := func(total, x *expr) *expr { return add(total, mul(x, x)) }
	floats, halves := floatSource(), halfSource()
	return []routine{
		plain("sumRows", floats, add),
		plain("sumSquareRows", floats, addSquare),
		plain("maxRows", floats, maximum),
		plain("minRows", floats, minimum),
		plain("sumHalfRows", halves, add),
		plain("sumSquareHalfRows", halves, addSquare),
		plain("maxHalfRows", halves, maximum),
		plain("minHalfRows", halves, minimum),
		fold{"weighSigns", floats, true, func(total, x, point, weight *expr) *expr {
			return fma(weight, sign(sub(point, x)), total)
		}}.routine(),
		fold{"weighDifferences", floats, true, func(total, x, point, weight *expr) *expr {
			return fma(weight, sub(point, x), total)
		}}.routine(),
	}
}

func (f fold) formula() []*expr {
	return []*expr{f.step(input("dst[i]"), input(f.src.element("row*stride+i")), input("point[i]"), input("weight[row]"))}
}

func (f fold) routine() routine {
	arrays := append(params(floatsType, "dst", "from"), f.src.param)
	if f.weighted {
		arrays = append(arrays, params(floatsType, "point", "weight")...)
	}
	return routine{
		name:     f.name,
		params:   slices.Concat(arrays, params("int", "rows", "stride")),
		assemble: f.assemble,
		twin: fmt.Sprintf("copy(dst, from)\nfor row := range rows {\nfor i := range dst {\n%s}\n}\n",
			goStatements([]string{"dst[i]"}, f.formula())),
	}
}

func (f fold) assemble(a *assembler) {
	const (
		group                              = 4
		left, offset, stride               = "CX", "AX", "R8"
		top                                = "BX" // the present columns of the first row
		rowsLeft, row, weightAt, arrayBase = "R9", "SI", "DX", "DI"
	)
	totals, points, weight := a.vectors(0, group), a.vectors(group, group), a.vector(2*group)
	update := func(c *compiler, v int, partial bool) {
		total, x, point, w, inputs := input(""), input(""), input(""), input(""), newBinding()
		inputs.spent[total], inputs.held[point], inputs.held[w] = totals[v], points[v], weight
		inputs.load[x] = func(register string) { f.src.load(c.assembler, v, row, register, partial) }
		c.move(c.compile(inputs, []*expr{f.step(total, x, point, w)})[0][0], totals[v])
	}
	c := newCompiler(a, a.spare(2*group+1))
	c.hoist(f.formula(), func(trial *compiler) { update(trial, 0, false) })
	a.op("MOVQ", a.arg("dst_len"), left)
	f.src.loadStride(a, a.arg("stride"), stride)
	a.op("MOVQ", a.arg("src_base"), top)
	a.op("XORL", offset, offset)
	a.sweep(left, group, func(vectors int, partial bool) {
		loadAll := func(array string, registers []string) {
			a.op("MOVQ", a.arg(array+"_base"), arrayBase)
			for v := range vectors {
				a.load(a.at(v, arrayBase, offset), registers[v], partial)
			}
		}
		loadAll("from", totals)
		if f.weighted {
			loadAll("point", points)
			a.op("MOVQ", a.arg("weight_base"), weightAt)
		}
		a.op("MOVQ", top, row)
		a.op("MOVQ", a.arg("rows"), rowsLeft)
		a.whileAtLeast(fmt.Sprint("rows_", vectors, "_", partial), rowsLeft, 1, func() {
			if f.weighted {
				a.op("VBROADCASTSS", "("+weightAt+")", weight)
				a.op("ADDQ", "$4", weightAt)
			}
			for v := range vectors {
				update(c, v, partial)
			}
			a.op("ADDQ", stride, row)
		})
		a.op("MOVQ", a.arg("dst_base"), arrayBase)
		for v := range vectors {
			a.store(totals[v], a.at(v, arrayBase, offset), partial)
		}
		a.op("ADDQ", imm(vectors*a.bytes()), offset)
		f.src.advance(a, vectors, top)
	})
	a.ret()
}
