package ipu

import "slices"

// Mark is a point in a graph's growth, to which it can be cut back.
type Mark struct {
	// Steps is the number of steps, and LastVariable the highest ID of a variable, at that point.
	Steps, LastVariable int

	main, mainSize, recorded, residents, undo, revision int
}

// Mark notes the present point.
func (g *Graph) Mark() Mark {
	return Mark{
		Steps:        len(g.steps),
		LastVariable: g.lastVariableID,
		main:         len(g.Main.Children),
		mainSize:     g.Main.size,
		recorded:     len(g.recorded),
		residents:    len(g.residents),
		undo:         g.undo.Len(),
		revision:     g.revision,
	}
}

// OnUndo registers how to take back a change that is not an append.
func (g *Graph) OnUndo(undo func()) {
	g.undo.Add(undo, nil)
	g.revision++
}

// Truncate takes back everything since a mark. A graph that has a device is cut back through Device.Truncate.
func (g *Graph) Truncate(m Mark) {
	g.undo.RollBack(m.undo)
	g.steps = cut(g.steps, m.Steps)
	g.recorded = cut(g.recorded, m.recorded)
	g.residents = cut(g.residents, m.residents)
	g.Main.Children = cut(g.Main.Children, m.main)
	g.Main.size = m.mainSize
	if g.revision > m.revision {
		g.outdate(m.revision + 1)
	}
}

// Commit gives up the means to truncate to any mark taken so far.
func (g *Graph) Commit() { g.undo.Commit() }

func cut[T any](list []T, n int) []T { return slices.Delete(list, n, len(list)) }

// Revision counts the graph's changes. It never goes back, even when they are undone.
func (g *Graph) Revision() int { return g.revision }

// OnlyGrewSince reports whether all that the graph held at a revision is still as it was.
// If so, an analysis made then need only catch up. Otherwise it must start again.
func (g *Graph) OnlyGrewSince(revision int) bool {
	for _, r := range slices.Backward(g.rewrites) {
		if r.last < revision {
			break
		}
		if r.first <= revision {
			return false
		}
	}
	return true
}

// rewrite is a range of revisions that held something which has since been changed or removed.
// The graph lists them in order, without overlaps.
type rewrite struct{ first, last int }

// rewritesKept bounds that list. The oldest two are joined, which at worst makes a very old analysis start again.
const rewritesKept = 256

// outdate notes a change to something that has been in the graph since the given revision.
func (g *Graph) outdate(since int) {
	for n := len(g.rewrites); n > 0 && g.rewrites[n-1].last+1 >= since; n-- {
		since = min(since, g.rewrites[n-1].first)
		g.rewrites = g.rewrites[:n-1]
	}
	g.rewrites = append(g.rewrites, rewrite{first: since, last: g.revision})
	if len(g.rewrites) > rewritesKept {
		g.rewrites[1].first = g.rewrites[0].first
		g.rewrites = g.rewrites[1:]
	}
	g.revision++
}
