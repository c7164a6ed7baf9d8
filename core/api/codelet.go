package api

import (
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// Access is what a vertex may do with a field.
type Access = string

// The kinds of field.
const (
	Input  Access = "input"
	Output Access = "output"
	InOut  Access = "inout"
)

// Codelet is a vertex's code, written by the user.
type Codelet struct {
	Fields Entries[Access]
	Multi  bool // it runs once on each of its tile's workers
	// Cycles and Flops are nil if the user gave none.
	Cycles, Flops Estimate
	// CopyParams copies an object one level deep. It gives an earlier copy again if that is still equal.
	CopyParams func(params, earlier Opaque) Opaque
	// Code is for Run alone.
	Code any
	// Run runs the vertices of a batch, which may be those of several codelets. If one goes wrong, it is the
	// first that would have if they had run in order.
	Run func(Batch) (failed *Vertex, cause *fault.Error)
}

// Estimate is the user's figure for a vertex. The arrays have the fields' lengths, and hold zeros.
type Estimate func(fields []host.Array, params Opaque) float64

// Batch is the vertices of a compute set on one replica, in the order of their tiles.
type Batch struct {
	Vertices []*Vertex
	Replica  int
	Threads  int
	Checked  bool // every element of an output must be written
}

// Vertex is one call of a codelet.
type Vertex struct {
	Codelet *Codelet
	Tile    int
	Workers int // how many run it: 1 unless the codelet is Multi
	Params  Opaque
	Fields  []Field // in the order of the codelet's
	Memory  VertexMemory

	Result VertexResult // set by Run
}

// Field is the form in which a vertex sees one of its tensors.
type Field struct {
	DType dtype.Type
	Shape []int
}

// VertexMemory is a vertex's data. The vertices of different tiles may use theirs at the same time.
type VertexMemory interface {
	// Load fills a typed array's bytes with an input or inout field.
	Load(field int, to []byte)
	// Store takes an output or inout field from a typed array's bytes.
	Store(field int, from []byte)
	// Random draws a number for one of the vertex's Workers, and Rewind takes back all that it has drawn.
	Random(worker int) float64
	Rewind()
}

// VertexResult is what running a vertex showed.
type VertexResult struct {
	ReturnedFalse bool
	Cycles        int // of its slowest worker
	Flops         int
	// Unseen says that it ran code that could not be counted, so the two figures may be too low.
	Unseen bool
	// Interpreted is the construct that kept it from running as compiled code, with its place. It is empty if none did.
	Interpreted string
}
