package plan

import "frepl/ipu/layout"

// The numbers of partials from which poplibs adds them in two stages, and in three.
// More stages take longer, but need fewer messages, and so less exchange code.
const twoStages, threeStages = 16, 125

// fanIns says how many partials each stage of a reduction adds, the most first.
type fanIns struct {
	all    [3]int
	stages int
}

func (f *fanIns) list() []int { return f.all[:f.stages] }

// fanInsOf factorises a number of partials as evenly as it can. A prime has only one stage.
func fanInsOf(depth int) fanIns {
	best := [3]int{depth, 1, 1}
	for third := 1; third == 1 || depth >= threeStages && third*third*third <= depth; third++ {
		if depth < twoStages || depth%third != 0 {
			continue
		}
		rest := depth / third
		for second := max(2, third); second*second <= rest; second++ {
			if rest%second == 0 && rest/second+second+third < best[0]+best[1]+best[2] {
				best = [3]int{rest / second, second, third}
			}
		}
	}
	f := fanIns{all: best, stages: len(best)}
	for f.stages > 1 && best[f.stages-1] == 1 {
		f.stages--
	}
	return f
}

// reducesWell is false for a number of partials that cannot be added in stages of like size.
func reducesWell(depth int) bool {
	const longestStage = 19
	f := fanInsOf(depth)
	return depth < twoStages || f.stages > 1 && f.all[0] <= longestStage
}

// SumStage is one step of adding up a matmul's partials. FanIn tiles hold the same piece of a block,
// and each adds up a part of that piece.
type SumStage struct {
	FanIn int
	// Apart is how far those tiles are from each other, among the tiles that split K.
	Apart  int
	Spread Spread
}

// Place is where one of the tiles that split K stands among its FanIn peers.
func (s SumStage) Place(slab int) int { return slab / s.Apart % s.FanIn }

// SumStages cut a block into ever smaller pieces.
type SumStages []SumStage

// Piece is what the stages leave of a block to one of the tiles that split K, if they give it any work.
func (stages SumStages) Piece(rows, cols, slab int) (piece layout.Rect, works bool) {
	piece = layout.Rect{Row1: rows, Col1: cols}
	for _, stage := range stages {
		if stage.Place(slab) >= stage.Spread.Pieces() {
			return layout.Rect{}, false
		}
		part := stage.Spread.Piece(piece.Row1-piece.Row0, piece.Col1-piece.Col0, stage.Place(slab))
		piece = layout.Rect{
			Row0: piece.Row0 + part.Row0, Row1: piece.Row0 + part.Row1,
			Col0: piece.Col0 + part.Col0, Col1: piece.Col0 + part.Col1,
		}
	}
	return piece, true
}

// Layout lays out a matrix of blocks as the stages leave it.
func (stages SumStages) Layout(rowCuts, colCuts []int, tileOf func(i, j, slab int) int) *layout.Layout {
	for _, stage := range stages {
		rowCuts = layout.Subdivide(rowCuts, stage.Spread.Rows, 1)
		colCuts = layout.Subdivide(colCuts, stage.Spread.Cols, stage.Spread.Grain)
	}
	return layout.Grid(rowCuts, colCuts, func(i, j int) int {
		slab := 0
		for at := len(stages) - 1; at >= 0; at-- {
			s := stages[at].Spread
			slab += (i%s.Rows*s.Cols + j%s.Cols) * stages[at].Apart
			i, j = i/s.Rows, j/s.Cols
		}
		return tileOf(i, j, slab)
	})
}
