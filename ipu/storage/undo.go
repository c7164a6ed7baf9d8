package storage

import "frepl/ipu"

// journal is what it takes to undo the cell in progress.
type journal struct {
	cell            int // numbers the undoable cells from 1; 0 in one that cannot be undone
	cells           int
	lastOldVariable int // the highest ID from before the cell
	log             ipu.UndoLog
}

func (j *journal) mustSave(savedIn int) bool { return j.cell != 0 && savedIn != j.cell }

// setAside moves a slot's contents aside on its first change in an undoable cell, and returns them.
func (d *Data) setAside(s *slot) slot {
	if !d.journal.mustSave(s.savedIn) {
		return slot{}
	}
	old := *s
	restore := func() {
		d.giveBack(*s)
		*s = old
	}
	d.journal.log.Add(restore, func() { d.giveBack(old) })
	*s = slot{savedIn: d.journal.cell}
	return old
}

// BeginCell forgets how to undo the last cell. If undoable, it keeps what the next one overwrites.
func (d *Data) BeginCell(undoable bool) {
	j := &d.journal
	j.log.Commit()
	j.cell = 0
	j.lastOldVariable = d.graph.LastVariable()
	if undoable {
		j.cells++
		j.cell = j.cells
	}
}

// UndoCell puts back all that has changed since BeginCell.
func (d *Data) UndoCell() { d.journal.log.RollBack(0) }

// Undoable reports whether the cell in progress can be undone.
func (d *Data) Undoable() bool { return d.journal.cell != 0 }

// OnUndo registers how to take back a change, if the cell can be undone.
func (d *Data) OnUndo(undo func()) {
	if d.Undoable() {
		d.journal.log.Add(undo, nil)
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
