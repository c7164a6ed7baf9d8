package viz

import (
	"cmp"
	"slices"
)

// groupBy gathers the items that have one key, in the order in which the keys first come.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		at, known := index[key]
		if !known {
			at, index[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

func sumOf[T any](items []T, amount func(T) int) int {
	sum := 0
	for _, item := range items {
		sum += amount(item)
	}
	return sum
}

func largestFirst[T any](items []T, amount func(T) int) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(amount(b), amount(a)) })
}

// rowsFor is how many of n rows to list in the given room, where the rest take a row of their own.
func rowsFor(n, room int) int {
	if room = max(room, 2); n > room {
		return room - 1
	}
	return n
}

func elements(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func abs(n int) int { return max(n, -n) }
