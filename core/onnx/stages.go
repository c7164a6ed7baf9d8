package onnx

import (
	"slices"
	"strconv"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/onnx/network"
	"frepl/internal/fault"
)

// Stage is one part of a model. It takes the model's inputs, or else what the stage before it returned.
type Stage func(api.Entries[Argument]) api.Entries[*graph.Tensor]

// Stages is Cut for JavaScript.
func (m *Model) Stages(cuts []string) []api.Callable {
	var functions []api.Callable
	for _, stage := range m.Cut(cuts) {
		functions = append(functions, api.Callable{Decl: &api.Decl{Name: "stage", Params: "inputs", Func: stage}})
	}
	return functions
}

// Cut makes the model into stages. Each of the module paths starts one.
func (m *Model) Cut(cuts []string) []Stage {
	s := &staging{model: m, starts: []int{0}}
	for i, cut := range cuts {
		start, found := m.firstNode[cut]
		if !found {
			fault.New("%s has no module %q", m.file, cut).WithFix("model.modules lists them").
				WithNearest(cut, m.modules).Throw()
		}
		if i > 0 && start <= s.starts[i] {
			fault.New("each cut must come after the one before it, but %q does not come after %q",
				cut, cuts[i-1]).Throw()
		}
		s.starts = append(s.starts, start)
	}
	stages := make([]Stage, len(s.starts))
	for i := range stages {
		stages[i] = func(arguments api.Entries[Argument]) (results api.Entries[*graph.Tensor]) {
			naming(m.file, func() { results = s.run(i, arguments) })
			return results
		}
	}
	return stages
}

// staging is what the stages of one cutting share.
type staging struct {
	model  *Model
	starts []int // the first node of each stage
	// The first stage builds the model for its arguments' shapes, and the others go on from that.
	build  *build
	stages []network.Stage
}

func (s *staging) run(index int, arguments api.Entries[Argument]) api.Entries[*graph.Tensor] {
	if index == 0 {
		s.build = s.model.build(arguments)
		s.stages = network.Cut(s.build.ops, s.build.outputs, s.starts)
	} else if s.build == nil {
		fault.New("the first stage must be called before the others, because its inputs give the shapes").Throw()
	}
	given := s.build.given
	if index > 0 {
		given = receive(s.stages[index-1].Passed, arguments)
	}
	stage := s.stages[index]
	tensors := s.model.emitter().Run(stage.Ops, given, stage.Passed)
	if index == len(s.stages)-1 {
		return s.build.results(tensors)
	}
	passed := make(api.Entries[*graph.Tensor], len(tensors))
	for i, tensor := range tensors {
		passed[i] = api.Entry[*graph.Tensor]{Key: passedName(i), Value: tensor}
	}
	return passed
}

func passedName(index int) string { return "value" + strconv.Itoa(index) }

func receive(values []*network.Value, arguments api.Entries[Argument]) map[*network.Value]*graph.Tensor {
	given := map[*network.Value]*graph.Tensor{}
	for i, value := range values {
		at := slices.IndexFunc(arguments, func(entry api.Entry[Argument]) bool { return entry.Key == passedName(i) })
		if at < 0 || arguments[at].Value.Tensor == nil ||
			!slices.Equal(arguments[at].Value.Tensor.Shape(), value.Shape) {
			fault.New("a stage must be given what the one before it returned, in which %s is %s",
				passedName(i), value).Throw()
		}
		given[value] = arguments[at].Value.Tensor
	}
	return given
}
