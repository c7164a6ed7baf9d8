package standard

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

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
}

func (c collation) newCollator() *collate.Collator {
	switch c.sensitivity {
	case "base":
		return collate.New(c.locale, collate.Loose)
	case "accent":
		return collate.New(c.locale, collate.IgnoreCase)
	}
	return collate.New(c.locale)
}

// compare is localeCompare.
func (b *builtins) compare(call goja.FunctionCall) goja.Value {
	options := b.options(call.Argument(2), "numeric", "sensitivity")
	wanted := collation{b.locale(call.Argument(1)), b.choice(options, "sensitivity", "variant", "base", "accent")}
	if b.collators[wanted] == nil {
		b.collators[wanted] = wanted.newCollator()
	}
	left, right := norm.NFD.String(call.This.String()), norm.NFD.String(call.Argument(0).String())
	if numeric := options["numeric"]; numeric != nil && numeric.ToBoolean() {
		left, right = withSortableNumbers(left), withSortableNumbers(right)
	}
	return b.vm.ToValue(b.collators[wanted].CompareString(left, right))
}

var digitRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9]+`) })

// withSortableNumbers puts its length before each number, so that digits sort by value.
// collate.Numeric is meant for this, but sorts "w0b" after "w100".
func withSortableNumbers(text string) string {
	return digitRun().ReplaceAllStringFunc(text, func(digits string) string {
		digits = strings.TrimLeft(digits, "0")
		return fmt.Sprintf("%010d%s", len(digits), digits)
	})
}

func (b *builtins) upperCase(call goja.FunctionCall) goja.Value {
	return b.vm.ToValue(cases.Upper(b.locale(call.Argument(0))).String(call.This.String()))
}

func (b *builtins) lowerCase(call goja.FunctionCall) goja.Value {
	return b.vm.ToValue(cases.Lower(b.locale(call.Argument(0))).String(call.This.String()))
}
