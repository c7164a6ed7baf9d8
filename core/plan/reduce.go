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
	// AsRows plans a single output as it would one of many.
	AsRows bool
	// Dithers lets the stages that are linear start on another tile than the first.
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

// AppendInputs appends the rectangles of the stage before from which one tile makes its own.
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

// Moved is the same plan, so many tiles further on.
func (s Stages) Moved(by int) Stages {
	moved := slices.Clone(s)
	for i, stage := range s {
		moved[i].Layout, moved[i].Work = stage.Layout.Moved(by), stage.Work.Moved(by)
	}
	return moved
}

// PlanReduction follows poplibs: tiles reduce their own part, middle stages follow where they pay, and
// the result is linear, unless each output's inputs share a tile. If in is nil, or its tiles hold too
// little of each output, the first stage is left out.
func PlanReduction(m Machine, r Reduction, in *layout.Layout) Stages {
	var stages []Stage
	starts := make([]int, r.Outer+1) // each group's first row
	for i := range starts {
		starts[i] = i * r.Length
	}
	if in != nil && !r.isShredded(m, in) {
		first, groups := r.onOwnTiles(in)
		rows := len(first.Cuts) - 1
		if rows == r.Outer {
			first.Name = ""
			return []Stage{first}
		}
		if rows*r.Gain <= r.Outer*r.Length {
			stages, starts = append(stages, first), groups
		}
	}
	linear := func(name string, cuts []int) Stage {
		l := layout.Linear((len(cuts)-1)*r.Width, min(r.Vector, r.leastOnTile()), r.leastOnTile(), m.Range)
		if r.Dithers {
			l = m.Dithered(l, key.Of(name).Int(r.Outer, r.Length, r.Width))
		}
		return Stage{Name: name, Cuts: cuts, Layout: l, Work: l.WithCols(r.Width), Scattered: r.scalar() && (len(stages) > 0 || in != nil && in.Len() == len(in.Tiles()))}
	}
	for {
		fanIn := r.middleFanIn(m, starts)
		if fanIn == 0 {
			last := linear("final", starts)
			if len(stages) == 0 {
				last.Name = ""
			}
			return append(stages, last)
		}
		cuts, next := []int{0}, []int{0}
		for i := range r.Outer {
			cuts = append(cuts, layout.Subdivide(starts[i:i+2], ceilDiv(starts[i+1]-starts[i], fanIn), 1)[1:]...)
			next = append(next, len(cuts)-1)
		}
		stages, starts = append(stages, linear("middle", cuts)), next
	}
}

func (r Reduction) scalar() bool { return r.Outer*r.Width == 1 && !r.AsRows }

// leastOnTile is the fewest of a stage's results that a tile makes. A single output's go one to a tile.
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
	stage := func(rows, fanIn int) int {
		outputs := min(rows*r.Width, max(r.leastOnTile(), ceilDiv(rows*r.Width, m.Range.Len())))
		compute := cycles.Shared(m.Target, cycles.ReduceRows(fanIn, outputs, r.Vector))
		if r.scalar() {
			compute = outputs * cycles.ReduceScattered(m.Target, fanIn)
		}
		return m.exchange(outputs*fanIn*partialBytes) + compute
	}
	best, quickest := 0, stage(r.Outer, longest)
	root := int(math.Sqrt(float64(longest)))
	for fanIn := max(r.Gain, root/4); fanIn < longest; fanIn += max(1, fanIn/2) {
		left := ceilDiv(longest, fanIn)
		if both := stage(r.Outer*left, fanIn) + stage(r.Outer, left); both < quickest {
			best, quickest = fanIn, both
		}
	}
	return best
}

// columnsFanIn is middleFanIn for results of several columns, by poplibs' rule. That saves exchange code,
// so it adds a stage only where much is left to reduce.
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

// isShredded reports whether a tensor that spans IPUs has its rows in millions of pieces. They are then brought
// together first, because a plan with a partial for each piece would take gigabytes of the host's memory.
func (r Reduction) isShredded(m Machine, in *layout.Layout) bool {
	const mostPartials = 1 << 22
	pieces := 0
	if r.Width == 1 && len(in.Tiles()) > m.Target.TilesPerIPU {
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
	if len(stage.Cuts)-1 > r.Outer && in.Cols() != r.Width && r.Width > 1 && in.Len()/in.Pieces() >= r.Width {
		// Rows that straddle two tiles would each be a partial of their own, so they go to one tile first.
		return r.byBands(WholeRows(in, r.Width))
	}
	stage.InPlace = true
	return stage, starts
}

// byBands cuts at the end of each group, and wherever the tiles of a row change.
func (r Reduction) byBands(in *layout.Layout) (Stage, []int) {
	stage, starts := Stage{Name: "own tiles", Cuts: []int{0}}, []int{0}
	stage.Work = layout.Build(r.Width, func(emit func(tile, count int)) {
		var tiles, widths []int
		in.EachWithCols(r.Width, func(tile int, rect layout.Rect) {
			if tiles, widths = append(tiles, tile), append(widths, rect.Col1-rect.Col0); rect.Col1 < r.Width {
				return
			}
			for row := rect.Row0; row < rect.Row1; {
				row = min(rect.Row1, (row/r.Length+1)*r.Length)
				if stage.Cuts = append(stage.Cuts, row); row%r.Length == 0 {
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
