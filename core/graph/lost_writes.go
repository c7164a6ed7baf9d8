package graph

import (
	"slices"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// RequireNoLookedUpCopy fails for a write to the result of a lookup. It would look like a write to the
// table, but the result is a copy, so the write would be lost.
func (t *Tensor) RequireNoLookedUpCopy() {
	t.View.EachVariable(func(v *views.Variable) {
		if v.Origin.Backward || v.Class != views.Temporary {
			return
		}
		switch role := v.Origin.Role; {
		case role == origin.Index:
			t.Blame(fault.New("t[i] with a tensor index is a copy of the row, so writing to it would not change t")).
				WithFix("use fr.dynamicUpdate(t, i, row), or fr.scatterAdd(t, indices, rows)").Throw()
		case role == origin.Lookup:
			t.Blame(fault.New("%s gives a copy, so writing to it would not change its source", v.Origin.Op)).
				WithFix("change the source with fr.dynamicUpdate or fr.scatterAdd, or write to a clone()").Throw()
		case role == origin.Read && t.Len() == v.Len && t.Graph.isUnused(v):
			// Rows of a buffer are rightly read, changed and written back. But these were never looked at.
			t.Blame(fault.New("read gives a copy, so writing to it would not change its source")).
				WithFix("use buffer.write(rows, indices)").Throw()
		}
	})
}

// isUnused reports whether the last step that has to do with a variable, in the open body, only writes it.
func (g *Graph) isUnused(v *views.Variable) bool {
	steps := g.OpenBody.Steps
	if g.InMain() {
		steps = g.Main.Children
	}
	for _, p := range slices.Backward(steps) {
		reads, writes := false, false
		p.EachUse(func(u ipu.Use) {
			if u.Variable == v {
				reads, writes = reads || u.Read, writes || u.Write
			}
		})
		if reads || writes {
			return !reads && p.Origin.Call == v.Origin.Call
		}
	}
	return false
}
