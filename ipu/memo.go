package ipu

import (
	"maps"
	"slices"

	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Memo makes the value for a key once. Values depend on the target alone, so undoing keeps them.
func Memo[T any](g *Graph, k key.Key, compute func() T) T {
	if known, ok := g.memo[k]; ok {
		return known.(T)
	}
	value := compute()
	g.memo[k] = value
	return value
}

// Movable is a value that can be shifted to other tiles far more cheaply than it was made.
type Movable[T any] interface{ Moved(by int) T }

// MemoFrom is Memo for a key that counts tiles from a Target.Home.
// The value is made for one home, and moved to the others.
func MemoFrom[T Movable[T]](g *Graph, home int, k key.Key, compute func() T) T {
	type original struct {
		home  int
		value T
	}
	first := Memo(g, k, func() original { return original{home, compute()} })
	if first.home == home {
		return first.value
	}
	return Memo(g, k.Text("moved").Int(home), func() T { return first.value.Moved(home - first.home) })
}

// memoOnTiles makes a value once for all work that has the same key, and whose tiles and fields lie alike.
func memoOnTiles[T Movable[T]](g *Graph, k key.Key, tiles layout.Range, compute func() T, fields ...[]views.View) T {
	if tiles.Len() == 0 {
		return Memo(g, withPlacing(k, 0, fields...), compute)
	}
	home := 0
	if tiles.Begin >= g.Target.TilesPerIPU {
		all := tiles
		for _, list := range fields {
			for _, view := range list {
				all = all.And(view.Range())
			}
		}
		home = g.Target.Home(all)
	}
	k = k.Int(tiles.Begin-home, tiles.End-home)
	return MemoFrom(g, home, withPlacing(k, home, fields...), compute)
}

// withPlacing adds to a key where some fields lie, with tiles counted from home.
func withPlacing(k key.Key, home int, fields ...[]views.View) key.Key {
	for _, list := range fields {
		k = k.Int(len(list))
		for _, view := range list {
			k = k.With(view.PlacingFrom(home))
		}
	}
	return k
}

// intern copies a vector, but only once for numbers that many costs have in common. The copy must not change.
func (g *Graph) intern(v layout.Vector) layout.Vector {
	const worthSharing = 64
	if len(v.Values) < worthSharing {
		v.Values = slices.Clone(v.Values)
	} else {
		v.Values = Memo(g, key.OfList(v.Values), func() []int { return slices.Clone(v.Values) })
	}
	return v
}

// Memos are the plans and costs worked out so far, by target. Graphs that share them, one at a time,
// pay only for what is new in each.
type Memos map[profile.Target]map[key.Key]any

// Memos starts from a copy of the graph's own.
func (g *Graph) Memos() Memos { return Memos{g.Target.Profile(): maps.Clone(g.memo)} }

// Share makes a new graph use the memos, and add to them. Nil shares nothing.
func (m Memos) Share(g *Graph) {
	if known, ok := m[g.Target.Profile()]; ok {
		g.memo = known
	} else if m != nil {
		m[g.Target.Profile()] = g.memo
	}
}
