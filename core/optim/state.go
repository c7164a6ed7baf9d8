package optim

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/core/program"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
)

// This file decides where an optimiser's state lies, and in which parts the variables are updated.

const (
	// partElementsPerTile keeps each float32 temporary of an update to 8 KiB a tile.
	partElementsPerTile = 2048
	// mostParts bounds the steps for a variable that is far too large for its tiles.
	mostParts = 64
)

// group is the variables of one call of Update, which count their steps together.
type group struct {
	members map[*graph.Tensor]bool
	sites   []*site
}

// site is those of a group's variables that lie on the same IPUs.
type site struct {
	*Optimizer
	g     *graph.Graph
	tiles layout.Range
	count *graph.Tensor // of updates; nil if the rule needs none
	parts []*part
}

// part is elements that are updated together: several small variables, one variable, or a stretch of a large one.
type part struct {
	segments []segment
	len      int
	// inPlace says that it is one variable, whose state lies as it does. One step then updates both.
	inPlace bool

	onChip []*graph.Tensor
	remote []*program.Buffer
}

// segment is a stretch of a variable's elements, in row-major order.
type segment struct {
	variable   *graph.Tensor
	begin, end int
}

func (s segment) isWhole() bool { return s.end-s.begin == s.variable.Len() }

// of is the same stretch of a tensor with the variable's shape, as a vector.
func (s segment) of(t *graph.Tensor) *graph.Tensor { return ops.Flatten(s.rowsOf(t)) }

// rowsOf is the stretch as whole rows if it can be, because their exchange is much quicker to count.
func (s segment) rowsOf(t *graph.Tensor) *graph.Tensor {
	if width := rowLen(t); s.begin%width == 0 && s.end%width == 0 && t.Rank() > 0 {
		return ops.Slice(t, 0, s.begin/width, s.end/width)
	}
	return ops.Slice(ops.Flatten(t), 0, s.begin, s.end)
}

func rowLen(t *graph.Tensor) int { return host.Count(t.Shape()[min(1, t.Rank()):]) }

func (o *Optimizer) groupOf(g *graph.Graph, variables []*graph.Tensor) *group {
	for _, known := range o.groups {
		isMember := func(t *graph.Tensor) bool { return known.members[t] }
		first := slices.IndexFunc(variables, isMember)
		if first < 0 {
			continue
		}
		if len(variables) != len(known.members) || slices.ContainsFunc(variables, func(t *graph.Tensor) bool {
			return !isMember(t)
		}) {
			fault.New("this optimizer has updated %s together with other variables than these, "+
				"and keeps their state together",
				variables[first].Title()).
				WithFix("give it the same variables each time, or make another optimizer").Throw()
		}
		return known
	}
	made := &group{members: map[*graph.Tensor]bool{}}
	for _, t := range variables {
		made.members[t] = true
		if t.Len() > 0 {
			made.siteAt(o, g, homeOf(g, t)).add(t)
		}
	}
	for _, s := range made.sites {
		s.declareState()
	}
	ipu.Set(g.Graph, &o.groups, append(o.groups, made))
	return made
}

// homeOf is the tiles that work on a variable: those of its IPUs, or fewer under fr.onTiles.
func homeOf(g *graph.Graph, t *graph.Tensor) layout.Range {
	at, each := t.View.Range(), g.Target.TilesPerIPU
	home := layout.Range{Begin: at.Begin / each * each, End: layout.CeilDiv(at.End, each) * each}
	if g.Tiles.Begin <= at.Begin && at.End <= g.Tiles.End {
		return layout.Range{Begin: max(home.Begin, g.Tiles.Begin), End: min(home.End, g.Tiles.End)}
	}
	return home
}

func (p *group) siteAt(o *Optimizer, g *graph.Graph, tiles layout.Range) *site {
	if i := slices.IndexFunc(p.sites, func(s *site) bool { return s.tiles == tiles }); i >= 0 {
		return p.sites[i]
	}
	p.sites = append(p.sites, &site{Optimizer: o, g: g, tiles: tiles})
	return p.sites[len(p.sites)-1]
}

