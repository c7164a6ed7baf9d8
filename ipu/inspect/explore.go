package inspect

import (
	"maps"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/memory"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Explore answers the explorer's questions. It leaves the Profile, the Title and Quote to the caller.
func (o *Observer) Explore() *profile.Exploration {
	e := &profile.Exploration{
		Schedule: o.Schedule(), Liveness: o.atPeak, Addresses: o.TileMap, Vertices: o.verticesOn,
	}
	for i := range e.Schedule.Steps {
		e.Schedule.Steps[i].Index = i
	}
	timelines := o.memory.Timelines()
	for _, timeline := range timelines {
		if len(timeline.Steps) > 0 {
			e.Timelines = append(e.Timelines, o.timeline(timeline))
		}
	}

	byID := map[int]*views.Variable{}
	list := func(v *views.Variable) {
		if byID[v.ID] == nil && v.Layout() != nil {
			byID[v.ID] = v
			e.Tensors = append(e.Tensors, o.stored(v))
		}
	}
	for _, v := range timelines[0].Residents() {
		list(v)
	}
	for _, v := range slices.SortedFunc(maps.Keys(o.Names), func(a, b *views.Variable) int { return a.ID - b.ID }) {
		list(v)
	}
	for _, s := range o.graph.Steps() {
		for _, u := range s.Uses {
			byID[u.Variable.ID] = u.Variable
		}
	}
	e.Tensor = func(id int) profile.Explored { return o.exploredVariable(byID[id]) }
	return e
}

func (o *Observer) verticesOn(step, tile int) (ran []profile.Vertices) {
	for _, use := range o.graph.Steps()[step].Cost.Codelets {
		if count := use.Vertices.At(tile); count > 0 {
			ran = append(ran, profile.Vertices{Codelet: use.Name, Count: count})
		}
	}
	return ran
}

func (o *Observer) timeline(t *memory.Timeline) profile.Timeline {
	// The explorer asks about one tile at many positions.
	var allocations []memory.Allocation
	listedTile := -1
	on := func(tile int) []memory.Allocation {
		if tile != listedTile {
			allocations, listedTile = t.Allocations(tile), tile
		}
		return allocations
	}
	line := profile.Timeline{
		Program:     t.Program.Title(),
		Turns:       t.Turns,
		Temporaries: func(position int) []int { return t.TemporariesAt(position, o.graph.Target.Tiles) },
		Levels:      func(tile int) []int { return levels(on(tile), len(t.Steps)) },
		Held:        func(tile, position int) []profile.Held { return o.heldAt(t, on(tile), position) },
		Addresses:   func(tile int) profile.TileMap { return o.TileMapIn(t, tile) },
	}
	for _, s := range t.Steps {
		line.Steps = append(line.Steps, s.Index)
	}
	return line
}

// levels is the bytes of temporaries at each position.
func levels(allocations []memory.Allocation, positions int) []int {
	bytes := make([]int, positions+1)
	for _, a := range allocations {
		if a.Category == memory.Temporaries {
			bytes[a.First] += a.Bytes
			bytes[a.Last+1] -= a.Bytes
		}
	}
	for position := range positions {
		bytes[position+1] += bytes[position]
	}
	return bytes[:positions]
}

func (o *Observer) exploredVariable(v *views.Variable) profile.Explored {
	stored, l := o.stored(v), v.Layout()
	t := profile.Tensor{
		Name: stored.Name, Source: stored.Source, Shape: stored.Shape, DType: stored.DType, Bytes: stored.Bytes,
		Layout: stored.Layout, LayoutSource: stored.LayoutSource,
	}
	if l != nil {
		t.TileOf, t.TileBytes = l.TileOf, make([]int, o.graph.Target.Tiles)
		l.Counts().AddTo(t.TileBytes, v.DType.Size())
		t.ElementsOn = func(tile int) []profile.Interval {
			if l.Counts().At(tile) == 0 {
				return nil
			}
			return elementsOf(v.Whole(), spansOf(v.Whole().On(l, tile)))
		}
	}
	if words := o.words(v); words != nil {
		t.At = func(index int) float64 { return v.DType.Number(words[index]) }
	}
	return o.Explored(t, v.Whole())
}

// words is a variable's data on replica 0, or nil if there is none to look at.
func (o *Observer) words(v *views.Variable) (words []uint32) {
	d := o.device
	if !d.NoRun && v.Class != views.Code && d.HasData(v, 0) && !d.Pending(v) {
		_ = fault.Catch(func() { words = d.Words(v, 0) }) // the host may have no room for it
	}
	return words
}

// Explored adds what the supersteps do to the description of a view.
func (o *Observer) Explored(t profile.Tensor, view views.View) profile.Explored {
	e := profile.Explored{Tensor: t}
	own := map[*views.Variable]bool{}
	view.EachVariable(func(v *views.Variable) {
		own[v] = true
		e.IDs = append(e.IDs, v.ID)
	})
	for _, s := range o.graph.Steps() {
		if slices.ContainsFunc(s.Uses, func(u ipu.Use) bool { return own[u.Variable] }) {
			e.Steps = append(e.Steps, s.Index)
		}
		if slices.ContainsFunc(s.Uses, func(u ipu.Use) bool { return u.Read && own[u.Variable] }) {
			e.Reads = append(e.Reads, s.Index)
		}
	}
	e.ReadBy = func(step, tile int) []profile.Interval {
		set := o.graph.Steps()[step].Set
		if set == nil || t.ElementsOn == nil {
			return nil
		}
		var fields []views.View
		for _, vertex := range set.Vertices() {
			for _, field := range vertex.In {
				if vertex.Tile == tile && field.Shares(view) {
					fields = append(fields, field)
				}
			}
		}
		return elementsOf(view, spansOf(fields...))
	}
	return e
}
