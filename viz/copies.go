package viz

import (
	"regexp"
	"slices"
	"strings"

	"frepl/ipu/profile"
)

// Scopes whose names differ only in their numbers may be copies, as a transformer's layers are. But a block's conv1 and
// conv2 are not, and folding them would hide which is slow. This file tells them apart by their work.

// sibling is one scope of a family.
type sibling struct {
	name  string
	steps []profile.Superstep
	flops int // without gradients, of which a first layer needs fewer than its copies
}

// isShared reports whether the scope is the code that equal modules share: "layer.*".
func (s sibling) isShared() bool { return strings.HasSuffix(s.name, "*") }

func scopesOf(steps []profile.Superstep, nameOf func(profile.Superstep) string) (family []sibling) {
	for _, own := range groupBy(steps, nameOf) {
		scope := sibling{name: nameOf(own[0]), steps: own}
		for _, step := range own {
			if !step.Backward {
				scope.flops += step.Runs * sumOf(step.Phases, func(phase profile.Phase) int { return phase.Flops })
			}
		}
		family = append(family, scope)
	}
	return family
}

// copies is neighbours that do the same work.
type copies []sibling

// equalStretches cuts a family where its work changes.
func equalStretches(family []sibling) (stretches []copies) {
	shared, previous := slices.IndexFunc(family, sibling.isShared), -1
	for _, scope := range family {
		flops := scope.flops
		if flops == 0 && shared >= 0 { // it only calls the shared code
			flops = family[shared].flops
		}
		if flops != previous {
			stretches = append(stretches, nil)
		}
		last := len(stretches) - 1
		stretches[last], previous = append(stretches[last], scope), flops
	}
	return stretches
}

// allIndices matches the indices of a whole list of PyTorch's modules.
var allIndices = regexp.MustCompile(`\.0…\d+$`)

// module has the name and the steps of all the copies.
func (c copies) module(isWholeFamily bool) *Module {
	m := &Module{Name: c[0].name, Copies: 1}
	for _, scope := range c {
		m.Steps = append(m.Steps, scope.steps...)
	}
	if numbered := slices.DeleteFunc(slices.Clone(c), sibling.isShared); len(numbered) > 0 {
		m.Name, m.Copies = familyName(numbered, func(scope sibling) string { return scope.name }), len(numbered)
	}
	if isWholeFamily {
		m.Name = allIndices.ReplaceAllString(m.Name, ".*")
	}
	return m
}
