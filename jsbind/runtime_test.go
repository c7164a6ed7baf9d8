package jsbind

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTopLevelNames(t *testing.T) {
	s := newSession(Options{})
	s.expect(t,
		"const k = 1", "",
		"const k = k + 1; k", "2",
		"k = 3", "…Assignment to constant…",
		"let k = 5; k++; k", "6",
		"let twice = 1; let twice = 2", "[5]:1:20: SyntaxError: Identifier 'twice' has already been declared…",
		"const fresh = fresh + 1", "…fresh is not defined…",
		"const unset", "…SyntaxError…",
		"const {p, q: [r = p + 1, ...rest]} = {p: 1, q: [, 3]}; [p, r, rest]", "[ 1, 2, [ 3 ] ]",
		"r = 0", "…Assignment to constant…",
		"const named = () => {}; class C {}; [early(), named.name, C.name, early.name]; function early() { return 7 }", "",
		"[early(), named.name, C.name, early.name, String(early)]", "[ 7, 'named', 'C', 'early', 'function early() { return 7 }' ]",
		"function f(n) { return n ? f(n - 1) : 'old' }; const old = f; f = () => 'new'; old(1)", "new",
		"for (var v = 0; v < 3; v++) { var {w} = {w: v} }", "",
		`"use strict"; var v, z = 1; [v, w, z, (function () { return this })()]`, "[ 3, 2, 1, undefined ]",
		"const Object = 1, require = 2", "",
		"Object + require", "3",
		"const NaN = 1", "…NaN cannot be declared again…",
		"{a: 1, b: 2}", "{ a: 1, b: 2 }",
		"{ const inner = 1 }", "",
		"const awaited = await Promise.resolve(4); awaited + 1", "5",
		"await Promise.reject(new Error('no'))", "[…]:1:22: Error: no…",
		"await new Promise(() => {})", "…nothing will settle",
		"(async () => { throw new Error('lost') })(); 1", "…Error: lost…nothing handled it",
		"Promise.reject(1).catch(() => console.log('handled')); 1", "handled\n1",
		"\ufeff#!/usr/bin/env frepl\r\nconst é = 1\r\né + 1", "2",
	)
	want := strings.Fields("k p r rest early named C f old v w z require awaited é Object")
	if got := s.Names(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("names are %v, want %v", got, want)
	}
	for name, exists := range map[string]bool{"k": true, "r": true, "fresh": false, "Math": false, "toString": false, "_": false} {
		if _, found := s.Lookup(name); found != exists {
			t.Errorf("Lookup(%q) found = %v", name, found)
		}
	}
}

func TestFailedCellIsUndone(t *testing.T) {
	s := newSession(Options{})
	s.cell("const c = 1; let n = 0, m = 0; function bump() { m++; implicit = 1 }")
	const state = "[c, n, m, typeof added, typeof v, typeof implicit, typeof Math, bump.length].join()"
	s.expect(t,
		"let c = 2, added; var v; n = 5; bump(); const Math = 0; throw 1", "…uncaught 1…",
		state, "1,0,0,undefined,undefined,undefined,object,0",
		"c = 2", "…Assignment to constant…",
	)
	first := s.Snapshot()
	s.cell("bump(); n = 1")
	second := s.Snapshot()
	s.cell("function bump(x) {}; n = 2")
	s.Restore(first)
	s.expect(t, state, "1,0,0,undefined,undefined,undefined,object,0")
	s.Restore(second)
	s.expect(t, state, "1,1,1,undefined,undefined,number,object,0")
}

func TestReports(t *testing.T) {
	s := newSession(Options{})
	s.expect(t,
		"function f() {\n\tconst 重 = fr.fail( ); }", "",
		"f()", "[1]:2:12: fail: no good\n  const 重 = fr.fail( ); }\n             ^~~~~~~~~~\n  note: a note\n  note: called from [2]:1\n  fix: a fix",
		"fr.failAt(1)", "[1]:1:1: failAt: on the device\n  function f() {\n  ^~~~~~~~\n  note: reached from [3]:1",
		"1\nconst = 2", "[4]:2:7: SyntaxError: Unexpected token =\n  const = 2\n        ^",
		"{a: nope}", "[5]:1:5: ReferenceError: nope is not defined…",
		"1 + Symbol()", "[6]:1:3: TypeError…",
		`throw new Error("\x1b[2J") // `+"\x07", `…Error: \x1b[2J…// \a…`,
		"throw {get toString() { throw 1 }}", "…uncaught { toString: [Getter] }…",
		"try { fr.bug() } catch {}", "internal error: oops…",
		"f.length", "0",
	)
	if report := s.cell(strings.Repeat("1;", 9999) + "throw new Error('x'.repeat(1e6))" + strings.Repeat(";1", 9999)); len(report) > 2000 {
		t.Errorf("a report of %d bytes", len(report))
	}
}

