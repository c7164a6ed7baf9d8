package storage

import (
	"slices"
	"testing"

	"frepl/ipu/views"
)

func TestUndoneVariablesLeaveNoPages(t *testing.T) {
	var table entryTable
	add := func(id int) { table.add(&entry{variable: &views.Variable{ID: id}}) }
	add(1)
	for first := 2; first < 20*pageSize; first += 300 {
		for id := range 300 {
			add(first + id)
		}
		if got := slices.Collect(table.from(first + 1)); len(got) != 299 || got[0] != table.get(first+1) {
			t.Fatalf("%d entries follow %d", len(got), first)
		}
		table.dropFrom(first)
	}
	pages := slices.DeleteFunc(slices.Clone(table), func(page *[pageSize]*entry) bool { return page == nil })
	if left := slices.Collect(table.from(0)); len(pages) != 1 || len(left) != 1 || left[0] != table.get(1) {
		t.Errorf("%d entries are left, on %d pages", len(left), len(pages))
	}
}
