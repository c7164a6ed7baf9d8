package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
	"frepl/ipu/views"
	"frepl/viz/units"
)

// placed is the variables whose layout one place chose, such as a weight of every layer.
type placed struct {
	at        fault.Source
	variables []*views.Variable
	bytes     layout.Vector
}

func (p *placed) name() string {
	if more := len(p.variables) - 1; more > 0 {
		return fmt.Sprintf("%s and %d more", p.variables[0].Name, more)
	}
	return p.variables[0].Name
}

func (p *placed) add(v *views.Variable) {
	p.variables = append(p.variables, v)
	for tile, n := range v.Layout().Counts().NonZero() {
		p.bytes.Add(tile, n*v.DType.Size())
	}
}

// placedVariables groups the user's variables by the place that laid them out.
func (s *survey) placedVariables() []*placed {
	var groups []*placed
	byPlace := map[fault.Source]*placed{}
	for _, listed := range s.engine.Variables() {
		t := s.engine.Variable(listed.Name)
		if t == nil || listed.Tiles == 0 {
			continue
		}
		v := t.View.Variable()
		at := v.Placement().ChosenAt
		if byPlace[at] == nil {
			byPlace[at] = &placed{at: at}
			groups = append(groups, byPlace[at])
		}
		byPlace[at].add(v)
	}
	return groups
}

// piled says whether a tile holds several times its share, and enough to matter.
func (s *survey) piled(p *placed) bool {
	const timesItsShare, partOfThePeak = 3, 25
	return p.bytes.Max() > timesItsShare*p.bytes.Sum()/s.graph.Target.TilesPerIPU &&
		p.bytes.Max() > s.Peak/partOfThePeak
}

// badLayouts finds the variables that are piled on few tiles, or laid out against a matmul that uses them.
func (s *survey) badLayouts() []candidate {
	var found []candidate
	groups := s.placedVariables()
	slices.SortStableFunc(groups, func(a, b *placed) int { return b.bytes.Max() - a.bytes.Max() })
	anyPiled := false
	for _, p := range groups {
		kind, products := p.variables[0].Placement().Reason.Kind, s.productsOf(p)
		switch {
		case kind == reason.KindForView && len(products) > 0:
			found = append(found, s.viewBeforeProduct(p, products))
		case kind == reason.KindFollows || kind == reason.KindOperand && len(products) > 0 && s.narrowed(p.at) == nil:
			// It follows another variable, or the planner chose it.
		case s.piled(p):
			found, anyPiled = append(found, s.spreadVariables(p)), true
		case len(products) > 0 && s.opAt[p.at] == "mapping.setDefault" && s.call(p.at) != nil:
			found = append(found, candidate{
				topic: "another layout for " + p.name(),
				title: "Let the " + products[0].noun() + " lay out " + p.name(), at: p.at,
				ways: ways(s.call(p.at).remove()),
			})
		}
	}
	if !anyPiled {
		found = append(found, s.spreadResult()...)
	}
	found = append(found, s.spreadConstants()...)
	const most = 4
	return found[:min(len(found), most)]
}

// productsOf lists the products that have one of the variables as an operand.
func (s *survey) productsOf(p *placed) []*path {
	return slices.DeleteFunc(slices.Clone(s.paths), func(use *path) bool {
		return use.role != origin.Product || !slices.ContainsFunc(use.tensors, func(v views.View) bool {
			return slices.Contains(p.variables, v.Variable())
		})
	})
}

// narrowed is the fr.onTiles call that the op at a place is made inside, or nil.
func (s *survey) narrowed(at fault.Source) *node {
	for _, p := range s.paths {
		if p.at() != at {
			continue
		}
		if wrapper, ok := s.within(p, "onTiles"); ok {
			return s.call(wrapper)
		}
	}
	return nil
}

func widen(onTiles *node) edit {
	if args := onTiles.arguments(); len(args) == 3 {
		return args[0].replaceThrough(args[1], "0, fr.target.tiles")
	}
	return nil
}

func (s *survey) spreading(p *placed, name string) candidate {
	c := candidate{
		topic: "spreading " + name, at: p.at,
		title: fmt.Sprintf("Spread %s: it lies on %s of %s tiles",
			name, units.Exact(p.bytes.Count()), units.Exact(s.graph.Target.Tiles)),
	}
	if p.bytes.Max() > s.capacity/10 {
		c.obstacle = "map it with fr.mapping.linear() or ipu.mapLinearly; " + notMechanical
	}
	return c
}

func (s *survey) spreadVariables(p *placed) candidate {
	c, call := s.spreading(p, p.name()), s.call(p.at)
	args, kind := call.arguments(), p.variables[0].Placement().Reason.Kind
	switch wrapper := s.narrowed(p.at); {
	case s.opAt[p.at] == "mapping.setDefault" && len(args) == 2:
		c.ways = ways(args[0].replace("fr.mapping.linear()"), call.remove())
	case s.opAt[p.at] == "ipu.setTileMapping":
		// A variable that is mapped part by part follows a design, which one linear mapping would not keep.
		if len(args) == 2 && p.bytes.Count() <= len(p.variables) {
			c.ways = ways(call.replace("ipu.mapLinearly(" + args[0].code() + ")"))
		}
	case wrapper != nil:
		c.at, c.ways = wrapper.place(), ways(widen(wrapper))
	case (kind == reason.KindLinear || kind == reason.KindForView) && s.opAt[p.at] != "mapping.setDefault":
		// Small variables all start on the first tile, with a least share each.
		c.ways = ways(s.atDeclarations(p, func(call *node) edit { return call.chain(".copyToLinearTensor(0)") }))
		c.obstacle = ""
	}
	return c
}

