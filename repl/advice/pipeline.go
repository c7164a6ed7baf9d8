package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
)

func (s *survey) isPipelined() bool { return len(s.sites("pipeline")) > 0 }

// pipelineOptions is for pipelines that train, and are short of memory.
func (s *survey) pipelineOptions() []candidate {
	c := candidate{topic: "the pipeline's recompute", title: "Let each stage stash only its input, and run again"}
	var e edit
	for _, p := range s.sites("pipeline") {
		args := s.call(p.at()).arguments()
		if len(args) == 2 && len(s.optimizers()) > 0 && !args[1].hasOption("recompute", "true") {
			e, c.at = append(e, args[1].setKey("recompute", "true")...), p.at()
		}
	}
	if c.ways = ways(e); c.ways == nil || 2*s.Peak < s.capacity {
		return nil
	}
	return []candidate{c}
}

// pipelineOnMoreIPUs cuts a program that is too large at each of its layers.
func (s *survey) pipelineOnMoreIPUs(bytes int) []candidate {
	layers := s.layers()
	sizes, _ := s.enoughIPUs(bytes)
	if layers == nil || len(sizes) == 0 || s.isPipelined() {
		return nil
	}
	c, cut, ends := pipelining(layers), s.cutOf(layers), s.endsOf(layers)
	if cut == nil {
		return []candidate{c}
	}
	add := func(ipus int, thrift thrift) {
		first := ends.firstIPUOfLayers(ipus)
		w := cut.way(ipuOfLayer(cut.index, layers.turns(), first, ipus), ipus, thrift)
		w.flags = s.flagsFor(ipus)
		// More IPUs for the layers do nothing for the one that has the ends.
		w.needless = func(best measurement) bool { return ipus != sizes[0] && first > 0 && best.fullestIPU == 0 }
		c.ways = append(c.ways, w)
	}
	add(sizes[0], asItIs)
	add(sizes[0], lessRoom)
	most := lessRoom
	if cut.remoteOptimizer != "" {
		most = stateOffChip
		add(sizes[0], most)
	}
	if len(sizes) > 1 && sizes[0]-ends.firstIPUOfLayers(sizes[0]) < layers.turns() {
		add(sizes[1], most)
	}
	return []candidate{c}
}

// thrift is how much time a pipeline gives up for memory. Each level includes the one before.
type thrift int

const (
	asItIs thrift = iota
	lessRoom
	stateOffChip
)

// pipelineOfPlacedLayers is for layers that fr.onIpu has put on IPUs, where they take turns.
func (s *survey) pipelineOfPlacedLayers() []candidate {
	ipus := s.graph.Target.IPUs / s.graph.Target.Replicas
	if ipus == 1 || s.isPipelined() {
		return nil
	}
	layers := s.busiestLayers(func(l *loop) bool { return l.calls("onIpu") })
	if layers == nil {
		return nil
	}
	c := pipelining(layers)
	placing := layers.paths[slices.IndexFunc(layers.paths, func(p *path) bool { return p.op == "onIpu" })]
	if args, cut := s.call(placing.at()).arguments(), s.cutOf(layers); cut != nil && len(args) == 2 && !spansLines(args[0].code()) {
		c.ways = []way{cut.way(args[0].code(), ipus, asItIs)}
	}
	return []candidate{c}
}

func pipelining(layers *loop) candidate {
	return candidate{
		topic: "a pipeline", at: layers.place(),
		title:    fmt.Sprintf("Pipeline the %d layers, so that the IPUs work at the same time", layers.turns()),
		obstacle: "make each layer a stage of fr.pipeline; " + notMechanical,
	}
}

// cut is a program of this form, which becomes a stage for the start, one for each turn, and one for the end:
//
//	fr.program(() => { start…; for (…) {…}; end…; loss.backward(); update })
type cut struct {
	layers          *loop
	program, block  *node
	index, turns    string // the name that counts the turns, and the arguments of an Array.from that makes them
	handed          string // from each stage to the next
	training        edit   // takes the backward pass and the update out
	loss            string // to return, if training has not
	optimizer       string
	remoteOptimizer string // the same with its state off the chip, if that can be written
	unborrowing     edit   // makes in the stages what they would fetch from other IPUs
	caveat          string
}

// cutOf is nil unless the layers are in such a program.
func (s *survey) cutOf(layers *loop) *cut {
	c := &cut{layers: layers, block: layers.parent}
	if as[ast.BlockStatement](c.block) == nil || as[ast.ArrowFunctionLiteral](c.block.parent) == nil || layers.escapes() {
		return nil
	}
	c.program = c.block.parent.parent
	if c.program.callee() != "program" || (&loop{node: c.program, body: c.block}).returns() {
		return nil
	}
	if index, limit := layers.counted(); limit != nil {
		c.index, c.turns = index, fmt.Sprintf("{length: %s}, (_, %s)", limit.code(), index)
	} else if item, list := layers.itemAndList(); item != nil {
		c.index, c.turns = newIndex, fmt.Sprintf("%s, (%s, %s)", list.code(), item.code(), newIndex)
	}
	place := slices.Index(c.block.children, layers.node)
	names := crossing(c.block.children[:place], c.block.children[place:])
	if c.handed = strings.Join(names, ", "); len(names) > 1 {
		c.handed = "{" + c.handed + "}"
	}
	if c.turns == "" || spansLines(c.turns) || len(names) == 0 || !s.takeTrainingOut(c, c.block.children[place+1:]) {
		return nil
	}
	c.unborrowing, _ = s.makeAtEachUse(layers.paths)
	return c
}

