package standard

import (
	"github.com/dop251/goja"
	"golang.org/x/text/cases"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// collation is what a collator is made from. A sort asks for the same one at every comparison.
type collation struct {
	locale      language.Tag
	sensitivity string
	numeric     bool
}

func (c collation) newCollator() *collate.Collator {
	var options []collate.Option
	if c.numeric {
		options = append(options, collate.Numeric)
	}
	if c.sensitivity == "base" || c.sensitivity == "accent" {
		options = append(options, collate.IgnoreCase)
	}
	if c.sensitivity == "base" || c.sensitivity == "case" {
		options = append(options, collate.IgnoreDiacritics)
	}
	return collate.New(c.locale, options...)
}

// compare is localeCompare.
func (b *builtins) compare(call goja.FunctionCall) goja.Value {
	options := b.options(call.Argument(2), "numeric", "sensitivity")
	wanted := collation{
		locale:      b.locale(call.Argument(1)),
		sensitivity: b.choice(options, "sensitivity", "variant", "base", "accent", "case"),
		numeric:     options["numeric"] != nil && options["numeric"].ToBoolean(),
	}
	if b.collators[wanted] == nil {
		b.collators[wanted] = wanted.newCollator()
	}
	left, right := norm.NFD.String(call.This.String()), norm.NFD.String(call.Argument(0).String())
	return b.vm.ToValue(b.collators[wanted].CompareString(left, right))
}

func (b *builtins) upperCase(call goja.FunctionCall) goja.Value {
	return b.vm.ToValue(cases.Upper(b.locale(call.Argument(0))).String(call.This.String()))
}

func (b *builtins) lowerCase(call goja.FunctionCall) goja.Value {
	return b.vm.ToValue(cases.Lower(b.locale(call.Argument(0))).String(call.This.String()))
}
