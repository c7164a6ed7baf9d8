package ops

import (
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/kernel"
	"frepl/ipu/views"
)

// The host may hold a table as codes. A step that names a few of its rows converts only those.

// gatherRows sets out to some rows of a matrix.
func gatherRows(f ipu.Frame, table views.View, indices []uint32, out views.View) {
	codes, isCoded := lower.CodesOf(f, table)
	if !isCoded {
		rows := f.Dense(table)
		kernel.GatherRows(f.Pool(), f.Output(out), rows, indices, table.Shape[1])
		return
	}
	cols := table.Shape[1]
	if found, isCoded := lower.OutputCodesOf(f, out); isCoded {
		found.PickRows(f.Pool(), out.Offset(), codes, table.Offset(), indices, cols)
		return
	}
	found := f.Output(out)
	for k, index := range indices {
		codes.Read(found[k*cols:][:cols], table.Offset()+int(index)*cols)
	}
}

// withRows lets update change some rows of a matrix. It may be given a matrix of only those, with indices to match.
func withRows(f ipu.Frame, table views.View, indices []uint32, nanOnOverflow bool, update func(matrix, indices []uint32)) {
	if len(indices) >= table.Shape[0] || !table.Contiguous() || !f.IsCoded(table) {
		update(f.Update(table), indices)
		return
	}
	cols, codes := table.Shape[1], f.Writable(table.Variable(), false)
	matrix, renumbered := f.Scratch(len(indices)*cols), f.Scratch(len(indices))
	places := map[uint32]int{} // in matrix, by row of the table
	for k, index := range indices {
		place, seen := places[index]
		if !seen {
			place = len(places)
			places[index] = place
			codes.Read(matrix[place*cols:][:cols], table.Offset()+int(index)*cols)
		}
		renumbered[k] = uint32(place)
	}
	update(matrix, renumbered)
	for index, place := range places {
		codes.RoundAndWrite(table.Offset()+int(index)*cols, matrix[place*cols:][:cols], nanOnOverflow)
	}
}
