package codelet

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

type tileMapOptions struct {
	Halo   api.Entries[haloWidth] `json:"halo"`
	Params api.Opaque             `json:"params"`
}

// haloWidth is one width for all dimensions, or one for each.
type haloWidth struct {
	api.Union
	All  *int
	Each []int
}

// A mapping is one call of tileMap.
type mapping struct {
	graph   *graph.Graph
	codelet *Codelet
	tensors []*graph.Tensor
	leader  int      // the field whose owners get the vertices
	halos   [][]int  // by field; nil for none
	parts   []*parts // by field
}

func tileMap(g *graph.Graph, c *Codelet, fields api.Entries[*graph.Tensor], o tileMapOptions) {
	g.RequireIdle()
	m := &mapping{graph: g, codelet: c, tensors: c.connect(fields)}
	m.leader = slices.IndexFunc(c.Fields, func(field api.Entry[api.Access]) bool { return field.Value != api.Input })
	if m.leader < 0 {
		fault.New("%s has no output or inout field, whose tiles would get the vertices", c.name).
			WithFix("place its vertices yourself, with ipu.computeSet and addVertex").Throw()
	}
	m.layOut()
	m.findParts()
	m.readHalos(o.Halo)

	f, plan := m.family(c.CopyParams(o.Params, api.Opaque{}))
	set := f.lower()
	set.Mode, set.Plan = g.Mode, plan
	read, written := c.split(m.tensors)
	set.Reads, set.Writes = viewsOf(read), viewsOf(written)
	if _, _, variable, element, overlap := views.Overlap(set.Writes); overlap {
		fault.New("two fields of %s write element %d of %s", c.name, element, variable.Name).
			WithFix("give each field its own elements").Throw()
	}
	defer g.Stage(c.name)()
	p := g.Execute(set)
	noteUse(p.Step, f)
	g.Emit(g.NoteAssignments(p, graph.NewAssignment(written, read)))
}

func viewsOf(tensors []*graph.Tensor) []views.View {
	list := make([]views.View, len(tensors))
	for i, t := range tensors {
		list[i] = t.View
	}
	return list
}

// layOut gives a variable without a layout that of a field of the same shape, or else a linear one.
func (m *mapping) layOut() {
	leaderFirst := append([]*graph.Tensor{m.tensors[m.leader]}, m.tensors...)
	for _, t := range leaderFirst {
		model := slices.IndexFunc(leaderFirst, func(other *graph.Tensor) bool {
			return other.View.Mapped() && slices.Equal(other.Shape(), t.Shape())
		})
		if t.IsLazy() && t.View.IsWhole() && model >= 0 {
			graph.SetDefaultMapping(m.graph, graph.CopyMapping(leaderFirst[model]), []*graph.Tensor{t})
		}
		t.Use()
	}
}

// findParts cuts the fields up. One of the leader's shape is cut as the leader is, wherever it lies, so that
// element i of each is the same element. Any other is cut as it lies.
func (m *mapping) findParts() {
	leader := m.tensors[m.leader]
	leading := partsOf(m.graph, leader)
	for i, t := range m.tensors {
		if slices.Equal(t.Shape(), leader.Shape()) {
			m.parts = append(m.parts, leading)
			continue
		}
		own := partsOf(m.graph, t)
		m.parts = append(m.parts, own)
		tiles, wanted := own.layout.Tiles(), leading.layout.Tiles()
		if slices.Equal(tiles, wanted) {
			continue
		}
		name, leaderName := m.codelet.Fields[i].Key, m.codelet.Fields[m.leader].Key
		for _, tile := range slices.Concat(wanted, tiles) {
			has, lacks := leaderName, name
			if own.layout.Counts().At(tile) > 0 {
				has, lacks = name, leaderName
			}
			if own.layout.Counts().At(tile) == 0 || leading.layout.Counts().At(tile) == 0 {
				t.Blame(fault.New("tile %d has part of the field %s, but none of %s", tile, has, lacks)).
					WithFix("map both to the same tiles, as fr.mapping.blocks does; " +
						"for a tensor that every vertex needs whole, use params or addVertex").Throw()
			}
		}
	}
}

func (m *mapping) readHalos(given api.Entries[haloWidth]) {
	m.halos = make([][]int, len(m.tensors))
	for _, entry := range given {
		i := m.codelet.indexOf(entry.Key)
		t, widths := m.tensors[i], entry.Value.Each
		if entry.Value.All != nil {
			widths = slices.Repeat([]int{*entry.Value.All}, t.Rank())
		}
		if len(widths) != t.Rank() {
			fault.New("the halo of %s has %d widths, but its shape is %s",
				entry.Key, len(widths), host.FormatShape(t.Shape())).
				WithFix("give one number, or one for each dimension").Throw()
		}
		for _, width := range widths {
			graph.AtLeast("a halo", width, 0)
		}
		if !slices.ContainsFunc(widths, func(width int) bool { return width > 0 }) {
			continue
		}
		if m.codelet.writes(i) {
			fault.New("only an input can have a halo, and %s is an %s", entry.Key, m.codelet.Fields[i].Value).
				WithFix("read from one field, and write to another").Throw()
		}
		if m.parts[i].boxes == nil {
			m.ownerOfParts(i).Blame(fault.New("%s cannot have a halo, since its tiles' parts are not blocks",
				entry.Key)).
				WithFix("lay the fields out with fr.mapping.blocks before their first use").Throw()
		}
		m.halos[i] = widths
	}
}

func (m *mapping) ownerOfParts(field int) *graph.Tensor {
	if m.parts[field] == m.parts[m.leader] {
		return m.tensors[m.leader]
	}
	return m.tensors[field]
}

// family gives the rule for the vertices, and a key for all that they depend on besides where the tensors lie.
func (m *mapping) family(params api.Opaque) (*family, key.Key) {
	c, tiles, at := m.codelet, m.parts[m.leader].layout.Tiles(), m.graph.Origin.Source
	// The rule keeps views and not tensors, whose tapes it would keep alive.
	whole, parts, halos := viewsOf(m.tensors), m.parts, m.halos
	fieldsOn := func(tile int) []field {
		fields := make([]field, len(whole))
		for k, view := range whole {
			fields[k] = parts[k].field(view, tile, halos[k])
		}
		return fields
	}
	estimates, byShapes := make([]figures, len(tiles)), map[key.Key]figures{}
	f := newFamily(m.graph, []*Codelet{c}, len(tiles), func(i int) vertex {
		return vertex{
			codelet: c, tile: tiles[i], fields: fieldsOn(tiles[i]), params: params, estimate: estimates[i], at: at,
		}
	})
	plan := key.Of("tileMap").Bool(f.countsCycles())
	for k, field := range c.Fields {
		plan = plan.Text(field.Value).List(halos[k]).List(whole[k].Shape)
	}
	for i, tile := range tiles {
		fields, shapes := fieldsOn(tile), key.Of("shapes")
		for _, field := range fields {
			shapes = shapes.Int(field.shape...)
		}
		if _, known := byShapes[shapes]; !known {
			for _, field := range fields {
				m.graph.CheckSize(field.shape)
			}
			byShapes[shapes] = c.estimate(fields, params)
		}
		estimates[i] = byShapes[shapes]
		plan = plan.Int(estimates[i].cycles, estimates[i].flops)
	}
	return f, plan
}
