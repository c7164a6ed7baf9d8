package ipu

// BankRule says where in a tile's memory a codelet needs its fields. An instruction that makes two accesses to
// one bank raises an exception, so these are rules of placement and cost no cycles. They are from the declarations
// of poplibs' vertices.
type BankRule uint8

// The rules.
const (
	AnyBanks BankRule = iota
	// MatrixUnitBanks has the first output in the interleaved region, and in other banks than the first input.
	MatrixUnitBanks
	// InputsApart has the first two inputs in different banks.
	InputsApart
)
