package advice

import (
	"fmt"
	"slices"

	"github.com/dop251/goja/ast"

	"frepl/internal/fault"
	"frepl/ipu/target"
	"frepl/ipu/views"
	"frepl/viz/units"
)

// enoughIPUs lists the sizes of replica that are worth trying for the bytes of a build, the smallest first.
func (s *survey) enoughIPUs(bytes int) (sizes []int, obstacle string) {
	t := s.graph.Target
	ipus := 2 * t.IPUs / t.Replicas
	for ipus*t.TilesPerIPU*t.BytesPerTile*9/10 < bytes {
		ipus *= 2
	}
	sizes = slices.DeleteFunc([]int{ipus, 2 * ipus}, func(n int) bool { return n*t.Replicas > target.MaxIPUs })
	return sizes, fmt.Sprintf("its %s need about %d IPUs, and a target has at most %d",
		units.Bytes(bytes), ipus*t.Replicas, target.MaxIPUs)
}

func (s *survey) flagsFor(ipusInReplica int) []string {
	replicas := s.graph.Target.Replicas
	return []string{fmt.Sprintf("--ipus=%d", ipusInReplica*replicas), fmt.Sprintf("--replicas=%d", replicas)}
}

const inTurns = "the IPUs take turns, as nothing is pipelined"

// sharingOut gives each replica enough IPUs for the bytes of a build, and puts each layer on one of them.
// The ends of the model go on the first.
func (s *survey) sharingOut(bytes int) []candidate {
	layers := s.layers()
	if layers == nil || s.isPipelined() {
		return nil
	}
	sizes, _ := s.enoughIPUs(bytes)
	c := candidate{
		topic: "the layers on more IPUs", at: layers.place(), caveat: inTurns,
		title: fmt.Sprintf("Share the %d layers out among more IPUs", layers.turns()),
	}
	ends := s.endsOf(layers)
	for _, n := range sizes {
		first := ends.firstIPUOfLayers(n)
		c.ways = append(c.ways, way{
			edit: slices.Concat(s.placeLayers(layers, first, n), ends.onFirstIPU()), flags: s.flagsFor(n),
			needless: func(best measurement) bool { return first > 0 && best.fullestIPU == 0 },
		})
	}
	return []candidate{c}
}

// spreadingOverIPUs is the last resort: ops that no one IPU can hold are spread over all of them.
func (s *survey) spreadingOverIPUs(bytes int) []candidate {
	c := candidate{topic: "more IPUs", title: "Use more IPUs for each replica"}
	if s.isPipelined() {
		c.title, c.at = "Cut the pipeline in other places, or over more IPUs", s.sites("pipeline")[0].at()
		c.obstacle = ":fit searches for the cuts"
		return []candidate{c}
	}
	var sizes []int
	sizes, c.obstacle = s.enoughIPUs(bytes)
	c.caveat = "each op is spread over all of them, and crosses their links"
	layers := s.layers()
	if layers != nil {
		c.title, c.at = fmt.Sprintf("Share the %d layers out, and spread the rest over all the IPUs", layers.turns()), layers.place()
		c.caveat = inTurns + ", and the ops outside the loop cross their links"
	}
	for _, n := range sizes {
		w := way{flags: s.flagsFor(n)}
		if layers != nil {
			w.edit = s.placeLayers(layers, 0, n)
		}
		c.ways = append(c.ways, w)
	}
	return []candidate{c}
}

// placeLayers deals the turns of a loop out to the IPUs from first up to end.
func (s *survey) placeLayers(layers *loop, first, end int) edit {
	index, counting := layers.withIndex()
	each := s.graph.Target.TilesPerIPU
	wrapper := fmt.Sprintf("fr.onIpu(%s, ", ipuOfLayer(index, layers.turns(), first, end))
	if share := (end - first) / layers.turns(); share > 1 {
		start := ""
		if first > 0 {
			start = fmt.Sprintf("%d + ", first*each)
		}
		wrapper = fmt.Sprintf("fr.onTiles(%[1]s%[2]s * %[3]d, %[1]s(%[2]s + 1) * %[3]d, ", start, index, share*each)
	}
	return slices.Concat(counting, s.wrap(layers, wrapper))
}

// ipuOfLayer is code for the IPU of a layer, where so many share the IPUs from first up to end.
func ipuOfLayer(index string, layers, first, end int) string {
	code := index
	if end-first < layers {
		code = fmt.Sprintf("Math.floor(%s * %d / %d)", index, end-first, layers)
	}
	if first > 0 {
		code = fmt.Sprintf("%d + %s", first, code)
	}
	return code
}