func (s *site) add(t *graph.Tensor) {
	room, whole := s.tiles.Len()*partElementsPerTile, segment{t, 0, t.Len()}
	stateMoves := len(s.rule.stateNames()) > 0 && (s.remote || s.sharded)
	// The sum over the replicas is a temporary as large as the variable.
	if !stateMoves && !s.rule.scalesToNorm() && (s.g.Target.Replicas == 1 || t.Len() <= room) {
		s.parts = append(s.parts, &part{segments: []segment{whole}, len: t.Len(), inPlace: true})
		return
	}
	if n := len(s.parts); n > 0 {
		last := s.parts[n-1]
		if first := last.segments[0]; !last.inPlace && first.isWhole() && first.variable.DType() == t.DType() &&
			last.len+t.Len() <= room {
			last.segments = append(last.segments, whole)
			last.len += t.Len()
			return
		}
	}
	each := layout.CeilDiv(t.Len(), min(layout.CeilDiv(t.Len(), room), mostParts))
	if width := rowLen(t); width <= each {
		each = layout.CeilDiv(each, width) * width
	}
	for begin := 0; begin < t.Len(); begin += each {
		end := min(begin+each, t.Len())
		s.parts = append(s.parts, &part{segments: []segment{{t, begin, end}}, len: end - begin})
	}
}

// shareOf is how many of a part's elements each replica updates.
func (s *site) shareOf(p *part) int {
	if s.sharded && !p.inPlace {
		return layout.CeilDiv(p.len, s.g.Target.Replicas)
	}
	return p.len
}

func (s *site) stateDTypeOf(p *part) dtype.Type {
	return s.stateDType.Or(p.segments[0].variable.DType().Widened())
}

// declareState makes variables and buffers, so that the views and checkpoints have them.
func (s *site) declareState() {
	g := s.g
	defer graph.Swap(&g.Tiles, s.tiles)()
	if s.rule.countsSteps() {
		s.count = s.declare(s.parts[0].name("steps"), nil, dtype.Uint32)
		g.Place(s.count.View.Variable(), layout.OneTile(1, s.tiles.End-1), reason.OneTile)
	}
	for _, p := range s.parts {
		for _, kind := range s.rule.stateNames() {
			name, t := p.name(kind), p.segments[0].variable
			switch {
			case p.inPlace:
				state := s.declare(name, t.Shape(), s.stateDTypeOf(p))
				state.UseAs(reason.As(t.Title()), func() *layout.Layout { return g.LayoutOf(t.View) })
				p.onChip = append(p.onChip, state)
			case s.remote:
				spec := graph.Spec{Shape: rowsFor(s.shareOf(p)), DType: s.stateDTypeOf(p)}
				p.remote = append(p.remote, program.NewBuffer(g, freeName(g, name), spec))
			default:
				state := s.declare(name, []int{s.shareOf(p)}, s.stateDTypeOf(p))
				state.UseAs(reason.Linear, func() *layout.Layout { return evenly(g, state.Len()) })
				p.onChip = append(p.onChip, state)
			}
		}
	}
}

// evenly is the linear layout that a part's state and temporaries share, whatever their dtypes.
func evenly(g *graph.Graph, n int) *layout.Layout { return g.LinearLayout(dtype.Float16, n) }

func (s *site) newEvenResult(t dtype.Type, n int) *graph.Tensor {
	return s.g.NewResult(t, []int{n}, evenly(s.g, n), reason.Linear)
}

func (s *site) evenCopy(t *graph.Tensor) *graph.Tensor {
	copied := s.newEvenResult(t.DType(), t.Len())
	lower.EmitCopy(s.g, t.View, copied.View)
	return copied
}

// rowsFor is a buffer's shape for n elements. A row is a power of two, and the last one wastes under 1%.
func rowsFor(n int) []int {
	const fewestRows = 128
	width := 1 << max(bits.Len(uint(n/fewestRows))-1, 0)
	return []int{layout.CeilDiv(n, width), width}
}

// form is equal for parts whose updates take the same steps.
func (p *part) form() string {
	var form strings.Builder
	for _, s := range p.segments {
		fmt.Fprint(&form, s.variable.Spec(), s.end-s.begin, s.begin == 0, s.end == s.variable.Len())
	}
	return form.String()
}

func (p *part) title() string {
	first := p.segments[0]
	switch {
	case len(p.segments) > 1:
		return fmt.Sprintf("%s and %d more", first.variable.Name, len(p.segments)-1)
	case !first.isWhole():
		return fmt.Sprintf("%s from %d", first.variable.Name, first.begin)
	}
	return first.variable.Name
}

func (p *part) name(kind string) string { return p.title() + "/" + kind }

func (s *site) declare(name string, shape []int, t dtype.Type) *graph.Tensor {
	return s.g.NewVariable(freeName(s.g, name), graph.VariableOptions{Shape: shape, DType: t, RequiresGrad: new(false)})
}

// freeName tells apart the state of two optimisers for one variable.
func freeName(g *graph.Graph, name string) string {
	for n, candidate := 2, name; ; n++ {
		_, isVariable := g.Variables.Find(candidate)
		_, isBuffer := program.AllBuffers(g).Find(candidate)
		if !isVariable && !isBuffer {
			return candidate
		}
		candidate = fmt.Sprintf("%s %d", name, n)
	}
}
