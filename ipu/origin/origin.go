// Package origin records where in the user's code a variable or a step was made.
package origin

import "frepl/internal/fault"

// Origin is the line, the scope and the op that made something.
type Origin struct {
	Source   fault.Source
	Scope    string
	Op       string
	Stage    string // within the op: "logSoftmax/max"
	Call     int    // numbers the calls of ops
	Backward bool
}

// Name is the scope, the op and the stage.
func (o Origin) Name() string { return JoinNames(JoinNames(o.Scope, o.Op), o.Stage) }

// JoinNames makes a path of two debug names, either of which may be empty.
func JoinNames(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "/" + inner
}
