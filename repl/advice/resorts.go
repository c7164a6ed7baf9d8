package advice

import (
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/ipu"
	"frepl/ipu/dtype"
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