// withIndex is the name that counts the turns, with the edit that gives a for … of such a name. It may be empty.
func (l *loop) withIndex() (index string, counting edit) {
	item, list := l.itemAndList()
	if item == nil {
		return l.index(), nil
	}
	return newIndex, all(item.surround("["+newIndex+", ", "]"), list.surround("Array.from(", ").entries()"))
}

const newIndex = "layerNumber"

// itemAndList has the parts of `for (const item of list)`, or nils for any other loop.
func (l *loop) itemAndList() (item, list *node) {
	if tree := as[ast.ForOfStatement](l.node); tree != nil {
		if declaration, declares := tree.Into.(*ast.ForDeclaration); declares {
			return l.child(declaration.Target), l.child(tree.Source)
		}
	}
	return nil, nil
}

// layers is the loop whose turns do the most work, each with its own weights, and that is not placed. It may be nil.
func (s *survey) layers() *loop {
	return s.busiestLayers(func(l *loop) bool { return !l.calls("onIpu", "onTiles") })
}

func (s *survey) busiestLayers(wanted func(*loop) bool) (best *loop) {
	most := 0
	for _, l := range s.loops() {
		turns := l.turns()
		index, _ := l.withIndex()
		if turns < 2 || index == "" || l.calls("backward") || !wanted(l) || l.sameWeights(turns) || s.wrap(l, "") == nil {
			continue
		}
		if steps := len(l.steps()); steps > most {
			most, best = steps, l
		}
	}
	return best
}

// ends is the work with weights that comes before and after a model's layers, such as an embedding and a head.
type ends struct {
	values             []*node // of the statements that do it
	bytes, layersBytes int     // of the weights
}

func (s *survey) endsOf(layers *loop) ends {
	e, counted := ends{}, map[*views.Variable]bool{}
	for _, p := range s.paths {
		weights := p.weights()
		if len(p.steps) == 0 || len(weights) == 0 {
			continue
		}
		if slices.Contains(layers.paths, p) {
			for _, v := range weights {
				e.layersBytes += p.calls() * v.Len * v.DType.Size()
			}
		} else if value := s.valueBeside(p, layers); value != nil {
			if !slices.Contains(e.values, value) {
				e.values = append(e.values, value)
			}
			for _, v := range weights {
				if !counted[v] {
					e.bytes, counted[v] = e.bytes+v.Len*v.DType.Size(), true
				}
			}
		}
	}
	return e
}

// weights is the user's variables among the arguments of the first call.
func (p *path) weights() (weights []*views.Variable) {
	for _, t := range p.tensors {
		if v := t.Variable(); v != nil && v.Origin.Op == "variable" {
			weights = append(weights, v)
		}
	}
	return weights
}

// valueBeside is the expression that makes a path's calls, in the innermost function that leads to the layers too.
// It is nil unless that is a value which is named or returned, as an update's is not.
func (s *survey) valueBeside(p *path, layers *loop) *node {
	toLayers, depth := layers.paths[0].stack, 0
	for depth < min(len(p.stack), len(toLayers))-1 && p.stack[depth] == toLayers[depth] {
		depth++
	}
	for n := s.nodeAt(p.stack[depth]); n != nil && n.parent != nil && !n.isFunction(); n = n.parent {
		if n.child(layers.Node) != nil || n.holdsPlace(toLayers[depth]) {
			return nil
		}
		assignment := as[ast.AssignExpression](n.parent)
		named := as[ast.Binding](n.parent) != nil || assignment != nil && assignment.Operator.String() == "="
		if named && n != n.parent.children[0] || as[ast.ReturnStatement](n.parent) != nil {
			return n
		}
	}
	return nil
}

// nodeAt is the innermost node that holds a place, which may be an operator's.
func (s *survey) nodeAt(place fault.Source) (innermost *node) {
	for _, source := range s.sources {
		for _, n := range source.nodes {
			if as[ast.CaseStatement](n) == nil && n.holdsPlace(place) {
				innermost = n
			}
		}
	}
	return innermost
}

func (n *node) holdsPlace(place fault.Source) bool {
	at, inSource := n.source.offsetOf(place)
	return inSource && n.holds(at)
}

func (e ends) onFirstIPU() edit {
	var parts []edit
	for _, value := range e.values {
		if as[ast.ObjectLiteral](value) != nil {
			parts = append(parts, value.surround("fr.onIpu(0, () => (", "))"))
		} else {
			parts = append(parts, value.surround("fr.onIpu(0, () => ", ")"))
		}
	}
	return all(parts...)
}

// firstIPUOfLayers leaves IPU 0 to the ends, if they are at least half of an IPU's share of the weights.
func (e ends) firstIPUOfLayers(ipus int) int {
	if 2*e.bytes*ipus >= e.bytes+e.layersBytes && e.bytes > 0 {
		return 1
	}
	return 0
}
