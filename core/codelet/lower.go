package codelet

import (
	"cmp"
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/views"
)

// assignment tells the tape that whatever the vertices write may depend on whatever they read.
func (cs *ComputeSet) assignment() graph.Assignment {
	var allRead, allWritten []*graph.Tensor
	for _, v := range cs.vertices {
		read, written := v.codelet.split(v.tensors)
		allRead, allWritten = append(allRead, read...), append(allWritten, written...)
	}
	return graph.NewAssignment(allWritten, allRead)
}

// ordered lists the vertices in the order of their tiles, then of their adding.
//
// A vertex reads its params as it runs. But an object that was changed between one addVertex and the next was meant
// to give each its own values, so those vertices get it as it was.
func (cs *ComputeSet) ordered() []handVertex {
	firstCopies, reused := map[api.Opaque]api.Opaque{}, map[api.Opaque]bool{}
	for _, v := range cs.vertices {
		if first, ok := firstCopies[v.paramsKey]; ok {
			reused[v.paramsKey] = reused[v.paramsKey] || first != v.paramsThen
		} else {
			firstCopies[v.paramsKey] = v.paramsThen
		}
	}
	ordered := slices.Clone(cs.vertices)
	for i, v := range ordered {
		if reused[v.paramsKey] {
			ordered[i].params = v.paramsThen
		}
	}
	slices.SortStableFunc(ordered, func(a, b handVertex) int { return cmp.Compare(a.tile, b.tile) })
	return ordered
}

func (cs *ComputeSet) lower(e execution) (*ipu.ComputeSet, *family) {
	ordered := cs.ordered()
	var codelets []*Codelet
	var reads, writes []views.View
	var writers []*vertex
	listed := map[*Codelet]bool{}
	for i := range ordered {
		v := &ordered[i]
		if !listed[v.codelet] {
			codelets, listed[v.codelet] = append(codelets, v.codelet), true
		}
		for _, t := range v.tensors {
			t.RequireLayout()
		}
		read, written := v.codelet.split(v.tensors)
		reads, writes = append(reads, viewsOf(read)...), append(writes, viewsOf(written)...)
		writers = append(writers, slices.Repeat([]*vertex{&v.vertex}, len(written))...)
	}
	f := newFamily(cs.token.Graph, codelets, len(ordered), func(i int) vertex { return ordered[i].vertex })
	set := f.lower()
	set.Reads, set.Writes, set.Mode, set.Status = reads, writes, e.mode, e.status
	requireOneWriter(set, writers)
	return set, f
}

// requireOneWriter fails if an element is written twice. writers has the vertex of each of the set's Writes.
func requireOneWriter(set *ipu.ComputeSet, writers []*vertex) {
	first, second, variable, element, overlap := views.Overlap(set.AllWrites())
	if !overlap {
		return
	}
	what := fmt.Sprintf("element %d of %s", element, variable.Name)
	first, second = min(first, second), max(first, second)
	switch {
	case second == len(writers):
		fault.New("%s is the status, and a vertex writes it too: %s", what, writers[first]).
			WithFix("give the status a variable of its own").Throw()
	case writers[first] == writers[second]:
		fault.New("two fields of one vertex write %s: %s", what, writers[first]).
			WithFix("give each field its own elements").Throw()
	}
	fault.New("two vertices write %s: %s, and %s", what, writers[first], writers[second]).
		WithFix("give each its own elements, or put them in compute sets of their own").Throw()
}