func TestInspect(t *testing.T) {
	expect(t,
		`[-0, 1n, "it's", Symbol("s"), null, , /x/g, new Date(0)]`, `[ -0, 1n, "it's", Symbol(s), null, <empty>, /x/g, 1970-01-01T00:00:00.000Z ]`,
		"[() => {}, class K {}, new (class P { x = 1 })(), new TypeError('t')]", "[ [Function (anonymous)], [class: K], P { x: 1 }, TypeError: t ]",
		"[new Map([[1, {}]]), new Set('a'), Promise.resolve(1)]", "[ Map(1) { 1 => {} }, Set(1) { 'a' }, Promise { 1 } ]",
		`const o = {"a b": a, get g() { throw 1 }}; o.self = o`, "{ 'a b': a, g: [Getter], self: [Circular] }",
		"Array.from({length: 1000}, (_, k) => k)", "[\n  0, 1, 2,…99,…... 900 more\n]",
		"[[[[[[[1]]]]]]]", "[ [ [ [ [ [Array] ] ] ] ] ]",
		"new Proxy({}, {ownKeys() { throw new Error('trap') }})", "[cannot be shown: Error: trap]",
		`console.log("%s is %d%% %j", "x", "5", {a: 1}, [2], "end")`, "x is 5% {\"a\":1} [ 2 ] end\n",
		`console.log("100%"); console.log(); console.assert(true); console.assert(0, "n", 1)`, "100%\n\nAssertion failed: n 1\n",
		"console.table([{x: 1}, {y: 'é'}])", "┌─────────┬───┬─────┐\n│ (index) │ x │ y   │\n├─────────┼───┼─────┤\n│ 0       │ 1 │     │\n│ 1       │   │ 'é' │\n└─────────┴───┴─────┘\n",
		"console.time('t'); console.timeEnd('t')", "t: …ms\n",
	)
	if text := newSession(Options{}).cell("let wide = 1; for (let k = 0; k < 4; k++) wide = Array(100).fill(wide); wide"); len(text) > 100_000 {
		t.Errorf("%d bytes are shown", len(text))
	}
}

