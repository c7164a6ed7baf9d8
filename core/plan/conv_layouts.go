package plan

import (
	"slices"

	"frepl/ipu/layout"
	"frepl/ipu/window"
)

// ReduceStage is one step of adding up partials. Each of FanIn tiles sums one piece of the box that they share.
type ReduceStage struct {
	FanIn int
	// Apart is how far those tiles are from each other, among the tiles that share the sum.
	Apart  int
	Spread BoxSpread
}

// ReduceStages are the steps from the partials to the result. A single partial has one, which casts it.
func (p *Conv) ReduceStages() []ReduceStage {
	block, grains := p.largestBlock(), slices.Repeat([]int{1}, ConvResultDims)
	if p.OutChannels > 1 {
		grains[ConvOutputs] = p.VectorWidth(p.DType.Widened())
	} else {
		grains[ConvGroups] = p.VectorWidth(p.DType.Widened())
	}
	var stages []ReduceStage
	fanIns, box, apart := fanInsOf(p.Depth()), block[:ConvResultDims], 1
	for _, fanIn := range fanIns.list() {
		stage := ReduceStage{FanIn: fanIn, Apart: apart, Spread: spreadBox(box, grains, fanIn)}
		stages, box, apart = append(stages, stage), stage.Spread.largest(box), apart*fanIn
	}
	return stages
}

// blocks is the stretches that the plan cuts a dimension into.
func (p *Conv) blocks(d int) []stretch { return p.onTiles(d, p.Cuts(d)) }

func (p *Conv) onTiles(d int, cuts []int) []stretch {
	step := p.TileSteps()[d]
	return stretchesOf(cuts, func(block int) int { return block % p.Tiles[d] * step })
}

// ResultLayout leaves the result, a [batch, field…, groups, output channels], where the last step makes it.
func (p *Conv) ResultLayout() *layout.Layout {
	grid := boxGrid{firstTile: p.Range.Begin, pieceTiles: p.SumOffsets()}
	for d := range ConvResultDims {
		grid.dims = append(grid.dims, p.blocks(d))
	}
	for _, stage := range p.ReduceStages() {
		stage.Spread.subdivide(grid.dims, stage.Apart)
	}
	return grid.layout(ConvGroups)
}

// InputLayout is the layout that suits an input of [batch, groups, input channels, field…]. Each pixel lies with
// the outputs whose windows are centred on it, so only the halo has to come from the neighbours.
// The input has the given field, of which the plan sees only the pixels that are so many steps apart.
func (p *Conv) InputLayout(field, steps [window.MaxAxes]int) *layout.Layout {
	dims := [][]stretch{p.blocks(ConvBatch), p.blocks(ConvGroups), p.blocks(ConvInputs)}
	for d, axis := range p.Axes {
		cuts, middle := p.Cuts(ConvField+d), (axis.Kernel-1)/2
		for i, output := range cuts {
			centre := axis.Reach(window.Span{Begin: output, End: output + 1},
				window.Span{Begin: middle, End: middle + 1})
			cuts[i] = min(field[d], centre.Begin*steps[d])
		}
		cuts[0], cuts[len(cuts)-1] = 0, field[d]
		dims = append(dims, p.onTiles(ConvField+d, cuts))
	}
	users := p.TileOffsets(ConvKernel, ConvKernel+1, ConvKernel+2, ConvOutputs)
	return p.operandGrid(dims, users, leastLeftBytes).smallestLayout(3)
}

// WeightsLayout is the layout that suits weights of [groups, output channels, input channels, kernel…],
// or with the two kinds of channel the other way round.
func (p *Conv) WeightsLayout(inputsFirst bool) *layout.Layout {
	dims := [][]stretch{p.blocks(ConvGroups), p.blocks(ConvOutputs), p.blocks(ConvInputs)}
	if inputsFirst {
		dims[1], dims[2] = dims[2], dims[1]
	}
	// The layout does not follow a split of the kernel, which would cut it into very many boxes to save little.
	users := []int{ConvBatch, ConvField, ConvField + 1, ConvField + 2}
	for d := ConvKernel; d < ConvDims; d++ {
		dims, users = append(dims, []stretch{{end: p.sizes[d]}}), append(users, d)
	}
	return p.operandGrid(dims, p.TileOffsets(users...), leastRightBytes).layout(2)
}

// operandGrid stores each block once, over the tiles that use it.
func (p *Conv) operandGrid(dims [][]stretch, users []int, leastBytes int) boxGrid {
	sizes, bytes := make([]int, len(dims)), p.DType.Size()
	for d, dim := range dims {
		cuts := cutsOf(dim)
		for i := range dim {
			sizes[d] = max(sizes[d], cuts[i+1]-cuts[i])
		}
		bytes *= sizes[d]
	}
	owners := max(1, min(len(users), bytes/leastBytes))
	spreadBox(sizes, slices.Repeat([]int{1}, len(dims)), owners).subdivide(dims, 1)
	return boxGrid{dims: dims, firstTile: p.Range.Begin, pieceTiles: users}
}
