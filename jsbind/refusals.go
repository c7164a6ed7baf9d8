package jsbind

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"frepl/internal/fault"
)

// This file has what JavaScript would do to a tensor silently and wrongly, and the cure for each.

func (r *Runtime) equality(operator string) native {
	return func(call goja.FunctionCall) goja.Value {
		a, b := call.Arguments[0], call.Arguments[1]
		if (r.isTensor(a) || r.isTensor(b)) && !isAbsent(a) && !isAbsent(b) {
			r.throw(fault.New("%s does not work on a tensor", operator).WithFix(cureEquality))
		}
		return r.vm.ToValue(a.Equals(b) == (operator == "=="))
	}
}

func (r *Runtime) refusal(message, cure string) native {
	return func(call goja.FunctionCall) goja.Value {
		if r.isTensor(call.Arguments[0]) {
			r.throw(fault.New("%s", message).WithFix("%s", cure))
		}
		return call.Arguments[0]
	}
}

const (
	notACondition = "a tensor cannot be a condition"

	cureCondition = "t.item() reads its value; fr.if, fr.while and fr.select decide on the device; t !== undefined asks if there is one"
	cureNot       = "~t is the logical not of each element; t === undefined asks if there is none"
	cureAnd       = "a & b is the logical and of each element"
	cureOr        = "a | b is the logical or of each element; t ?? other gives a default"
	cureEquality  = "fr.eq(a, b) and fr.ne(a, b) compare elements; === asks if two are the same tensor"
	cureValue     = "t.item() reads its value"
)

// cures is the advice for a line where a tensor met a native operator, which does not say which it is.
func cures(line string) string {
	var found []string
	for _, c := range [][2]string{
		{"&&", cureAnd}, {"||", cureOr}, {"!(", cureNot},
		{"^", "fr.ne(a, b) is the exclusive or, and a ** b is a power"},
		{"<<", "multiply by a power of 2 to shift left"}, {">>", "divide by a power of 2 to shift right"},
		{"++", "v += 1 adds in place"}, {"--", "v -= 1 subtracts in place"},
		{"%=", "write v.assign(v % x)"}, {"**=", "write v.assign(v ** x)"}, {"&=", "write v.assign(v & x)"}, {"|=", "write v.assign(v | x)"},
		{"Math.", "fr has the element-wise functions, such as fr.sqrt(t)"},
	} {
		if strings.Contains(line, c[0]) && (c[0] != "++" || !strings.Contains(line, "for")) {
			found = append(found, c[1])
		}
	}
	if strings.ContainsAny(strings.NewReplacer("=>", "", "<<", "", ">>", "").Replace(line), "<>") {
		found = append(found, "fr.if, fr.while and fr.select decide on the device")
	}
	return strings.Join(append(found, cureValue), "; ")
}

// tensorToPrimitive makes a tensor a key, for t[i] and for templates, and never a number.
func (r *Runtime) tensorToPrimitive(call goja.FunctionCall) goja.Value {
	tensor := instanceOf(call.This)
	if tensor == nil || call.Argument(0).String() != "string" {
		r.throw(fault.New("a tensor cannot be a JavaScript number or condition").WithFix("%s", cures(r.SourceLine(r.here()))))
	}
	if tensor.number == 0 {
		r.keys++
		tensor.number = r.keys
	}
	r.key = strings.Replace(tensor.summary(), tensorClass, fmt.Sprintf("%s#%d", tensorClass, tensor.number), 1)
	r.keyTensor = tensor.js
	r.trapArrayIndex(r.key)
	return r.vm.ToValue(r.key)
}

// trapArrayIndex makes array[tensor] an error, where JavaScript would give undefined.
func (r *Runtime) trapArrayIndex(key string) {
	if key == r.trapped {
		return
	}
	trap := r.vm.ToValue(func(goja.FunctionCall) goja.Value {
		r.throw(fault.New("a JavaScript array cannot be indexed with a tensor").
			WithFix("fr.constant(array)[i] picks on the device; array[i.item()] on the host"))
		return nil
	})
	prototype := func(class string) *goja.Object { return r.builtins[class].Get("prototype").ToObject(r.vm) }
	for _, arrays := range []*goja.Object{prototype("Array"), prototype("Uint8Array").Prototype()} {
		if arrays != nil { // users may have frozen these, and then go without the error
			_ = arrays.Delete(r.trapped)
			_ = arrays.DefineAccessorProperty(key, trap, trap, goja.FLAG_TRUE, goja.FLAG_FALSE)
		}
	}
	r.trapped = key
}
