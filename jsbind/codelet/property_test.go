package codelet_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var generatedCodelets = flag.Int("codelets", 12, "how many random codelets to compare with the interpreter")

// Each random codelet runs three times: as plain JavaScript, compiled, and through the interpreter's hooks.
// All must give the same bits, and the last two the same counts.
func TestRandomCodeletsKeepJavaScriptsMeaning(t *testing.T) {
	s := newSession(t)
	s.run(`const {compare} = require("./testdata/compare.js")
const scale = 0.1, steps = [-1, 0, 2], table = Float32Array.of(0.5, -3, 1e20)`)
	interpreted := 0
	for seed := range *generatedCodelets {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
		text := g.codelet()
		s.out.Reset()
		if err := s.try(text); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		if s.out.Len() > 0 {
			t.Logf("seed %d was interpreted for %s", seed, s.out.String())
			interpreted++
		}
	}
	if interpreted > *generatedCodelets/10 {
		t.Errorf("%d codelets were not compiled, so they compared nothing", interpreted)
	}
}

// A generator writes code that is within the compiled subset, and makes no mistake.
type generator struct {
	*rand.Rand
	readable, assignable []string
	functions            []string
	names, loops         int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) pickWord(words string) string { return g.pick(strings.Fields(words)...) }

func (g *generator) newName() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) codelet() string {
	g.readable = []string{"scale"}
	helper := g.function("helper", "a", "b")
	g.readable = []string{"scale", "count", "rate", "big", "tile"}
	return fmt.Sprintf(`%s
compare(function ({x, n, bytes, out, whole, short, trace}, {count, rate, big, slow}, {tile}) {
if (slow) try {} finally {}
const local = [1, 2, 3, 4, 5, 6, 7, 8], typed = new Float64Array(8)
let noted = 0
const exact = (v) => { // keeps the low bits, and the sign of a zero, which a float32 would lose
  const high = Math.fround(v)
  trace.set([high, v - high, v - high - Math.fround(v - high), 1 / v], 4 * (noted++ %% 256))
}
out.fill(1)
%s
local.forEach(exact); typed.forEach(exact)
})`, helper, g.block(8, 2))
}

func (g *generator) function(name string, parameters ...string) string {
	outer := *g
	g.readable, g.assignable, g.loops = append(g.readable, parameters...), parameters, 0
	body := fmt.Sprintf("if (%s) return %s; %s = %s; return %s",
		g.condition(1), g.arithmetic(2), parameters[0], g.arithmetic(2), g.arithmetic(2))
	g.readable, g.assignable, g.loops = outer.readable, outer.assignable, outer.loops
	g.functions = append(g.functions, name)
	return fmt.Sprintf("function %s(%s) { %s }", name, strings.Join(parameters, ", "), body)
}

func (g *generator) block(statements, depth int) string {
	outer := *g
	var lines []string
	for range statements {
		lines = append(lines, g.statement(depth))
	}
	for _, name := range g.readable[len(outer.readable):] {
		lines = append(lines, fmt.Sprintf("exact(%s);", name))
	}
	g.readable, g.assignable, g.functions = outer.readable, outer.assignable, outer.functions
	return strings.Join(lines, "\n")
}

func (g *generator) statement(depth int) string {
	operator := g.pickWord("= = += -= *= /= %= |= ^= >>>=")
	switch choice := g.IntN(9 + 6*min(depth, 1)); {
	case choice < 3:
		name, value, keyword := g.newName(), g.number(3), g.pickWord("let let const var")
		g.readable = append(g.readable, name)
		if keyword != "const" {
			g.assignable = append(g.assignable, name)
		}
		return fmt.Sprintf("%s %s = %s;", keyword, name, value)
	case choice < 5 && len(g.assignable) > 0:
		return fmt.Sprintf("%s %s %s;", g.pick(g.assignable...), operator, g.number(3))
	case choice < 7:
		return fmt.Sprintf("%s[%s] %s %s;", g.pickWord("out whole short local typed"), g.index(), operator, g.number(3))
	case choice == 7 && g.loops > 0:
		return fmt.Sprintf("if (%s) %s;", g.condition(1), g.pickWord("break continue"))
	case choice < 9:
		return g.method()
	case choice < 11:
		return fmt.Sprintf("if (%s) {\n%s\n} else {\n%s\n}", g.condition(2), g.block(2, depth-1), g.block(1, depth-1))
	case choice == 11:
		return fmt.Sprintf("switch (%s) {\ncase 1: {%s}\ndefault: {%s} break\ncase 2: case 3: {%s}\n}",
			g.index(), g.block(1, 0), g.block(1, 0), g.block(1, 0))
	case choice == 12:
		return g.function(g.newName(), "p", "q")
	}
	return g.loop(depth)
}

