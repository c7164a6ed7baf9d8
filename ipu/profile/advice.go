package profile

// Outcome is what one build of a program was measured to take.
type Outcome struct {
	Peak   int // bytes on the fullest tile
	Cycles int
	Fits   bool
	Rate   float64 // samples a second, or 0
}

// Advice is what could be changed in a program, the most useful first.
type Advice struct {
	Capacity  int
	Now       Outcome
	Changes   []Change
	Fruitless []string // what was tried, and gained too little
	Notes     []string // on how far the figures can be trusted

	// Plan numbers, from 1, the changes that together come nearest to fitting a graph that does not.
	// Each is on top of those before it.
	Plan    []int
	Planned Outcome
}

// Change is one piece of advice.
type Change struct {
	Title   string
	Source  string
	Caveat  string // what it changes besides the figures
	Untried string // why it could not be tried; if so, all that follows is empty

	Lines         []EditedLine // with the edits of OnTopOf in both their old and their new text
	Flags         string
	OnTopOf       []int // the changes that Before already has
	InsteadOf     []int // earlier changes that edit one of its lines in another way, or choose the IPUs too
	Before, After Outcome
	MicroBatches  int // if not 0, After does the work of Before this many times
}

// EditedLine is a line of the user's code, and what it becomes.
type EditedLine struct {
	File     string
	Line     int
	Old, New string
}
