package standard

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"
	"github.com/dustin/go-humanize"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// digits reads an option that counts digits.
func (b *builtins) digits(options map[string]goja.Value, key string, least, otherwise int) int {
	const most = 21
	if options[key] == nil {
		return otherwise
	}
	n := options[key].ToFloat()
	if !(n >= float64(least) && n <= most) {
		panic(b.vm.NewTypeError("%s must be from %d to %d", key, least, most))
	}
	return int(n)
}

// formatNumber is toLocaleString for a number or a BigInt.
func (b *builtins) formatNumber(call goja.FunctionCall) goja.Value {
	tag := b.locale(call.Argument(0))
	options := b.options(call.Argument(1), "style", "useGrouping",
		"minimumIntegerDigits", "minimumFractionDigits", "maximumFractionDigits", "maximumSignificantDigits")
	format, shift, usualPlaces := number.Decimal, 0, 3
	if b.choice(options, "style", "decimal", "percent") == "percent" {
		format, shift, usualPlaces = number.Percent, 2, 0
	}
	fewest := b.digits(options, "minimumFractionDigits", 0, 0)
	places := b.digits(options, "maximumFractionDigits", fewest, max(fewest, usualPlaces))
	style := []number.Option{number.MinIntegerDigits(b.digits(options, "minimumIntegerDigits", 1, 1))}
	if grouping := options["useGrouping"]; grouping != nil && !grouping.ToBoolean() {
		style = append(style, number.NoSeparator())
	}

	var value any
	switch x := call.This.Export().(type) {
	case *big.Int:
		if x.IsInt64() && options["maximumSignificantDigits"] == nil {
			value = x.Int64()
		} else if isAmerican(tag) && len(options) == 0 {
			return b.vm.ToValue(humanize.BigComma(x))
		} else {
			panic(b.vm.NewTypeError("this BigInt cannot be written with that locale or those options"))
		}
	default:
		exact := call.This.ToFloat()
		if significant := b.digits(options, "maximumSignificantDigits", 1, 0); significant > 0 {
			fewest, places = 0, significant-1-exponentOf(exact)-shift
		}
		rounded := roundHalfUp(exact, places+shift)
		value, places = rounded, min(max(places, 0), max(fewest, placesOf(rounded)-shift))
	}
	style = append(style, number.MinFractionDigits(fewest), number.MaxFractionDigits(places))
	return b.vm.ToValue(message.NewPrinter(tag).Sprint(format(value, style...)))
}

func exponentOf(x float64) int {
	_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	n, _ := strconv.Atoi(exponent) // NaN and the infinities have none
	return n
}

// placesOf counts the digits after the point in the shortest text for x.
func placesOf(x float64) int {
	_, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	return len(fraction)
}

// roundHalfUp rounds the shortest text for x away from zero, as JavaScript does. x/text would round ties to even.
func roundHalfUp(x float64, places int) float64 {
	scaled, finite := new(big.Rat).SetString(strconv.FormatFloat(x, 'f', -1, 64) + "e" + strconv.Itoa(places))
	if !finite {
		return x
	}
	rounded, _ := strconv.ParseFloat(scaled.FloatString(0)+"e"+strconv.Itoa(-places), 64)
	return math.Copysign(rounded, x)
}

// formatList is toLocaleString for an array or a typed array. Unlike goja's, it hands its arguments on.
func (b *builtins) formatList(call goja.FunctionCall) goja.Value {
	var texts []string
	b.vm.ForOf(call.This, func(item goja.Value) bool {
		text := ""
		if !isAbsent(item) {
			text = b.call(item.ToObject(b.vm).Get("toLocaleString"), item, call.Arguments...).String()
		}
		texts = append(texts, text)
		return true
	})
	return b.vm.ToValue(strings.Join(texts, ","))
}

func isAmerican(tag language.Tag) bool {
	return tag == language.AmericanEnglish || tag == language.English
}

// dateFormatter makes one of Date's methods. x/text has no formats for dates, so there is only en-US.
func (b *builtins) dateFormatter(layout string) func(goja.FunctionCall) goja.Value {
	return func(call goja.FunctionCall) goja.Value {
		if !isAmerican(b.locale(call.Argument(0))) {
			panic(b.vm.NewTypeError("dates are written only for en-US; toISOString() suits any reader"))
		}
		b.options(call.Argument(1))
		moment, valid := call.This.Export().(time.Time)
		if !valid {
			return b.vm.ToValue("Invalid Date")
		}
		return b.vm.ToValue(moment.Format(layout))
	}
}
