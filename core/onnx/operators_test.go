package onnx_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"frepl/core"
	"frepl/core/onnx/format"
	"frepl/core/onnx/operators"
	"frepl/internal/onnxtest"
	"frepl/internal/snapshot"
)

// operatorCase is one line of testdata/operators.jsonl. Each array is [type, shape, elements]. The outputs are those
// of onnxruntime 1.24, or of ONNX's reference evaluator where that lacks the op.
type operatorCase struct {
	Op         string
	Opset      int
	Attributes map[string]any
	Inputs     [][]any
	Outputs    [][]any
}

func (c operatorCase) graph() *onnxtest.Graph {
	g, attributes := &onnxtest.Graph{Opset: c.Opset}, onnxtest.Attributes{}
	for name, value := range c.Attributes {
		switch value := value.(type) {
		case float64:
			attributes[name] = int(value)
		case map[string]any:
			attributes[name] = value["float"]
		case []any:
			attributes[name] = ints(value)
		default:
			attributes[name] = value
		}
	}
	inputs, outputs := make([]string, len(c.Inputs)), make([]string, len(c.Outputs))
	for i, input := range c.Inputs {
		if input == nil {
			continue
		}
		var shape []any
		for _, size := range ints(input[1].([]any)) {
			shape = append(shape, size)
		}
		of := format.Float32
		for of.String() != input[0] {
			of++
		}
		inputs[i] = g.Input(fmt.Sprint("x", i), of, shape...)
	}
	for i := range outputs {
		outputs[i] = fmt.Sprint("result", i)
	}
	g.Node(c.Op, attributes, inputs, outputs)
	for i, output := range outputs {
		g.Output(fmt.Sprint("y", i), output)
	}
	return g
}

func ints(numbers []any) []int {
	list := make([]int, len(numbers))
	for i, number := range numbers {
		list[i] = int(number.(float64))
	}
	return list
}

// Each case runs twice: with host arrays, which are known while building, and with all that may be on the device.
const checkOperator = `
const {inputs, outputs} = JSON.parse(fr.args[1]), fixed = JSON.parse(fr.args[2]) ?? []
const model = fr.onnx.load(path)
for (const onDevice of [false, true]) {
  const given = {}
  for (const {name, dtype} of model.inputs) {
    const index = Number(name.slice(1)), [, shape, elements] = inputs[index], data = elements.map(Number)
    given[name] = onDevice && !fixed.includes(index) ? fr.constant(data, {shape, dtype}) : data
  }
  Object.values(model.call(given)).forEach((result, i) => {
    const [type, shape, elements] = outputs[i], what = "output " + i + (onDevice ? " on the device" : "")
    equal(what, [result.dtype, result.shape], [type.replace("64", "32"), shape])
    near(what, Array.from(result.data(), Number), elements, 1e-4)
  })
}`

func TestOperators(t *testing.T) {
	// These take graphs or sequences, and are in TestBranchesLoopsAndSequences.
	tested := strings.Fields(`If Loop Scan SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert
		SequenceLength SplitToSequence ConcatFromSequence`)
	for line := range strings.Lines(snapshot.Read(t, "testdata/operators.jsonl")) {
		var c operatorCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		tested = append(tested, c.Op)
		t.Run(c.Op, func(t *testing.T) {
			t.Parallel()
			list, _ := json.Marshal(operators.Find(&format.Node{Op: c.Op}).Fixed)
			run(t, core.Config{Tiles: 3, Checked: true}, c.graph().Save(t), checkOperator, line, string(list))
		})
	}
	for _, operator := range operators.All() {
		if !slices.Contains(tested, operator.Name) {
			t.Errorf("%s has no case", operator.Name)
		}
	}
}

func TestBranchesLoopsAndSequences(t *testing.T) {
	type attributes = onnxtest.Attributes
	g := &onnxtest.Graph{}
	x := g.Input("x", format.Float32, "rows", 2)
	rows := g.Op("Gather", nil, g.Op("Shape", nil, x), g.Int(0))

	negated, same := g.Branch(), g.Branch()
	negated.Output("negated", negated.Op("Neg", nil, x))
	same.Output("same", x)
	g.Output("branch",
		g.Op("If", attributes{"then_branch": negated, "else_branch": same}, g.Op("Equal", nil, rows, g.Int(3))))

	// The loop lists the rows from last to first, and gives each row's sum.
	items, body := g.Op("SplitToSequence", attributes{"keepdims": 0}, x), g.Branch()
	turn := body.Input("turn", format.Int64)
	going := body.Input("going", format.Bool)
	list := body.Input("list", format.Float32)
	row := body.Op("SequenceAt", nil, items, turn)
	body.Output("goesOn", going)
	body.Output("longer", body.Op("SequenceInsert", nil, list, row, body.Int(0)))
	body.Output("sum", body.Op("ReduceSum", attributes{"keepdims": 0}, row))
	g.Node("Loop", attributes{"body": body},
		[]string{g.Op("SequenceLength", nil, items), "", g.Op("SequenceEmpty", nil)}, []string{"backwards", "rowSums"})
	g.Output("reversed", g.Op("ConcatFromSequence", attributes{"axis": 0, "new_axis": 1}, "backwards"))
	g.Output("sums", "rowSums")
	g.Output("twice", g.Op("ConcatFromSequence", attributes{"axis": 1},
		g.Op("SequenceErase", nil, g.Op("SequenceConstruct", nil, x, x, "branch"))))

	run(t, core.Config{}, g.Save(t), `
		const model = fr.onnx.load(path)
		const call = (x) => Object.values(model.call({x: fr.constant(x)})).map((t) => t.toArray())
		equal("two rows", call([[1, 2], [3, 4]]), [[[1, 2], [3, 4]], [[3, 4], [1, 2]], [3, 7], [[1, 2, 1, 2], [3, 4, 3, 4]]])
		equal("three rows", call([[1, 2], [3, 4], [5, 6]])[0], [[-1, -2], [-3, -4], [-5, -6]])`)
}

