package inspect

import (
	"frepl/ipu"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Dataflow gathers the wanted steps into calls of ops, each linked to those whose results it reads.
func (o *Observer) Dataflow(wanted func(*ipu.Step) bool) []profile.Operation {
	var ops []profile.Operation
	shaped := false                         // the last op has a result with a shape
	writer := map[*views.Variable]int{}     // indexes ops
	lastReader := map[*views.Variable]int{} // counted from 1
	for _, s := range o.graph.Steps() {
		if len(s.Uses) == 0 || !wanted(s) {
			continue
		}
		place := o.place(s.Origin)
		place.Stage = ""
		if len(ops) == 0 || ops[len(ops)-1].Place != place {
			ops = append(ops, profile.Operation{Place: place})
			shaped = false
		}
		now := len(ops) - 1
		op := &ops[now]
		for _, u := range s.Uses {
			from, made := writer[u.Variable]
			// As in Ancestry, the search stops at a persistent variable.
			if !made || u.Variable.Class == views.Persistent {
				from = -1
			}
			if u.Read && from != now && lastReader[u.Variable] != len(ops) {
				lastReader[u.Variable] = len(ops)
				op.Inputs = append(op.Inputs, profile.Input{Stored: o.stored(u.Variable), From: from})
			}
		}
		for _, u := range s.Uses {
			if u.Write {
				// Only what became a tensor has a shape. The rest is the op's own working space.
				writer[u.Variable] = now
				if u.Variable.Shape != nil || !shaped {
					op.Result, shaped = o.stored(u.Variable), u.Variable.Shape != nil
				}
			}
		}
	}
	return ops
}
