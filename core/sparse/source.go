package sparse

import (
	"cmp"
	"math"
	"slices"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/plan"
	"frepl/core/sparse/buckets"
	"frepl/internal/fault"
)

// Source is a pattern and its values, in one of two forms.
type Source struct {
	Dense *host.Data `json:"dense"`
	Coo   *cooData   `json:"coo"`
}

type cooData struct {
	Rows   host.Data `json:"rows" need:"yes"`
	Cols   host.Data `json:"cols" need:"yes"`
	Values host.Data `json:"values" need:"yes"`
}

// element is one that the user listed, or that is not zero.
type element struct {
	row, col int32
	word     uint32
}

// blocks lists the stored blocks in order, and their values block after block.
func (s Source) blocks(l plan.SparseLayer) (positions []buckets.Position, values []uint32) {
	elements, given, side := s.elements(l), int32(l.BlockSize), int32(l.StoredBlock())
	// A block that the user gives is stored whole, even where it is cut up.
	for _, e := range elements {
		corner := buckets.Position{Row: e.row / given * given / side, Col: e.col / given * given / side}
		if n := len(positions); n == 0 || positions[n-1] != corner {
			positions = append(positions, corner)
		}
	}
	slices.SortFunc(positions, buckets.Position.Compare)
	positions = slices.Compact(positions)
	for _, corner := range positions {
		for piece, cut := int32(1), given/side; piece < cut*cut; piece++ {
			positions = append(positions, buckets.Position{Row: corner.Row + piece/cut, Col: corner.Col + piece%cut})
		}
	}
	slices.SortFunc(positions, buckets.Position.Compare)
	values = make([]uint32, len(positions)*int(side*side))
	for block, e := range elements {
		if side > 1 {
			block, _ = slices.BinarySearchFunc(positions, buckets.Position{Row: e.row / side, Col: e.col / side},
				buckets.Position.Compare)
		}
		values[block*int(side*side)+int(e.row%side*side+e.col%side)] = e.word
	}
	return positions, values
}

// elements lists them row by row.
func (s Source) elements(l plan.SparseLayer) []element {
	if (s.Dense == nil) == (s.Coo == nil) {
		fault.New("a pattern needs either dense or coo, and not both").
			WithFix("give dense: [[…], …], or coo: {rows, cols, values}").Throw()
	}
	if s.Coo != nil {
		return s.Coo.elements(l)
	}
	var elements []element
	for i, word := range (graph.Spec{Shape: []int{l.Rows, l.Cols}, DType: l.DType}).Words("the sparse matrix",
		*s.Dense) {
		if math.Float32frombits(word) != 0 {
			elements = append(elements, element{int32(i / l.Cols), int32(i % l.Cols), word})
		}
	}
	return elements
}

func (c *cooData) elements(l plan.SparseLayer) []element {
	n := graph.DataLen(c.Values)
	for _, list := range []host.Data{c.Rows, c.Cols, c.Values} {
		if len(list.Shape) != 1 || graph.DataLen(list) != n {
			fault.New("coo needs three flat lists of one length, but rows has %s, cols has %s and values has %s",
				graph.DescribeData(c.Rows), graph.DescribeData(c.Cols), graph.DescribeData(c.Values)).Throw()
		}
	}
	elements := make([]element, n)
	for i, word := range (graph.Spec{Shape: []int{n}, DType: l.DType}).Words("coo.values", c.Values) {
		elements[i] = element{cooIndex("rows", c.Rows, i, l.Rows), cooIndex("cols", c.Cols, i, l.Cols), word}
	}
	slices.SortFunc(elements, func(a, b element) int { return int(cmp.Or(a.row-b.row, a.col-b.col)) })
	for i := 1; i < n; i++ {
		if e := elements[i]; e.row == elements[i-1].row && e.col == elements[i-1].col {
			fault.New("coo repeats the position (%d, %d)", e.row, e.col).
				WithFix("list each position once, with the sum of its values if that is what is meant").Throw()
		}
	}
	return elements
}

func cooIndex(name string, list host.Data, i, bound int) int32 {
	var index float64
	if list.Array != nil {
		index = list.Array.At(i)
	} else {
		index = list.Numbers[i]
	}
	if index != math.Trunc(index) || index < 0 || index >= float64(bound) {
		fault.New("coo.%s[%d] is %v, which is out of range: the matrix has %d %[1]s", name, i, index, bound).
			WithFix("use whole numbers from 0 to %d", bound-1).Throw()
	}
	return int32(index)
}
