package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// operations lists what the results need, each operation after its arguments.
func operations(results []*expr) []*expr {
	var order []*expr
	var visit func(*expr)
	visit = func(e *expr) {
		if e.emit == nil || slices.Contains(order, e) {
			return
		}
		for _, arg := range e.args {
			visit(arg)
		}
		order = append(order, e)
	}
	for _, e := range results {
		visit(e)
	}
	return order
}

// forNEON rewrites formulas with NEON's shorter ways. It leaves the originals as they are.
func forNEON(results []*expr) []*expr {
	rewritten := map[*expr]*expr{}
	var rewriteAll func([]*expr) []*expr
	rewriteAll = func(list []*expr) (out []*expr) {
		for _, e := range list {
			for e.onNEON != nil {
				e = e.onNEON
			}
			if e.emit != nil && rewritten[e] == nil {
				clone := *e
				clone.args = rewriteAll(e.args)
				rewritten[e] = &clone
			}
			out = append(out, cmp.Or(rewritten[e], e))
		}
		return out
	}
	return rewriteAll(results)
}

// goStatements computes the results in Go and assigns them to the targets.
func goStatements(targets []string, results []*expr) string {
	var text strings.Builder
	order := operations(results)
	name := func(e *expr) string {
		if e.emit == nil {
			return e.goText
		}
		return fmt.Sprint("v", slices.Index(order, e))
	}
	for _, e := range order {
		var args []any
		for _, arg := range e.args {
			args = append(args, name(arg))
		}
		fmt.Fprintf(&text, "%s := %s\n", name(e), fmt.Sprintf(e.goText, args...))
	}
	for i, e := range results {
		fmt.Fprintf(&text, "%s = %s\n", targets[i], name(e))
	}
	return text.String()
}

// compiler turns formulas into vector instructions. There is no spilling: a formula that needs
// more registers than there are stops the generator.
type compiler struct {
	*assembler
	free    []string
	masks   []string
	hoisted map[string]string // registers that hold a scalar throughout, by its address
	peak    int               // the most vector registers that one formula took
}

func newCompiler(a *assembler, free []string) *compiler {
	return &compiler{assembler: a, free: free, masks: []string{"K1", "K2", "K3", "K4", "K5", "K6"}, hoisted: map[string]string{}}
}

// demand is how many vector registers body would take if there were no limit.
func (c *compiler) demand(body func(*compiler)) int {
	trial := newCompiler(newAssembler(c.isa), c.vectors(c.registers, 100))
	trial.offsets = c.offsets
	body(trial)
	return trial.peak
}

// fits reports whether there are enough vector and mask registers for body.
func (c *compiler) fits(body func(*compiler)) (enough bool) {
	defer func() { enough = recover() == nil && enough }()
	return c.demand(body) <= len(c.free)
}

// hoist loads the scalars of a formula ahead of its loop, into the registers that body leaves unused.
func (c *compiler) hoist(results []*expr, body func(*compiler)) {
	needed := c.demand(body)
	if c.isNEON() {
		results = forNEON(results)
	}
	leaves := slices.Clone(results)
	for _, e := range operations(results) {
		leaves = append(leaves, e.args...)
	}
	for _, e := range leaves {
		if e.address == nil || c.hoisted[e.address(c.assembler)] != "" || len(c.free) <= needed {
			continue
		}
		register := c.free[len(c.free)-1]
		c.free = c.free[:len(c.free)-1]
		c.hoisted[e.address(c.assembler)] = register
		c.op("VBROADCASTSS", e.address(c.assembler), register)
	}
}

// binding says where the inputs of a formula are.
type binding struct {
	held  map[*expr]string                // in registers that must keep their values
	spent map[*expr]string                // in registers that the formula may overwrite
	load  map[*expr]func(register string) // in memory
}

func newBinding() binding {
	return binding{map[*expr]string{}, map[*expr]string{}, map[*expr]func(string){}}
}

// compile emits independent copies of a formula, interleaved to hide each other's latency, and
// returns the registers of each copy's results. They are valid until the next compile.
func (c *compiler) compile(inputs binding, copies ...[]*expr) [][]string {
	b := &block{compiler: c, inputs: inputs, where: maps.Clone(inputs.spent), uses: map[*expr]int{}, busy: map[string]bool{}}
	orders := make([][]*expr, len(copies))
	if c.isNEON() {
		copies = slices.Clone(copies)
		for i := range copies {
			copies[i] = forNEON(copies[i])
		}
	}
	for i, results := range copies {
		orders[i] = operations(results)
		for _, e := range results {
			b.uses[e]++
		}
		for _, e := range orders[i] {
			for _, arg := range e.args {
				b.uses[arg]++
			}
		}
	}
	for step := range orders[0] {
		for _, order := range orders {
			b.perform(order[step])
		}
	}
	registers := make([][]string, len(copies))
	for i, results := range copies {
		for _, e := range results {
			registers[i] = append(registers[i], b.register(e))
		}
	}
	return registers
}

// update replaces the value in a register with combine(that value, the value in other).
func (c *compiler) update(register, other string, combine func(x, y *expr) *expr) {
	x, y, inputs := input("x"), input("y"), newBinding()
	inputs.spent[x], inputs.held[y] = register, other
	c.move(c.compile(inputs, []*expr{combine(x, y)})[0][0], register)
}

func (c *compiler) move(from, to string) {
	if from != to {
		c.op("VMOVAPS", from, to)
	}
}
