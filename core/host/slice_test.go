package host

import (
	"reflect"
	"testing"

	"frepl/ipu/dtype"
)

func TestSlice(t *testing.T) {
	table := &Array{
		Shape: []int{2, 3}, DType: dtype.Uint8, Bytes: []byte{0, 1, 2, 3, 4, 5},
		Columns: []string{"a", "b", "c"}, Categories: map[string][]string{"a": {"x"}, "c": {"y"}},
	}
	for _, c := range []struct {
		dim, begin, end int
		want            Array
	}{
		{0, 1, 2, Array{
			Shape: []int{1, 3}, DType: dtype.Uint8, Bytes: []byte{3, 4, 5},
			Columns: table.Columns, Categories: table.Categories,
		}},
		{-1, 1, 3, Array{
			Shape: []int{2, 2}, DType: dtype.Uint8, Bytes: []byte{1, 2, 4, 5},
			Columns: []string{"b", "c"}, Categories: map[string][]string{"c": {"y"}},
		}},
		{1, 3, 3, Array{Shape: []int{2, 0}, DType: dtype.Uint8, Columns: []string{}}},
	} {
		got, err := table.Slice(c.dim, c.begin, c.end)
		if err != nil || !reflect.DeepEqual(*got, c.want) {
			t.Errorf("Slice(%d, %d, %d) = %v, %v; want %v", c.dim, c.begin, c.end, got, err, c.want)
		}
	}
	for _, bad := range [][3]int{{2, 0, 1}, {-3, 0, 1}, {0, 0, 3}, {1, 2, 1}, {1, -1, 1}} {
		if _, err := table.Slice(bad[0], bad[1], bad[2]); err == nil {
			t.Errorf("Slice%v was accepted", bad)
		}
	}
}
