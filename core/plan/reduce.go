package plan

import (
	"math"
	"slices"

	"frepl/ipu/cycles"
	"frepl/ipu/key"
	"frepl/ipu/layout"
)

// Reduction is Outer groups of Length rows, each Width wide. Every group becomes one row.
type Reduction struct {
	Outer, Length, Width int
	// Vector is the partials' vector width.
	Vector int
	// Gain is how many times smaller the data must get for a stage on its own tiles to be worth it.
	Gain int
	// AsRows turns off the special plan for a reduction to a single number.
	AsRows bool
	// Dithers lets a stage with a linear layout start on another tile than the first. See Machine.Dithered.
	Dithers bool
}

// Stage reduces runs of rows: its row j comes from the rows Cuts[j] to Cuts[j+1] of the stage before.
type Stage struct {
	Name   string
	Cuts   []int
	Layout *layout.Layout // of its result
	Work   *layout.Layout // the same, as a matrix of the reduction's width
	// Scattered says that it gathers a single output's partials, each from a tile of its own.
	Scattered bool
	// InPlace says that each tile holds its inputs already.
	InPlace bool
}

// AppendInputs appends the rectangles of the previous stage's result that one tile reduces.
func (s Stage) AppendInputs(in []layout.Rect, tile int) []layout.Rect {
	own := s.Work.Rects(tile)
	in = slices.Grow(in, len(own))
	for _, r := range own {
		r.Row0, r.Row1 = s.Cuts[r.Row0], s.Cuts[r.Row1]
		in = append(in, r)
	}
	return in
}

// Stages is a reduction's plan.
type Stages []Stage

// Moved is the same plan, shifted by a number of tiles.
func (s Stages) Moved(by int) Stages {
	moved := slices.Clone(s)
	for i, stage := range s {
		moved[i].Layout, moved[i].Work = stage.Layout.Moved(by), stage.Work.Moved(by)
	}
	return moved
}

// PlanReduction follows poplibs. First each tile reduces what it holds. If that does not give the result, middle
// stages follow where they save time, and a final stage leaves the result in a linear layout.
// The first stage is left out if in is nil, or if it would shrink the data too little.
func PlanReduction(m Machine, r Reduction, in *layout.Layout) Stages {
	var stages Stages
	starts := make([]int, r.Outer+1) // each group's first row, in the input of the next stage
	for i := range starts {
		starts[i] = i * r.Length
	}
	if in != nil && !r.isFragmented(m, in) {
		first, startsAfter := r.onOwnTiles(in)
		rows := len(first.Cuts) - 1
		if rows == r.Outer {
			first.Name = "" // an only stage needs no name
			return Stages{first}
		}
		if rows*r.Gain <= r.Outer*r.Length {
			stages = append(stages, first)
			starts = startsAfter
		}
	}
	addLinearStage := func(name string, cuts []int) {
		stage := r.linearStage(m, name, cuts)
		if r.scalar() {
			stage.Scattered = len(stages) > 0 || hasOneElementPerTile(in)
		}
		stages = append(stages, stage)
	}
	for {
		fanIn := r.middleFanIn(m, starts)
		if fanIn == 0 {
			break
		}
		var cuts []int
		cuts, starts = cutIntoRuns(starts, fanIn)
		addLinearStage("middle", cuts)
	}
	addLinearStage("final", starts)
	if len(stages) == 1 {
		stages[0].Name = ""
	}
	return stages
}

func hasOneElementPerTile(l *layout.Layout) bool { return l != nil && l.Len() == len(l.Tiles()) }

// linearStage is a stage whose result is spread evenly over the tiles.
func (r Reduction) linearStage(m Machine, name string, cuts []int) Stage {
	elements := (len(cuts) - 1) * r.Width
	grain := min(r.Vector, r.leastOnTile())
	l := layout.Linear(elements, grain, r.leastOnTile(), m.Range)
	if r.Dithers {
		l = m.Dithered(l, key.Of(name).Int(r.Outer, r.Length, r.Width))
	}
	return Stage{Name: name, Cuts: cuts, Layout: l, Work: l.WithCols(r.Width)}
}

// cutIntoRuns cuts each group into runs of at most fanIn rows. Each run becomes one row, and startsAfter says
// where the groups begin among those.
func cutIntoRuns(starts []int, fanIn int) (cuts, startsAfter []int) {
	cuts, startsAfter = []int{0}, []int{0}
	for i := range len(starts) - 1 {
		runs := ceilDiv(starts[i+1]-starts[i], fanIn)
		groupCuts := layout.Subdivide(starts[i:i+2], runs, 1)
		cuts = append(cuts, groupCuts[1:]...)
		startsAfter = append(startsAfter, len(cuts)-1)
	}
	return cuts, startsAfter
}

func (r Reduction) scalar() bool { return r.Outer*r.Width == 1 && !r.AsRows }

// leastOnTile is the fewest of a stage's results that a tile makes. On the way to a single number, that is one.
func (r Reduction) leastOnTile() int {
	if r.scalar() {
		return 1
	}
	return 4 * r.Vector
}

