package repl

import (
	"fmt"
	"reflect"
	"slices"

	"frepl/internal/fault"
	"frepl/repl/journal"
	"frepl/repl/notebook"
)

// changesKept is how many changes to the past can be undone. Each holds the cells that it replaced.
const changesKept = 100

// past is the session as it was before a change.
type past struct {
	entries  []notebook.Cell
	settings settings
	undo     []journal.Change
}

func (s *Session) present() past {
	return past{entries: slices.Clone(s.live.entries), settings: s.live.settings, undo: slices.Clone(s.changes.Undo)}
}

// commit makes w the session's state, and all that has happened since before one step for :undo.
func (s *Session) commit(name string, before past, w *workspace, out Output) {
	from := 0
	for from < min(len(before.entries), len(w.entries)) && reflect.DeepEqual(before.entries[from], w.entries[from]) {
		from++
	}
	change := journal.Change{Name: name, From: from, Cells: slices.Clone(before.entries[from:]), End: len(w.entries)}
	if !before.settings.sameMachine(w.settings) {
		change.Flags = before.settings.flags()
	}
	undo := append(before.undo, change)
	if len(undo) > changesKept {
		undo = undo[len(undo)-changesKept-1:]
		undo[0].Cells, undo[0].Forgotten = nil, true
	}
	s.changes = journal.Changes{Undo: undo}
	s.adopt(w, out)
}

// latestChange is what :undo would do, and the changes that are left after that. ok is false if there is nothing to do.
func (s *Session) latestChange() (change journal.Change, rest []journal.Change, ok bool) {
	entries, recorded := s.live.entries, s.changes.Undo
	if len(recorded) > 0 {
		change, rest, ok = recorded[len(recorded)-1], recorded[:len(recorded)-1], true
	}
	for i := len(entries) - 1; i >= max(change.End, 0); i-- {
		if isCode(entries[i]) {
			return journal.Change{Name: fmt.Sprintf("cell %d", len(s.live.cells)), From: i}, recorded, true
		} else if isWork(entries[i]) {
			return journal.Change{Name: named(labels(entries)[i]), From: i}, recorded, true
		}
	}
	return change, rest, ok
}

func undo(c *call) (string, error) {
	s := c.session
	if c.paused != nil {
		return c.abandonPass()
	}
	change, rest, ok := s.latestChange()
	if !ok {
		return "", fault.New("there is no cell to undo")
	}
	if change.Forgotten {
		return "", fault.New("%s is too far back: only the last %d changes can be undone", change.Name, changesKept)
	}
	w, inverse, err := c.apply(change)
	if err != nil {
		return "", err
	}
	s.changes = journal.Changes{Undo: rest, Redo: append(s.changes.Redo, inverse)}
	s.adopt(w, c.out)
	return fmt.Sprintf("Undid %s.\n", change.Name), nil
}

func redo(c *call) (string, error) {
	s := c.session
	if len(s.changes.Redo) == 0 {
		return "", fault.New("there is nothing to redo").WithNote("it follows :undo, until the next cell or change")
	}
	last := len(s.changes.Redo) - 1
	change := s.changes.Redo[last]
	w, inverse, err := c.apply(change)
	if err != nil {
		return "", err
	}
	s.changes.Redo = s.changes.Redo[:last]
	if isCommand(change.Name) {
		s.changes.Undo = append(s.changes.Undo, inverse)
	}
	s.adopt(w, c.out)
	return fmt.Sprintf("Redid %s.\n", change.Name), nil
}

// apply gives a workspace with the change made, quietly, and the change that takes it back.
func (c *call) apply(change journal.Change) (w *workspace, inverse journal.Change, err error) {
	from := min(max(change.From, 0), len(c.entries))
	inverse = journal.Change{
		Name: change.Name, From: from, Cells: slices.Clone(c.entries[from:]), End: from + len(change.Cells),
	}
	chosen := c.settings
	if change.Flags != nil {
		inverse.Flags = c.settings.flags()
		chosen, err = defaultSettings().with(change.Flags)
		if err != nil {
			return nil, inverse, err
		}
	} else if sameCode(inverse.Cells, change.Cells) || count(change.Cells, isCode) == 0 && c.rewind(from) {
		c.replaceFrom(from, change.Cells...)
		return c.workspace, inverse, nil
	}
	w, err = c.session.replay(c.ctx, chosen, slices.Concat(c.entries[:from], change.Cells))
	if err == nil {
		c.out.warnOfDifferences(w)
	}
	return w, inverse, err
}

// sameCode reports whether two runs of entries differ only in their notes and pictures.
func sameCode(a, b []notebook.Cell) bool {
	notCode := func(entry notebook.Cell) bool { return !isCode(entry) }
	a, b = slices.DeleteFunc(slices.Clone(a), notCode), slices.DeleteFunc(slices.Clone(b), notCode)
	return len(a) == 0 && len(b) == 0 || reflect.DeepEqual(a, b)
}
