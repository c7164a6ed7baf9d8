package ipu

import "slices"

// Undoer takes back changes. To make state undoable, change it with Set, or register how to take the change back.
//
// There are two undoers, because there are two things to undo. What is built goes to the Graph, and is taken back
// when its call fails. What running or the host does to data goes to the device, and stays unless the cell fails.
type Undoer interface {
	OnUndo(undo func())
}

// Set assigns to a field in a way that can be undone.
func Set[T any](u Undoer, field *T, value T) {
	old := *field
	u.OnUndo(func() { *field = old })
	*field = value
}

// UndoLog lists how to take back the changes since its last Commit. Each Undoer has one.
type UndoLog struct{ changes []change }

type change struct{ undo, commit func() }

// Add notes a change. If the change is kept, commit frees what undo would have needed; it may be nil.
func (l *UndoLog) Add(undo, commit func()) { l.changes = append(l.changes, change{undo, commit}) }

// Len is the number of changes.
func (l *UndoLog) Len() int { return len(l.changes) }

// RollBack takes back all but the first n changes, the latest first.
func (l *UndoLog) RollBack(n int) {
	for _, c := range slices.Backward(l.changes[n:]) {
		c.undo()
	}
	l.changes = cut(l.changes, n)
}

// Commit keeps all the changes.
func (l *UndoLog) Commit() {
	for _, c := range l.changes {
		if c.commit != nil {
			c.commit()
		}
	}
	l.changes = cut(l.changes, 0)
}
