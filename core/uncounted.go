package core

import (
	"fmt"
	"slices"

	"frepl/core/codelet"
	"frepl/core/graph"
	"frepl/ipu"
	"frepl/ipu/profile"
)

// uncounted lists why the graph's cycles are not known to be those of a whole run.
func uncounted(g *graph.Graph) []profile.Uncounted {
	list := guesses(g)
	if read := g.Device.Waiting(); read != nil {
		reason := fmt.Sprintf("main waits for the stream %q, so what follows is not counted", read.Label)
		list = append(list, profile.Uncounted{Source: read.Origin.Source.String(), Reason: reason})
	}
	for _, p := range g.Roots()[1:] {
		if takesTime, ran := stepsOf(g, p); takesTime && !ran {
			const reason = "this program never ran, so it is not counted"
			list = append(list, profile.Uncounted{Source: p.Origin.Source.String(), Reason: reason})
		}
	}
	return slices.Compact(list)
}

func stepsOf(g *graph.Graph, p *ipu.Program) (takeTime, ran bool) {
	p.EachStep(func(s *ipu.Step) {
		takeTime = takeTime || s.Cost.Cycles > 0 || s.Set != nil && s.Set.Together != nil
		ran = ran || g.Device.Counts.Of(s).Runs > 0
	})
	return takeTime, ran
}

// Guesses lists the branches, loops and codelets that --no-run has passed, and whose course only data could tell.
func (e *Engine) Guesses() []profile.Uncounted { return guesses(e.current()) }

func guesses(g *graph.Graph) (list []profile.Uncounted) {
	for _, c := range codelet.Describe(g) {
		if c.Cycles == profile.Assumed {
			reason := fmt.Sprintf("the cycles of %s cannot be counted, so they are assumed; it can declare them",
				c.Name)
			if g.Session.NoRun {
				reason = "without data, " + reason
			}
			list = append(list, profile.Uncounted{Source: c.Source, Reason: reason})
		}
	}
	if !g.Session.NoRun {
		return list
	}
	visited, listed := map[*ipu.Program]bool{}, map[profile.Uncounted]bool{}
	var visit func(p *ipu.Program)
	visit = func(p *ipu.Program) {
		// An op's own loops follow a sparse pattern, which is known without data.
		if p.Inline || visited[p] {
			return
		}
		visited[p] = true
		if reason := guessFor(p.Type); reason != "" {
			guess := profile.Uncounted{Source: p.Origin.Source.String(), Reason: reason}
			if _, ran := stepsOf(g, p); ran && !listed[guess] {
				list, listed[guess] = append(list, guess), true
			}
		}
		for _, child := range p.Children {
			visit(child)
		}
	}
	for _, root := range g.Roots() {
		visit(root)
	}
	return list
}

func guessFor(t ipu.Type) string {
	switch t {
	case ipu.If, ipu.Switch:
		return "--no-run counts only the first way through this branch"
	case ipu.RepeatWhileTrue, ipu.RepeatWhileFalse, ipu.Loop:
		return "--no-run counts only one turn of this loop"
	}
	return ""
}
