package network

import "slices"

// Stage is one stretch of a pipeline.
type Stage struct {
	Ops []*Op
	// Passed is what later stages need from this one or from those before it. For the last stage it is the outputs.
	Passed []*Value
}

// Cut shares ops out among stages, each of which starts at a node of the file.
func Cut(ops []*Op, outputs []*Value, starts []int) []Stage {
	stages := make([]Stage, len(starts))
	own, index := make([][]*Op, len(starts)), 0
	for _, op := range ops {
		for index+1 < len(starts) && op.Origin.Node >= starts[index+1] {
			index++
		}
		own[index] = append(own[index], op)
	}
	// A view of weights is made again by each stage that needs it, so that the weights are not passed along.
	remade := map[*Op]bool{}
	for _, op := range ops {
		remade[op] = op.IsView() && !slices.ContainsFunc(op.Inputs, func(v *Value) bool { return !v.isFree(remade) })
	}
	needed := outputs
	for index := range slices.Backward(stages) {
		s := &stager{remade: remade, made: map[*Op]bool{}, listed: map[*Value]bool{}}
		for _, op := range own[index] {
			if !remade[op] {
				s.add(op)
			}
		}
		for _, value := range needed {
			s.need(value)
		}
		stages[index], needed = Stage{Ops: s.ops, Passed: needed}, s.received
	}
	return stages
}

// isFree reports whether every stage has v without being sent it.
func (v *Value) isFree(remade map[*Op]bool) bool {
	return v == nil || v.Known != nil || v.Stored != nil || remade[v.maker]
}

// stager collects one stage's ops, and the values that it must receive.
type stager struct {
	remade, made map[*Op]bool
	listed       map[*Value]bool
	ops          []*Op
	received     []*Value
}

func (s *stager) add(op *Op) {
	for _, input := range op.Inputs {
		s.need(input)
	}
	s.ops, s.made[op] = append(s.ops, op), true
}

func (s *stager) need(v *Value) {
	switch {
	case v == nil || s.made[v.maker] || s.listed[v]:
	case s.remade[v.maker]:
		s.add(v.maker)
	case !v.isFree(s.remade):
		s.received, s.listed[v] = append(s.received, v), true
	}
}
