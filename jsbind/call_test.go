package jsbind

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"frepl/internal/fault"
)

func TestArguments(t *testing.T) {
	expect(t,
		"a.sum([0, -1])", "sum(a, [0 -1])",
		"fr.sum(a, new Int32Array([1]), undefined)", "sum(a, [1])",
		"fr.sum(a, null)", "sum(a, [])",
		`[fr.titled(1), fr.titled("t", 2)]`, `[ '"" 1', '"t" 2' ]`,
		`fr.options({shape: [2], dtype: "half", seed: 0})`, "[2] float16 false true",
		`fr.cases([[1, "x"]])`, "[ [ 1, 'x' ] ]",
		"fr.entries({z: 1, ['__proto__']: 2})", "{ z: 1, __proto__: 2 }",
		"fr.sum()", "…sum: t is missing: it must be a tensor…fr.sum(t, dims?)",
		"fr.sum([1])", "…sum: t must be a tensor, but got [ 1 ]…fr.constant…",
		"fr.sum(ipu.Sequence())", "…t must be a tensor, but got a program…",
		"a.sum([0], 1)", "…sum: takes at most 1 argument, but got 2…t.sum(dims?)",
		"a.sum([0, 1.5])", "…dims[1] must be a whole number, but got 1.5…",
		"a.sum([0, , 1])", "…dims[1] must be a whole number, but got an empty slot…",
		"fr.options({shape: [], keepdims: true})", `…unknown key "keepdims"…did you mean keepDims?`,
		"fr.options({shape: [], Untagged: 1})", `…unknown key "Untagged"…`,
		"fr.options({})", "…options.shape is missing…",
		"fr.options({shape: [], seed: -1})", "…options.seed must be a whole number from 0 to 4294967295, but got -1…",
		`fr.options({shape: [], dtype: "f64"})`, `…float32, float16…but got the string "f64"…`,
		"fr.cases([[1]])", "…cases[0] must be an array [value, name]…",
		"ipu.Sequence(ipu.Sequence(), 3)", "…programs[1] must be a program, but got 3…",
		"const {sum} = a; sum()", "…must be a tensor…",
	)
}

func TestResults(t *testing.T) {
	expect(t,
		"JSON.stringify(fr.tree())", `{"line":3,"name":"a","counts":{"x":1,"y":2},"children":[{"line":0,"name":"","note":"leaf","counts":{},"children":[]}]}`,
		"[fr.nothing(), fr.target.line, fr.kept() === fr.kept(), a.shape, a.dtype]", "[ undefined, 4, true, [ 2, 3 ], 'float32' ]",
		"JSON.stringify([new ipu.Sequence(ipu.Sequence.empty()), new ipu.Sequence.empty()])", "[1,0]",
		`[fr.value("int8", []), fr.value("bool", [2]), fr.value("half", [2, 2]), fr.value("int32", [2, 0])]`, "[ 0, [ false, true ], [ [ 0, 1 ], [ 2, 3 ] ], [ [], [] ] ]",
		`[fr.value("uint16", [2], true), fr.value("float32", [0], true)]`, "[ Uint16Array(2) [ 0, 1 ], Float32Array(0) [] ]",
		`fr.value("int32", [2, 1], false, [0])`, "[ null, [ 1 ] ]",
	)
}

func TestUnknownNames(t *testing.T) {
	expect(t,
		"fr.Sum", "…there is no fr.Sum…did you mean fr.sum?",
		"fr.relu(a)", "…did you mean fr.nn.relu?",
		"ipu.Sequense", "…did you mean ipu.Sequence?",
		"relu(a)", "…relu is not defined…did you mean fr.nn.relu?",
		"try { a.summ() } catch (e) { console.log(e.message) }", "a tensor has no method summ\n  fix: did you mean sum?\n",
		"a\n  .summ()", "…a tensor has no method summ…did you mean sum?",
		`[fr.then, fr.toJSON, fr[Symbol.iterator], "nope" in fr, a.length, a.summ && a.summ()]`, "[ undefined, undefined, undefined, false, undefined, undefined ]",
		"fr.target = 1", "…fr.target cannot be changed…",
		"a.shape = 1", "…cannot be changed…",
	)
}

func TestData(t *testing.T) {
	expect(t,
		"fr.data(1.5)", "[] [1.5] false",
		"fr.data([[true], [false]])", "[2 1] [1 0] true",
		"fr.data([[], []])", "[2 0] [] false",
		"fr.data([new Float32Array([1, 2]), [3, 4]])", "[2 2] [1 2 3 4] false",
		"fr.data(new Int16Array([9, -1, 2]).subarray(1))", "[2] [-1 2] int16",
		"fr.data(new Float16Array([0.5]))", "[1] [0.5] float16",
		"fr.data(new Float32Array(0))", "[0] [] float32",
		"fr.data(new BigInt64Array([-3n]))", "[1] [-3] false",
		"fr.data([[1, 2], [3]])", "…data[1] must be an array of 2 items…ragged…",
		"fr.data([1, [2]])", "…data[1] must be a number, but got [ 2 ]…",
		"fr.data([1, , 2])", "…data[1] must be a number, but got an empty slot…",
		`fr.data([1, "2"])`, `…the string "2"…`,
		"fr.data([a])", "…fr.concat…",
		"const c = []; c.push(c); fr.data(c)", "…contains itself…",
		"let d = [1]; for (let k = 0; k < 50; k++) d = [d, d]; fr.data(d)", "…memory limit…",
		"fr.data({shape: [1], data: [1]})", "…must be a number, a boolean or an array…",

		`const h = fr.array("float32", [2, 2]); h.data[3] = 9; fr.data(h)`, "[2 2] [0 1 2 9] float32",
		"[h.data === h.data, Object.keys(h), h.columns, h.slice(1, 1, 2).toArray()]", "[ true, [ 'shape', 'dtype', 'data' ], undefined, [ [ 1 ], [ 9 ] ] ]",
		"h", "HostArray float32 [2, 2]",
		"h.slice(5, 0, 1)", "…slice: …no dimension 5…",
		"h[0]", "….data…",
	)
}