func TestModules(t *testing.T) {
	s := newSession(Options{})
	s.dir = t.TempDir()
	t.Chdir(s.dir)
	for name, text := range map[string]string{
		"lib/layers.ts": "interface Options { scale: number }\n\nexport const affine = (x: any, {scale}: Options) => x * scale + 1\nexport const v = fr.named('v')\n\nexport const broken = () => fr.fail()\n",
		"lib/index.js":  "export * from './layers.ts'\nimport {v} from './layers.js'\nexport default 'library'\nexport const bump = () => { v += 1 }\n",
		"lib/old.js":    "console.log('loaded'); const own = 1; exports.size = require('./size.json').size\nexports.main = require.main === module\nreturn\n",
		"lib/size.json": "\ufeff{\"size\": 8}",
		"a #1/meta.js":  "export default import.meta.url; export const dirname = import.meta.dirname, filename = import.meta.filename",
		"ping.js":       "exports.early = 1; exports.pong = require('./pong')",
		"pong.js":       "module.exports = require('./ping').early + 1",
		"bad.json":      "{",
		"bad.ts":        "let x: number\nlet = = 1",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	s.expect(t,
		"import name, {affine,\n  broken as b, bump, v} from './lib'\nconst text = `\nimport x from 'y';`", "",
		"bump(); v *= 2; [name, affine(v, {scale: 3}), text]", `[ 'library', ((v += 1 *= 2 * 3) + 1), "\nimport x from 'y';" ]`,
		"b()", "lib/layers.ts:6:29: fail: no good\n  export const broken…",
		"require('./lib/old.js'); throw 0", "loaded\n…",
		"import old, * as all from './lib/old'; [old, all.size, require('./lib/old') === old, typeof own]", "loaded\n[ { size: 8, main: false }, 8, true, 'undefined' ]",
		"export const e = 1; export default function () {}; export {e as f}; require.main === module", "true",
		"(await import('./lib/index.js')).default + e", "library1",
		"require('./ping').pong", "2",
		"import url, {dirname, filename} from './a #1/meta.js'; url", "file:///…/a%20%231/meta.js",
		"dirname + ' and ' + filename", "…a #1 and …"+filepath.Join("a #1", "meta.js"),
		"\nimport './absent.js'", "[…]:2:…absent.js…",
		"import {afine} from './lib'", "…does not export afine…did you mean affine?",
		"import {", "…SyntaxError…",
		"require('fs')", "…only local files…",
		"require('ping')", `…"./ping"`,
		"require('./bad.json')", "…bad.json is not valid JSON…",
		"require('./bad.ts')", "bad.ts:2:…SyntaxError…",
	)
	_, err := s.Run(Cell{Name: "main.ts", FirstLine: 5, Text: "type N = number\n\nconst typed: N = 2\nnope"})
	if failure, _ := errors.AsType[*Error](err); failure == nil || failure.Fault.At.String() != "main.ts:8" {
		t.Errorf("a TypeScript cell fails with %v", err)
	}
	s.expect(t, "typed", "2")
}

func TestIncomplete(t *testing.T) {
	for _, text := range []string{
		"f(", "function f() {\n", "1 +", "`a\n", "/* c", "try {}", "if (a) { try {}", "{a: 1, b:", "const x =", "x.", "if (a)",
		"import {a,", "import {a} from", "export function f() {", "import 'x'; `a", "await f(", "const x = await f(1,",
	} {
		if !Incomplete(text) {
			t.Errorf("%q is incomplete", text)
		}
	}
	for _, text := range []string{"", "// c", "f()", "{a: 1, b: 2}", "'abc", "1 + )", "try {} 1", "import {a} from 'x'", "import 'x", "await f()", "#!x"} {
		if Incomplete(text) {
			t.Errorf("%q needs no more lines", text)
		}
	}
}

func TestLimits(t *testing.T) {
	s := newSession(Options{MaxMemory: 64 << 20})
	s.expect(t,
		"(function f() { try { f() } catch {} })()", "…too much recursion…",
		"fr.scope(function f() { fr.scope(f) })", "…too much recursion…",
		"fr.scope(function f() { f() })", "…too much recursion…",
		"'x'.repeat(2 ** 33)", "…16 GiB…64 MiB…",
		"''.padEnd(2 ** 31)", "…memory limit…",
		"new Float32Array(2 ** 31)", "…8 GiB…",
		"new ArrayBuffer(2 ** 40)", "…1 TiB…",
		"[...Array(1e9)]", "…memory limit…",
		"Array.from({length: 1e9})", "…memory limit…",
		"const long = []; long.length = 2 ** 32 - 1; long.fill(0)", "…memory limit…",
		"const long = []; long.length = 2 ** 32 - 1; long.map(String)", "…memory limit…",
		"Math.max.apply(null, {length: 2 ** 32 - 1})", "…memory limit…",
		"const c = []; c.push(c); c.flat(Infinity)", "…contains itself…",
		"let deep = []; for (let k = 0; k < 5000; k++) deep = [deep]; String(deep)", "…nested more than…",
		"JSON.parse('['.repeat(1e6))", "…nested more than…",
		"const e = new Error(); e.name = e; String(e)", "…nested more than…",
		"const o = {}; o.toString = o.toLocaleString; String(o)", "…nested more than…",
		"7n ** (10n ** 9n)", "…bits…",
		strings.Repeat("[", 1e5)+strings.Repeat("]", 1e5), "…SyntaxError…",
		"1"+strings.Repeat("+1", 1e5), "…nested more than…",
		"import 'x';"+strings.Repeat("[", 1e5), "…nested more than…",
		"{ const all = []; for (;;) try { all.push(Array(1000).fill(1)) } catch {} }", "…out of memory…--max-memory…",
		"fr.scope(() => { const all = []; for (;;) all.push(Array(1000).fill(1)) })", "…out of memory…",
		"41 + 1", "42",
	)
}

func TestInterrupt(t *testing.T) {
	s := newSession(Options{})
	for _, text := range []string{"for (;;) try { for (;;); } catch {}", "try { fr.wrapped(() => { for (;;); }) } finally { for (;;); }"} {
		time.AfterFunc(5*time.Millisecond, func() { s.Interrupt("timed out") })
		_, err := s.Run(Cell{Name: "[1]", Text: text})
		if failure, _ := errors.AsType[*Error](err); failure == nil || !failure.Interrupted || failure.Fault.Message != "timed out" {
			t.Errorf("%s ends with %#v", text, err)
		}
		s.ClearInterrupt()
	}
	s.expect(t, "1", "1")
}

func TestComplete(t *testing.T) {
	s := newSession(Options{})
	s.cell("const t = fr.named('t'), model = {layers: [{weight: t}], get loud() { console.log('ran'); return t }}")
	for line, want := range map[string]string{
		"1 + mod": "mod [model]", "fr.n": "n [named nn nothing]", "fr.nn.": " [relu]", "t.s": "s [shape sum]", "fr.target.": " [line]",
		"model.l": "l [layers loud]", "model.layers[0].weight?.sh": "sh [shape]", "model.loud.": " []", "f(t).su": "su [sum]",
		"ipu.Sequence.e": "e [empty]", "t.shape.le": "le [length]", "'fr.n": " []", "fr.nope.": " []", "[...mod": "mod [model]", "1.": " []",
	} {
		prefix, candidates := s.Complete(line)
		if got := fmt.Sprint(prefix, " ", candidates); got != want || s.out.Len() > 0 {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func TestHelpAndTypes(t *testing.T) {
	s := newSession(Options{})
	all := s.Decls()
	options := all[slices.IndexFunc(all, func(h Help) bool { return h.Name == "fr.options" })]
	if options.Signature != "fr.options(options)" || strings.Join(options.Options, " ") != "shape dtype keepDims seed" {
		t.Errorf("got %+v", options)
	}
	for _, want := range []string{
		"sum(t: frepl.Tensor | boolean, dims?: ArrayLike<number>): frepl.Tensor;", "    sum(dims?: ArrayLike<number>): frepl.Tensor;",
		"titled(title: string, n: number): string;", "titled(n: number): string;", "new (...programs: (frepl.Program)[]): frepl.Program;",
		"children: Array<frepl.ToyNodeData>", "/** Adds up. */",
	} {
		if !strings.Contains(s.Types(), want) {
			t.Errorf("the types lack %s", want)
		}
	}
}

// FuzzCell looks for a cell that reaches a bug, or that breaks the session.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{
		"const {a, b: [c = 1]} = {b: []}; a += c", "t[t] -= t ** 2 > 1 & ~t", "class A extends Array { #p = t; static { this.x += 1 } f(q = super.x *= 2) {} }",
		"import d, * as n from './x'; export default 1", "l: for (var k in t) switch (k) { case !t: continue l }", "await t?.sum?.([0]) ?? `${t}`",
		"fr.data([[1, 2n], new Int8Array(2)]); fr.options({shape: [1]})", "console.table([t, {t}]); console.log('%d %j', 1, t)", "{a: 1}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "bug") || strings.Contains(text, "fr.array") || strings.Contains(text, "fr.value") {
			t.Skip("the toy engine does not check these")
		}
		s := newSession(Options{MaxMemory: 256 << 20})
		s.dir = t.TempDir()
		s.cell("const t = fr.named('t')")
		Incomplete(text)
		s.Complete(text)
		timer := time.AfterFunc(200*time.Millisecond, func() { s.Interrupt("timed out") })
		if shown := s.cell(text); strings.HasPrefix(shown, "internal error") {
			t.Fatal(shown)
		}
		if timer.Stop() {
			s.expect(t, "1 + 1", "2")
		}
	})
}

func BenchmarkTenThousandthCell(b *testing.B) {
	s := newSession(Options{})
	for i := range 10_000 {
		s.cell(fmt.Sprintf("let x%d = fr.named('x'); x%[1]d = -x%[1]d", i))
	}
	benchmarkCell(b, s, "const y = x1 + x2")
}
