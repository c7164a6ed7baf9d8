package ipu

import (
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// Frame is one replica's data as a kernel on the host sees it: whole tensors, as arrays.
// What it lends lasts until the kernel returns.
type Frame interface {
	// Data is the variables as the host holds them, for a kernel that converts codes itself, a few at a time.
	// What it writes there is not rounded afterwards.
	views.Data
	// IsCoded reports whether a view is a window on a variable that the host holds as codes.
	IsCoded(views.View) bool
	// Part runs a part of the kernel. Its outputs are then put in place, and what it was lent is taken back.
	Part(run func())
	Replica() int
	// Pool is the threads that the kernel may use.
	Pool() *kernel.Pool
	// Scratch lends n words of arbitrary contents.
	Scratch(n int) []uint32
	// Read gives a view's elements, where they lie if it can.
	Read(views.View) kernel.Strided
	// Dense gives a view's elements in row-major order. They must not be changed.
	Dense(views.View) []uint32
	// Floats is Dense for a float view.
	Floats(views.View) []float32
	// Snapshot is Dense, but never the variable's own memory.
	Snapshot(views.View) []uint32
	// First is a view's first element.
	First(views.View) uint32
	// Output gives an array that the kernel must fill with a view's new elements, in row-major order.
	// Whatever the kernel reads of the same variable, it must have asked for before.
	Output(views.View) []uint32
	// Update is Output, holding the view's present elements.
	Update(views.View) []uint32
	// Share copies a view to another without moving any data, if it can, and reports whether it has.
	Share(from, to views.View) bool
	// Packed gives n words that pack has made from a view, and keeps them until the view's variable changes.
	// form names how they are made. It gives nil if that is not worth doing, as for a view's first use.
	Packed(view views.View, form key.Key, n int, pack func([]uint32)) []uint32
	// Workers is the random state of every worker, tile after tile.
	Workers(FloatMode) Workers
}

// Piecewise is work that falls into equal units, such as elements or rows: each unit of an output
// depends only on the same unit of the inputs. So the host may take it a piece at a time, and take
// one piece through several steps while it is in the cache.
type Piecewise struct {
	Units int
	In    []Operand
	Out   []views.View
	// Run computes some units. An input that is the same view as an output is the very same array.
	Run func(*Piece)
	// MayFail says that Run may throw, so no later step may start before it is over.
	MayFail bool
	// TakesRepeats says that Run understands Piece.Repeats.
	TakesRepeats bool
	// OnHalves may be left out.
	OnHalves OnHalves
	// Commutes says that its two inputs may change places.
	Commutes bool
	// Formula, if it is not 0, is what Run does with floats.
	Formula Formula
	// Condensed, if not nil, is a quicker way to do this step together with some before it.
	Condensed *Condensed
}

// OnHalves is a form of some work that reads float16 codes itself, which saves passes that only convert and round.
// It has the bits of the work's Run, with results that saturate.
type OnHalves struct {
	// Run finds the first input in Piece.Halves, and not in Piece.In.
	Run func(*Piece)
	// Writes says that it puts the only output there too.
	Writes bool
	// Pairs says that it also looks there for the second input.
	Pairs bool
}

// Halves is those fields of a piece that are float16 codes. The inputs may go on beyond the piece.
type Halves struct {
	Out, First []uint16
	Second     []uint16 // or nil, if that input is words
}

// Formula names an element-wise function that the host can combine with its neighbours.
// Its kernel may be given any input as its output.
type Formula uint8

const (
	Sum       Formula = iota + 1 // a + b
	Larger                       // max(a, b)
	Smaller                      // min(a, b)
	Rectified                    // max(a, 0)
	Combined                     // several of those
)

// Condensed does the work of an op's neighbouring steps. It writes all that they do, but for one variable.
type Condensed struct {
	Piecewise
	Steps int
	Skips *views.Variable
}

// Leader is work, such as a product, that finishes a float32 result some rows at a time.
// Piecewise steps after it can take those rows while they are in the cache.
type Leader struct {
	Rows int
	In   []views.View
	Out  views.View
	// Run fills out with Out's elements, in row-major order.
	Run func(f Frame, out []float32, then kernel.Sequel)
}

// Operand is a view, or if that does not exist a word, which every unit has once.
type Operand struct {
	View views.View
	Word uint32
}

// Piece is the units Begin to End of each field, in row-major order.
type Piece struct {
	In, Out    [][]uint32
	Halves     Halves
	Begin, End int
	Replica    int
	// Streams says that the output will not stay in the caches, so Run may use the streaming kernels.
	Streams bool
	// Repeats, if not 0, says that each element of the last input stands for so many in a row.
	// That input then starts with the one for Begin.
	Repeats int
}
