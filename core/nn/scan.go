package nn

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/ops"
	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// scan is a loop on the device whose turns read and write the rows of tables. It is for use off the tape.
// Declare the copies and tables, record one turn, and emit it.
type scan struct {
	g       *graph.Graph
	turns   int
	reverse bool
	index   *graph.Tensor // of the present turn's rows

	sources, copies []*graph.Tensor
	tables          []*graph.Tensor
	sums            []*graph.Tensor // which start from zero

	since int            // the last variable from before the turn
	steps []*ipu.Program // of one turn
	loop  *ipu.Program   // once it is emitted
}

func newScan(g *graph.Graph, turns int, reverse bool) *scan {
	defer g.Stage("counter")()
	index := g.NewResult(dtype.Uint32, nil, layout.OneTile(1, g.Tiles.End-1), reason.OneTile)
	return &scan{g: g, turns: turns, reverse: reverse, index: index}
}

// arranged is a copy of t, made once before the loop, in the layout that suits its first use in the turn.
// A variable that has no layout yet is given that one, and is not copied.
func (s *scan) arranged(t *graph.Tensor) *graph.Tensor {
	if t.IsLazy() {
		return s.g.NewTensor(t.View)
	}
	defer s.g.Stage("arrange")()
	t.Use()
	arranged := s.g.NewLazyResult(t.Spec())
	s.sources, s.copies = append(s.sources, t), append(s.copies, arranged)
	return arranged
}

// newTable makes a result of which each turn writes one row.
func (s *scan) newTable(row []int, t dtype.Type) *graph.Tensor {
	table := s.g.NewLazyResult(graph.Spec{Shape: append([]int{s.turns}, row...), DType: t})
	s.tables = append(s.tables, table)
	return table
}

// row reads this turn's row of a table, or of an arranged copy.
func (s *scan) row(table *graph.Tensor) *graph.Tensor {
	defer s.g.Stage("slice")()
	return ops.Index(table, ops.RowIndex{Tensor: s.index})
}

func (s *scan) setRow(table, row *graph.Tensor) {
	defer s.g.Stage("update")()
	ops.DynamicUpdate(table, ops.RowIndex{Tensor: s.index}, row)
}

// run records the turn, and emits the loop.
func (s *scan) run(turn func()) {
	s.record(turn)
	s.emit()
}

func (s *scan) record(turn func()) {
	s.since = s.g.LastVariable()
	s.steps = s.g.RecordSteps(turn)
}

// insertStore makes the turn, before one of its steps, also write a view of its own results to a new table.
func (s *scan) insertStore(at int, row views.View) *graph.Tensor {
	table := s.newTable(row.Shape, row.DType)
	store := s.g.RecordSteps(func() { s.setRow(table, s.g.NewTensor(row)) })
	s.steps = slices.Insert(slices.Clone(s.steps), at, store...)
	return table
}

func (s *scan) emit() {
	restore := s.g.Stage("arrange")
	for i, arranged := range s.copies {
		arranged.Use()
		lower.EmitCopy(s.g, s.sources[i].View, arranged.View)
	}
	for _, sum := range s.sums {
		lower.Fill(s.g, sum.View, sum.Number(0))
	}
	restore()
	s.loop = s.program()
	s.g.Emit(s.loop)
}

// program is the loop of the steps so far.
func (s *scan) program() *ipu.Program {
	g, first, move := s.g, 0, ops.Adding
	if s.reverse {
		first, move = s.turns-1, ops.Subtracting
	}
	restore := g.Stage("counter")
	start := g.RecordSteps(func() { lower.Fill(g, s.index.View, s.index.Number(float64(first))) })
	count := g.RecordSteps(func() { ops.UpdateWith(s.index, move, s.index.Number(1)) })
	restore()
	var outlasting []*views.Variable
	for _, table := range s.tables {
		// Without this, a table that is written a row at a time would always be live.
		start = append(start, g.WriteUndef(table.View))
		outlasting = append(outlasting, table.View.Variable())
	}
	body := g.Body("", slices.Concat(s.steps, count), s.since, outlasting...)
	return g.Parent(ipu.Sequence, "", append(start, g.Repeat(s.turns, body))...)
}
