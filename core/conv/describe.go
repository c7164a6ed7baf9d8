package conv

import (
	"fmt"
	"slices"
	"strings"

	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/ipu/profile"
	"frepl/ipu/window"
)

// describe names one of the layer's passes.
func (l *layer) describe(pass string) string {
	input := l.inputShape
	if pass == backwardPass {
		input = l.outputShape
	}
	operand := l.weightsShape
	if pass == weightsPass {
		operand = l.outputShape
	}
	return fmt.Sprintf("%s of %s %s with %s", pass, l.problem.DType, host.FormatShape(input), host.FormatShape(operand))
}

// The passes of a layer.
const (
	forwardPass  = "convolution"
	backwardPass = "transposed convolution"
	weightsPass  = "weight gradient"
)

// dimensionNames are the titles of a plan's dimensions, in the layer's own terms. Up to ten must fit in a table.
func (p *pass) dimensionNames() []string {
	field, taps := []string{"D", "H", "W"}, []string{"kD", "kH", "kW"}
	if p.layer.pixelsAreMerged() {
		field[2] = strings.Join(field[window.MaxAxes+2-len(p.layer.inputShape):], "")
	}
	batch, outputs, inputs := "N", "out", "in"
	if p.name == weightsPass {
		field, taps, batch, inputs = taps, field, inputs, batch
	}
	return slices.Concat([]string{batch}, field, []string{"G", outputs, inputs}, taps)
}

// splitDimensions lists the dimensions that at least one of some candidates splits, or else the first.
func splitDimensions(candidates []profile.Candidate) []int {
	var dims []int
	for d := range candidates[0].Parts {
		if slices.ContainsFunc(candidates, func(c profile.Candidate) bool { return c.Parts[d] > 1 }) {
			dims = append(dims, d)
		}
	}
	if dims == nil {
		return []int{0}
	}
	return dims
}

// withoutUnsplit leaves out the dimensions that no candidate splits, so that the table fits a screen.
func withoutUnsplit(p profile.Plan) profile.Plan {
	dims, names := splitDimensions(p.Candidates), p.Dims
	p.Dims = nil
	for _, d := range dims {
		p.Dims = append(p.Dims, names[d])
	}
	for i, c := range p.Candidates {
		p.Candidates[i].Parts = lower.Permuted(c.Parts, dims)
	}
	return p
}

func (p *pass) describe() profile.Plan {
	others := plan.PlanConv(p.Machine, p.Convolution, lower.CandidatesShown)
	return withoutUnsplit(profile.Plan{
		Problem: fmt.Sprintf("%s, %s partials", p.layer.describe(p.name), p.Partials),
		Dims:    p.dimensionNames(),
		Rule: fmt.Sprintf("Method: %s. N is the batch, H and W the pixels, G the groups, in and out the channels, "+
			"and k the kernel. The quickest plan wins whose temporaries keep within availableMemoryProportion (%v) "+
			"of a tile, if any does.", p.ConvMethod, p.Proportion),
		Candidates: lower.RankCandidates(p.Conv, others, func(c *plan.Conv) profile.Candidate {
			return profile.Candidate{
				Parts: c.Tiles[:], Serial: c.Series.Product(0, plan.ConvDims), Tiles: c.Used().Len(),
				Cycles: c.Cycles, TemporaryBytes: c.TemporaryBytes, Note: fmt.Sprint(c.ConvMethod),
			}
		}),
	})
}

func (l *layer) pixelsAreMerged() bool {
	return l.inputField[window.MaxAxes-1] != l.inputShape[len(l.inputShape)-1]
}

func describePool(problem string, chosen *plan.Pool) profile.Plan {
	others := plan.PlanPool(chosen.Machine, chosen.Pooling, lower.CandidatesShown)
	return withoutUnsplit(profile.Plan{
		Problem: problem, Dims: []string{"batch", "planes", "rows", "columns", "channels"},
		Rule: "The quickest plan wins. A window is never split.",
		Candidates: lower.RankCandidates(chosen, others, func(p *plan.Pool) profile.Candidate {
			return profile.Candidate{
				Parts: p.Tiles[:], Tiles: p.Used().Len(), Cycles: p.Cycles, TemporaryBytes: p.TemporaryBytes,
			}
		}),
	})
}
