package api

// Nested is any JavaScript value, with the tensors in its arrays and objects picked out.
type Nested struct {
	// Tensors holds the Go value of each tensor, in the order in which they were met.
	Tensors []Opaque
	// Form is equal for two values that differ only in their tensors and in their Objects.
	Form string
	// Objects holds what can only be compared by identity, such as functions.
	Objects []Opaque
	// With makes a new value of the same form around other tensors.
	With func(tensors []Opaque) Opaque
}

// Callable is a result that JavaScript sees as a function. Calling it is a call of its Decl.
type Callable struct{ Decl *Decl }
