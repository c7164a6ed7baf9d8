package fit

import (
	"math"
	"slices"
)

// calibration is how far the raw estimates were from the builds so far. An estimate is corrected by the findings that
// are most like it.
type calibration struct {
	*chain
	time, memory, run []finding
	measured          map[shape]fullestTiles
}

// finding is the logarithm of a measurement over its estimate.
type finding struct {
	shape            shape
	kind, proportion int
	weight, logRatio float64
}

// measurement is one build's figures. The slices are by IPU.
type measurement struct {
	cycles, bytes []int
	runCycles     float64
}

// correction is the mean of the findings, each weighed by its nearness. Far from all of them it tends to 1.
func correction(findings []finding, distance func(finding) float64) float64 {
	const priorWeight, nearest = 0.02, 0.05
	sum, weights := 0.0, priorWeight
	for _, f := range findings {
		d := nearest + distance(f)
		sum += f.weight / (d * d) * f.logRatio
		weights += f.weight / (d * d)
	}
	return math.Exp(sum / weights)
}

func differs[T comparable](a, b T, by float64) float64 {
	if a == b {
		return 0
	}
	return by
}

func octaves(a, b int) float64 { return math.Abs(math.Log2(float64(max(a, 1)) / float64(max(b, 1)))) }

func (s shape) distanceTo(other shape) float64 {
	return octaves(s.MicroBatch, other.MicroBatch) + 0.3*octaves(s.stages, other.stages) +
		differs(s.Recompute, other.Recompute, 0.3) + differs(s.OverlapIO, other.OverlapIO, 0.3)
}

func (s shape) stateDistanceTo(other shape) float64 {
	return differs(s.State, other.State, 0.3) + differs(s.Sharded, other.Sharded, 0.2)
}

// rawEstimator takes nothing from the builds.
func (c *calibration) rawEstimator(s shape) *estimator {
	e := &estimator{chain: c.chain, shape: s}
	for _, b := range c.blocks {
		e.needs = append(e.needs, c.needAt(b, s.MicroBatch))
	}
	var ones [len(proportions)]float64
	for i := range ones {
		ones[i] = 1
	}
	e.timeFactors = slices.Repeat([][len(proportions)]float64{ones}, c.kinds)
	e.memoryFactors = slices.Clone(e.timeFactors)
	return e
}

func (c *calibration) estimator(s shape) *estimator {
	e := c.rawEstimator(s)
	apart := map[shape]float64{}
	for _, f := range c.run {
		apart[f.shape] = s.distanceTo(f.shape)
	}
	for kind := range c.kinds {
		for i := range proportions {
			distance := func(f finding) float64 {
				return apart[f.shape] + differs(kind, f.kind, 1.5) + 0.4*math.Abs(float64(i-f.proportion))
			}
			e.timeFactors[kind][i] = correction(c.time, distance)
			e.memoryFactors[kind][i] = correction(c.memory, func(f finding) float64 {
				return distance(f) + s.stateDistanceTo(f.shape)
			})
		}
	}
	return e
}

// runFactor corrects a whole run, for what the IPUs' own work leaves out: the links, the host and the update.
func (c *calibration) runFactor(s shape) float64 {
	return correction(c.run, func(f finding) float64 {
		return 0.5*s.distanceTo(f.shape) + 2*s.stateDistanceTo(f.shape) + octaves(s.stages, f.shape.stages) +
			differs(s.wraps, f.shape.wraps, 1) + differs(s.OverlapIO, f.shape.OverlapIO, 1)
	})
}

func (c *calibration) learn(g guess, m measurement) {
	raw, seats := c.rawEstimator(g.shape), seatsOf(g)
	loads := raw.loadsOf(g.Placement)
	if c.measured[g.shape] == nil {
		c.measured[g.shape] = fullestTiles{}
	}
	for ipu, at := range seats {
		l := &loads[ipu]
		built := c.measured[g.shape][l.holdingOn(ipu)]
		built[at.proportion] = m.bytes[ipu]
		c.measured[g.shape][l.holdingOn(ipu)] = built
		found := finding{shape: g.shape, kind: raw.memoryKind(l, at.proportion), proportion: at.proportion, weight: 1}
		certain, uncertain := raw.rawBytes(l, ipu, at.proportion)
		found.logRatio = math.Log(max((float64(m.bytes[ipu])-certain)/uncertain, 0.1))
		c.memory = append(c.memory, found)

		ratio := float64(max(m.cycles[ipu], 1)) / max(raw.computeCycles(l, at.proportion), 1)
		found.logRatio = math.Log(ratio)
		for kind, share := range raw.sharesOn(g.Placement, ipu) {
			if share > 0 {
				found.kind, found.weight = kind, share
				c.time = append(c.time, found)
			}
		}
		l.cycles[at.proportion] *= ratio
	}
	whole := raw.runCycles(raw.slowest(loads, seats))
	c.run = append(c.run, finding{shape: g.shape, weight: 1, logRatio: math.Log(max(m.runCycles, 1) / whole)})
}

// sharesOn is each kind's share of an IPU's cycles.
func (e *estimator) sharesOn(placement []int, ipu int) []float64 {
	shares, total := make([]float64, e.kinds), 1.0
	for i, on := range placement {
		if on == ipu {
			shares[e.blocks[i].kind] += e.needs[i].cycles
			total += e.needs[i].cycles
		}
	}
	for kind := range shares {
		shares[kind] /= total
	}
	return shares
}
