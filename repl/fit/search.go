package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/target"
	"frepl/repl/notebook"
	"frepl/viz/units"
)

const (
	// The search is bounded by counts and not by a clock, so that it gives the same plans on every machine.
	fewestBuilds = 4 // that may be made, however large they are
	mostBuilds   = 20
	// workAllowed bounds the builds between those counts, in supersteps times the tiles of an IPU.
	workAllowed = 20_000 * 1472
	// hopelessBuilds is how many setups are built although their estimates say that they do not fit.
	hopelessBuilds = 3
	worthBuilding  = 1.01 // times the best rate so far
	daring         = 1.04 // times a tile's bytes that an estimate may have, once something fits
	caution        = 0.05 // is taken off that for each build in a row that has not fitted
)

// subject is a model or a script.
type subject interface {
	// shapes lists what to try on a number of IPUs.
	shapes(ipus int) []shape
	// write gives a plan its code.
	write(*Plan)
}

type search struct {
	Session
	calibration
	ctx     context.Context
	subject subject
	memos   ipu.Memos

	tried   map[string]bool
	builds  int
	work    int
	failure error // of the first build that failed
}

func newSearch(ctx context.Context, session Session) *search {
	return &search{
		Session: session, ctx: ctx, memos: ipu.Memos{}, tried: map[string]bool{},
		calibration: calibration{measured: map[shape]fullestTiles{}},
	}
}

// run searches a number of IPUs, starting from some plans that have been built.
func (s *search) run(ipus int, plans ...Plan) (*Result, error) {
	shapes := s.subject.shapes(ipus)
	plans = s.improve(shapes, plans, false)
	if len(plans) > 0 && plans[0].Fits {
		// What the alternatives teach may show a better setup.
		plans = s.improve(shapes, s.addAlternatives(shapes, plans), false)
	}
	r := &Result{Plans: plans, chip: s.chip, trains: s.trains}
	if len(plans) > 0 && !r.Fits() {
		r.Obstacle = &plans[0].obstacle
		r.Larger, r.mostTried = s.findLarger(ipus, shapes)
	}
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	if len(plans) == 0 {
		return nil, cmp.Or[error](s.failure, fault.New("there is no set-up to try"))
	}
	return r, nil
}

// improve builds the most promising setup again and again, and returns the plans in order.
func (s *search) improve(shapes []shape, plans []Plan, anyWillDo bool) []Plan {
	hopeless, misses := 0, 0
	for builds := 0; builds < mostBuilds && s.ctx.Err() == nil; builds++ {
		fits, limit := len(plans) > 0 && plans[0].Fits, 1.0
		if fits && (anyWillDo || s.builds >= fewestBuilds && s.work > workAllowed) {
			break
		} else if fits {
			limit = daring - caution*float64(misses)
		}
		next, found := s.mostPromising(shapes, limit)
		// Until one guess has been built, the estimates are too rough to rule anything out.
		if !found || fits && s.builds > 0 && (next.excess > 0 || next.rate < worthBuilding*s.rateOf(plans[0])) {
			break
		}
		if next.excess > 0 && s.builds > 0 {
			// One that is far over is built only to show what is in the way.
			farOver := next.excess > float64(s.chip.BytesPerTile)/2
			if hopeless++; hopeless > hopelessBuilds || farOver && (anyWillDo || len(plans) > 0) {
				break
			}
		}
		before := fitting(plans)
		plans = s.try(next, plans)
		if misses++; !fits || fitting(plans) > before {
			misses = 0
		}
	}
	return plans
}

func fitting(plans []Plan) (count int) {
	for _, p := range plans {
		if p.Fits {
			count++
		}
	}
	return count
}

// rateOf is a plan's rate in the units of a guess.
func (s *search) rateOf(p Plan) float64 {
	return p.SamplesPerSecond / s.chip.ClockHz * p.samples() / float64(max(p.Samples, 1))
}

