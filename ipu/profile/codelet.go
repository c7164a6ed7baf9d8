package profile

// Codelet is one of the user's codelets that has run.
type Codelet struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Cycles Basis  `json:"cycles"`
	Flops  Basis  `json:"flops"`
	// Interpreted is the construct that kept a vertex from running as compiled code, with its place.
	Interpreted string `json:"interpreted,omitempty"`
}

// Basis is where a codelet's figure comes from.
type Basis string

// The bases.
const (
	Counted  Basis = "counted"  // from the operations that ran
	Declared Basis = "declared" // by the codelet's own function
	Assumed  Basis = "assumed"  // from the sizes of its fields, for want of data or of its code
)