func TestScanCarriesAStateAlongAnAxis(t *testing.T) {
	g := &onnxtest.Graph{}
	body := g.Branch()
	total := body.Op("Add", nil, body.Input("state", format.Float32), body.Input("column", format.Float32))
	body.Output("next", total)
	body.Output("soFar", total)
	g.Node("Scan", onnxtest.Attributes{
		"body": body, "num_scan_inputs": 1, "scan_input_axes": []int{1}, "scan_input_directions": []int{1},
		"scan_output_axes": []int{-1}, "scan_output_directions": []int{1},
	}, []string{g.Input("start", format.Float32, 2), g.Input("x", format.Float32, 2, 3)}, []string{"end", "sums"})
	g.Output("last", "end")
	g.Output("all", "sums")
	run(t, core.Config{}, g.Save(t), `
		const {last, all} = fr.onnx.load(path).call({start: [0, 10], x: fr.constant([[1, 2, 3], [4, 5, 6]])})
		equal("the sums from the right", [last.toArray(), all.toArray()], [[6, 25], [[6, 5, 3], [25, 21, 16]]])`)
}

// A graph network takes the largest message that each node is sent, with one index repeated over the features.
func TestScatterWithARepeatedIndexMovesWholeRows(t *testing.T) {
	g := &onnxtest.Graph{}
	x := g.Input("x", format.Float32, 3, 2)
	expanded := func(name string) string { return g.Op("Expand", nil, g.Input(name, format.Int64, 4, 1), g.Ints(4, 2)) }
	messages := g.Op("GatherElements", nil, x, expanded("from"))
	g.Output("y", g.Op("ScatterElements", onnxtest.Attributes{"reduction": "max"}, x, expanded("to"), messages))
	run(t, core.Config{Checked: true}, g.Save(t), `
		const x = fr.constant([[1, 6], [3, 4], [5, 2]]).startGrad()
		const column = (list) => fr.constant(list, {shape: [4, 1], dtype: "int32"})
		const {y} = fr.onnx.load(path).call({x, from: column([0, 1, 2, 0]), to: column([1, 0, 1, -1])})
		equal("the largest", y.toArray(), [[3, 6], [5, 6], [5, 6]])
		y.sum().backward()
		equal("how often each element won", x.grad().toArray(), [[0, 3], [1, 0], [2, 0]])
		equal("lookups of single elements", opsUsed().includes("takeAlong"), false)`)
}

func TestFunctionsTakeAttributesAndNameTheirModules(t *testing.T) {
	g, leak, twice := &onnxtest.Graph{}, &onnxtest.Graph{}, &onnxtest.Graph{}
	leak.Output("y",
		leak.Op("LeakyRelu", onnxtest.Attributes{"alpha": onnxtest.Reference("slope")},
			leak.Input("x", format.Float32)))
	passedOn := onnxtest.Attributes{"slope": onnxtest.Reference("by")}
	twice.Node("Leak", passedOn, []string{twice.Input("x", format.Float32)}, []string{"once"},
		onnxtest.Message{}.Text(3, "Leak_1"))
	twice.Output("y", twice.Op("Leak", passedOn, "once"))
	g.Define("Leak", leak)
	g.Define("Twice", twice)
	x := g.Input("x", format.Float32, 2)
	g.Module = "first"
	g.Output("y", g.Op("Twice", onnxtest.Attributes{"by": 0.5}, x))
	g.Module = "second"
	g.Output("byDefault", g.Op("Leak", nil, x))
	run(t, core.Config{}, g.Save(t), `
		const model = fr.onnx.load(path), {y, byDefault} = model.call({x: fr.constant([-8, 3])})
		near("the results", [y.toArray(), byDefault.toArray()], [-2, 3, -0.08, 3], 1e-6)
		equal("the modules", model.modules, ["first", "first/Leak_1", "second"])`)
}

func TestTheTableOfOpsIsCurrent(t *testing.T) {
	const page, marker = "../../docs/onnx-ops.md", "| Op |"
	head, _, _ := strings.Cut(snapshot.Read(t, page), marker)
	table := head + marker +
		" From opset | Attributes | Inputs known while building | Limits |\n|---|--:|---|---|---|\n"
	for _, operator := range operators.All() {
		var fixed []string
		for _, input := range operator.Fixed {
			fixed = append(fixed, fmt.Sprint(input+1))
		}
		since := ""
		if operator.Since > 0 {
			since = fmt.Sprint(operator.Since)
		}
		table += fmt.Sprintf("| %s | %s | %s | %s | %s |\n", operator.Name, since,
			strings.Join(strings.Fields(operator.Attributes), ", "), strings.Join(fixed, ", "), operator.Limits)
	}
	snapshot.Check(t, page, table)
}
