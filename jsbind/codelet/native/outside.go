package native

import (
	"github.com/dop251/goja"

	"frepl/jsbind/codelet/closure"
	"frepl/jsbind/codelet/realm"
	"frepl/jsbind/codelet/wasm"
)

// A sort is what compiled code needs to know of a value's type.
type sort uint8

const (
	unknown sort = iota // such as a tensor or a BigInt
	aNumber
	aBoolean
	anArray
	aString
	aFunction
	aBuiltin
	anObject
	isUndefined
	isNull
)

// A description is what the code has been compiled for. Any value that has it will do.
type description struct {
	form
	text   string          // of a string, or the name of a builtin
	source *closure.Source // of a function
}

// An outside is a value that a vertex reads from beyond itself: its params, a captured variable, or a property of
// those. As a value of the builder, it is an object, or else something that cannot be used.
type outside struct {
	description
	group    *[]*outside // that it is read with, in which the first is the root
	parent   int         // its index there
	index    int
	name     string
	captured bool // by the parent, a function. Otherwise it is the parent's property
	path     string

	// Only while the code is compiled:
	found    found
	value    value
	children map[string]*outside
}

// found is a value from outside, opened as far as it is needed.
type found struct {
	description
	js       goja.Value
	function *closure.Function
	table    *table
}

func (b *builder) root(group *[]*outside, name string, js goja.Value) value {
	return b.addOutside(&outside{group: group, path: name}, js)
}

// fromOutside is a property of an object, or a variable that a function has captured.
func (b *builder) fromOutside(parent *outside, name string, captured bool) value {
	if known := parent.children[name]; known != nil {
		return known.value
	}
	o := &outside{group: parent.group, parent: parent.index, name: name, captured: captured}
	o.path = parent.path + "." + name
	parent.children[name] = o
	return b.addOutside(o, b.follow(o, parent.found))
}

func (b *builder) addOutside(o *outside, js goja.Value) value {
	o.index, o.children = len(*o.group), map[string]*outside{}
	*o.group = append(*o.group, o)
	o.found = b.examine(js)
	o.description = o.found.description

	// Once a number has been a fraction, it is taken for one, so that the versions do not multiply.
	at := point{name: o.path}
	o.level = max(o.level, b.hint(at).level)
	b.hints[at] = form{level: o.level}

	switch o.sort {
	case aNumber, aBoolean:
		o.value = b.loadOutsideNumber(o)
	case anArray:
		o.array = o.found.table.typeAt(o.level)
		address := b.loadOutsideCell(o, wasm.I64Load32U, 0, integer)
		length := b.loadOutsideCell(o, wasm.I64Load32U, rowBytes/2, integer)
		address.high, length.high = maxMemory, maxSmall
		o.value = array{o.array, address, length}
	case aString:
		o.value = literal(o.text)
	case aBuiltin:
		o.value = builtin(o.text)
	case aFunction:
		code := b.codeOf(o.source)
		o.value = &function{Function: code.function, code: code, captured: o}
	case isUndefined, isNull:
		o.value = nothing{null: o.sort == isNull}
	default:
		o.value = o
	}
	return o.value
}

func (b *builder) loadOutsideNumber(o *outside) number {
	switch {
	case o.sort == aBoolean:
		return b.loadOutsideCell(o, wasm.I32Load, 0, boolean)
	case o.level == anyNumber:
		return b.loadOutsideCell(o, wasm.F64Load, 0, float)
	}
	n := b.loadOutsideCell(o, wasm.I64Load, 0, integer)
	n.low, n.high = o.level.bounds()
	n.wide = o.level == wideInteger
	return n
}

// loadOutsideCell loads from the cell that each outside has in the image of its group.
func (b *builder) loadOutsideCell(o *outside, load wasm.Op, offset int, k kind) number {
	n := number{kind: k, local: b.newLocal(k.wasmType())}
	if o.group == &b.program.own {
		b.start.Get(b.ownCells.local)
		b.start.Op(wasm.I32WrapI64)
	} else {
		b.start.Const(wasm.I32, float64(sharedStart(len(b.fields))))
	}
	b.start.Access(load, o.index*cellBytes+offset)
	b.start.Set(n.local)
	return n
}

// follow reads an outside's present value. It gives nil if there is none, or if a getter throws.
func (c *Compiler) follow(o *outside, parent found) (js goja.Value) {
	switch {
	case o.captured:
		return parent.function.Captured(o.name)
	case parent.js == c.definition.Literal && o.name == "compute":
		return c.definition.Compute
	}
	_ = c.realm.VM.Try(func() {
		js = parent.js.(*goja.Object).Get(o.name)
		if js == nil {
			js = goja.Undefined()
		}
	})
	return js
}

func (c *Compiler) examine(js goja.Value) found {
	f := found{js: js}
	object, isObject := js.(*goja.Object)
	switch {
	case js == nil:
	case isObject:
		c.examineObject(object, &f)
	case goja.IsNumber(js):
		f.sort, f.level = aNumber, likelyLevel(constant(js.ToFloat()))
	case goja.IsString(js):
		f.sort, f.text = aString, js.String()
	case goja.IsUndefined(js):
		f.sort = isUndefined
	case goja.IsNull(js):
		f.sort = isNull
	case js.StrictEquals(c.realm.VM.ToValue(js.ToBoolean())):
		f.sort = aBoolean
	}
	return f
}

func (c *Compiler) examineObject(object *goja.Object, f *found) {
	f.text = c.realm.NameOf(object)
	if f.text != "" {
		f.sort = aBuiltin
	} else if realm.IsOrdinary(object) {
		f.sort = anObject
	} else if f.function = c.realm.Closures.Open(object); f.function != nil {
		f.sort, f.source = aFunction, f.function.Source
	} else if f.table = c.readTable(object); f.table != nil {
		f.sort, f.level = anArray, f.table.level
	} else if object.ClassName() == "Array" {
		f.sort = anObject
	}
}

// read makes the image of a group's present values. It gives nil if they are not what the code was compiled for.
func (c *Compiler) read(group []*outside, root goja.Value, start int) *image {
	m := &image{start: start, end: start}
	values := make([]found, len(group))
	for i, o := range group {
		js := root
		if i > 0 {
			js = c.follow(o, values[o.parent])
		}
		f := c.examine(js)
		if f.level > o.level {
			return nil
		}
		f.level = o.level
		if f.sort == anArray {
			f.array = f.table.typeAt(o.level)
		}
		if f.description != o.description {
			return nil
		}
		values[i] = f
		m.add(f)
	}
	return m
}
