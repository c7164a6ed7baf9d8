package storage

import (
	"iter"
	"slices"
)

const pageSize = 256

// entryTable finds an entry by its variable's ID. The IDs of undone variables are never used again, so a plain list
// would grow with each undo. This one has pages only where there are entries.
type entryTable []*[pageSize]*entry

func (t entryTable) get(id int) *entry {
	if id/pageSize >= len(t) || t[id/pageSize] == nil {
		return nil
	}
	return t[id/pageSize][id%pageSize]
}

func (t *entryTable) add(e *entry) {
	page := e.variable.ID / pageSize
	*t = append(*t, make(entryTable, max(page+1-len(*t), 0))...)
	if (*t)[page] == nil {
		(*t)[page] = new([pageSize]*entry)
	}
	(*t)[page][e.variable.ID%pageSize] = e
}

// from goes through the entries whose ID is first or higher.
func (t entryTable) from(first int) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, page := range t[min(first/pageSize, len(t)):] {
			for i := 0; page != nil && i < pageSize; i++ {
				if e := page[i]; e != nil && e.variable.ID >= first && !yield(e) {
					return
				}
			}
		}
	}
}

// dropFrom removes the entries whose ID is first or higher.
func (t entryTable) dropFrom(first int) {
	page := first / pageSize
	if page >= len(t) {
		return
	}
	clear(t[page+1:])
	if t[page] != nil {
		clear(t[page][first%pageSize:])
		if !slices.ContainsFunc(t[page][:], func(e *entry) bool { return e != nil }) {
			t[page] = nil
		}
	}
}