func TestCallbacks(t *testing.T) {
	expect(t,
		"fr.scope(() => h = {}) === h", "true",
		"fr.spread((n, ...words) => n + words.length)", "3",
		"fr.spread(() => {})", "0",
		`fr.spread(() => "x")`, "…the function's result must be a whole number…",
		"[fr.first(() => 2), fr.first(new Set([[3]])), fr.first([]), fr.first(new Int8Array(1))]", "…'[] [2] false',…'[1] [3] false true',…'[] [] false false',…'array'…",
		"fr.scope(async () => {})", "…an async one…",
		"fr.scope({async f() {}}.f)", "…an async one…",
		"fr.scope(async => 1)", "1",
		"fr.first(function* () {})", "…a generator…",
		"const own = {}; (() => { try { fr.scope(() => fr.scope(() => { throw own })) } catch (e) { return e === own } })()", "true",
		"fr.wrapped(() => {\n  throw new Error('out of cheese') })", "[…]:2:9: on tile 3: Error: out of cheese…",
		"fr.scope(() => {\n  fr.fail() })", "[…]:2:3: fail: no good…",
		"try { fr.scope(() => fr.stop()) } catch { console.log('caught') } finally { console.log('finally') }", "[…interrupted…^~~~~~~~~",
	)
}

func TestCodeletLiterals(t *testing.T) {
	expect(t,
		`ipu.codelet({fields: {x: "input", y: "inout"}, multi: true, compute() {}, flops: () => 1})`, "2",
		`ipu.codelet({fields: {}, compute() {}, cycle() {}})`, "…did you mean cycles?",
		`ipu.codelet({fields: {}, compute() {}, flops: 3})`, "…literal.flops must be a function…",
		`ipu.codelet({fields: {}})`, "…literal.compute must be a function…",
	)
}

func TestCallsCarryTheirPlace(t *testing.T) {
	s := newSession(Options{})
	_, err := s.Run(Cell{Name: "f.js", FirstLine: 10, Text: "const t = fr.named('t');\n[t].map(fr.nn.relu)[0]\n  .sum() *\n 2; new ipu.Sequence()"})
	place := func(line, column int) fault.Source { return fault.Source{File: "f.js", Line: line, Column: column} }
	want := []fault.Source{place(10, 11), place(11, 5), place(12, 4), place(12, 10), place(13, 5)}
	if err != nil || !slices.Equal(s.engine.calls, want) {
		t.Errorf("got %v, %v; want %v", s.engine.calls, err, want)
	}
	if line := s.SourceLine(place(12, 1)); line != "  .sum() *" {
		t.Errorf("line 12 is %q", line)
	}
}

func TestDroppedTensorsAreFreed(t *testing.T) {
	s := newSession(Options{})
	s.cell("let t = fr.kept(); t += 1; t[t]; const holder = new WeakMap([[t, 1]]); 0")
	pointer := weak.Make(s.engine.kept)
	runtime.GC()
	s.expect(t, "holder.get(fr.kept())", "1", "t = null", "null")
	s.engine.kept = nil
	runtime.GC()
	if pointer.Value() != nil {
		t.Error("the tensor is still alive")
	}
	runtime.KeepAlive(s)
}

func TestCommand(t *testing.T) {
	var s *session
	s = newSession(Options{Args: []string{"x", "y"}, Command: func(line string, subject any) error {
		if subject != nil {
			s.out.WriteString(subject.(*formula).text)
			return nil
		}
		value, err := s.Evaluate(strings.TrimPrefix(line, ":show "))
		s.out.WriteString(s.Inspect(value))
		return err
	}})
	s.expect(t,
		`const n = 2; fr.command(":show n * 3")`, "6",
		`fr.command(":show", fr.named("t"))`, "t",
		`fr.command(":show", 3)`, "…subject must be a tensor…",
		`fr.command(":show nope")`, "…nope is not defined…",
		`fr.command(":show const z = 1")`, "…SyntaxError…",
		`fr.command(":show 1); var z = (1")`, "…SyntaxError…",
		"fr.args.shift(); fr.args", "[ 'y' ]",
	)
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		newSession(Options{}).cell("1")
	}
}

func BenchmarkThousandCalls(b *testing.B) {
	benchmarkCell(b, newSession(Options{}), "for (let i = 0; i < 1000; i++) fr.named('t')")
}

func BenchmarkThousandVertices(b *testing.B) {
	benchmarkCell(b, newSession(Options{}), `ipu.codelet({fields: {x: "input", y: "output"}, compute() {}}, 1000)`)
}
