package memory

import (
	"cmp"
	"slices"

	"frepl/ipu/layout"
	"frepl/ipu/views"
)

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
	Variable *views.Variable
	Bytes    int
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
	const overheads = 4
	near := t.onIPUOf(tile)
	list := make([]Allocation, 0, overheads+len(near.residents)+len(near.lives)+len(near.buffers))
	add := func(category Category, v *views.Variable, bytes, first, last int) {
		if bytes > 0 {
			list = append(list, Allocation{category, v, bytes, first, last})
		}
	}
	o, end := t.analysis.overhead, max(0, len(t.Steps)-1)
	add(Code, nil, baseCodeBytes+o.code[tile], 0, end)
	add(ExchangeCode, nil, o.exchangeCode[tile], 0, end)
	add(VertexState, nil, o.vertexState[tile], 0, end)
	add(Stack, nil, stackBytes, 0, end)
	for _, v := range near.residents {
		category := Variables
		if v.Class == views.Constant {
			category = Constants
		}
		add(category, v, v.BytesOn(tile), 0, end)
	}
	for _, life := range near.lives {
		add(Temporaries, life.variable, life.variable.BytesOn(tile), life.start, life.end)
	}
	for _, position := range near.buffers {
		add(Temporaries, nil, t.Steps[position].Cost.Buffers.At(tile), position, position)
	}
	return list
}

// Peak finds the first position at which a tile has the most bytes of temporaries.
func (t *Timeline) Peak(tile int) (position, bytes int) {
	live := 0
	for _, c := range t.onIPUOf(tile).changes {
		live += c.factor * c.amounts.At(tile)
		if live > bytes {
			position, bytes = c.position, live
		}
	}
	return position, bytes
}

// onIPU is the part of a timeline that concerns one IPU. With it, going over all the tiles of a
// large machine takes time by what each IPU holds, and not by the whole model.
type onIPU struct {
	ipu, revision int
	residents     []*views.Variable
	lives         []*interval
	buffers       []int    // positions
	changes       []change // in order
}

// change is temporaries that become live at a position, or with a negative factor are no longer live there.
type change struct {
	position, factor int
	amounts          *layout.Vector
}

func (t *Timeline) onIPUOf(tile int) *onIPU {
	a := t.analysis
	index := tile / a.tilesPerIPU
	if t.lastIPU != nil && t.lastIPU.ipu == index && t.lastIPU.revision == a.revision {
		return t.lastIPU
	}
	near := &onIPU{ipu: index, revision: a.revision}
	isNear := func(v layout.Vector) bool {
		return v.First < (index+1)*a.tilesPerIPU && v.Range().End > index*a.tilesPerIPU
	}
	addLife := func(amounts layout.Vector, factor, first, last int) {
		near.changes = append(near.changes, change{first, factor, &amounts}, change{last + 1, -factor, &amounts})
	}
	for _, v := range a.residents {
		if isNear(v.Layout().Counts()) {
			near.residents = append(near.residents, v)
		}
	}
	t.eachInterval(func(life *interval) {
		if counts := life.variable.Layout().Counts(); isNear(counts) {
			near.lives = append(near.lives, life)
			addLife(counts, life.variable.DType.Size(), life.start, life.end)
		}
	})
	for position, s := range t.Steps {
		if isNear(s.Cost.Buffers) {
			near.buffers = append(near.buffers, position)
			addLife(s.Cost.Buffers, 1, position, position)
		}
	}
	slices.SortFunc(near.changes, func(a, b change) int { return cmp.Or(a.position-b.position, a.factor-b.factor) })
	t.lastIPU = near
	return near
}
