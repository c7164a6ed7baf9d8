package advice

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"

	"frepl/ipu"
	"frepl/ipu/profile"
)

// hostTransfers finds the copies to and from the host that a loop waits for in every turn.
func (s *survey) hostTransfers() (found []candidate) {
	const fewestTurns, most = 4, 2
	paths := slices.Clone(s.paths)
	slices.SortStableFunc(paths, func(a, b *path) int { return s.hostCycles(b.steps) - s.hostCycles(a.steps) })
	for _, p := range paths[:min(len(paths), most)] {
		cycles, turns := s.hostCycles(p.steps), 0
		for _, step := range p.steps {
			turns += s.engine.Ran(step).Runs
		}
		if turns < fewestTurns || cycles <= s.Cycles/10 {
			continue
		}
		c := candidate{
			topic: "fewer host transfers",
			title: fmt.Sprintf("Take the %s out of the loop: the host has %d%% of all cycles", p.op, 100*cycles/s.Cycles), at: p.at(),
			obstacle: "move many turns' data at once, through a variable that the loop indexes; " + notMechanical,
		}
		if at, _ := s.within(p, "forN", "while"); p.op == "output" && s.opAt[at] == "forN" && p.calls() == 1 && s.graph.Target.Replicas == 1 {
			c.ways, c.caveat = ways(s.collectOutputs(p, s.call(at))), "the host gets all the values at once, after the loop"
		}
		found = append(found, c)
	}
	return found
}

func (s *survey) hostCycles(steps []*ipu.Step) (cycles int) {
	for _, step := range steps {
		for _, phase := range step.Cost.Phases {
			if phase.Kind == profile.KindHost {
				cycles += s.engine.Ran(step).Runs * phase.Cycles
			}
		}
	}
	return cycles
}

// collectOutputs makes a forN's body write each turn's output to a row of a variable, which is sent after the loop.
func (s *survey) collectOutputs(p *path, forN *node) edit {
	output := s.call(p.at())
	args, loopArgs := output.arguments(), forN.arguments()
	if len(args) != 2 || len(loopArgs) < 2 || as[ast.StringLiteral](args[0]) == nil || as[ast.ArrowFunctionLiteral](loopArgs[1]) == nil {
		return nil
	}
	body, statement := loopArgs[1], forN
	for as[ast.BlockStatement](statement.parent) == nil {
		if statement = statement.parent; bodyOf(statement) != nil || as[ast.ReturnStatement](statement) != nil {
			return nil
		}
	}
	// The output must be made in every turn, by the body itself.
	if output.parent.parent != body && output.parent.parent.parent != body {
		return nil
	}
	src, stream, value := forN.source, args[0].code(), p.tensors[0]
	rows, index, naming := s.unusedName(notInName.ReplaceAllString(stream, "")+"Rows"), s.unusedName("turn"), edit{}
	if parameters := as[ast.ArrowFunctionLiteral](body).ParameterList; len(parameters.List) > 0 {
		index = body.child(parameters.List[0].Target).code()
	} else {
		naming = src.insert(offset(parameters.Opening)+1, index)
	}
	shape := loopArgs[0].code()
	for _, size := range value.Shape {
		shape += ", " + strconv.Itoa(size)
	}
	end := offset(forN.Idx1())
	if offset(statement.Idx1()) != end {
		return nil
	}
	e := all(naming,
		src.insert(offset(statement.Idx0()), fmt.Sprintf(`const %s = fr.variable("%[1]s", {shape: [%s], dtype: "%s", requiresGrad: false}); `, rows, shape, value.DType)),
		edit{{src, offset(output.Idx0()), offset(args[0].Idx1()), "fr.dynamicUpdate(" + rows + ", " + index}},
		src.insert(end, fmt.Sprintf("; fr.output(%s, %s)", stream, rows)))
	for _, drain := range s.sites("drain") {
		if names := s.call(drain.at()).arguments(); len(names) == 1 && names[0].code() == stream {
			e = all(e, s.call(drain.at()).chain(".flat()"))
		}
	}
	return e
}

var notInName = regexp.MustCompile(`^[^A-Za-z]+|\W`)

// unusedName is a name that none of the user's code has.
func (s *survey) unusedName(stem string) string {
	used := map[string]bool{}
	for _, source := range s.sources {
		for _, n := range source.nodes {
			if name := as[ast.Identifier](n); name != nil {
				used[name.Name.String()] = true
			}
		}
	}
	name := stem
	for i := 2; used[name] || s.engine.Variable(name) != nil; i++ {
		name = stem + strconv.Itoa(i)
	}
	return name
}
