package inspect

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// maxHops bounds a history, since each hop lists the vertices of a superstep.
const maxHops = 200

// element is one element of a variable.
type element struct {
	variable *views.Variable
	index    int
}

// History follows one element of a view back through the supersteps that made it.
func (o *Observer) History(view views.View, index int) (history profile.History) {
	var at element
	at.variable, at.index = view.Locate(index)
	history.Addresses, history.Address = o.addressOf(at)
	steps := o.stepsThatRan(at.variable)
	for len(history.Hops) < maxHops {
		hop := profile.Hop{Element: o.element(at)}
		position, vertex := lastWrite(steps, at)
		if position < 0 {
			history.Hops = append(history.Hops, hop)
			return history
		}
		step := steps[position]
		hop.Step = new(o.Superstep(step))
		var sources []element
		if vertex != nil {
			hop.Vertex = o.vertex(step.Set, vertex)
			sources = o.madeFrom(step.Set, vertex, at)
		} else if link, ok := step.Action.(*ipu.LinkStep); ok && link.In.Len() == link.Out.Len() {
			sources = []element{elementAt(link.In, offsetIn(link.Out, at))}
		}
		history.Hops = append(history.Hops, hop)
		if len(sources) == 0 {
			return history
		}
		steps = steps[:position]
		at = toFollow(steps, at, sources)
	}
	history.Cut = true
	return history
}

// addressOf is where an element lies in its tile. A result that is made more than once gives its last place.
func (o *Observer) addressOf(at element) (*profile.TileMap, int) {
	v := at.variable
	tile := v.Layout().TileOf(at.index)
	for _, timeline := range o.memory.Timelines() {
		m := o.TileMapIn(timeline, tile)
		for _, block := range slices.Backward(m.Blocks) {
			if block.ID == v.ID {
				return &m, block.Address + offsetIn(v.Whole().On(v.Layout(), tile), at)*v.DType.Size()
			}
		}
	}
	return nil, 0
}

// stepsThatRan lists the programs' steps, main's first. It leaves out those that have not run, unless no step that
// writes the variable has.
func (o *Observer) stepsThatRan(v *views.Variable) []*ipu.Step {
	var all, ran []*ipu.Step
	for _, timeline := range o.memory.Timelines() {
		all = append(all, timeline.Steps...)
	}
	for _, s := range all {
		if o.device.Counts.HasRun(s) {
			ran = append(ran, s)
		}
	}
	if v.Class == views.Temporary && !slices.ContainsFunc(ran, writerOf(v)) {
		return all
	}
	return ran
}

func writerOf(v *views.Variable) func(*ipu.Step) bool {
	return func(s *ipu.Step) bool {
		return slices.ContainsFunc(s.Uses, func(u ipu.Use) bool { return u.Write && u.Variable == v })
	}
}

// lastWrite finds the last of some steps that writes an element, or -1, and the vertex that does it, if it has one.
func lastWrite(steps []*ipu.Step, at element) (position int, vertex *ipu.Vertex) {
	writes := writerOf(at.variable)
	holds := func(view views.View) bool { return offsetIn(view, at) >= 0 }
	for position, s := range slices.Backward(steps) {
		if _, undefines := s.Action.(ipu.Undefine); undefines || !writes(s) {
			continue
		}
		if host, ok := s.Action.(*ipu.HostStep); ok && !slices.ContainsFunc(host.Writes, holds) {
			continue
		}
		if s.Set == nil {
			return position, nil
		}
		for _, v := range s.Set.Vertices() {
			if slices.ContainsFunc(v.Out, holds) {
				return position, &v
			}
		}
	}
	return -1, nil
}

// toFollow picks among the elements that one was made from. It prefers one that an earlier step wrote, in a tensor of
// the same size, so that the history follows the element itself and not, say, the total that it was divided by.
func toFollow(steps []*ipu.Step, made element, candidates []element) element {
	rank := func(e element) int {
		switch {
		case !slices.ContainsFunc(steps, writerOf(e.variable)):
			return 0
		case e.variable.Len != made.variable.Len:
			return 1
		}
		return 2
	}
	return slices.MaxFunc(candidates, func(a, b element) int { return rank(a) - rank(b) })
}

// offsetIn is where an element first comes in a view, or -1.
func offsetIn(view views.View, at element) int {
	if found := elementsOf(view,
		views.Spans{{Variable: at.variable, Begin: at.index, End: at.index + 1}}); len(found) > 0 {
		return found[0].Begin
	}
	return -1
}

func elementAt(view views.View, offset int) (at element) {
	at.variable, at.index = view.Locate(offset)
	return at
}

func (o *Observer) element(at element) profile.Element {
	v := at.variable
	e := profile.Element{Of: o.stored(v), Position: at.index, Tile: -1}
	if l := v.Layout(); l != nil {
		e.Tile = l.TileOf(at.index)
	}
	if words := o.words(v); words != nil {
		e.Value = new(v.DType.Number(words[at.index]))
	}
	return e
}

func (o *Observer) vertex(set *ipu.ComputeSet, v *ipu.Vertex) *profile.Vertex {
	described := &profile.Vertex{Codelet: set.Codelets[v.Codelet].Name, Tile: v.Tile}
	spans := spansOf(v.In...)
	for len(spans) > 0 {
		variable := spans[0].Variable
		read := profile.Read{Of: o.stored(variable)}
		count := 0
		for ; count < len(spans) && spans[count].Variable == variable; count++ {
			read.Elements = append(read.Elements, profile.Interval{Begin: spans[count].Begin, End: spans[count].End})
		}
		spans[:count].EachOwner(func(owner, bytes int) {
			if owner != v.Tile {
				read.Received += bytes
				read.Senders = append(read.Senders, owner)
			}
		})
		slices.Sort(read.Senders)
		read.Senders = slices.Compact(read.Senders)
		described.Read = append(described.Read, read)
		spans = spans[count:]
	}
	return described
}
