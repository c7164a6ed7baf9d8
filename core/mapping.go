package core

import (
	"math"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/layout"
)

// Mapping is a way to choose a variable's layout.
type Mapping struct {
	kind   string
	layout func(g *Graph, t *Tensor) *layout.Layout
}

var _ = declareClass[Mapping]("Mapping", "A way to lay a variable out over the tiles.")

type linearOptions struct {
	MinElementsPerTile *int `json:"minElementsPerTile"`
	GrainSize          *int `json:"grainSize"`
}

const mappingExample = `const v = fr.variable("v", {shape: [256]}); fr.mapping.setDefault(fr.mapping.`

var _ = declare(
	api.Decl{
		Name: "fr.mapping.setDefault", Params: "method, tensors", Func: (*Graph).setDefault,
		Doc: "Gives a layout to those of the tensors that have none.", Example: mappingExample + "linear(), [v])",
	},
	api.Decl{
		Name: "fr.mapping.linear", Params: "options?", Func: linearMapping,
		Doc:     "Poplar's linear mapping: even shares of whole grains, from the first tile on. By default a grain is 8 bytes, and a tile gets at least 128.",
		Example: mappingExample + "linear({minElementsPerTile: 0}), [v])",
	},
	api.Decl{
		Name: "fr.mapping.oneTile", Params: "tile?", Func: oneTileMapping,
		Doc: "Everything on one tile, counted modulo the number of tiles; the last by default.", Example: mappingExample + "oneTile(3), [v])",
	},
	api.Decl{
		Name: "fr.mapping.copy", Params: "t", Func: copyMapping,
		Doc: "Each element on the tile of the same element of another tensor.", Example: mappingExample + "copy(fr.ones([256])), [v])",
	},
	api.Decl{
		Name: "fr.mapping.custom", Params: "tileOf", Func: customMapping,
		Doc: "Each element on the tile that a function gives for its row-major index.", Example: mappingExample + "custom(i => i % 4), [v])",
	},
)

func (g *Graph) setDefault(method *Mapping, tensors []*Tensor) {
	for _, t := range tensors {
		if t.made.require("tensor"); !t.view.Mapped() {
			g.layOut(t, method)
		}
	}
}

// layOut maps a whole variable at once, and any other view one tile at a time.
func (g *Graph) layOut(t *Tensor, method *Mapping) {
	l := method.layout(g, t)
	if t.view.IsWhole() {
		g.Place(t.view.Variable(), l, method.kind)
		return
	}
	for _, tile := range l.Tiles() {
		g.MapToTile(t.view.On(l, tile), tile)
	}
}

func linearMapping(o linearOptions) *Mapping {
	minimum, grain := -1, -1
	if o.MinElementsPerTile != nil {
		minimum = atLeast("minElementsPerTile", *o.MinElementsPerTile, 0)
	}
	if o.GrainSize != nil {
		grain = atLeast("grainSize", *o.GrainSize, 1)
	}
	return &Mapping{"linear", func(g *Graph, t *Tensor) *layout.Layout { return g.Linear(t.dtype(), t.len(), minimum, grain, g.tiles) }}
}

func oneTileMapping(given *int) *Mapping {
	tile := -1
	if given != nil {
		tile = *given
	}
	return &Mapping{"one tile", func(g *Graph, t *Tensor) *layout.Layout {
		n := g.tiles.Len()
		if tile >= g.tiles.Begin && tile < g.tiles.End {
			return layout.OneTile(t.len(), tile)
		}
		return layout.OneTile(t.len(), g.tiles.Begin+(tile%n+n)%n)
	}}
}

func copyMapping(from *Tensor) *Mapping {
	from.made.require("tensor")
	from.requireLayout()
	return &Mapping{"copy of " + from.title(), func(g *Graph, t *Tensor) *layout.Layout {
		if from.made.require("tensor"); from.len() != t.len() {
			fault.New("%s has %d elements, but the layout to copy has %d", t.title(), t.len(), from.len()).Throw()
		}
		return g.LayoutOf(from.view)
	}}
}

func customMapping(tileOf func(index int) *float64) *Mapping {
	return &Mapping{"custom", func(g *Graph, t *Tensor) *layout.Layout {
		flat := layout.Build(t.len(), func(emit func(tile, count int)) {
			for i := range t.len() {
				tile := math.NaN()
				if given := tileOf(i); given != nil {
					tile = *given
				}
				if tile != math.Trunc(tile) || tile < 0 || tile >= float64(g.Target.Tiles) {
					fault.New("the mapping gave tile %v for element %d, but there are %d tiles, from 0 to %d", tile, i, g.Target.Tiles, g.Target.Tiles-1).Throw()
				}
				emit(int(tile), 1)
			}
		})
		if t.rank() < 2 {
			return flat
		}
		return layout.Compact(t.len(), t.shape()[t.rank()-1], flat.Stretches)
	}}
}
