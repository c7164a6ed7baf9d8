package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/repl/modelfile"
	"frepl/repl/notebook"
)

// fewestRepeats is the number of equal modules in a row from which the importer makes them calls of one function.
const fewestRepeats = 3

// stagesLine is in the plan of every model.
const stagesLine = "const run = model.stages(parts.slice(1).map((part) => part.from))"

func (m *model) write(p *Plan) {
	var parts []string
	for i, on := range p.Placement {
		if !m.startsPart(p.Setup, i) {
			continue
		}
		from := ""
		if i > 0 {
			from = ", from: " + modelfile.Quote(m.names[i])
		}
		parts = append(parts, fmt.Sprintf("{ipu: %d, proportion: %v%s}", on, p.Proportions[on], from))
	}
	optimizer := fmt.Sprintf("fr.optim.adamW({lr: 1e-4, state: %q, sharded: %v})", p.State, p.Sharded)
	p.Script = m.script(p.Settings, parts, optimizer)
	p.Cells = []notebook.Cell{scriptCell(p.Script)}
	p.PopTorch = popTorch(p, m.Train, m.hasHalfPartials(), true)
}

// startsPart reports whether the model is cut before a block: for another IPU, or for a checkpoint.
func (m *model) startsPart(s Setup, index int) bool {
	if index == 0 || s.Placement[index] != s.Placement[index-1] {
		return true
	}
	inLastStage := !slices.ContainsFunc(s.Placement[index:], func(on int) bool { return on != s.Placement[index] })
	if !s.Recompute || inLastStage && !s.RecomputeLast {
		return false
	}
	// A pipeline does not recompute its last part, so that is one block.
	last := len(m.blocks) - 1
	if index == last {
		return true
	}
	// Each call of a function is a checkpoint already, and a cut would store its code twice.
	isRepeat := func(i int) bool {
		return 0 <= i && i < last && s.Placement[i] == s.Placement[index] && m.blocks[i].kind == m.blocks[index].kind
	}
	begin, end := index, index
	for isRepeat(begin - 1) {
		begin--
	}
	for isRepeat(end) {
		end++
	}
	return begin == index || end-begin < fewestRepeats
}

// probeScript has every block as a part of its own, on one IPU.
func (m *model) probeScript(batch int) string {
	parts := []string{"{ipu: 0, proportion: 0.6}"}
	for _, name := range m.names[1:] {
		parts = append(parts, fmt.Sprintf("{ipu: 0, proportion: 0.6, from: %s}", modelfile.Quote(name)))
	}
	return m.script(Settings{IPUs: 1, Replicas: 1, MicroBatch: batch, MicroBatches: 1}, parts, "fr.optim.sgd({lr: 0})")
}

func (m *model) partials() string { return cmp.Or(m.Partials.String(), "float16") }

func (m *model) hasHalfPartials() bool {
	isHalf := m.DType.String() == "float16" || m.DType.String() == "" && m.description.HasHalfWeights()
	return isHalf && m.partials() == "float16"
}

const modelScript = `fr.reset(%s)
const model = %s
const parts = [
  %s,
]
` + stagesLine + `
function read() {
  fr.countSamples(%d)
  return Object.fromEntries(model.inputs.map(({name, shape, dtype}) =>
    [name, fr.input(name, {shape, dtype})]))
}
function finish(outputs) {
  %s
}
const stages = parts.map(({ipu, proportion}, i) => ({ipu, run(x) {
  const planning = {%savailableMemoryProportion: proportion}
  const y = fr.planning(planning, () => run[i](i === 0 ? read() : x))
  return i === parts.length - 1 ? finish(y) : y
}}))
const step = fr.pipeline(stages, {
  %s,
})
// Zeros stand in for your data. With --no-run, the run only counts its cycles.
for (const [name, zeros] of Object.entries(model.zeros())) {
  fr.connect(name, () => zeros)
}
step.run()
`

func (m *model) script(s Settings, parts []string, optimizer string) string {
	options := m.Options
	options.Dims = slices.Clone(options.Dims)
	for i, dim := range options.Dims {
		if slices.Contains(m.batchDims, dim.Name) {
			options.Dims[i].Size = s.MicroBatch
		}
	}
	finish := "for (const name in outputs) fr.output(name, outputs[name])"
	pipeline := []string{fmt.Sprintf("microBatches: %d", s.MicroBatches)}
	if m.Train {
		finish = strings.Join([]string{
			"// A stand-in for your own loss.", "const loss = " + m.loss, `fr.output("loss", loss)`, "return loss",
		}, "\n  ")
		pipeline = append(pipeline, fmt.Sprintf("recompute: %v", s.Recompute), "optimizer: "+optimizer)
	}
	if s.OverlapIO {
		pipeline = append(pipeline, "overlapIo: true")
	}
	partials := ""
	if m.hasHalfPartials() {
		partials = `partials: "float16", `
	}
	return fmt.Sprintf(modelScript, machineLiteral(m.Chip, s), modelfile.LoadCall(m.path, options),
		strings.Join(parts, ",\n  "), s.MicroBatch, finish, partials, strings.Join(pipeline, ",\n  "))
}

func machineLiteral(chip profile.Target, s Settings) string {
	return fmt.Sprintf("{target: %q, tiles: %d, ipus: %d, replicas: %d}", chip.Name, chip.TilesPerIPU, s.IPUs, s.Replicas)
}
