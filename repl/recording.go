package repl

import (
	"slices"

	"frepl/repl/journal"
)

// added follows an entry that was appended to the live workspace.
func (s *Session) added(out Output) {
	entries := s.live.entries
	last := entries[len(entries)-1]
	if s.tutor.visit != nil && isCode(last) {
		s.keepAnswer(out)
	}
	if isWork(last) && s.changes.Redo != nil {
		s.changes.Redo = nil
		s.saveJournal(out)
	} else {
		s.record(out, (*journal.Journal).Append)
	}
}

// adopt makes w the session's state, after a change to the past.
func (s *Session) adopt(w *workspace, out Output) {
	s.live = w
	s.rewrites++
	if s.tutor.visit != nil {
		s.keepAnswer(out)
	}
	s.saveJournal(out)
}

func (s *Session) saveJournal(out Output) { s.record(out, (*journal.Journal).Save) }

// journals reports whether the session is being recorded. A lesson is not, so that --resume still has the user's own
// cells. Nor is a session that has had none, which would hide the one before it.
func (s *Session) journals() bool {
	if s.options.Journal == nil || s.tutor.visit != nil {
		return false
	}
	return s.options.Journal.Started() || s.changes.Undo != nil || s.changes.Redo != nil ||
		slices.ContainsFunc(s.live.entries, isWork)
}

func (s *Session) journaled() journal.Session {
	return journal.Session{
		Flags: s.live.settings.flags(), Args: s.options.Args, Cells: s.live.entries,
		State: journal.State{Marks: s.marks, Changes: s.changes, Wrote: s.versions.Wrote},
	}
}

// record brings the journal up to date. A session goes on without one, and says so once.
func (s *Session) record(out Output, how func(*journal.Journal, journal.Session) error) {
	if !s.journals() {
		return
	}
	err := how(s.options.Journal, s.journaled())
	if err != nil && !s.unjournaled {
		out.warn("--resume will not have these cells, so keep them with :save (%v)", err)
	}
	s.unjournaled = err != nil
}
