package graph

import (
	"math"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
)

// Mapping is a way to choose a variable's layout.
type Mapping struct {
	why    reason.Reason
	Layout func(g *Graph, t *Tensor) *layout.Layout
}

type LinearOptions struct {
	MinElementsPerTile *int `json:"minElementsPerTile"`
	GrainSize          *int `json:"grainSize"`
}

const mappingExample = `const v = fr.variable("v", {shape: [256]}); fr.mapping.setDefault(fr.mapping.`

func mappingDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.mapping.setDefault", Params: "method, tensors", Func: SetDefaultMapping,
			Doc: "Gives a layout to those of the tensors that have none.", Example: mappingExample + "linear(), [v])",
		},
		{
			Name: "fr.mapping.linear", Params: "options?", Func: LinearMapping,
			Doc: "Poplar's linear mapping: even shares of whole grains, from the first tile on. " +
				"By default a grain is 8 bytes, and a tile gets at least 128.",
			Example: mappingExample + "linear({minElementsPerTile: 0}), [v])",
		},
		{
			Name: "fr.mapping.oneTile", Params: "tile?", Func: oneTileMapping,
			Doc:     "Everything on one tile, counted modulo the number of tiles; the last by default.",
			Example: mappingExample + "oneTile(3), [v])",
		},
		{
			Name: "fr.mapping.copy", Params: "t", Func: CopyMapping,
			Doc:     "Each element on the tile of the same element of another tensor.",
			Example: mappingExample + "copy(fr.ones([256])), [v])",
		},
		{
			Name: "fr.mapping.blocks", Params: "grid", Func: blocksMapping,
			Doc: "Cuts the first dimensions into a grid of blocks, such as [rows, columns], " +
				"and puts one on each tile, in row-major order.",
			Example: mappingExample + "blocks([4]), [v])",
		},
		{
			Name: "fr.mapping.custom", Params: "tileOf", Func: customMapping,
			Doc:     "Each element on the tile that a function gives for its row-major index.",
			Example: mappingExample + "custom(i => i % 4), [v])",
		},
	}
}

func SetDefaultMapping(g *Graph, method *Mapping, tensors []*Tensor) {
	for _, t := range tensors {
		t.RequireLive()
		if !t.View.Mapped() {
			layOut(g, t, method)
		}
	}
}

// layOut maps a whole variable at once, and any other view one tile at a time.
func layOut(g *Graph, t *Tensor, method *Mapping) {
	l := method.Layout(g, t)
	if t.View.IsWhole() {
		g.Place(t.View.Variable(), l, method.why)
		return
	}
	for _, tile := range l.Tiles() {
		g.MapToTile(t.View.On(l, tile), tile)
	}
}

func LinearMapping(o LinearOptions) *Mapping {
	minimum, grain := -1, -1
	if o.MinElementsPerTile != nil {
		minimum = AtLeast("minElementsPerTile", *o.MinElementsPerTile, 0)
	}
	if o.GrainSize != nil {
		grain = AtLeast("grainSize", *o.GrainSize, 1)
	}
	return &Mapping{
		reason.Linear,
		func(g *Graph, t *Tensor) *layout.Layout { return g.Linear(t.DType(), t.Len(), minimum, grain, g.Tiles) },
	}
}

func oneTileMapping(given *int) *Mapping {
	tile := -1
	if given != nil {
		tile = *given
	}
	return &Mapping{reason.OneTile, func(g *Graph, t *Tensor) *layout.Layout {
		n := g.Tiles.Len()
		if tile >= g.Tiles.Begin && tile < g.Tiles.End {
			return layout.OneTile(t.Len(), tile)
		}
		return layout.OneTile(t.Len(), g.Tiles.Begin+(tile%n+n)%n)
	}}
}

// CopyMapping puts each element on the tile of the same element of another tensor.
func CopyMapping(from *Tensor) *Mapping {
	from.RequireLive()
	from.RequireLayout()
	return &Mapping{reason.Fixed("copy of " + from.Title()), func(g *Graph, t *Tensor) *layout.Layout {
		from.RequireLive()
		if from.Len() != t.Len() {
			fault.New("%s has %d elements, but the layout to copy has %d", t.Title(), t.Len(), from.Len()).Throw()
		}
		return g.LayoutOf(from.View)
	}}
}

func customMapping(tileOf func(index int) *float64) *Mapping {
	return &Mapping{reason.Fixed("custom"), func(g *Graph, t *Tensor) *layout.Layout {
		flat := layout.Build(t.Len(), func(emit func(tile, count int)) {
			for i := range t.Len() {
				tile := math.NaN()
				if given := tileOf(i); given != nil {
					tile = *given
				}
				if tile != math.Trunc(tile) || tile < 0 || tile >= float64(g.Target.Tiles) {
					fault.New("the mapping gave tile %v for element %d, but there are %d tiles, from 0 to %d",
						tile, i, g.Target.Tiles, g.Target.Tiles-1).Throw()
				}
				emit(int(tile), 1)
			}
		})
		if t.Rank() < 2 {
			return flat
		}
		return layout.Compact(t.Len(), t.Shape()[t.Rank()-1], flat.Stretches)
	}}
}
