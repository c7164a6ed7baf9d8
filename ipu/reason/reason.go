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
}

// The reasons that many ops share.
var (
	Linear    = Reason{KindLinear, "linear"}
	ForView   = Reason{KindForView, "linear, for a view"}
	OneTile   = Reason{KindFixed, "one tile"}
	AsOperand = Reason{KindFollows, "as its operand"}
)

// Fixed is a layout that no planner chose.
func Fixed(label string) Reason { return Reason{KindFixed, label} }

// As is the layout of the named tensor.
func As(name string) Reason { return Reason{KindFollows, "as " + name} }

// Operand is a planner's layout for what its op reads.
func Operand(label string) Reason { return Reason{KindOperand, label} }

// Result is an op's layout for what it writes.
func Result(label string) Reason { return Reason{KindResult, label} }

// Partials is an op's layout for its partial sums.
func Partials(label string) Reason { return Reason{KindPartials, label} }