// atDeclarations edits each fr.variable call that made some of the variables.
func (s *survey) atDeclarations(p *placed, change func(*node) edit) edit {
	var parts []edit
	seen := map[fault.Source]bool{}
	for _, v := range p.variables {
		at := v.Origin.Source
		if s.call(at) == nil || s.opAt[at] != "variable" {
			return nil
		}
		if !seen[at] {
			parts, seen[at] = append(parts, change(s.call(at))), true
		}
	}
	return all(parts...)
}

// spreadResult finds the first result that is piled, since those that are made from it lie where it does.
func (s *survey) spreadResult() []candidate {
	for _, step := range s.graph.Steps() {
		for _, use := range step.Uses {
			v := use.Variable
			if !use.Write || v.Class != views.Temporary || v.Origin.Backward ||
				v.Layout().Counts().Max()*v.DType.Size() < s.Peak/10 {
				continue
			}
			p := &placed{at: v.Origin.Source}
			p.add(v)
			if !s.piled(p) {
				continue
			}
			c := s.spreading(p, "the result of "+v.Origin.Op)
			c.obstacle = ""
			if s.narrowed(p.at) != nil {
				c.at, c.ways = s.narrowed(p.at).place(), ways(widen(s.narrowed(p.at)))
			} else if call := s.call(p.at); call != nil {
				c.ways = ways(call.chain(".copyToLinearTensor()"))
			}
			return []candidate{c}
		}
	}
	return nil
}

// spreadConstants finds the places whose constants, however small each is, pile up under an fr.onTiles.
func (s *survey) spreadConstants() (found []candidate) {
	var groups []*placed
	byPlace, seen := map[fault.Source]*placed{}, map[*views.Variable]bool{}
	for _, step := range s.graph.Steps() {
		for _, use := range step.Uses {
			v, at := use.Variable, use.Variable.Origin.Source
			if v.Class != views.Constant || seen[v] {
				continue
			}
			if seen[v] = true; byPlace[at] == nil {
				byPlace[at] = &placed{at: at}
				groups = append(groups, byPlace[at])
			}
			byPlace[at].add(v)
		}
	}
	for _, p := range groups {
		if s.piled(p) && s.narrowed(p.at) != nil {
			c := s.spreading(p, "what "+s.opAt[p.at]+" makes")
			c.ways = ways(widen(s.narrowed(p.at)))
			found = append(found, c)
		}
	}
	return found
}

// viewBeforeProduct is for a variable that got the linear layout from a view, before a matmul could choose one.
func (s *survey) viewBeforeProduct(p *placed, products []*path) candidate {
	view := s.opAt[p.at]
	c := candidate{
		topic: "another layout for " + p.name(), at: p.at,
		title: fmt.Sprintf("Let the %s lay out %s: %s made it linear",
			products[0].noun(), p.name(), cmp.Or(view, "a view")),
	}
	if s.cyclesOf(s.stepsFrom(products[0].at())) > s.Cycles/worthMentioning {
		c.obstacle = "declare it in the shape that the " + products[0].noun() + " takes; " + notMechanical
	}
	call, product := s.call(p.at), s.call(products[0].at())
	operands := product.arguments()
	ofMatrices := products[0].op == "matMul" && len(call.arguments()) == 1 // for which (a·b)ᵀ = bᵀ·aᵀ
	if ofMatrices && view == "transpose" && len(operands) >= 2 && slices.Contains(operands[:2], call) {
		c.ways = ways(transposeProduct(product))
	} else if len(call.arguments()) > 0 && (view == "transpose" || view == "reshape") {
		c.ways = ways(s.redeclare(p, call, products[0]))
		c.caveat = "the variable gets the view's shape, and its data must too"
	}
	return c
}

// transposeProduct writes a·b as (bᵀ·aᵀ)ᵀ, which takes the transpose off the variable.
func transposeProduct(product *node) edit {
	transposed := func(operand *node) string {
		if inner := operand.arguments(); operand.callee() == "transpose" && len(inner) == 1 {
			return inner[0].code()
		}
		if operand.takesMethod() {
			return operand.code() + ".transpose()"
		}
		return "(" + operand.code() + ").transpose()"
	}
	operands, rest := product.arguments(), ""
	for _, options := range operands[2:] {
		rest += ", " + options.code()
	}
	return product.replace("fr.matMul(" + transposed(operands[1]) + ", " + transposed(operands[0]) + rest +
		").transpose()")
}

// redeclare gives a variable the shape of its one view, and takes the view away.
func (s *survey) redeclare(p *placed, view *node, product *path) edit {
	v := p.variables[0]
	for _, use := range s.paths {
		direct := slices.ContainsFunc(use.tensors, func(t views.View) bool { return t.Variable() == v })
		if direct && use.at() != p.at && use.role != origin.Product && use.op != "grad" && use.op != "nn.sgd" {
			return nil
		}
	}
	operand := product.tensors[slices.IndexFunc(product.tensors, func(t views.View) bool {
		return slices.Contains(p.variables, t.Variable())
	})]
	made := 0
	for _, declaration := range s.paths {
		if declaration.at() == v.Origin.Source {
			made += declaration.calls()
		}
	}
	// A declaration that also makes other variables, or other shapes, cannot be given this one.
	if made != len(p.variables) || slices.ContainsFunc(p.variables, func(other *views.Variable) bool {
		return other.Len != operand.Len()
	}) {
		return nil
	}
	return all(view.replace(view.arguments()[0].code()), s.atDeclarations(p, func(call *node) edit {
		args := call.arguments()
		if len(args) != 2 || args[1].property("shape") == nil {
			return nil
		}
		if init := args[1].property("init"); init != nil && as[ast.NumberLiteral](init) == nil {
			return nil
		}
		return call.setOption(1, "shape", host.FormatShape(operand.Shape))
	}))
}
