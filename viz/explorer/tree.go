package explorer

import (
	"cmp"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
)

// node is a row of the program's tree.
type node struct {
	label    text.Line
	moments  []int  // of all the supersteps under it, ascending
	cycles   int    // over all runs
	once     int    // cycles of one run of each superstep
	source   string // if they all have the same
	children []*node
	open     bool
}

func (s *selection) newNode(label text.Line, moments []int, children []*node) *node {
	n := &node{label: label, moments: moments, children: children, source: s.placeOf(moments[0]).Source}
	cycles := s.cyclesByMoment()
	for _, moment := range moments {
		n.cycles += cycles[moment]
		n.once += s.data.Schedule.Steps[s.moments[moment].step()].Cycles
		if s.placeOf(moment).Source != n.source {
			n.source = ""
		}
	}
	return n
}

func (n *node) has(moment int) bool {
	_, found := slices.BinarySearch(n.moments, moment)
	return found
}

func (s *selection) placeOf(moment int) *profile.Place {
	return &s.data.Schedule.Steps[s.moments[moment].step()].Place
}

// runsOf splits moments into runs of neighbours that have the same key.
func runsOf[Key comparable](moments []int, key func(moment int) Key) (runs [][]int) {
	for len(moments) > 0 {
		first, end := key(moments[0]), 1
		for end < len(moments) && key(moments[end]) == first {
			end++
		}
		runs = append(runs, moments[:end])
		moments = moments[end:]
	}
	return runs
}

var (
	scopeStyle = text.Style{Color: text.Violet}
	groupStyle = text.Style{Color: text.Violet, Bold: true}
)

// scopeTree has the programs in order: their backward passes, scopes, calls of ops and supersteps.
func (s *selection) scopeTree() (programs []*node) {
	all := make([]int, len(s.moments))
	for i := range all {
		all[i] = i
	}
	for _, program := range runsOf(all, func(m int) *profile.Timeline { return s.moments[m].timeline }) {
		var children []*node
		for _, pass := range runsOf(program, func(m int) bool { return s.placeOf(m).Backward }) {
			inside := s.scopesAt(pass, 0)
			if s.placeOf(pass[0]).Backward {
				inside = []*node{s.newNode(groupStyle.Line("backward"), pass, inside)}
			}
			children = append(children, inside...)
		}
		n := s.newNode(groupStyle.Line(s.moments[program[0]].timeline.Program), program, children)
		n.open = true
		programs = append(programs, n)
	}
	return programs
}

func (s *selection) scopesAt(moments []int, depth int) (nodes []*node) {
	frame := func(m int) string { return viz.FrameAt(s.placeOf(m).Scope, depth) }
	call := func(m int) profile.Place {
		place := *s.placeOf(m)
		place.Op, place.Stage = place.Title(), ""
		return place
	}
	for _, run := range runsOf(moments, frame) {
		if name := frame(run[0]); name != "" {
			nodes = append(nodes, s.newNode(scopeStyle.Line(name+"/"), run, s.scopesAt(run, depth+1)))
			continue
		}
		for _, steps := range runsOf(run, call) {
			var stages []*node
			for i := 0; i < len(steps) && len(steps) > 1; i++ {
				stages = append(stages, s.newNode(stageLabel(s.placeOf(steps[i])), steps[i:i+1], nil))
			}
			nodes = append(nodes, s.newNode(text.Normal.Line(call(steps[0]).Op), steps, stages))
		}
	}
	return nodes
}

func stageLabel(place *profile.Place) text.Line {
	return text.Normal.Line(cmp.Or(place.Stage, place.Op))
}

// moduleTree is that of :ops by=module, the slowest first. Under each op are its stages, by line.
func (s *selection) moduleTree(modules []*viz.Module) (nodes []*node) {
	for _, m := range modules {
		var moments []int
		for _, step := range m.Steps {
			moments = append(moments, s.places[step.Index]...)
		}
		if len(moments) == 0 {
			continue
		}
		slices.Sort(moments)
		children := s.moduleTree(m.Children)
		if len(m.Children) == 0 {
			children = s.stagesOf(moments)
		}
		nodes = append(nodes, s.newNode(m.Label(), moments, children))
	}
	return nodes
}

func (s *selection) stagesOf(moments []int) (stages []*node) {
	var order []profile.Place
	byStage := map[profile.Place][]int{}
	for _, moment := range moments {
		stage := *s.placeOf(moment)
		stage.Scope, stage.Call = "", 0
		if byStage[stage] == nil {
			order = append(order, stage)
		}
		byStage[stage] = append(byStage[stage], moment)
	}
	for i := 0; i < len(order) && len(order) > 1; i++ {
		stages = append(stages, s.newNode(stageLabel(&order[i]), byStage[order[i]], nil))
	}
	slices.SortStableFunc(stages, func(a, b *node) int { return cmp.Compare(b.cycles, a.cycles) })
	return stages
}
