package fault

// Caller is the call of one of the user's functions, within the calls that led to it. Equal chains are the same
// pointer, so a step can keep its own cheaply.
type Caller struct {
	At    Source
	Outer *Caller // nil at the top level
}
