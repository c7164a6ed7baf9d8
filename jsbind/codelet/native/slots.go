package native

import (
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/jsbind/codelet/wasm"
)

// A level is a set of numbers. Each holds the one before.
type level uint8

const (
	smallInteger level = iota // from 0 to maxSmall
	wideInteger               // from -maxWide to maxWide
	anyNumber
)

func (l level) bounds() (low, high float64) {
	if l == smallInteger {
		return 0, maxSmall
	}
	return -maxWide, maxWide
}

// likelyLevel is the level to try for a number.
func likelyLevel(n number) level {
	switch {
	case n.kind == float || n.low > maxWide || n.high < -maxWide:
		return anyNumber
	case n.wide || n.high < 0 || n.low > maxSmall:
		return wideInteger
	}
	return smallInteger
}

// A form is the values that a slot can hold.
type form struct {
	sort  sort // aNumber, aBoolean or anArray, unless it is not known yet
	level level
	array arrayType
}

func formOf(v value) (form, bool) {
	switch v := v.(type) {
	case array:
		return form{sort: anArray, array: v.arrayType}, true
	case number:
		if v.kind == boolean {
			return form{sort: aBoolean}, true
		}
		return form{sort: aNumber, level: likelyLevel(v)}, true
	}
	return form{}, false
}

// and is the form that holds the values of both.
func (f form) and(other form) (both form, ok bool) {
	other.level = max(f.level, other.level)
	if f.sort == anArray && other.sort == anArray {
		other.array, ok = f.array.and(other.array)
		return other, ok
	}
	return other, f.sort == other.sort || f.sort == unknown
}

// A slot is a variable that changes, or a result that comes from one of several places.
type slot struct {
	point point
	loops []*loop // that were open when it was made

	form    form
	holds   value // a number or an array whose locals change, or else the only value that it is given
	isSet   *number
	readYet bool
}

// A binding is what a name or a property stands for: a value that cannot change, or else a slot.
type binding struct {
	value value
	slot  *slot
}

func (b *builder) point(node ast.Node, name string) point { return point{b.frame.path, node, name} }

func (b *builder) newSlot(node ast.Node, name string) *slot {
	return &slot{point: b.point(node, name), loops: slices.Clone(b.loops)}
}

// variable makes a binding that can be assigned to, if the value is of a sort that slots hold.
func (b *builder) variable(node ast.Node, name string, initial value) binding {
	s := b.newSlot(node, name)
	if _, storable := formOf(initial); storable {
		b.store(s, initial)
		return binding{slot: s}
	}
	if none, ok := initial.(nothing); !ok || none.null {
		return binding{value: initial}
	}
	b.push(truthValue(false))
	s.isSet = new(b.pop(boolean))
	if hint := b.hint(s.point); hint.sort != unknown {
		b.allocateSlot(s, hint)
	}
	return binding{slot: s}
}

func (b *builder) allocateSlot(s *slot, f form) {
	integerUpTo := func(low, high float64) number {
		return number{kind: integer, local: b.newLocal(wasm.I64), low: low, high: high, wide: low < 0}
	}
	s.form = f
	switch {
	case f.sort == anArray:
		s.holds = array{f.array, integerUpTo(0, maxMemory), integerUpTo(0, maxSmall)}
	case f.sort == aBoolean:
		s.holds = number{kind: boolean, local: b.newLocal(wasm.I32)}
	case f.level == anyNumber:
		s.holds = number{kind: float, local: b.newLocal(wasm.F64)}
	default:
		s.holds = integerUpTo(f.level.bounds())
	}
}

// storeResult is store for a result. If only one place gives it, it may be any value.
func (b *builder) storeResult(s *slot, v value) {
	_, storable := formOf(v)
	none, isNothing := v.(nothing)
	earlier, wasNothing := s.holds.(nothing)
	if !storable && (s.holds == nil || isNothing && wasNothing && none == earlier) {
		s.holds = v
		return
	}
	b.store(s, v)
}

func (b *builder) store(s *slot, v value) {
	wanted, storable := formOf(v)
	if !storable || s.holds != nil && s.form.sort == unknown {
		b.refuse("a change of type in " + b.quote())
	}
	first := s.holds == nil
	present := s.form
	if first {
		present = b.hint(s.point)
	}
	both, ok := present.and(wanted)
	if !ok && first { // the hint comes from a version of the codelet for other params
		both, ok = wanted, true
	}
	if !ok {
		b.refuse("a change of type in " + b.quote())
	}
	if both != s.form {
		b.learned = b.learned || (!first || s.readYet) && b.hints[s.point] != both
		b.hints[s.point] = both
		b.allocateSlot(s, both)
	}
	b.move(s, v)
	if s.isSet != nil {
		b.push(truthValue(true))
		b.Set(s.isSet.local)
	}
}

func (b *builder) move(s *slot, v value) {
	if from, ok := v.(array); ok {
		to := s.holds.(array)
		b.push(from.address)
		b.Set(to.address.local)
		b.push(from.length)
		b.Set(to.length.local)
		for _, l := range b.loops {
			l.keepsArrays = l.keepsArrays || !slices.Contains(s.loops, l)
		}
		return
	}
	from, to := v.(number), s.holds.(number)
	switch to.kind {
	case float:
		b.pushFloat(from)
	case integer:
		b.push(b.assume(from, to.low, to.high, s.point, s.form.level+1))
	default:
		b.push(from)
	}
	b.Set(to.local)
}

// load copies a slot, so that the result outlasts later stores.
func (b *builder) load(s *slot) value {
	s.readYet = true
	if s.holds == nil {
		b.refuse("an undefined " + b.quote())
	}
	if s.isSet != nil {
		b.push(b.not(*s.isSet))
		b.interpretIf("undefined")
	}
	copied := func(n number) number {
		b.push(n)
		n.local = b.pop(n.kind).local
		return n
	}
	switch held := s.holds.(type) {
	case number:
		return copied(held)
	case array:
		return array{held.arrayType, copied(held.address), copied(held.length)}
	}
	return s.holds
}

func (b *builder) valueOf(bound binding) value {
	if bound.slot != nil {
		return b.load(bound.slot)
	}
	return bound.value
}
