package main

import "slices"

// block is the register allocation of one compile.
type block struct {
	*compiler
	inputs binding
	where  map[*expr]string
	uses   map[*expr]int
	busy   map[string]bool
}

func (b *block) take(pool []string) string {
	i := slices.IndexFunc(pool, func(r string) bool { return !b.busy[r] })
	if i < 0 {
		panic("a formula ran out of " + b.name + " registers")
	}
	b.busy[pool[i]] = true
	b.peak = max(b.peak, slices.Index(b.free, pool[i])+1)
	return pool[i]
}

// register returns where a value is, and loads it first if need be.
func (b *block) register(e *expr) string {
	switch {
	case b.where[e] != "":
	case b.inputs.held[e] != "":
		return b.inputs.held[e]
	case e.address == nil:
		b.where[e] = b.take(b.free)
		b.inputs.load[e](b.where[e])
	case b.hoisted[e.address(b.assembler)] != "":
		return b.hoisted[e.address(b.assembler)]
	default:
		b.where[e] = b.take(b.free)
		b.op("VBROADCASTSS", e.address(b.assembler), b.where[e])
	}
	return b.where[e]
}

func (b *block) perform(e *expr) {
	var args, scratch []string
	for _, arg := range e.args {
		args = append(args, b.register(arg))
	}
	for range e.scratch {
		scratch = append(scratch, b.take(b.free))
	}
	inMask := func(e *expr) bool { return e.isMask && b.hasMasks }
	// The result takes over the register of an argument that dies here.
	dst, dying := "", e.args
	if b.isNEON() && e.accumulates {
		dying = slices.Clone(e.args)
		slices.Reverse(dying)
		if addend := dying[0]; b.uses[addend] > 1 || b.where[addend] == "" {
			dst = b.take(b.free)
		}
	}
	for _, arg := range dying {
		if b.uses[arg]--; b.uses[arg] > 0 || b.where[arg] == "" {
			continue
		}
		if dst == "" && !inMask(e) && !inMask(arg) {
			dst = b.where[arg]
		} else {
			delete(b.busy, b.where[arg])
		}
	}
	if inMask(e) {
		dst = b.take(b.masks)
	} else if dst == "" {
		dst = b.take(b.free)
	}
	b.where[e] = dst
	e.emit(b.assembler, dst, args, scratch)
	for _, register := range scratch {
		delete(b.busy, register)
	}
}
