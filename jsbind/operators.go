package jsbind

import (
	"math"

	"github.com/dop251/goja"

	"frepl/internal/fault"
	"frepl/jsbind/rewrite"
)

// operators holds the helpers that rewritten code calls. Each computes on numbers itself, gives
// tensors to the engine, and leaves the rest to JavaScript's own operator.
type operators struct {
	helpers map[string]goja.Value
	updated goja.Value // the tensor that += just updated

	// t[i] reaches t as a string key, so the tensor that last became a string is remembered.
	key       string
	keyTensor goja.Value
	keys      int
	trapped   string // the key that arrays refuse
}

func (r *Runtime) helper(name string) goja.Value {
	if r.helpers[name] == nil {
		if r.helpers == nil {
			r.helpers = map[string]goja.Value{}
		}
		r.helpers[name] = r.function(name, r.newHelper(name))
	}
	return r.helpers[name]
}

func (r *Runtime) newHelper(name string) native {
	switch name {
	case rewrite.Let:
		return r.declarer(asVariable)
	case rewrite.Const:
		return r.declarer(asConstant)
	case rewrite.ArrayLength:
		return r.checkArrayLength
	case rewrite.Updated:
		return func(goja.FunctionCall) (tensor goja.Value) {
			tensor, r.updated = r.updated, nil
			return tensor
		}
	case rewrite.Condition:
		return r.refusal(notACondition, cureCondition)
	case rewrite.Not:
		return r.refusal("! does not work on a tensor", cureNot)
	case rewrite.And:
		return r.refusal("&& does not work on a tensor", cureAnd)
	case rewrite.Or:
		return r.refusal("|| does not work on a tensor", cureOr)
	case rewrite.Comma:
		return r.refusal("JavaScript reads t[i, j] as t[j]", "write t[i][j]")
	case "==", "!=":
		return r.equality(name)
	case "unary-", "~":
		return r.unary(name)
	case "+=", "-=", "*=", "/=":
		return r.binary(name[:1], true)
	}
	return r.binary(name, false)
}

func (r *Runtime) isTensor(v goja.Value) bool {
	o := instanceOf(v)
	return o != nil && o.class == r.tensor
}

// plain is a JavaScript function of a and b, compiled on first use.
func (r *Runtime) plain(expression string) native {
	var compiled native
	return func(call goja.FunctionCall) goja.Value {
		if compiled == nil {
			function, err := r.vm.RunScript("<operator>", "(a, b) => "+expression)
			must(err)
			compiled = function.Export().(native)
		}
		return compiled(call)
	}
}

func (r *Runtime) operate(operator string, operands ...goja.Value) goja.Value {
	b := r.byOperator[operator]
	if b == nil {
		r.throw(fault.New("%s does not work on a tensor", operator))
	}
	return b.call(nil, operands)
}

func (r *Runtime) binary(operator string, inPlace bool) native {
	onNumbers, otherwise := r.arithmetic(operator), r.plain("a "+operator+" b")
	return func(call goja.FunctionCall) goja.Value {
		a, b := call.Arguments[0], call.Arguments[1]
		if goja.IsNumber(a) && goja.IsNumber(b) {
			if result := onNumbers(a.ToFloat(), b.ToFloat()); result != nil {
				return result
			}
		}
		switch left, right := r.isTensor(a), r.isTensor(b); {
		case left && inPlace:
			r.operate(operator+"=", a, b)
			r.updated = a
			return goja.Null()
		case operator == "+" && left && goja.IsString(b):
			call.Arguments = []goja.Value{r.vm.ToValue(instanceOf(a).summary()), b}
		case operator == "+" && right && goja.IsString(a):
			call.Arguments = []goja.Value{a, r.vm.ToValue(instanceOf(b).summary())}
		case left || right:
			return r.operate(operator, a, b)
		case operator == "+" && goja.IsString(a) && goja.IsString(b):
			return a.(goja.String).Concat(b.(goja.String))
		case operator == "**":
			r.checkPower(a, b)
		}
		return otherwise(call)
	}
}

// arithmetic is an operator on two numbers. It gives nil for the rare cases that are left to goja.
func (r *Runtime) arithmetic(operator string) func(x, y float64) goja.Value {
	vm := r.vm
	yes, no := vm.ToValue(true), vm.ToValue(false)
	truth := func(holds bool) goja.Value {
		if holds {
			return yes
		}
		return no
	}
	number := numberMaker(vm)
	const exact = 1 << 53
	return map[string]func(x, y float64) goja.Value{
		"+":  func(x, y float64) goja.Value { return number(x + y) },
		"-":  func(x, y float64) goja.Value { return number(x - y) },
		"*":  func(x, y float64) goja.Value { return number(x * y) },
		"/":  func(x, y float64) goja.Value { return number(x / y) },
		"<":  func(x, y float64) goja.Value { return truth(x < y) },
		"<=": func(x, y float64) goja.Value { return truth(x <= y) },
		">":  func(x, y float64) goja.Value { return truth(x > y) },
		">=": func(x, y float64) goja.Value { return truth(x >= y) },
		"%": func(x, y float64) goja.Value {
			if x > 0 && x < exact && y >= 1 && y < exact && x == math.Trunc(x) && y == math.Trunc(y) {
				return number(float64(int64(x) % int64(y)))
			}
			return number(math.Mod(x, y))
		},
		"**": func(x, y float64) goja.Value {
			if y == 2 && math.Abs(x) < 1<<26 {
				return number(x * x)
			}
			return nil
		},
		"&": func(x, y float64) goja.Value {
			if math.Abs(x) < exact && math.Abs(y) < exact {
				return number(float64(int32(int64(x) & int64(y))))
			}
			return nil
		},
		"|": func(x, y float64) goja.Value {
			if math.Abs(x) < exact && math.Abs(y) < exact {
				return number(float64(int32(int64(x) | int64(y))))
			}
			return nil
		},
	}[operator]
}

// numberMaker is vm.ToValue, without its allocations for small whole numbers.
func numberMaker(vm *goja.Runtime) func(float64) goja.Value {
	var small [1024]goja.Value
	return func(x float64) goja.Value {
		if x > 0 && x < float64(len(small)) && x == math.Trunc(x) {
			if small[int(x)] == nil {
				small[int(x)] = vm.ToValue(x)
			}
			return small[int(x)]
		}
		return vm.ToValue(x)
	}
}

func (r *Runtime) unary(operator string) native {
	otherwise := r.plain(operator[len(operator)-1:] + "a")
	return func(call goja.FunctionCall) goja.Value {
		switch a := call.Arguments[0]; {
		case operator != "~" && goja.IsNumber(a):
			return r.vm.ToValue(-a.ToFloat())
		case r.isTensor(a):
			return r.operate(operator, a)
		}
		return otherwise(call)
	}
}
