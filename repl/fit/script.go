package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"frepl/core/pipeline"
	"frepl/internal/fault"
	"frepl/repl/modelfile"
	"frepl/repl/notebook"
)

// Code is the user's own cells, which build one fr.pipeline.
type Code struct {
	Title string
	Cells []notebook.Cell
	Args  []string // fr.args
}

// script is Code as a subject. Its text is never edited: a cell above it wraps the calls that a plan changes.
// Its micro batch and its replicas stay as they are, because the code that feeds it depends on them.
type script struct {
	*chain
	Code
	base Settings
	// What the code leaves out, and a rate needs.
	addsCount, addsRun bool
}

// Script searches for the best places and options for the stages of a pipeline.
func Script(ctx context.Context, session Session, machine Machine, code Code) (*Result, error) {
	s, subject := newSearch(ctx, session), &script{Code: code}
	if err := subject.probe(s, machine); err != nil {
		return nil, err
	}
	s.subject, s.chain = subject, subject.chain
	r, err := s.run(subject.base.IPUs, subject.asWritten(s)...)
	if err != nil {
		return nil, err
	}
	r.title, r.isScript = code.Title, true
	if subject.addsCount {
		r.Notes = append(r.Notes, "No stage calls fr.countSamples, so a micro batch counts as one sample.")
	}
	if most := mostReplicas(r.Plans[0].Setup); r.Fits() && most > subject.base.Replicas {
		r.Notes = append(r.Notes,
			fmt.Sprintf("A script's replicas are not searched. There is room for --replicas %d.", most))
	}
	return r, nil
}

// mostReplicas is how many of a setup's replicas its IPUs could be divided among.
func mostReplicas(s Setup) int {
	each := s.ipusUsed()
	for s.IPUs%each != 0 {
		each++
	}
	return s.IPUs / each
}

const wrapperComment = "// This takes the place of these settings in the code below."

const wrapper = wrapperComment + `
{
  const plain = fr
  const changes = {
%s  }
  globalThis.fr = Object.create(plain, Object.getOwnPropertyDescriptors(changes))
  fr.reset(%s)
}
`

// IsPlan reports whether a file's text came from a plan, of a script or of a model.
func IsPlan(text string) bool {
	return strings.Contains(text, wrapperComment) || strings.Contains(text, stagesLine)
}

// change is one member of the wrapper's object.
func change(format string, args ...any) string {
	return "    " + strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n    ") + ",\n"
}

// withoutProportion keeps the code's calls of fr.planning from overriding a plan's.
const withoutProportion = `planning: ({availableMemoryProportion, ...rest}, f) => plain.planning(rest, f)`

// probe builds all the stages on one IPU.
func (c *script) probe(s *search, machine Machine) error {
	s.Announce("measuring the stages")
	replicas := "options?.replicas ?? 1"
	if machine.Replicas > 0 {
		replicas = fmt.Sprint(machine.Replicas)
	}
	changes := change(`pipeline: (stages, options) => plain.pipeline(
  stages.map((stage) => ({ipu: 0, run: stage.run ?? stage})), {...options, recompute: false, overlapIo: false})`)
	changes += change(withoutProportion)
	if machine.IPUs > 0 {
		changes += change("reset: (options) => plain.reset({...options, ipus: %d, replicas: %s})", machine.IPUs, replicas)
	}
	engine, err := s.Build(s.ctx, slices.Insert(slices.Clone(c.Cells), 0, scriptCell(fmt.Sprintf(wrapper, changes, ""))),
		s.memos)
	if err != nil {
		return err
	}
	pipelines, target := engine.Pipelines(), engine.Target()
	switch {
	case len(pipelines) == 0:
		return fault.New("%s builds no fr.pipeline, so there are no stages to place", c.Title).
			WithFix("give fr.pipeline a function for each layer, or give fit an ONNX model")
	case len(pipelines) > 1:
		return fault.New("%s builds %d pipelines, and one can be searched at a time", c.Title, len(pipelines)).
			WithFix("leave the others out")
	}
	probe := pipelines[0]
	if len(probe.Stages) == 1 && machine.Replicas == 0 && machine.IPUs > 1 && target.Replicas == 1 {
		machine.Replicas = machine.IPUs // one stage has no other use for the IPUs
		return c.probe(s, machine)
	}
	var names []string
	for i := range probe.Stages {
		names = append(names, fmt.Sprintf("stage %d", i))
	}
	c.chain = newChain(target, names, [2]pipeline.Census{probe, probe}, [2]int{})
	c.base = Settings{IPUs: target.IPUs, Replicas: target.Replicas, MicroBatches: probe.MicroBatches}
	c.addsCount, c.addsRun = !probe.CountsSamples, !probe.Ran
	return nil
}

