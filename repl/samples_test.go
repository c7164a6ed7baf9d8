package repl

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// The inputs that the soak and the fuzzers draw on.

const modelCell = `const w = fr.variable("w", {shape: [64, 32], init: 0.5}), x = fr.randomNormal(0, 1, [8, 64], 1), y = fr.logSoftmax(fr.matMul(x, w))
const store = fr.buffer("store", {shape: [4, 32]}), rows = fr.constant([1, 3], "uint32")
const step = fr.program(() => {
  const loss = fr.nn.gelu(fr.matMul(fr.input("in", {shape: [8, 64]}), w)).square().mean()
  loss.backward(); fr.nn.adamUpdate([w], {lr: 0.01, grads: [fr.allReduce(w.grad())]}); fr.output("loss", loss)
})
fr.connect("in", x.data())
let losses = []`

// modelChanges follow modelCell. SIZE stands for a number.
var modelChanges = []string{
	"const y = fr.softmax(fr.matMul(x, w) * SIZE); y",
	"const wide = fr.randomUniform(0, 1, [SIZE, 2048]); wide.exp().sum(0)",
	`const h = fr.variable("h", {shape: [SIZE, 64], dtype: "half", init: 1}); (h * h).sum().backward(); h.grad()`,
	"losses = [step.run(), step.run()]",
	"fr.forN(SIZE % 5, () => fr.emit(step)); fr.drain('loss').length",
	"w *= 0.99; w[0].write(new Float32Array(32))",
	"store.write(fr.gather(w, rows), rows); store.read(rows).topK(2).values",
	"fr.rng.setSeed(SIZE); fr.nn.dropout(x, 0.5).toArray()",
	"const later = fr.input('later', {shape: []}) + 1; later",
	"fr.feed('later', SIZE)",
	"fr.checkpoint.save('model.safetensors'); fr.checkpoint.load('model.safetensors')",
	"fr.io.save('x.npz', {x}); fr.io.load('x.npz').x",
	"function square(n) { return n * n }; class Point {}; Array.from({length: SIZE * 100}, square).length",
	`const S = fr.sparse.weights("S", {shape: [2, 64], coo: {rows: [0, 1], cols: [SIZE % 64, 3], values: [1, 2]}}); fr.sparse.matMul(S, w).backward()`,
	"await Promise.resolve(SIZE)",
	"console.log(fr.profile().cycles, step, [x]); fr.command(':mem')",
	`{ const cs = ipu.computeSet("own"), Twice = ipu.codelet("Twice", {fields: {v: "inout"}, compute({v}) { v[0] *= 2 }})
	  cs.addVertex(Twice, {tile: SIZE % 16, fields: {v: w[1]}}); fr.emit(ipu.Execute(cs)) }`,
}

var mistakes = []string{
	"nope", "throw new Error('mine')", "fr.matMul(w, w)", "if (x) {}", "const = 1", "fr.zeros([1e6, 1e6])", "(function f() { f() })()",
	"ipu.Abort('stop').run()", "fr.forN(2, () => { w *= 2; throw 1 })", "fr.io.load('absent.csv')", "fr.reset({tiles: 2}); w + 1",
}

var endlessCells = []string{
	"for (;;) step.run()", "ipu.Loop(step).run()", "ipu.Repeat(2 ** 31, () => { w *= 0.5 }).run()", "for (;;) x.sum().item()", "w *= 2; for (;;);",
}

// sampleWords are values for the words of a command's params.
var sampleWords = map[string][]string{
	"EXPR":  {"w", "x", "y", "step", "w[1]", "x + 1", "losses", "fr.main"},
	"CODE":  {"w *= 0.5", "step.run()", "nope", modelCell},
	"FILE":  {"book.js", "book.ipynb", "book.md", "page.html"},
	"FLAGS": {"--tiles 8", "--target mk1", "--ipus 1", "--no-run", "--checked"},
	"NAME":  {"first", "second", "matMul"},
}

var paramWord = regexp.MustCompile(`\[?([A-Z]+)`)

// sampleCommand is a likely use of a command. A word that sampleWords lacks gets a small number.
func sampleCommand(random *rand.Rand, c command) string {
	line := c.name
	for _, word := range paramWord.FindAllStringSubmatch(c.params, -1) {
		if word[0][0] == '[' && random.IntN(2) == 0 {
			break
		}
		values := sampleWords[word[1]]
		if values == nil {
			values = []string{"1", "2", "3", "5"}
		}
		line += " " + pick(random, values)
	}
	return line
}

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

// showsBug reports whether some output tells of a panic.
func showsBug(text string) bool {
	return strings.Contains(text, "bug in frepl") || strings.Contains(text, "runtime error") || strings.Contains(text, "(PANIC=")
}
