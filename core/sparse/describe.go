package sparse

import (
	"fmt"

	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/core/plan"
	"frepl/core/sparse/buckets"
	"frepl/ipu/profile"
)

// WeightsOf is the matrix whose values t is, or nil.
func WeightsOf(t *graph.Tensor) *Weights {
	for _, w := range AllWeights(t.Graph) {
		if w.Values == t {
			return w
		}
	}
	return nil
}

// Describe describes the sparse matrix whose values t is, if there is one.
func Describe(t *graph.Tensor) (d profile.Sparse, found bool) {
	w := WeightsOf(t)
	if w == nil {
		return d, false
	}
	p := w.Pattern
	d = profile.Sparse{
		Source: t.Origin.Source.String(), Shape: w.shape(), DType: t.DType().String(),
		BlockSize: w.plan.Layer.BlockSize, MaxDensity: w.plan.Layer.MaxDensity,
		PartShape: []int{p.Rows.PartLen, p.Cols.PartLen}, TilesPerPart: p.Depth, Room: p.ValueRoom(),
		MetaRoom: p.WordRoom,
		Held:     make([]int, t.Graph.Target.Tiles), Moves: int(p.Spill[buckets.MovesWord]), EachElement: p.EachPlace,
	}
	for _, variable := range append(w.PatternVariables(), t) {
		d.Bytes += variable.Len() * variable.DType().Size()
	}
	for bucket, fill := range p.Fills {
		area := p.Block * p.Block
		d.Held[w.plan.Tile(bucket)] = fill.Blocks * area
		d.Spilled += fill.Foreign * area
		d.MostMeta = max(d.MostMeta, fill.Words+1)
	}
	return d, true
}

func (w *Weights) DescribePlan() profile.Plan {
	l := w.plan.Layer
	return profile.Plan{
		Problem: fmt.Sprintf("sparse %s %s, blockSize %d, maxDensity %s, batch %d",
			l.DType, host.FormatShape(w.shape()), l.BlockSize, roundedUp(l.MaxDensity), l.Batch),
		Dims: []string{"rows", "columns", "batch"},
		Rule: "The estimates are for the product and both gradients together, on a random pattern of the largest " +
			"density. The quickest plan wins whose temporaries and 16-bit offsets fit.",
		Candidates: lower.RankCandidates(w.plan, plan.PlanSparse(w.plan.Machine, l, lower.CandidatesShown),
			func(p *plan.Sparse) profile.Candidate {
				return profile.Candidate{
					Parts: []int{p.Rows.Parts, p.Cols.Parts, p.Depth}, Tiles: p.Buckets(), Cycles: p.Cycles,
					TemporaryBytes: p.TemporaryBytes,
				}
			}),
	}
}
