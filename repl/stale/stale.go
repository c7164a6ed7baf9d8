// Package stale finds the cells that used a name which has since been declared again.
//
// It works from the names in each cell's text, and runs nothing. A new declaration that builds on the old value, as in
// `const h = relu(h)`, carries the work on and makes nothing stale. Start at Tracker.Add.
package stale

import (
	"slices"

	"frepl/jsbind"
)

// Cause says why a cell is stale: a cell, by number, declared a name again.
type Cause struct {
	Cell int
	Name string
}

// Tracker follows a session's cells, which are numbered from 1. The zero value has none.
type Tracker struct {
	cells  []*cell
	names  map[string]*declaration // the latest of each
	byText map[string][]*cell      // the stale cells

	justStale []*cell
}

type cell struct {
	number   int
	text     string
	declared []*declaration
	cause    *Cause // nil unless it is stale
	// retired marks a cell that was typed again, or whose names were given other values. Running it again would do
	// harm.
	retired bool
}

type declaration struct {
	by       *cell
	users    []*cell
	callUses []string     // the names that it looks up when it is called, if it is a function
	extends  *declaration // the earlier one of its name that it builds on
}

// Len is the number of cells so far.
func (t *Tracker) Len() int { return len(t.cells) }

// Add takes the next cell.
func (t *Tracker) Add(text string, names jsbind.CellNames) {
	if t.names == nil {
		t.names, t.byText = map[string]*declaration{}, map[string][]*cell{}
	}
	added := &cell{number: len(t.cells) + 1, text: text}
	t.cells, t.justStale = append(t.cells, added), nil
	for _, earlier := range t.byText[text] {
		earlier.retired = true
	}
	delete(t.byText, text)

	t.noteUses(added, names.Used, map[string]bool{})
	for _, name := range names.Declared {
		fresh := &declaration{by: added, callUses: names.UsedWhenCalled[name]}
		if old := t.names[name]; old != nil && old.by != added {
			t.replace(old, fresh, name)
		}
		t.names[name], added.declared = fresh, append(added.declared, fresh)
	}
}

// noteUses also follows the functions that the cell uses, since they look their names up when they are called.
func (t *Tracker) noteUses(user *cell, names []string, seen map[string]bool) {
	for _, name := range names {
		if used := t.names[name]; used != nil && !seen[name] {
			seen[name] = true
			used.users = append(used.users, user)
			t.noteUses(user, used.callUses, seen)
		}
	}
}

func (t *Tracker) replace(old, fresh *declaration, name string) {
	dependents := dependentsOf(old)
	if dependents[fresh.by] {
		fresh.extends = old
		return
	}
	for earlier := old; earlier != nil; earlier = earlier.extends {
		earlier.by.retired = true
	}
	for dependent := range dependents {
		if dependent.cause == nil {
			dependent.cause = &Cause{Cell: fresh.by.number, Name: name}
			t.byText[dependent.text] = append(t.byText[dependent.text], dependent)
			t.justStale = append(t.justStale, dependent)
		}
	}
}

// dependentsOf is the cells that used a declaration, those that used what they declared, and so on.
func dependentsOf(first *declaration) map[*cell]bool {
	found := map[*cell]bool{}
	for queue := []*declaration{first}; len(queue) > 0; queue = queue[1:] {
		for _, user := range queue[0].users {
			if !found[user] && !user.retired {
				found[user] = true
				queue = append(queue, user.declared...)
			}
		}
	}
	return found
}

// Cause reports whether the cell with a number is stale, and why.
func (t *Tracker) Cause(number int) (Cause, bool) {
	if c := t.cells[number-1]; c.cause != nil && !c.retired {
		return *c.cause, true
	}
	return Cause{}, false
}

// Stale is the numbers of the stale cells, in order.
func (t *Tracker) Stale() []int { return staleAmong(t.cells) }

// JustStale is the numbers of those that the latest cell made stale.
func (t *Tracker) JustStale() []int { return staleAmong(t.justStale) }

func staleAmong(cells []*cell) (numbers []int) {
	for _, c := range cells {
		if c.cause != nil && !c.retired {
			numbers = append(numbers, c.number)
		}
	}
	slices.Sort(numbers)
	return numbers
}
