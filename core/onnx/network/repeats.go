package network

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"frepl/core/host"
	"frepl/core/onnx/format"
	"frepl/internal/fault"
)

// A function's arguments and results are copied, and take memory while it runs. For less than this, that costs more
// than storing the code again.
const (
	minRepeats = 3
	minWork    = 4 // ops that are not views
)

// Part is a stretch of ops, with the values that cross its edges.
type Part struct {
	Ops    []*Op
	Module string
	// Arguments are the values that it reads from outside itself, other than known ones. Results are read after it.
	Arguments, Results []*Value
	// Shared is set if other parts do just the same.
	Shared *Shared
}

// Shared stands for equal modules, whose code can be stored once.
type Shared struct {
	// Module is their path, with * for the numbers in which they differ: "encoder/layer.*".
	Module string
	Count  int
}

// Repeats cuts ops into parts, in an order in which they can run, and marks those that are repeats of each other.
// It looks for the outermost modules that repeat. Later lists the values that are read after all the ops.
func Repeats(ops []*Op, later []*Value) []*Part {
	readers := map[*Value][]*Op{}
	for _, op := range append(slices.Clone(ops), &Op{Inputs: later}) {
		for _, input := range op.Inputs {
			readers[input] = append(readers[input], op)
		}
	}
	parts, settled := []*Part{{Ops: ops}}, map[*Part]bool{}
	for len(settled) < len(parts) {
		var next []*Part
		equals := map[[sha256.Size]byte][]*Part{}
		for _, part := range parts {
			if settled[part] {
				next = append(next, part)
				continue
			}
			for _, child := range part.children() {
				if child.Module == part.Module || child.Work() < minWork {
					settled[child] = true
				} else {
					setup := child.takeSetup(readers)
					next, settled[setup] = append(next, setup), true
					signature := child.describe(readers)
					equals[signature] = append(equals[signature], child)
				}
				next = append(next, child)
			}
		}
		for _, group := range equals {
			if len(group) >= minRepeats {
				share(group, settled)
			}
		}
		parts = next
	}
	return slices.DeleteFunc(parts, func(part *Part) bool { return len(part.Ops) == 0 })
}

func share(group []*Part, settled map[*Part]bool) {
	shared := &Shared{Module: group[0].Module, Count: len(group)}
	for _, part := range group {
		shared.Module = commonPattern(shared.Module, part.Module)
		part.Shared, settled[part] = shared, true
	}
}

// commonPattern writes * for the numbers in which two paths of one depth differ, or else for the whole name.
func commonPattern(a, b string) string {
	names, others := strings.Split(a, "/"), strings.Split(b, "/")
	for i, name := range names {
		const number = "0123456789*"
		stem := strings.TrimRight(name, number)
		switch {
		case name == others[i]:
		case stem == strings.TrimRight(others[i], number):
			names[i] = stem + "*"
		default:
			names[i] = "*"
		}
	}
	return strings.Join(names, "/")
}

// children cuts a module's ops into the stretches of its sub-modules, and those between them.
func (p *Part) children() []*Part {
	var children []*Part
	for _, op := range p.Ops {
		module := op.Origin.Module
		start := min(len(p.Module)+1, len(module))
		if slash := strings.IndexByte(module[start:], '/'); slash >= 0 {
			module = module[:start+slash]
		}
		if len(children) == 0 || children[len(children)-1].Module != module {
			children = append(children, &Part{Module: module})
		}
		last := children[len(children)-1]
		last.Ops = append(last.Ops, op)
	}
	return children
}

// CallSite is the line of Python that called a repeated module: the innermost that all its ops were made under.
// In a file without such lines, the module's path stands for a node's name.
func (p *Part) CallSite() fault.Source {
	var common format.Trace
	for _, op := range p.Ops {
		if common == nil {
			common = op.Origin.Python
		} else if op.Origin.Python != nil {
			common = common.Common(op.Origin.Python)
		}
	}
	site := p.Ops[0].Origin.Source
	if len(common) > 0 {
		return common.Line()
	}
	if site.Node != "" {
		site.Node = p.Shared.Module
	}
	return site
}

// Work is the number of its ops that are not views.
func (p *Part) Work() int {
	count := 0
	for _, op := range p.Ops {
		if !op.IsView() {
			count++
		}
	}
	return count
}

func (p *Part) members() map[*Op]bool {
	inside := make(map[*Op]bool, len(p.Ops))
	for _, op := range p.Ops {
		inside[op] = true
	}
	return inside
}

// takeSetup takes out what the module works out for its successors too, such as a mask. An exporter puts that in the
// first module that needs it, which would then differ from the others.
func (p *Part) takeSetup(readers map[*Value][]*Op) *Part {
	inside, main := p.members(), map[*Op]bool{}
	for _, op := range p.Ops {
		main[op] = slices.Contains([]string{"matMul", "linear", "conv", "attention", "einsum", "lstm", "gru"},
			op.Name) ||
			slices.ContainsFunc(op.Inputs, func(input *Value) bool { return input != nil && main[input.maker] })
	}
	setup := map[*Op]bool{}
	for _, op := range slices.Backward(p.Ops) {
		readBy := readers[op.Outputs[0]]
		shared := slices.ContainsFunc(readBy, func(reader *Op) bool { return inside[reader] }) &&
			slices.ContainsFunc(readBy, func(reader *Op) bool { return !inside[reader] })
		setup[op] = setup[op] || shared && !main[op]
		if setup[op] {
			for _, input := range op.Inputs {
				if input != nil {
					setup[input.maker] = true
				}
			}
		}
	}
	taken := &Part{
		Module: p.Module, Ops: slices.DeleteFunc(slices.Clone(p.Ops), func(op *Op) bool { return !setup[op] }),
	}
	p.Ops = slices.DeleteFunc(p.Ops, func(op *Op) bool { return setup[op] })
	return taken
}

// describe finds the part's arguments and results, and returns a hash of all that its code depends on.
func (p *Part) describe(readers map[*Value][]*Op) (signature [sha256.Size]byte) {
	var text []byte
	inside, numbers := p.members(), map[*Value]int{}
	for _, op := range p.Ops {
		text = fmt.Appendf(text, "\n%s %q %v", op.Name, op.Origin.Module[len(p.Module):], op.Settings)
		for _, input := range op.Inputs {
			switch _, seen := numbers[input]; {
			case input == nil:
				text = append(text, " none"...)
			case input.Known != nil:
				text = fmt.Appendf(text, " %x", input.Digest())
			case seen:
				text = fmt.Appendf(text, " %d", numbers[input])
			default:
				numbers[input] = len(numbers)
				p.Arguments = append(p.Arguments, input)
				text = fmt.Appendf(text, " %s", input)
			}
		}
		for _, output := range op.Outputs {
			numbers[output] = len(numbers)
			leaves := slices.ContainsFunc(readers[output], func(reader *Op) bool { return !inside[reader] })
			if leaves {
				p.Results = append(p.Results, output)
			}
			text = fmt.Appendf(text, " -> %s %v", output, leaves)
		}
	}
	return sha256.Sum256(text)
}

// Digest is the same for known values with the same type, shape and elements.
func (v *Value) Digest() string {
	if v.digest == "" {
		a := v.Known.Compact()
		elements := sha256.Sum256(host.As[byte](a.Words))
		v.digest = fmt.Sprint(v, a.Shape, string(elements[:]))
	}
	return v.digest
}
