package repl_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"frepl/repl/course"
)

// attempt is what a learner might enter at a puzzle, and a pattern for the verdict.
type attempt struct{ input, verdict string }

const (
	solved    = `Solved`
	overBytes = `Not yet: it is over the budget by \S+ bytes on the fullest tile`
	overMoved = `Not yet: it is over the budget by \S+ bytes exchanged`
	overTime  = `Not yet: it is over the budget by \S+ cycles`
	wrongY    = `Not yet: with new inputs, y(\[\d+\])* is \S+, but it should be \S+`
)

// The first attempt at each puzzle is the starting code. Those that pass are the ones that its hints lead to.
var attempts = map[string][]attempt{
	"centre": {
		{"", wrongY + ` \(wrong values: \d+ of 1024\)`},
		{":edit 2 const y = x - x.mean(0)", wrongY},
		{":edit 2 const y = fr.zeros([16, 64])", wrongY}, // right for the values that the learner sees
		{":edit 2 const y = x.mean(1)", `y has the shape \[16\], but it should have \[16, 64\]`},
		{":edit 2 const y = x.toArray()", `y is a plain JavaScript value`},
		{":drop 2", `nothing is named y`},
		{`:edit 1 const x = fr.ones([16, 64])`, `there is no variable named "x"`},
		{":edit 1 fr.reset({tiles: 64}); const x = fr.ones([16, 64])", `the puzzle is for --tiles 8`},
		{
			":edit 2 const y = x; fr.emit(ipu.AbortOnCondition(x.sum() < 1000))",
			`your program stopped when it was run on new inputs`,
		},
		{"const y = x - x.mean(1, {keepDims: true})", overTime + `. Cell 3 makes y again.* :drop 2 `},
		{
			":edit 2 const y = x - x.mean(1, {keepDims: true})\n:cells\nx.exp().sum()",
			overTime + `. The puzzle began with 2 cells`,
		},
		{":edit 2 const y = x - x.mean(1).reshape([16, 1])", solved},
	},
	"balance": {
		{"", overTime},
		{":edit 4 const [first, second] = [3, 4]", overTime},
		{":edit 4 const [first, second] = [1, 2]", solved},
	},
	"spread": {
		{"", overBytes},
		{":edit 2 fr.mapping.setDefault(fr.mapping.custom((i) => i >> 14), [x])", overBytes},
		{":drop 2", solved},
	},
	"neighbours": {
		{"", overMoved},
		{":edit 5 const y = a + b", wrongY},
		{":edit 3 fr.mapping.setDefault(fr.mapping.oneTile(0), [a])", overTime},
		{":edit 4 fr.mapping.setDefault(fr.mapping.custom((i) => i % 64 >> 4), [b])", solved},
	},
	"total": {
		{"", overTime},
		{":edit 3 const y = a.sum() * 3", wrongY},
		{":edit 3 const y = (a + b + c).sum()", solved},
	},
	"energy": {
		{"", overBytes},
		{
			":edit 4 const item = next(); fr.forN(200, () => { total += item.square() })",
			`read 1 of the stream's items, but it should read 200`,
		},
		{":edit 4 fr.forN(200, () => { total += next() })", `total\[0\] is`},
	},
	"learn": {
		{"", `w\[0\]\[0\] is`},
		{":edit 5 w.write([2, -1, 0.5, 3])", `w\[0\]\[0\] is 0,`},
		{":edit 5 train(400, 0.1)", overTime},
		{":edit 5 train(14, 4)", `w\[\d\]\[0\] is`},
		{":edit 5 train(20, 0.81)", solved},
	},
	"waves": {
		{"", overBytes},
		{":edit 3 const y = ks.reduce((sum, k) => sum + wave(k))", wrongY},
		{":edit 3 const y = ks.reduce((sum, k) => sum + wave(k), 0)", solved},
	},
	"deep": {
		{"", overBytes},
		{":edit 3 const model = (t) => fr.recompute(() => layers(t, 16))", overBytes},
		{":edit 3 const model = (t) => layers(t, 4)", `g\[\d+\]\[\d+\] is`},
		{
			`:edit 1 const x = fr.variable("x", {shape: [192, 256], dtype: "float16"})`,
			`g is float16, but it should be float32`,
		},
	},
	"brackets": {
		{"", overTime},
		{":edit 3 const y = fr.matMul(c, fr.matMul(b, a))", wrongY},
	},
	"halo": {
		{"", overMoved},
		{":edit 3 const y = fr.nn.conv(image, w, {padding: 1})", wrongY},
		{":edit 3 const y = fr.nn.conv(image, w / 4, {padding: 1})", solved},
	},
	"corner": {
		{"", overBytes},
		{`:edit 2 const other = make("other", [16, 110000])`, `other has lost its layout`},
		{":edit 4 const y = fr.matMul(x, w, {availableMemoryProportion: 0.5})", overBytes},
		{":edit 4 const y = fr.matMul(x, w, {availableMemoryProportion: 0.15})", solved},
	},
	"logSumExp": {
		{"", wrongY},
		{`:edit 2 const y = x.astype("float32").exp().sum(1, {keepDims: true}).log()`, wrongY},
		{":edit 2 const m = x.reduceMax(), y = (x - m).exp().sum(1, {keepDims: true}).log() + m", wrongY},
		{":edit 2 const y = x.reduceMax(1, {keepDims: true})", wrongY},
	},
	"running": {
		{"", wrongY},
		{":edit 3 function compute({row, out}) { row.forEach((v, i) => { out[i] = v + (i && out[i - 1]) }) }", overMoved},
	},
	"everyone": {
		{"", overTime},
		{":edit 2 const y = x.mean(0)", `y\[0\] is \S+ on replica 0`},
		{":edit 2 const y = x.mean(0).allReduce()", `y\[0\] is \S+ on replica 0`},
		{":edit 2 const y = x.mean(0).allGather().mean(0)", solved},
	},
	"drift": {
		{"", `the mean growth of w is 0 on replica 0`},
		{
			`:edit 3 fr.rng.stochasticRounding(true); fr.rng.with("differing", () => fr.forN(200, ` +
				`() => { w += step }))`,
			`differ between the two replicas`,
		},
	},
	"pruned": {
		{"", overBytes},
		{`:edit 4 const y = fr.sparse.matMul(fr.sparse.weights("W", {shape, dense}), x)`, `over the budget`},
	},
	"distances": {
		{"", overBytes},
		{":edit 3 const y = fr.l2distance(a, b)", wrongY},
	},
	"fit": {
		{"", overBytes},
		{":drop 3", overBytes},
		{":edit 5 let h = x; for (let i = 0; i < 8; i++) h = fr.recompute(() => block(h))", overTime},
		{":drop 3\n:edit 4 let h = block(block(x))", `g\[\d+\]\[\d+\] is`},
		{
			":drop 3\n:edit 4 let h = x; for (let i = 0; i < 8; " +
				"i++) h = i < 6 ? fr.recompute(() => block(h)) : block(h)",
			`better than the best known`,
		},
	},
}

