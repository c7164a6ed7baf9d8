// Package standard adds the built-ins that scripts expect of JavaScript, and that goja lacks or gets wrong:
// numbers and strings by locale, and structuredClone.
//
// The default locale is en-US on every machine, so that a script prints the same everywhere.
// An option that cannot be followed is an error, and is never ignored. Start at Install.
package standard

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

//go:embed clone.js
var cloneSource string

type builtins struct {
	vm        *goja.Runtime
	collators map[collation]*collate.Collator
}

// Install puts the built-ins in a realm. isForeign tells the objects that only stand for something in Go.
func Install(vm *goja.Runtime, isForeign func(goja.Value) bool) {
	b := &builtins{vm: vm, collators: map[collation]*collate.Collator{}}
	prototype := func(class string) *goja.Object { return vm.Get(class).ToObject(vm).Get("prototype").ToObject(vm) }

	b.define(prototype("Number"), "toLocaleString", b.formatNumber)
	b.define(prototype("BigInt"), "toLocaleString", b.formatNumber)
	b.define(prototype("Array"), "toLocaleString", b.formatList)
	b.define(prototype("Uint8Array").Prototype(), "toLocaleString", b.formatList)
	b.define(prototype("Date"), "toLocaleString", b.dateFormatter("1/2/2006, 3:04:05 PM"))
	b.define(prototype("Date"), "toLocaleDateString", b.dateFormatter("1/2/2006"))
	b.define(prototype("Date"), "toLocaleTimeString", b.dateFormatter("3:04:05 PM"))
	b.define(prototype("String"), "localeCompare", b.compare)
	b.define(prototype("String"), "toLocaleUpperCase", b.upperCase)
	b.define(prototype("String"), "toLocaleLowerCase", b.lowerCase)

	var clone goja.Value // compiled on first use, to keep start-up short
	b.define(vm.GlobalObject(), "structuredClone", func(call goja.FunctionCall) goja.Value {
		b.options(call.Argument(1))
		if clone == nil {
			compiled, err := vm.RunScript("structuredClone", cloneSource)
			must(err)
			clone = compiled
		}
		return b.call(clone, nil, call.Argument(0), vm.ToValue(isForeign))
	})
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (b *builtins) define(owner *goja.Object, name string, f func(goja.FunctionCall) goja.Value) {
	function := b.vm.ToValue(f).(*goja.Object)
	must(function.DefineDataProperty("name", b.vm.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	must(owner.DefineDataProperty(name, function, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

func (b *builtins) call(function, this goja.Value, args ...goja.Value) goja.Value {
	callable, ok := goja.AssertFunction(function)
	if !ok {
		panic(b.vm.NewTypeError("%v is not a function", function))
	}
	result, err := callable(this, args...)
	must(err)
	return result
}

func isAbsent(v goja.Value) bool { return v == nil || goja.IsUndefined(v) || goja.IsNull(v) }

// locale reads a language tag, or the first of a list of them.
func (b *builtins) locale(v goja.Value) language.Tag {
	if list, ok := v.(*goja.Object); ok && list.ClassName() == "Array" {
		v = list.Get("0")
	}
	if isAbsent(v) || v.String() == "default" {
		return language.AmericanEnglish
	}
	tag, err := language.Parse(v.String())
	if err != nil {
		panic(b.vm.NewTypeError(`%q is not a locale, such as "en-US"`, v.String()))
	}
	return tag
}

// options reads the keys of an object that are not undefined, and refuses any but the supported ones.
func (b *builtins) options(v goja.Value, supported ...string) map[string]goja.Value {
	given := map[string]goja.Value{}
	if isAbsent(v) {
		return given
	}
	object := v.ToObject(b.vm)
	for _, key := range object.Keys() {
		value := object.Get(key)
		switch {
		case isAbsent(value):
		case slices.Contains(supported, key):
			given[key] = value
		case supported == nil:
			panic(b.vm.NewTypeError("the option %q is not supported here, nor is any other", key))
		default:
			panic(b.vm.NewTypeError("the option %q is not supported here; these are: %s",
				key, strings.Join(supported, ", ")))
		}
	}
	return given
}

// choice reads an option that is one of some words. The first is the default.
func (b *builtins) choice(options map[string]goja.Value, key string, words ...string) string {
	if options[key] == nil {
		return words[0]
	}
	word := options[key].String()
	if !slices.Contains(words, word) {
		panic(b.vm.NewTypeError("%s %q is not supported here; these are: %s", key, word, strings.Join(words, ", ")))
	}
	return word
}
