package jsbind

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"frepl/internal/fault"
	"frepl/jsbind/inspect"
)

// kind is a set of the sorts of JavaScript value that converters tell apart.
type kind uint16

const (
	kindAbsent kind = 1 << iota // undefined or null
	kindNumber
	kindBoolean
	kindString
	kindSymbol
	kindFunction
	kindArray
	kindTypedArray
	kindHostArray
	kindInstance // of any other class
	kindIterable // and none of the above
	kindObject

	anyKind kind = 1<<iota - 1
)

func kindOf(v goja.Value) kind {
	o, isObject := v.(*goja.Object)
	switch {
	case isObject:
	case isAbsent(v):
		return kindAbsent
	case goja.IsNumber(v) || goja.IsBigInt(v):
		return kindNumber
	case goja.IsString(v):
		return kindString
	case v.ExportType().Kind() == reflect.Bool:
		return kindBoolean
	default:
		return kindSymbol
	}
	if own := instanceOf(o); own != nil {
		if own.class == own.r.hostArray {
			return kindHostArray
		}
		return kindInstance
	}
	switch goType := o.ExportType(); {
	case o.ClassName() == "Array":
		return kindArray
	case goType != nil && goType.Kind() == reflect.Slice && goType.Elem().Kind() <= reflect.Float64:
		return kindTypedArray
	case o.ClassName() == "Function" || goType != nil && goType.Kind() == reflect.Func:
		return kindFunction
	case !isAbsent(o.GetSymbol(goja.SymIterator)):
		return kindIterable
	}
	return kindObject
}

// tagOf is an object's Symbol.toStringTag, which names typed arrays and the kinds of function.
func tagOf(o *goja.Object) string {
	if tag := o.GetSymbol(goja.SymToStringTag); tag != nil && goja.IsString(tag) {
		return tag.String()
	}
	return ""
}

func lengthOf(o *goja.Object) int {
	if length := o.Get("length"); length != nil {
		return int(max(length.ToInteger(), 0))
	}
	return 0
}

// describe names a value in an error, in a few words.
func (r *Runtime) describe(v goja.Value) string {
	if v == nil {
		return "an empty slot"
	}
	o, _ := v.(*goja.Object)
	switch kindOf(v) {
	case kindString:
		return "the string " + strconv.Quote(inspect.Shorten(v.String(), maxName))
	case kindFunction:
		return "a function"
	case kindTypedArray:
		return fmt.Sprintf("a %s of %s", tagOf(o), counted(lengthOf(o), "element"))
	case kindHostArray, kindInstance:
		own := instanceOf(v)
		return withArticle(own.class.Name) + strings.TrimPrefix(own.summary(), own.class.Name)
	case kindArray, kindIterable, kindObject:
		text := r.printer.String(v, inspect.Style{Width: defaultWidth, Special: r.brief})
		if !strings.Contains(text, "\n") && len(text) < defaultWidth {
			return text
		}
		if o.ClassName() == "Array" {
			return "an array of " + counted(lengthOf(o), "item")
		}
		return "an object"
	}
	return inspect.Shorten(r.printer.String(v, inspect.Style{}), maxName)
}

// A mismatch is why a value does not suit a Go type.
type mismatch struct {
	path    string // within the argument: ".shape[1]"
	problem string // what follows the path in a sentence
	fix     string
}

func (r *Runtime) wrong(want string, got goja.Value) *mismatch {
	return &mismatch{problem: fmt.Sprintf("must be %s, but got %s", want, r.describe(got))}
}

func (m *mismatch) atIndex(i int) *mismatch {
	m.path = fmt.Sprintf("[%d]%s", i, m.path)
	return m
}

func (m *mismatch) atKey(key string) *mismatch {
	m.path = "." + inspect.Shorten(key, maxName) + m.path
	return m
}

func (m *mismatch) fault(name string) *fault.Error {
	return &fault.Error{Message: name + m.path + " " + m.problem, Fix: m.fix}
}
