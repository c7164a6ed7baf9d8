// Package origin records where in the user's code a variable or a step was made.
package origin

import "frepl/internal/fault"

// Origin is the line, the scope and the op that made something.
type Origin struct {
	Source   fault.Source
	Callers  *fault.Caller // of the function that holds Source
	Scope    string
	Op       string
	Role     Role
	Stage    string // within the op: "logSoftmax/max"
	Call     int    // numbers the calls of ops
	Backward bool
	// Recomputed is set inside fr.recompute, or a stage that a pipeline runs again.
	Recomputed bool
	Stashed    bool // a pipeline's copy of a value, for one of the micro batches in flight
	Sliced     bool // the step belongs to a product that runs in slices, one after another
}

// Role is what an op is to the code that treats some ops specially. It comes from the op's declaration.
type Role uint8

// The roles. Most ops have none.
const (
	// Product is a planned product of its first two arguments, such as matMul. Its third argument takes the
	// options partials and availableMemoryProportion. :why and :advise know such ops.
	Product Role = iota + 1
	// The results of these are copies that look like parts of their source, so a write to one would be lost.
	Index  // t[i], with a tensor for i
	Lookup // gather and its kin
	Read   // from a buffer or a stream
	// UserSet runs a compute set that the user made, of the user's own codelets.
	UserSet
)

// Name is the scope, the op and the stage.
func (o Origin) Name() string { return JoinNames(JoinNames(o.Scope, o.Op), o.Stage) }

// JoinNames makes a path of two debug names, either of which may be empty.
func JoinNames(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "/" + inner
}
