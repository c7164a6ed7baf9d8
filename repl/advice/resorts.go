package advice

import (
	"fmt"
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/target"
	"frepl/viz/units"
)

// halfPrecision declares the float32 variables and inputs as float16.
func (s *survey) halfPrecision() []candidate {
	c := candidate{
		topic: "float16", title: "Keep the weights and activations in float16",
		caveat:   "numbers are less exact, and small gradients may need loss scaling",
		obstacle: `declare the variables and inputs with dtype: "float16"; ` + notMechanical,
	}
	var declarations edit
	var done []*node
	for _, group := range s.placedVariables() {
		for _, v := range group.variables {
			call := s.call(v.Origin.Source)
			if v.DType != dtype.Float32 || v.Origin.Op != "variable" || slices.Contains(done, call) {
				continue
			}
			if done = append(done, call); c.at.File == "" {
				c.at = v.Origin.Source
			}
			declarations = append(declarations, declareHalf(call)...)
		}
	}
	if c.at.File == "" {
		return nil
	}
	for _, p := range s.sites("input") {
		if p.isFloat32() {
			declarations = append(declarations, s.call(p.at()).setOption(1, "dtype", `"float16"`)...)
		}
	}
	if c.ways = ways(s.renameFloat32()); c.ways == nil {
		c.ways = ways(append(declarations, s.castFilled()...))
	}
	return []candidate{c}
}

// castFilled casts the float32 tensors that are made from nothing, such as a model's stand-in input.
func (s *survey) castFilled() (casts edit) {
	for _, op := range []string{"ones", "zeros", "full", "randomNormal", "randomUniform"} {
		for _, p := range s.sites(op) {
			call, inVariable := s.call(p.at()), false
			for outer := call; outer != nil; outer = outer.parent {
				inVariable = inVariable || outer.callee() == "variable"
			}
			if call != nil && !inVariable && p.isFloat32() {
				casts = append(casts, call.chain(`.astype("float16")`)...)
			}
		}
	}
	return casts
}

func (p *path) isFloat32() bool {
	return len(p.steps) > 0 && slices.ContainsFunc(p.steps[0].Uses, func(use ipu.Use) bool { return use.Variable.DType == dtype.Float32 })
}

func declareHalf(variable *node) edit {
	e := variable.setOption(1, "dtype", `"float16"`)
	if args := variable.arguments(); e != nil && as[ast.CallExpression](args[len(args)-1].property("init")) != nil {
		if init := args[1].property("init"); namespace.MatchString(init.children[0].code()) {
			e = all(init.chain(`.astype("float16")`), e)
		}
	}
	return e
}

// renameFloat32 is for a program that names its type once, as in const DTYPE = "float32", or an option's default.
func (s *survey) renameFloat32() edit {
	for _, source := range s.sources {
		for _, n := range source.nodes {
			if text := as[ast.StringLiteral](n); text != nil && text.Value.String() == "float32" && (as[ast.Binding](n.parent) != nil || as[ast.PropertyShort](n.parent) != nil) {
				return n.replace(`"float16"`)
			}
		}
	}
	return nil
}

// moreIPUs gives each replica enough IPUs for the bytes of a build, and each IPU its share of the layers.
func (s *survey) moreIPUs(bytes int) []candidate {
	t := s.graph.Target
	ipus := 2 * t.IPUs / t.Replicas
	for ipus*t.TilesPerIPU*t.BytesPerTile*9/10 < bytes {
		ipus *= 2
	}
	c := candidate{topic: "more IPUs", title: "Use more IPUs for each replica"}
	layers := s.layers()
	if layers != nil {
		c.title, c.at = fmt.Sprintf("Share the %d layers out among more IPUs", layers.turns()), layers.place()
		c.caveat = "the IPUs take turns, as nothing is pipelined"
	}
	for _, n := range []int{ipus, 2 * ipus} {
		if n*t.Replicas > target.MaxIPUs {
			break
		}
		w := way{flags: []string{fmt.Sprintf("--ipus=%d", n*t.Replicas), fmt.Sprintf("--replicas=%d", t.Replicas)}}
		switch {
		case layers == nil:
		case layers.turns() >= n:
			w.edit = s.wrap(layers, fmt.Sprintf("fr.onIpu(Math.floor(%s * %d / %d), ", layers.index(), n, layers.turns()))
		default:
			w.edit = s.wrap(layers, fmt.Sprintf("fr.onTiles(%[1]s * %[2]d, (%[1]s + 1) * %[2]d, ", layers.index(), n/layers.turns()*t.TilesPerIPU))
		}
		c.ways = append(c.ways, w)
	}
	c.obstacle = fmt.Sprintf("its %s need about %d IPUs, and a target has at most %d", units.Bytes(bytes), ipus*t.Replicas, target.MaxIPUs)
	return []candidate{c}
}

// layers is the counted loop whose turns do the most work, each with its own weights. It may be nil.
func (s *survey) layers() (best *loop) {
	most := 0
	for _, l := range s.loops() {
		turns := l.turns()
		if turns < 2 || l.index() == "" || l.calls("backward", "onIpu", "onTiles") || l.sameWeights(turns) || s.wrap(l, "") == nil {
			continue
		}
		if steps := len(l.steps()); steps > most {
			most, best = steps, l
		}
	}
	return best
}
