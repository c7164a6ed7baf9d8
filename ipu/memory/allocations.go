package memory

import "frepl/ipu/views"

// Category is what some memory is for. The names are those of the profile.
type Category string

// The categories. All but Temporaries are always live.
const (
	Variables    Category = "variables"
	Constants    Category = "constants"
	Temporaries  Category = "temporaries"
	Code         Category = "code"
	VertexState  Category = "vertexState"
	ExchangeCode Category = "exchangeCode"
	Stack        Category = "stack"
)

// Allocation is some bytes that one tile needs together, for part or all of a timeline.
type Allocation struct {
	Category Category
	// Variable is the one of which this is the tile's share. It is nil for code and the like,
	// and for the temporaries that are one step's exchange buffers.
	Variable     *views.Variable
	Bytes, Align int
	// First and Last are the positions in Timeline.Steps between which it is live, both included.
	First, Last int
}

// LiveAt reports whether the memory is needed at a position.
func (a Allocation) LiveAt(position int) bool {
	return a.Category != Temporaries || a.First <= position && position <= a.Last
}

// IsBuffer reports whether this is what the step at First receives, or has yet to send.
func (a Allocation) IsBuffer() bool { return a.Category == Temporaries && a.Variable == nil }

// Allocations lists all that a tile needs while the timeline's program runs:
// first what is always live, then the lives of temporaries, then each step's buffers.
func (t *Timeline) Allocations(tile int) []Allocation {
	const wordBytes = 4
	var list []Allocation
	add := func(category Category, v *views.Variable, bytes, first, last int) {
		align := wordBytes
		if v != nil {
			align = v.DType.Size()
		}
		if bytes > 0 {
			list = append(list, Allocation{category, v, bytes, align, first, last})
		}
	}
	o, end := t.analysis.overhead, max(0, len(t.Steps)-1)
	add(Code, nil, baseCodeBytes+o.code[tile], 0, end)
	add(ExchangeCode, nil, o.exchangeCode[tile], 0, end)
	add(VertexState, nil, o.vertexState[tile], 0, end)
	add(Stack, nil, stackBytes, 0, end)
	for _, v := range t.analysis.residents {
		category := Variables
		if v.Class == views.Constant {
			category = Constants
		}
		add(category, v, v.BytesOn(tile), 0, end)
	}
	t.eachInterval(func(life *interval) {
		add(Temporaries, life.variable, life.variable.BytesOn(tile), life.start, life.end)
	})
	for position, s := range t.Steps {
		add(Temporaries, nil, s.Cost.Buffers.At(tile), position, position)
	}
	return list
}

// Peak finds the first position at which the most bytes of temporaries are live.
func Peak(list []Allocation) (position, bytes int) {
	end := 0
	for _, a := range list {
		end = max(end, a.Last+1)
	}
	changes := make([]int, end+1)
	for _, a := range list {
		if a.Category == Temporaries {
			changes[a.First] += a.Bytes
			changes[a.Last+1] -= a.Bytes
		}
	}
	live := 0
	for at, change := range changes {
		live += change
		if live > bytes {
			position, bytes = at, live
		}
	}
	return position, bytes
}
