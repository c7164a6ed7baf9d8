package native

import (
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja/ast"

	"frepl/jsbind/codelet/wasm"
)

// enter notes the node that exits and refusals are blamed on, until the result is called.
func (b *builder) enter(node ast.Node) (leave func()) {
	b.nodes++
	if b.nodes > maxNodes {
		b.refuse("code that is too long once its calls are inlined")
	}
	outer, outerIn := b.node, b.nodeIn
	if !b.frame.inLibrary() {
		b.node, b.nodeIn = node, b.frame.code
	}
	return func() { b.node, b.nodeIn = outer, outerIn }
}

// newExit describes a way out from the present node.
func (b *builder) newExit(kind exitKind, reason string) *exit {
	e := &exit{kind: kind, reason: reason}
	if b.node != nil && b.nodeIn.source.File != nil {
		e.at = b.realm.Place(b.nodeIn.source.File, b.node.Idx0())
	}
	return e
}

// refuse gives up on the statement, which is outside the subset.
func (b *builder) refuse(reason string) { panic(b.newExit(exitInterpret, reason)) }

// unsupported is refuse, with the node's own text as the reason.
func (b *builder) unsupported() { b.refuse(b.quote()) }

func (b *builder) quote() string {
	const longest = 32
	if b.node == nil {
		return "its parameters"
	}
	quoted, _, cut := strings.Cut(b.nodeIn.source.TextOf(b.node), "\n")
	if utf8.RuneCountInString(quoted) > longest {
		quoted, cut = string([]rune(quoted)[:longest]), true
	}
	if cut {
		quoted += "…"
	}
	return "`" + quoted + "`"
}

// attempt compiles something. If that is refused, it leaves an exit to the interpreter instead.
func (b *builder) attempt(compile func()) (compiled bool) {
	mark, frame, targets, loops, uncounted := b.Mark(), b.frame, b.frame.targets, b.loops, b.uncounted
	defer func() {
		thrown := recover()
		if e, ok := thrown.(*exit); ok {
			b.Cut(mark)
			b.frame = frame
			frame.targets = targets
			b.loops = loops
			b.uncounted = uncounted
			b.refused = e
			b.leave(e)
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	compile()
	return true
}

// labelOf gives an exit a block of its own around the whole body. So its code comes after the body's, out of the way.
func (b *builder) labelOf(e *exit) wasm.Label {
	b.program.exits = append(b.program.exits, e)
	return wasm.Outer(len(b.program.exits) - 1)
}

func (b *builder) leave(e *exit) { b.Branch(b.labelOf(e)) }

// leaveIf takes an exit if the i32 on the stack is not zero.
func (b *builder) leaveIf(e *exit) { b.BranchIf(b.labelOf(e)) }

// addExits ends the body. It gives the code that opens the exits' blocks, which must come before it.
func (b *builder) addExits() *wasm.Code {
	opening := &wasm.Code{}
	for i, e := range b.program.exits {
		opening.Block()
		b.Op(wasm.Return)
		b.End()
		b.setCell(cellExit, wasm.I64Store, func() { b.Const(wasm.I64, float64(i+1)) })
		if e.kind == exitOutsideField {
			b.setCell(cellIndex, wasm.F64Store, func() { b.pushFloat(e.index) })
		}
	}
	return opening
}

// interpretIf is leaveIf for a rare case that only the interpreter has.
func (b *builder) interpretIf(what string) {
	b.leaveIf(b.newExit(exitInterpret, what+" in "+b.quote()))
}