// returns reports whether a body has a return of its own.
func (l *loop) returns() (found bool) {
	l.body.each(func(n *node) bool {
		found = found || as[ast.ReturnStatement](n) != nil
		return !n.isFunction()
	})
	return found
}

// crossing lists the names that some statements declare and later ones use.
func crossing(earlier, later []*node) (names []string) {
	for _, statement := range later {
		statement.each(func(n *node) bool {
			var name string
			if identifier := as[ast.Identifier](n); identifier != nil {
				name = identifier.Name.String()
			} else if short := as[ast.PropertyShort](n); short != nil {
				name = short.Name.Name.String()
			}
			declared := slices.ContainsFunc(earlier, func(declaration *node) bool { return declaration.declaresHere(name) })
			if declared && !slices.Contains(names, name) {
				names = append(names, name)
			}
			return true
		})
	}
	return names
}

// declaresHere reports whether a statement is a const or a let of a name.
func (n *node) declaresHere(name string) (found bool) {
	if as[ast.LexicalDeclaration](n) == nil {
		return false
	}
	for _, binding := range n.children {
		binding.children[0].each(func(target *node) bool {
			identifier, short := as[ast.Identifier](target), as[ast.PropertyShort](target)
			found = found || identifier != nil && identifier.Name.String() == name || short != nil && short.Name.Name.String() == name
			return true
		})
	}
	return found
}

// takeTrainingOut finds the backward pass and the update among a program's last statements.
// It reports whether there are both, or neither.
func (s *survey) takeTrainingOut(c *cut, statements []*node) (ok bool) {
	var backward, update *node
	for _, statement := range statements {
		if as[ast.ExpressionStatement](statement) == nil {
			continue
		}
		call := statement.children[0]
		switch args := call.arguments(); {
		case call.callee() == "backward" && len(args) == 1 && backward == nil:
			backward, c.loss = call, args[0].code()
		case call.callee() == "adamUpdate" && update == nil:
			update, c.caveat = call, "; and "+adamCaveat
			c.optimizer, c.remoteOptimizer = s.adamW(call, false), s.adamW(call, true)
		case call.callee() == "step" && len(args) == 2 && update == nil:
			update, c.optimizer = call, args[0].code()
		}
	}
	if backward == nil || update == nil {
		return len(s.sites("backward")) == 0
	}
	c.training = all(backward.remove(), update.remove())
	return c.training != nil && c.optimizer != "" && !spansLines(c.optimizer+c.loss)
}

// way writes the pipeline for so many IPUs. ipu is code for the IPU of a turn.
func (c *cut) way(ipu string, ipus int, thrift thrift) way {
	// With these, filling and draining take a fifth of the time.
	microBatches := 8 * ipus
	source, body := c.block.source, c.layers.body
	open, closing := offset(c.block.Idx0()), offset(c.block.Idx1())-1
	bodyBegin, bodyEnd := offset(body.Idx0()), offset(body.Idx1())
	header := fmt.Sprintf("%sreturn %s }, ...Array.from(%s => ({ipu: %s, run: (%[2]s) => ",
		source.separator(offset(c.layers.Idx0())), c.handed, c.turns, ipu)
	last := fmt.Sprintf("})), {ipu: 0, run: (%s) => {", c.handed)
	var turn edit
	if as[ast.BlockStatement](body) != nil {
		turn = all(source.insert(bodyEnd-1, source.separator(bodyEnd-1)+"return "+c.handed+" "), source.insert(bodyEnd, last))
	} else if as[ast.ExpressionStatement](body) != nil {
		var whole bool
		if bodyBegin, bodyEnd, whole = body.children[0].span(); whole {
			header += "{ "
			turn = source.insert(bodyEnd, "; return "+c.handed+" }"+last)
		}
	}
	options, result := fmt.Sprintf("microBatches: %d", microBatches), ""
	caveat := fmt.Sprintf("a run takes %d batches from its streams", microBatches)
	before, after, optimizer := "", "", c.optimizer
	if thrift >= lessRoom {
		before, after = "fr.planning({"+proportion+": 0.15}, () => ", ")"
	}
	if thrift == stateOffChip {
		optimizer = c.remoteOptimizer
	}
	if optimizer != "" {
		options += ", recompute: true, optimizer: " + optimizer
		result = source.separator(closing) + "return " + c.loss + " "
		caveat += ", and updates every weight once, by their mean gradient" + c.caveat
	}
	return way{
		microBatches: microBatches, caveat: caveat,
		edit: all(
			edit{{source, offset(c.program.Idx0()), open, before + "fr.pipeline([() => "}},
			edit{{source, offset(c.layers.Idx0()), bodyBegin, header}}, turn, append(edit{}, c.training...),
			edit{{source, closing, offset(c.program.Idx1()), result + "}}], {" + options + "})" + after}},
			append(edit{}, c.unborrowing...),
		),
	}
}

// separator is what must come before a new statement at a place.
func (s *source) separator(at int) string {
	before := strings.TrimRight(s.text[:at], " \t")
	if strings.ContainsAny(before[len(before)-1:], "\n;{") {
		return ""
	}
	return "; "
}
