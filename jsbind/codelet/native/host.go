package native

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/dop251/goja"
	wazeroapi "github.com/tetratelabs/wazero/api"

	"frepl/jsbind/codelet/cost"
)

// A hostFunction is something that compiled code asks Go for.
type hostFunction int

const (
	hostPoll  hostFunction = iota // gives whether to stop
	hostPass                      // takes an argument for hostPrint or hostHypot
	hostPrint                     // gives whether too much is held back
	hostHypot                     // of the arguments that were passed
	hostRandom
	hostRemainder
	hostPower
	hostSortCycles
	hostFirstMath // and one for each of mathFunctions
)

type mathFunction struct {
	name   string
	unary  func(x float64) float64
	binary func(x, y float64) float64
}

// mathFunctions are those that goja calls, so that the results have the same bits.
var mathFunctions = [...]mathFunction{
	{name: "sin", unary: math.Sin}, {name: "cos", unary: math.Cos}, {name: "tan", unary: math.Tan},
	{name: "asin", unary: math.Asin}, {name: "acos", unary: math.Acos}, {name: "atan", unary: math.Atan},
	{name: "sinh", unary: math.Sinh}, {name: "cosh", unary: math.Cosh}, {name: "tanh", unary: math.Tanh},
	{name: "asinh", unary: math.Asinh}, {name: "acosh", unary: math.Acosh}, {name: "atanh", unary: math.Atanh},
	{name: "exp", unary: math.Exp}, {name: "expm1", unary: math.Expm1}, {name: "cbrt", unary: math.Cbrt},
	{name: "log", unary: math.Log}, {name: "log1p", unary: math.Log1p},
	{name: "log2", unary: math.Log2}, {name: "log10", unary: math.Log10},
	{name: "sign", unary: sign}, {name: "f16round", unary: roundToHalf},
	{name: "atan2", binary: math.Atan2}, {name: "hypot", binary: hypot},
}

func hostMath(name string) hostFunction {
	index := slices.IndexFunc(mathFunctions[:], func(f mathFunction) bool { return f.name == name })
	return hostFirstMath + hostFunction(index)
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

func roundToHalf(x float64) float64 { return goja.Float16ToFloat64(goja.Float64ToFloat16(x)) }

func hypot(x, y float64) float64 { return gojaMath()["hypot"](x, y) }

func power(x, y float64) float64 {
	if y != math.Trunc(y) && !math.IsNaN(y) || x != math.Trunc(x) {
		return math.Pow(x, y)
	}
	return gojaMath()["pow"](x, y)
}

// gojaMath has the functions to which goja adds rules of its own. They keep no state, so any thread may call them.
var gojaMath = sync.OnceValue(func() map[string]func(...float64) float64 {
	vm, functions := goja.New(), map[string]func(...float64) float64{}
	for _, name := range []string{"hypot", "pow"} {
		function := vm.Get("Math").ToObject(vm).Get(name).Export().(func(goja.FunctionCall) goja.Value)
		functions[name] = func(numbers ...float64) float64 {
			args := make([]goja.Value, len(numbers))
			for i, x := range numbers {
				args[i] = vm.ToValue(x)
			}
			return function(goja.FunctionCall{Arguments: args}).ToFloat()
		}
	}
	return functions
})

type machineKey struct{}

func serveHost(ctx context.Context, stack []uint64) {
	function := hostFunction(wazeroapi.DecodeI32(stack[0]))
	x := wazeroapi.DecodeF64(stack[1])
	y := wazeroapi.DecodeF64(stack[2])
	var result float64
	if function < hostFirstMath {
		result = ctx.Value(machineKey{}).(*machine).serve(function, x, y)
	} else if f := &mathFunctions[function-hostFirstMath]; f.unary != nil {
		result = f.unary(x)
	} else {
		result = f.binary(x, y)
	}
	stack[0] = wazeroapi.EncodeF64(result)
}

func (m *machine) serve(function hostFunction, x, y float64) float64 {
	switch function {
	case hostPoll:
		return truthValue(m.stop()).low
	case hostPass:
		m.passed = append(m.passed, x)
	case hostPrint:
		m.lines, m.passed = append(m.lines, Line{m.program.prints[int(x)], m.passed}), nil
		return truthValue(len(m.lines) > maxLines).low
	case hostHypot:
		length := gojaMath()["hypot"](m.passed...)
		m.passed = m.passed[:0]
		return length
	case hostRandom:
		return m.vertex.Memory.Random(m.worker)
	case hostRemainder:
		return math.Mod(x, y)
	case hostPower:
		return power(x, y)
	case hostSortCycles:
		return float64(cost.OfSort(int(x)))
	}
	return 0
}
