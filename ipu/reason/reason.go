// Package reason says why a variable has the layout that it has. Views and advice go by a reason's Kind.
// Its Label is only for showing.
package reason

// Kind is who chose a layout, and for what.
type Kind uint8

// The kinds of reason.
const (
	KindFixed    Kind = iota // the user named the tiles, or there is no choice to make
	KindLinear               // the default, or the user's linear mapping
	KindForView              // the default, because a view was taken before an op could choose
	KindFollows              // as another tensor lies
	KindOperand              // a planner's choice for what its op reads
	KindResult               // where an op computes it
	KindPartials             // where an op collects its sums
)

// Reason is a kind, and the words that users see.
type Reason struct {
	Kind  Kind
	Label string
	// InnerStride, if it is not 0, says that the tiles do not keep the elements in row-major order.
	// What they keep side by side is so far apart in the variable.
	InnerStride int
}

// The reasons that many ops share.
var (
	Linear    = Reason{Kind: KindLinear, Label: "linear"}
	ForView   = Reason{Kind: KindForView, Label: "linear, for a view"}
	OneTile   = Reason{Kind: KindFixed, Label: "one tile"}
	AsOperand = Reason{Kind: KindFollows, Label: "as its operand"}
)

// Fixed is a layout that no planner chose.
func Fixed(label string) Reason { return Reason{Kind: KindFixed, Label: label} }

// As is the layout of the named tensor.
func As(name string) Reason { return Reason{Kind: KindFollows, Label: "as " + name} }

// Operand is a planner's layout for what its op reads.
func Operand(label string) Reason { return Reason{Kind: KindOperand, Label: label} }

// Result is an op's layout for what it writes.
func Result(label string) Reason { return Reason{Kind: KindResult, Label: label} }

// Partials is an op's layout for its partial sums.
func Partials(label string) Reason { return Reason{Kind: KindPartials, Label: label} }
