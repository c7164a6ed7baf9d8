// Package fault is the error that users see: a place, a cause, notes and a fix.
//
// Building a graph is a deep expression of small calls, so its checks leave through Throw.
// Catch turns that back into an error at the edge of each call from JavaScript.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Source is a place in the user's code. File is a script's path, or "[3]" for the third cell.
type Source struct {
	File         string
	Line, Column int    // from 1; Column counts bytes
	Node         string // stands for the line in an imported model
}

// String is "file:line", or empty for no place.
func (s Source) String() string {
	if s.File == "" {
		return ""
	}
	if s.Node != "" {
		return s.File + ":" + s.Node
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// ErrInterrupted is the Cause of an Error that stands for Ctrl-C or a timeout.
var ErrInterrupted = errors.New("interrupted")

// Error is a mistake in the user's program or data.
type Error struct {
	At      Source // the step's line for a device error; otherwise the failing call's
	Op      string // the call that failed, such as "matMul"
	Message string
	Notes   []string
	Fix     string
	Cause   error // what the user's own callback threw, or ErrInterrupted
}

// New formats an error's message.
func New(format string, args ...any) *Error {
	spellNumbers(args)
	return &Error{Message: fmt.Sprintf(format, args...)}
}

// WithFix says what to change.
func (e *Error) WithFix(format string, args ...any) *Error {
	spellNumbers(args)
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

// WithNote points at something else that is involved.
func (e *Error) WithNote(format string, args ...any) *Error {
	spellNumbers(args)
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.Notes, note) { // one tensor may be both operands
		e.Notes = append(e.Notes, note)
	}
	return e
}

// Headline is the op and the cause.
func (e *Error) Headline() string {
	if e.Op == "" {
		return e.Message
	}
	return e.Op + ": " + e.Message
}

// Error is the text of the JavaScript error: the headline, then each note and the fix on a line.
func (e *Error) Error() string {
	lines := []string{e.Headline()}
	for _, note := range e.Notes {
		lines = append(lines, "  note: "+note)
	}
	if e.Fix != "" {
		lines = append(lines, "  fix: "+e.Fix)
	}
	return strings.Join(lines, "\n")
}

func (e *Error) Unwrap() error { return e.Cause }

// Throw leaves the call that is in progress.
func (e *Error) Throw() { panic(e) }

// Check throws err, unless it is nil.
func Check(err error) {
	if err == nil {
		return
	}
	var known *Error
	if !errors.As(err, &known) {
		known = &Error{Message: err.Error()}
	}
	known.Throw()
}

// Catch runs f and returns what it threw. Any other panic is our own bug, and goes on.
func Catch(f func()) (thrown *Error) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if thrown, ok = r.(*Error); !ok {
				panic(r)
			}
		}
	}()
	f()
	return nil
}

// Nearest is the candidate that name is most likely a misspelling of, or "" if none is close.
func Nearest(name string, candidates []string) string {
	best, bestDistance := "", max(2, len(name)/2)+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < bestDistance && distance < max(len(name), 2) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// WithNearest offers the candidate that name is a misspelling of. If none is close, the fix stays as it is.
func (e *Error) WithNearest(name string, candidates []string) *Error {
	if nearest := Nearest(name, candidates); nearest != "" {
		return e.WithFix("did you mean %s?", nearest)
	}
	return e
}
