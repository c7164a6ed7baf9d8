package viz

import (
	"slices"

	"frepl/viz/text"
)

// drawWires gives a row for each node of a graph, in which reads lists the earlier nodes that each one reads.
// A result runs down a track of its own as far as its last reader. Beyond so many tracks, rows end in a mark.
func drawWires(reads [][]int, tracks int) []text.Line {
	const free = -1
	lastReader := make([]int, len(reads))
	for reader, inputs := range reads {
		for _, input := range inputs {
			lastReader[input] = reader
		}
	}
	var carried []int // by each track
	rows := make([]text.Line, len(reads))
	for n, inputs := range reads {
		ends := func(result int) bool { return result != free && lastReader[result] == n }
		own := slices.IndexFunc(carried, ends)
		if own < 0 {
			own = slices.Index(carried, free)
		}
		if own < 0 {
			own, carried = len(carried), append(carried, free)
		}
		left, right := own, own
		for track, result := range carried {
			if slices.Contains(inputs, result) {
				left, right = min(left, track), max(right, track)
			}
		}
		for track, result := range carried[:min(len(carried), tracks)] {
			across := left < track && track < right
			cell := text.Dim.Line(wireGlyph(result != free, !ends(result), slices.Contains(inputs, result), across,
				track < own))
			if track == own {
				cell = text.Accent.Line(map[bool]string{true: "●", false: "○"}[len(inputs) > 0])
			}
			if rows[n] = append(rows[n], cell...); left <= track && track < right {
				rows[n] = append(rows[n], text.Dim.Line("─")...)
			} else {
				rows[n] = append(rows[n], text.Spaces(1)...)
			}
		}
		if right >= tracks {
			rows[n] = append(rows[n], text.Accent.Line("▸")...)
		}
		rows[n] = rows[n].Trimmed()
		for track, result := range carried {
			if ends(result) {
				carried[track] = free
			}
		}
		if lastReader[n] > n {
			carried[own] = n
		}
	}
	return rows
}

// wireGlyph is a track where it meets a row. A wire that is only crossed stays unbroken.
func wireGlyph(inUse, goesOn, isRead, isCrossed, leftOfNode bool) string {
	switch {
	case !inUse && isCrossed:
		return "─"
	case !inUse:
		return " "
	case !isRead:
		return "│"
	case isCrossed && goesOn:
		return "┼"
	case isCrossed:
		return "┴"
	case goesOn && leftOfNode:
		return "├"
	case goesOn:
		return "┤"
	case leftOfNode:
		return "╰"
	}
	return "╯"
}
