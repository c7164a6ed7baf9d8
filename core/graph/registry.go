package graph

import (
	"strconv"

	"frepl/internal/fault"
)

// Registry lists named things in the order in which they were declared.
type Registry[T any] struct {
	Entries []Entry[T]
	index   map[string]int
}

type Entry[T any] struct {
	Name   string
	Value  T
	cell   int
	source fault.Source
}

func (r *Registry[T]) Find(name string) (value T, ok bool) {
	i, ok := r.index[name]
	if ok {
		value = r.Entries[i].Value
	}
	return value, ok
}

// Current lists the entries that no later one shadows.
func (r *Registry[T]) Current() []Entry[T] {
	var current []Entry[T]
	for i, entry := range r.Entries {
		if r.index[entry.Name] == i {
			current = append(current, entry)
		}
	}
	return current
}

// Add declares a name. A later cell may declare it again, which shadows it.
func (r *Registry[T]) Add(g *Graph, what, name string, value T) {
	old, taken := r.index[name]
	if taken {
		earlier := r.Entries[old]
		if earlier.cell == g.Session.Cell {
			fault.New("there is already a %s named %q", what, name).WithNote("it was declared at %s", earlier.source).
				WithFix("give this one another name").Throw()
		}
		g.Session.Warn(what + " " + strconv.Quote(name) + " shadows the one from " + earlier.source.String() +
			", which keeps its memory until a reset")
	}
	if r.index == nil {
		r.index = map[string]int{}
	}
	r.index[name] = len(r.Entries)
	r.Entries = append(r.Entries, Entry[T]{Name: name, Value: value, cell: g.Session.Cell, source: g.Origin.Source})
	g.OnUndo(func() {
		r.Entries = r.Entries[:len(r.Entries)-1]
		r.index[name] = old
		if !taken {
			delete(r.index, name)
		}
	})
}
