package program

import (
	"slices"

	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/ipu"
	"frepl/ipu/views"
)

// Poplar's compiler makes neighbouring copies in one exchange, unless one depends on another. A Sequence that grows
// by add is merged only when it is run or put into another program, since each merge measures all its copies.

// mergeCopies brings a Sequence that has grown up to date.
func (p *Program) mergeCopies(g *graph.Graph) {
	if !p.grown {
		return
	}
	ipu.Set(g.Graph, &p.grown, false)
	// A recorded body has its temporaries' lifetimes noted by the child, so it keeps its children.
	if p.Root.DeadAfter != nil {
		return
	}
	if merged := mergeCopies(g, p.Root.Children); len(merged) < len(p.Root.Children) {
		next := g.WithChildren(p.Root, merged)
		g.Record(next)
		ipu.Set(g.Graph, &p.Root, next)
	}
}

// mergeCopies replaces each run of independent copies between tensors with one step.
func mergeCopies(g *graph.Graph, programs []*ipu.Program) []*ipu.Program {
	var merged []*ipu.Program
	for len(programs) > 0 {
		n := independentCopies(programs)
		if n > 1 {
			merged = append(merged, mergedCopy(g, ipu.Unmerged(programs[:n])))
		} else {
			merged = append(merged, programs[0])
		}
		programs = programs[max(1, n):]
	}
	return merged
}

// independentCopies counts the first programs that are plain copies, and can be made in any order.
func independentCopies(programs []*ipu.Program) int {
	var read, written views.ElementSet
	for n, p := range programs {
		if p.Type != ipu.Copy || p.Step.Set == nil || !p.Step.Set.IsCopy {
			return n
		}
		from, to := p.Step.Set.Reads, p.Step.Set.Writes
		if slices.ContainsFunc(from, written.Meets) || slices.ContainsFunc(to, written.Meets) ||
			slices.ContainsFunc(to, read.Meets) {
			return n
		}
		read.Add(from...)
		written.Add(to...)
	}
	return len(programs)
}

// mergedCopy is charged to the line of the first copy.
func mergedCopy(g *graph.Graph, parts []*ipu.Program) *ipu.Program {
	defer graph.Swap(&g.Origin, parts[0].Origin)()
	var copies lower.Copies
	outline := true
	for _, part := range parts {
		copies.Add(part.Step.Set.Reads[0], part.Step.Set.Writes[0])
		outline = outline && part.Step.Outlined
	}
	copies.Join()
	steps := copies.Programs(g)
	if len(steps) == 0 {
		steps = []*ipu.Program{lower.CopyProgram(g, parts[0].Step.Set.Reads[0], parts[0].Step.Set.Writes[0])}
	}
	p := outlined(steps[0], outline)
	g.StandFor(p, parts)
	g.NoteMerged(p, parts)
	return p
}