// asWritten builds the code with its own places and options, if it can be built on these IPUs.
func (c *script) asWritten(s *search) []Plan {
	s.Announce("building it as it is written")
	plan := Plan{AsWritten: true, Setup: Setup{Settings: c.base}}
	c.writeCode(&plan)
	engine, err := s.Build(s.ctx, plan.Cells, s.memos)
	if err != nil || len(engine.Pipelines()) != 1 {
		return nil
	}
	census := engine.Pipelines()[0]
	plan.Recompute, plan.RecomputeLast, plan.OverlapIO = census.Recompute, census.Recompute, census.OverlapIO
	if census.State.BytesPerWeight > 0 {
		plan.State, plan.Sharded = "chip", census.State.Sharded
	}
	if census.State.Remote {
		plan.State = "remote"
	}
	for _, stage := range census.Stages {
		plan.Placement = append(plan.Placement, stage.IPU)
	}
	if len(plan.Placement) != len(c.blocks) {
		return nil
	}
	plan.Stages = stagesOf(plan.Placement, c.blocks)
	plan.PopTorch = popTorch(&plan, c.trains, false, false)
	plan.measure(engine)
	return []Plan{plan}
}

func (c *script) shapes(ipus int) (shapes []shape) {
	base := c.base
	base.IPUs = ipus
	for stages := 1; stages <= min(ipus/base.Replicas, len(c.blocks)); stages++ {
		shapes = append(shapes, c.variations(base, stages, false)...)
	}
	return shapes
}

func (c *script) write(p *Plan) {
	c.writeCode(p)
	p.PopTorch = popTorch(p, c.trains, false, false)
}

func (c *script) writeCode(p *Plan) {
	changes := change("reset: (options) => plain.reset({...options, ipus: %d, replicas: %d})", p.IPUs, p.Replicas)
	changes += c.pipelineChange(p)
	if !p.AsWritten {
		changes += change(withoutProportion)
	}
	if p.State != "" && !p.AsWritten {
		changes += change(`optim: Object.fromEntries(Object.entries(plain.optim).map(([name, make]) =>
  [name, (options) => make({...options, state: %q, sharded: %v})]))`, p.State, p.Sharded)
	}
	if len(c.Args) > 0 {
		quoted := make([]string, len(c.Args))
		for i, arg := range c.Args {
			quoted[i] = modelfile.Quote(arg)
		}
		changes += change("args: [%s]", strings.Join(quoted, ", "))
	}
	p.Script = fmt.Sprintf(wrapper, changes, fmt.Sprintf("{target: %q, tiles: %d}", c.chip.Name, c.chip.TilesPerIPU))
	p.Cells = slices.Concat([]notebook.Cell{scriptCell(p.Script)}, c.Cells)
	if c.addsRun {
		p.Ending = "runPlan()"
		p.Cells = append(p.Cells, scriptCell(p.Ending))
	}
}

// pipelineChange wraps fr.pipeline, and is empty if there is nothing to change.
func (c *script) pipelineChange(p *Plan) string {
	var body []string
	if c.addsCount {
		body = append(body, "const first = stages[0].run ?? stages[0]",
			"stages = [{...stages[0], run: (x) => (fr.countSamples(1), first(x))}, ...stages.slice(1)]")
	}
	if !p.AsWritten {
		body = append(body,
			"const ipus = "+list(p.Placement),
			"const proportions = "+list(p.Proportions),
			"stages = stages.map((stage, i) => ({ipu: ipus[i], run: (x) =>",
			"  plain.planning({availableMemoryProportion: proportions[ipus[i]]}, () => (stage.run ?? stage)(x))}))",
			fmt.Sprintf("options = {...options, recompute: %v, overlapIo: %v}", p.Recompute, p.OverlapIO))
	}
	result := ""
	if c.addsRun {
		body = append(body, "const step = plain.pipeline(stages, options)", "globalThis.runPlan = () => { step.run() }")
		result = "step"
	}
	if body == nil {
		return ""
	}
	return change("pipeline(stages, options) {\n  %s\n  return %s\n}",
		strings.Join(body, "\n  "), cmp.Or(result, "plain.pipeline(stages, options)"))
}

func list[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }
