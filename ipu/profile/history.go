package profile

// History is the way that one element came, from the element itself back to where the way starts.
type History struct {
	Hops []Hop
	Cut  bool // the way goes back further than the hops do
	// Address is the first hop's, within Addresses. That is nil if no program has the element in memory.
	Address   int
	Addresses *TileMap
}

// Hop is an element, and the superstep that wrote it. The next hop is an element that this one was made from.
type Hop struct {
	Element
	Step *Superstep // nil if no superstep before this point wrote it
	// Vertex is nil for a step that has none, such as the read of a stream.
	Vertex *Vertex
}

// Element is one element of a tensor, and where it lies.
type Element struct {
	Of       Stored
	Position int // in row-major order
	Tile     int
	Value    *float64 // as it is now; nil if there is none to look at
}

// Vertex is one call of a codelet.
type Vertex struct {
	Codelet string
	Tile    int
	Read    []Read
}

// Read is the part of one tensor that a vertex read.
type Read struct {
	Of       Stored
	Elements []Interval
	Received int   // bytes that came from other tiles
	Senders  []int // those tiles, ascending
}