// middleFanIn is how many rows a middle stage should reduce to one, or 0 to go straight to the result.
func (r Reduction) middleFanIn(m Machine, starts []int) int {
	const partialBytes = 4
	longest := 0
	for i := range r.Outer {
		longest = max(longest, starts[i+1]-starts[i])
	}
	if r.Width > 1 {
		return r.columnsFanIn(m, starts[r.Outer], longest)
	}
	stageCycles := func(rows, fanIn int) int {
		outputs := min(rows*r.Width, max(r.leastOnTile(), ceilDiv(rows*r.Width, m.Range.Len())))
		compute := cycles.Shared(m.Target, cycles.ReduceRows(fanIn, outputs, r.Vector))
		if r.scalar() {
			compute = outputs * cycles.ReduceScattered(m.Target, fanIn)
		}
		return m.exchange(outputs*fanIn*partialBytes) + compute
	}
	best, quickest := 0, stageCycles(r.Outer, longest)
	root := int(math.Sqrt(float64(longest)))
	for fanIn := max(r.Gain, root/4); fanIn < longest; fanIn += max(1, fanIn/2) {
		left := ceilDiv(longest, fanIn)
		both := stageCycles(r.Outer*left, fanIn) + stageCycles(r.Outer, left)
		if both < quickest {
			best, quickest = fanIn, both
		}
	}
	return best
}

// columnsFanIn is middleFanIn for results of several columns. It follows poplibs, which adds a stage only where
// much is left to reduce, because every stage needs more exchange code.
func (r Reduction) columnsFanIn(m Machine, rows, longest int) int {
	const leastLeft = 64 // partials for each result, and in a tile's piece of a middle stage
	tiles := m.Range.Len()
	cols := max(2*r.Vector, r.Outer*r.Width/tiles)
	fanIn := max(leastLeft, rows*r.Width/tiles) / cols
	if rows <= leastLeft*r.Outer || fanIn >= longest {
		return 0
	}
	return max(r.Gain, fanIn)
}

// isFragmented reports whether a tensor that spans IPUs has its rows in millions of pieces. A plan with a partial for
// each piece would take gigabytes of the host's memory, so such rows are brought together before they are reduced.
func (r Reduction) isFragmented(m Machine, in *layout.Layout) bool {
	const mostPartials = 1 << 22
	pieces := 0
	if r.Width == 1 && len(in.Tiles()) > m.TilesPerIPU {
		in.Each(func(_ int, rect layout.Rect) {
			if rect.Col1-rect.Col0 < in.Cols() {
				pieces += rect.Row1 - rect.Row0
			}
		})
	}
	return pieces > mostPartials
}

// onOwnTiles is the stage in which every tile reduces what it holds, and each group's first row in its result.
func (r Reduction) onOwnTiles(in *layout.Layout) (Stage, []int) {
	stage, starts := r.byBands(in)
	leavesPartials := len(stage.Cuts)-1 > r.Outer
	cutsThroughRows := r.Width > 1 && in.Cols() != r.Width
	if leavesPartials && cutsThroughRows && in.Len()/in.Pieces() >= r.Width {
		// Rows that straddle two tiles would each be a partial of their own, so they go to one tile first.
		return r.byBands(WholeRows(in, r.Width))
	}
	stage.InPlace = true
	return stage, starts
}

// byBands is onOwnTiles for a layout taken as it is. A band is consecutive rows that lie on the same tiles.
// Each band is reduced to one row, or to one for each group that it overlaps.
func (r Reduction) byBands(in *layout.Layout) (Stage, []int) {
	stage := Stage{Name: "own tiles", Cuts: []int{0}}
	starts := []int{0}
	stage.Work = layout.Build(r.Width, func(emit func(tile, count int)) {
		var tiles, widths []int // of the band's rectangles, from left to right
		in.EachWithCols(r.Width, func(tile int, rect layout.Rect) {
			tiles = append(tiles, tile)
			widths = append(widths, rect.Col1-rect.Col0)
			if rect.Col1 < r.Width {
				return // the band has more rectangles
			}
			for row := rect.Row0; row < rect.Row1; {
				groupEnd := (row/r.Length + 1) * r.Length
				row = min(rect.Row1, groupEnd)
				stage.Cuts = append(stage.Cuts, row)
				if row == groupEnd {
					starts = append(starts, len(stage.Cuts)-1)
				}
				for i, tile := range tiles {
					emit(tile, widths[i])
				}
			}
			tiles, widths = tiles[:0], widths[:0]
		})
	})
	stage.Layout = layout.Compact(stage.Work.Len(), r.Width, stage.Work.Stretches)
	return stage, starts
}

// WholeRows gives each row of the given width to the tile that holds its middle.
func WholeRows(in *layout.Layout, width int) *layout.Layout {
	return layout.Build(width, func(emit func(tile, count int)) {
		in.Walk(width/2, width, in.Len()/width, func(tile, _, rows int) { emit(tile, rows*width) })
	})
}
