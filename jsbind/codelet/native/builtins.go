package native

import (
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/wasm"
)

func (b *builder) callBuiltin(name string, args []value, at ast.Node) value {
	if function, ok := strings.CutPrefix(name, "Math."); ok {
		return b.callMath(function, args)
	}
	switch {
	case strings.HasPrefix(name, "console."):
		return b.print(name, args)
	case strings.HasPrefix(name, "$"):
		return b.callIntrinsic(name, args, at)
	case name == "%"+cost.Charge:
		b.charge(cost.Price{Cycles: int(args[0].(number).low), Flops: int(args[1].(number).low)})
		return nothing{}
	case name == "random":
		b.charge(cost.Price{Cycles: cost.Random})
		b.callHost(hostRandom, constant(0), constant(0))
		return b.pop(float)
	case len(args) == 0:
	case name == "Array":
		return b.newArray(name, args, at)
	case name == "Boolean":
		return b.truth(args[0])
	case name == "Number":
		return b.numberOf(args[0])
	case b.typeOf(args[0]) == "number":
		return b.test(strings.TrimPrefix(name, "Number."), args[0].(number))
	}
	b.unsupported()
	return nil
}

func (b *builder) test(name string, x number) number {
	switch name {
	case "isNaN":
		return b.compare(wasm.I64Ne, wasm.F64Ne, x, x)
	case "isFinite":
		return b.compare(wasm.I64LtS, wasm.F64Lt, b.floats(wasm.F64Abs, x), constant(math.Inf(1)))
	case "isInteger":
		return b.compare(wasm.I64Eq, wasm.F64Eq, b.floats(wasm.F64Sub, x, b.floats(wasm.F64Trunc, x)), constant(0))
	}
	b.unsupported()
	return number{}
}

func (b *builder) callMath(name string, given []value) value {
	wanted := 1
	switch name {
	case "min", "max":
		wanted = max(len(given), 1)
	case "hypot":
		wanted = 2
		if len(given) > 2 {
			return b.hypot(given)
		}
	case "pow", "atan2", "imul":
		wanted = 2
	case "random":
		b.unsupported() // its state is the interpreter's
	}
	if len(given) < wanted {
		b.unsupported()
	}
	args := make([]number, wanted)
	for i := range args {
		args[i] = b.numberOf(given[i])
	}
	if name == "pow" {
		b.chargePower(args[1])
		return b.power(args[0], args[1])
	}
	b.charge(cost.OfMath(name))
	return b.math(name, args)
}

func (b *builder) chargePower(exponent number) {
	if exponent.known {
		b.charge(cost.OfPower(exponent.low))
		return
	}
	usual := cost.OfPower(math.NaN())
	b.charge(usual)
	for _, special := range []float64{2, 0.5} {
		b.push(b.compare(wasm.I64Eq, wasm.F64Eq, exponent, constant(special)))
		b.If()
		b.charge(cost.Price{Cycles: cost.OfPower(special).Cycles - usual.Cycles})
		b.End()
	}
}

func (b *builder) hypot(args []value) number {
	b.charge(cost.OfMath("hypot"))
	for _, arg := range args {
		b.passNumber(b.numberOf(arg))
	}
	b.callHost(hostHypot, constant(0), constant(0))
	return b.pop(float)
}

// passNumber hands the host one more argument for a later call.
func (b *builder) passNumber(n number) {
	b.callHost(hostPass, n, constant(0))
	b.pop(float)
}

func (b *builder) math(name string, args []number) number {
	x, y := args[0], args[len(args)-1]
	if x.kind == integer && slices.Contains([]string{"floor", "ceil", "trunc", "round"}, name) {
		return x
	}
	instructions := map[string]wasm.Op{
		"floor": wasm.F64Floor, "ceil": wasm.F64Ceil, "trunc": wasm.F64Trunc, "sqrt": wasm.F64Sqrt, "abs": wasm.F64Abs,
	}
	switch {
	case name == "abs" && x.kind == integer:
		size := b.extreme("max", x, b.subtract(constant(0), x))
		size.low = max(size.low, 0)
		return size
	case instructions[name] != 0:
		return b.floats(instructions[name], x)
	case name == "min" || name == "max":
		for _, next := range args[1:] {
			x = b.extreme(name, x, next)
		}
		return x
	case name == "round":
		return b.round(x)
	case name == "fround":
		b.pushFloat(x)
		b.Op(wasm.F32DemoteF64, wasm.F64PromoteF32)
		return b.pop(float)
	case name == "imul":
		b.pushBits(x)
		b.pushBits(y)
		b.Op(wasm.I32Mul)
		return b.popBits(math.MinInt32, math.MaxInt32)
	case name == "clz32":
		b.pushBits(x)
		b.Op(wasm.I32Clz)
		return b.popBits(0, 32)
	}
	b.callHost(hostMath(name), x, y)
	return b.pop(float)
}

func (b *builder) extreme(name string, x, y number) number {
	if !bothIntegers(x, y) {
		return b.floats(map[string]wasm.Op{"min": wasm.F64Min, "max": wasm.F64Max}[name], x, y)
	}
	op, low, high := wasm.I64LtS, min(x.low, y.low), min(x.high, y.high)
	if name == "max" {
		op, low, high = wasm.I64GtS, max(x.low, y.low), max(x.high, y.high)
	}
	for range 2 {
		b.push(x)
		b.push(y)
	}
	b.Op(op, wasm.Select)
	return b.popInteger(low, high)
}

// round takes halves upwards, and keeps the sign of a zero.
func (b *builder) round(x number) number {
	up := b.floats(wasm.F64Ceil, x)
	down := b.floats(wasm.F64Sub, up, constant(1))
	nearerBelow := b.compare(wasm.I64GtS, wasm.F64Gt, b.floats(wasm.F64Sub, up, constant(0.5)), x)
	b.push(down)
	b.push(up)
	b.push(nearerBelow)
	b.Op(wasm.Select)
	return b.pop(float)
}
