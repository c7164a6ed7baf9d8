package explorer

import (
	"slices"
	"strconv"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// shading is what the chip's marks stand for.
type shading int

const (
	byMemory shading = iota
	byCategory
	byCycles
	byWaiting
	byTraffic
	byTensor
)

var shadingNames = [...]string{"memory", "category", "cycles", "waiting", "traffic", "tensor"}

// largestCategory stands in place of a category's index.
const largestCategory = -1

func (p *chipPane) shadingKeys() []binding {
	help := "shade by " + strings.Join(shadingNames[:], ", ")
	bindings := []binding{
		{keys("s"), "s", "shade", "the next shading", func() { p.shade((p.shading + 1) % shading(len(shadingNames))) }},
		{label: "1 to 6", help: help},
		{keys("c"), "c", "", "shade by each category of memory in turn", p.nextCategory},
	}
	for i := range shadingNames {
		bindings = append(bindings, binding{keys: keys(strconv.Itoa(i + 1)), do: func() { p.shade(shading(i)) }})
	}
	return bindings
}

func (p *chipPane) shade(by shading) { p.shading, p.category = by, largestCategory }

func (p *chipPane) nextCategory() {
	next := (p.category + 1) % len(viz.Screen{}.Categories(profile.Memory{}))
	p.shading, p.category = byCategory, next
}

// picture is the chip under one shading.
type picture struct {
	name   string
	values []int // by tile
	format func(int) string
	shades viz.Shades
	mark   func(viz.TileRange) text.Span
	legend []text.Line
}

type pictureKey struct {
	screen           viz.Screen
	shading          shading
	category, moment int
	tensor           *profile.Explored
}

func (p *chipPane) picture(screen viz.Screen) picture {
	key := pictureKey{screen, p.shading, p.category, p.now, p.tensor}
	return p.shaded.get(key, func() picture { return p.newPicture(screen) })
}

func (p *chipPane) newPicture(screen viz.Screen) picture {
	memory, blank := p.memory(), make([]int, p.target.Tiles)
	shaded := func(name string, values []int, top, limit int, format func(int) string) picture {
		shades := screen.Shades(p.target, values, top, limit, format)
		return picture{name, values, format, shades, shades.Mark, shades.Legend()}
	}
	missing := func(why string) picture {
		empty := shaded(shadingNames[p.shading], blank, 0, 0, func(int) string { return "" })
		empty.legend = text.Warning.Wrap(why, screen.Width)
		return empty
	}
	switch capacity := p.target.BytesPerTile; {
	case p.shading == byMemory:
		// Every moment has the scale of the peaks, so that the chip can be seen to fill and empty.
		top := screen.Shades(p.target, p.data.Profile.Memory.Peak, 0, capacity, units.Bytes).Top()
		return shaded("memory", memory.Peak, top, capacity, units.Bytes)
	case p.shading == byCategory && p.category != largestCategory:
		category := screen.Categories(memory)[p.category]
		return shaded(category.Name, category.PerTile, 0, capacity, units.Bytes)
	case p.shading == byCategory:
		return p.byLargestCategory(screen, shaded("largest category", memory.Peak, 0, capacity, units.Bytes))
	case p.isSaved():
		return missing("A saved profile has only memory by tile.")
	case p.shading == byTensor && (p.tensor == nil || p.tensor.TileBytes == nil):
		return missing("Choose a tensor in the Tile or the Tensor pane.")
	case p.shading == byTensor:
		return shaded(p.tensor.Name, p.tensor.TileBytes, 0, capacity, units.Bytes)
	case p.work().Cycles == 0 && p.now == wholeRun:
		return missing("Nothing has run. Choose a superstep to see it.")
	case p.shading == byCycles:
		return shaded("compute cycles", p.work().Compute, 0, 0, units.Brief)
	case p.shading == byWaiting:
		return shaded("waiting cycles", p.work().Waiting, p.work().Cycles, 0, units.Brief)
	}
	return shaded("bytes sent and received", sum(p.work().Sent, p.work().Received), 0, 0, units.Bytes)
}

// byLargestCategory marks the fullest of some tiles with the category that it has most of.
func (p *chipPane) byLargestCategory(screen viz.Screen, memory picture) picture {
	categories := screen.Categories(p.memory())
	memory.mark = func(tiles viz.TileRange) text.Span {
		tile := tiles.Begin + largest(memory.values[tiles.Begin:tiles.End])
		return slices.MaxFunc(categories,
			func(a, b viz.Category) int { return a.PerTile[tile] - b.PerTile[tile] }).Mark[0]
	}
	used := map[text.Span]bool{}
	for tile := range p.target.Tiles {
		used[memory.mark(viz.TileRange{Begin: tile, End: tile + 1})] = true
	}
	var names []text.Line
	for _, c := range categories {
		if used[c.Mark[0]] {
			names = append(names, text.Join(c.Mark, text.Dim.Line(" "+c.Name)))
		}
	}
	memory.legend = text.Flow(screen.Width, text.Spaces(2), names)
	return memory
}