// mostPromising is the best setup that has not been built. limit is the share of a tile that it may fill.
func (s *search) mostPromising(shapes []shape, limit float64) (best guess, found bool) {
	for _, shape := range shapes {
		e, factor := s.estimator(shape), s.runFactor(shape)
		if s.ctx.Err() != nil || found && best.excess == 0 && e.highestRate()/factor < best.rate {
			continue
		}
		split := splitter{estimator: e, limit: limit * float64(s.chip.BytesPerTile), measured: s.measured[shape]}
		next := split.best()
		next.rate /= factor
		if (!found || next.betterThan(best)) && !s.tried[fmt.Sprint(next.Setup)] {
			best, found = next, true
		}
	}
	return best, found
}

// addAlternatives builds the best setups of other kinds, so that the table shows the trade-offs: one that differs in
// recomputation, and two with other numbers of stages.
func (s *search) addAlternatives(shapes []shape, plans []Plan) []Plan {
	sameStages := func(p Plan, other shape) bool { return p.ipusUsed() == other.stages }
	sameRecompute := func(p Plan, other shape) bool { return p.Recompute == other.Recompute }
	for _, same := range []func(Plan, shape) bool{sameStages, sameRecompute, sameStages} {
		others := slices.DeleteFunc(slices.Clone(shapes), func(other shape) bool {
			return slices.ContainsFunc(plans, func(p Plan) bool { return same(p, other) })
		})
		if next, found := s.mostPromising(others, 1); found && next.excess == 0 && s.work <= workAllowed {
			plans = s.try(next, plans)
		}
	}
	return plans
}

// findLarger doubles the IPUs until something fits, or more of them would give nothing new to try.
func (s *search) findLarger(ipus int, tried []shape) (plan *Plan, mostTried int) {
	deepest := func(shapes []shape) int {
		return slices.MaxFunc(shapes, func(a, b shape) int { return a.stages - b.stages }).stages
	}
	for ipus*2 <= target.MaxIPUs && s.ctx.Err() == nil {
		shapes := s.subject.shapes(ipus * 2)
		if deepest(shapes) == deepest(tried) {
			break
		}
		ipus, tried = ipus*2, shapes
		if plans := s.improve(shapes, nil, true); len(plans) > 0 && plans[0].Fits {
			return &plans[0], ipus
		}
	}
	return nil, ipus
}

// try builds a guess, learns from it, and adds it to the plans.
func (s *search) try(g guess, plans []Plan) []Plan {
	s.tried[fmt.Sprint(g.Setup)] = true
	s.builds++
	task := fmt.Sprintf("build %d: %d × %s", s.builds, g.Replicas, units.Count(g.ipusUsed(), "IPU"))
	if g.MicroBatch > 0 {
		task += fmt.Sprintf(", batch %d", g.MicroBatch)
	}
	if len(plans) > 0 && plans[0].Fits {
		task += ", to beat " + rate(plans[0].SamplesPerSecond) + "/s"
	}
	s.Announce(task)
	plan := Plan{Setup: g.Setup, Stages: stagesOf(g.Placement, s.blocks)}
	s.subject.write(&plan)
	engine, err := s.Build(s.ctx, plan.Cells, s.memos)
	if err != nil {
		s.failure = cmp.Or(s.failure, err)
		return plans
	}
	s.work += engine.StepCount() * s.chip.TilesPerIPU
	m := plan.measure(engine)
	s.learn(g, m)
	plans = append(plans, plan)
	slices.SortStableFunc(plans, comparePlans)
	return plans
}

func comparePlans(a, b Plan) int {
	switch {
	case a.Fits && b.Fits:
		return cmp.Compare(b.SamplesPerSecond, a.SamplesPerSecond)
	case a.Fits:
		return -1
	case b.Fits:
		return 1
	}
	return cmp.Compare(a.FullestTile, b.FullestTile)
}

// scriptCell is a cell of code that the search wrote.
func scriptCell(code string) notebook.Cell {
	return notebook.Cell{Text: code, File: "the plan", Line: 1, Script: true}
}