func (g *generator) loop(depth int) string {
	header := g.pick("for (let # = 0; # < count; #++)", "for (let # = 2; # > -3; # -= 2)", "for (const # of x)",
		"for (const # of steps)", "for (let # = 1; # < 1e11; # *= 1000)")
	name, outer := g.newName(), g.readable
	g.readable, g.loops = append(g.readable, name), g.loops+1
	body := g.block(3, depth-1)
	g.readable, g.loops = outer, g.loops-1
	return strings.ReplaceAll(header, "#", name) + " {\n" + body + "\n}"
}

func (g *generator) method() string {
	array := g.pickWord("out whole short typed")
	return array + "." + g.pick(
		fmt.Sprintf("fill(%s, %s, -1);", g.number(1), g.index()),
		fmt.Sprintf("set(%s.subarray(%s), 0);", g.pickWord("x n bytes whole typed"), g.index()),
		fmt.Sprintf("set(%s.slice(1, 4), 2);", array),
		fmt.Sprintf("copyWithin(%s, %s);", g.index(), g.index()),
		fmt.Sprintf("set(n.map((v, i) => v * i + %s));", g.number(1)),
		"set(bytes.toSorted((a, b) => b - a));", "set(x.filter((v) => v > 0));", "reverse();", "sort();",
	)
}

func (g *generator) index() string {
	return g.pick(fmt.Sprint(g.IntN(8)), "("+g.arithmetic(1)+" & 7)", "("+g.arithmetic(1)+" >>> 0) % 8")
}

// number may look at the fields, which arithmetic does not.
func (g *generator) number(depth int) string {
	element := func() string { return g.pickWord("x x n bytes whole short out local typed") + "[" + g.index() + "]" }
	outer := g.readable
	defer func() { g.readable = outer }()
	g.readable = append(g.readable[:len(outer):len(outer)], element(), element(), element(), g.pick(
		"Math.max(...n)", "x.reduce((a, b) => a + b)", "n.reduceRight((a, b, i) => a * i - b, 1)", "bytes.indexOf(255)",
		"(+x.includes(NaN))", "x.at(-2)", "x.length", "(+n.every((v) => v < 9))", "table[1]", "steps[0]",
	))
	if len(g.assignable) > 0 {
		g.readable = append(g.readable, "("+g.pick(g.assignable...)+g.pickWord("++ --")+")")
	}
	return g.arithmetic(depth)
}

func (g *generator) arithmetic(depth int) string {
	if depth == 0 {
		if g.IntN(3) > 0 {
			return g.pick(g.readable...)
		}
		return g.pickWord("0 1 2 3 7 (-1) (-0) 0.5 (-2.5) 31 255 65536 67108863 2147483647 (-2147483648) 4294967295 " +
			"2654435761 9007199254740991 1e-160 1e21 NaN Infinity")
	}
	a, b := g.arithmetic(g.IntN(depth)), g.arithmetic(depth-1)
	switch choice := g.IntN(16); {
	case choice < 9:
		return fmt.Sprintf("(%s %s %s)", a, g.pickWord("+ + + - - * * * / % % ** & | ^ << >> >>> && ||"), b)
	case choice == 9:
		return g.pick("(- "+b+")", "(~"+b+")", "("+b+" ** 2)", "(+"+g.condition(depth-1)+")")
	case choice < 12:
		const unary = "abs abs floor ceil round round trunc sign sqrt fround f16round clz32 exp log sin tanh cbrt"
		return fmt.Sprintf("Math.%s(%s)", g.pickWord(unary), b)
	case choice < 14:
		return fmt.Sprintf("Math.%s(%s, %s)", g.pickWord("min max min max imul pow atan2 hypot"), a, b)
	case choice == 14 && len(g.functions) > 0:
		return fmt.Sprintf("%s(%s, %s)", g.pick(g.functions...), a, b)
	}
	return fmt.Sprintf("(%s ? %s : %s)", g.condition(depth-1), a, b)
}

func (g *generator) condition(depth int) string {
	switch choice := g.IntN(6); {
	case choice == 0 && depth > 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(depth-1), g.pickWord("&& ||"), g.condition(depth-1))
	case choice == 1:
		return fmt.Sprintf("%s(%s)", g.pickWord("! !! Number.isInteger Number.isFinite isNaN"), g.arithmetic(depth))
	}
	return fmt.Sprintf("(%s %s %s)", g.arithmetic(depth), g.pickWord("< <= > >= === !== == !="), g.arithmetic(0))
}
