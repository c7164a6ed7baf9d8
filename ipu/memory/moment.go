package memory

import "frepl/ipu/views"

// TemporariesAt is each tile's bytes of temporaries and buffers at one position.
func (t *Timeline) TemporariesAt(position, tiles int) []int {
	bytes := make([]int, tiles)
	t.eachInterval(func(life *interval) {
		if life.start <= position && position <= life.end {
			life.variable.Layout().Counts().AddTo(bytes, life.variable.DType.Size())
		}
	})
	t.Steps[position].Cost.Buffers.AddTo(bytes, 1)
	return bytes
}

// Residents lists the variables that are always live.
func (t *Timeline) Residents() []*views.Variable { return t.analysis.residents }
