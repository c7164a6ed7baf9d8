package host

import (
	"slices"
	"strconv"

	"frepl/internal/fault"
)

// Slice copies the indices [begin, end) of one dimension. A negative dim counts from the end.
// A table keeps the names and categories of the columns that are left.
func (a *Array) Slice(dim, begin, end int) (*Array, error) {
	rank := len(a.Shape)
	if dim < -rank || dim >= rank {
		return nil, fault.New("an array of shape %s has no dimension %d", FormatShape(a.Shape), dim)
	}
	dim = (dim + rank) % rank
	size := a.Shape[dim]
	if begin < 0 || begin > end || end > size {
		return nil, fault.New("the range %d to %d is not within dimension %d of shape %s, which runs from 0 to %d",
			begin, end, dim, FormatShape(a.Shape), size)
	}
	shape := slices.Clone(a.Shape)
	shape[dim] = end - begin
	part := NewArray(a.DType, shape)
	stride := Count(a.Shape[dim+1:]) * ItemSize(a.DType)
	for from, to := 0, 0; to < len(part.Bytes); from += size * stride {
		to += copy(part.Bytes[to:], a.Bytes[from+begin*stride:from+end*stride])
	}

	first, last := 0, a.Shape[rank-1]
	if dim == rank-1 {
		first, last = begin, end
	}
	if len(a.Columns) >= last {
		part.Columns = slices.Clone(a.Columns[first:last])
	}
	for column := first; column < last && len(a.Categories) > 0; column++ {
		if words, ok := a.Categories[a.ColumnName(column)]; ok {
			if part.Categories == nil {
				part.Categories = map[string][]string{}
			}
			part.Categories[part.ColumnName(column-first)] = words
		}
	}
	return part, nil
}

// ColumnName is a column's key in Categories: its name, or its index if the table has no header.
func (a *Array) ColumnName(column int) string {
	if column < len(a.Columns) {
		return a.Columns[column]
	}
	return strconv.Itoa(column)
}