func TestPuzzles(t *testing.T) {
	for _, lesson := range course.BuiltIn().Lessons {
		if lesson.Pages[len(lesson.Pages)-1].Puzzle == nil {
			t.Errorf("lesson %d does not end in a puzzle", lesson.Number)
		}
		for i, page := range lesson.Pages {
			if page.Puzzle != nil {
				t.Run(page.Puzzle.Name, func(t *testing.T) { checkPuzzle(t, course.Place{Lesson: lesson, Index: i}) })
			}
		}
	}
}

func checkPuzzle(t *testing.T, at course.Place) {
	puzzle := at.Page().Puzzle
	tries := attempts[puzzle.Name]
	if len(tries) < 2 || tries[0].input != "" || tries[0].verdict == solved || tries[1].verdict == solved {
		t.Fatal("the starting code and a wrong answer must be shown to fail")
	}
	if len(puzzle.Hints) == 0 || len(puzzle.Budgets) == 0 {
		t.Fatal("it needs a hint and a budget")
	}
	l := newLearner(t, "")
	l.must(":t " + at.String())
	for i, try := range append(tries, attempt{
		strings.Join(course.Inputs(puzzle.Solution), "\n"), `as good as the best known`,
	}) {
		if i > 1 {
			l.must(":t again")
		}
		l.must(try.input)
		before := l.Engine().Profile()
		verdict, passed := l.enter(":t check")
		if !regexp.MustCompile(try.verdict).MatchString(unwrapped(verdict)) ||
			passed != strings.Contains(verdict, solved) {
			t.Errorf("after %q, want /%s/, but got:\n%s", try.input, try.verdict, verdict)
		}
		if !reflect.DeepEqual(before, l.Engine().Profile()) {
			t.Errorf("after %q, judging changed the session's figures", try.input)
		}
	}
}
