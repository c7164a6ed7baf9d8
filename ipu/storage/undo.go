package storage

import "slices"

// journal is what it takes to undo the cell in progress.
type journal struct {
	cell            int // numbers the undoable cells from 1; 0 in one that cannot be undone
	cells           int
	lastOldVariable int // the highest ID from before the cell
	saved           []savedSlot
	undo            []func()
}

// savedSlot is what a cell overwrote.
type savedSlot struct {
	slot *slot
	old  slot
}

func (j *journal) mustSave(savedIn int) bool { return j.cell != 0 && savedIn != j.cell }

// save moves a slot's contents aside on its first change in an undoable cell, and returns them.
func (j *journal) save(s *slot) slot {
	if !j.mustSave(s.savedIn) {
		return slot{}
	}
	old := *s
	j.saved = append(j.saved, savedSlot{s, old})
	*s = slot{savedIn: j.cell}
	return old
}

// BeginCell forgets how to undo the last cell. If undoable, it keeps what the next one overwrites.
func (d *Data) BeginCell(undoable bool) {
	j := &d.journal
	for _, s := range j.saved {
		d.heap.give(s.old.data)
	}
	j.saved, j.undo, j.cell = nil, nil, 0
	j.lastOldVariable = d.graph.LastVariable()
	if undoable {
		j.cells++
		j.cell = j.cells
	}
}

// UndoCell puts back all that has changed since BeginCell.
func (d *Data) UndoCell() {
	j := &d.journal
	for _, undo := range slices.Backward(j.undo) {
		undo()
	}
	for _, s := range j.saved {
		d.heap.give(s.slot.data)
		*s.slot = s.old
	}
	j.saved, j.undo = nil, nil
}

// Undoable reports whether the cell in progress can be undone.
func (d *Data) Undoable() bool { return d.journal.cell != 0 }

// OnUndo registers how to take back a change, if the cell can be undone.
func (d *Data) OnUndo(undo func()) {
	if d.Undoable() {
		d.journal.undo = append(d.journal.undo, undo)
	}
}

// FirstChange reports whether something is about to change for the first time in an undoable cell.
// The caller keeps savedIn beside that thing.
func (d *Data) FirstChange(savedIn *int) bool {
	if !d.journal.mustSave(*savedIn) {
		return false
	}
	*savedIn = d.journal.cell
	return true
}
