package explorer

import (
	"math"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
)

// memo keeps the last answer to a question, since a frame asks the same several times, and most keys change little.
type memo[Key comparable, Value any] struct {
	key   Key
	value Value
	known bool
}

func (m *memo[Key, Value]) get(key Key, work func() Value) Value {
	if !m.known || m.key != key {
		m.key, m.value, m.known = key, work(), true
	}
	return m.value
}

type tileAndMoment struct{ tile, moment int }

type tileAndProgram struct {
	tile     int
	timeline *profile.Timeline // nil for the whole run
}

type memos struct {
	memory    memo[int, profile.Memory]
	work      memo[int, viz.TileWork]
	totalWork memo[bool, viz.TileWork]
	cycles    memo[bool, []int]
	levels    memo[int, []int]
	holdings  memo[tileAndMoment, holdings]
	addresses memo[tileAndProgram, profile.TileMap]
	messages  memo[int, []message]
	peers     memo[tileAndMoment, peers]
	totalCost memo[bool, []text.Line]
	whyMoves  memo[int, []text.Line]
}

// memory is every tile's bytes at the chosen moment. Its Peak is their sum, and for the whole run, each tile's peak.
func (s *selection) memory() profile.Memory {
	m := s.data.Profile.Memory
	if s.now == wholeRun || s.isSaved() {
		return m
	}
	return s.memo.memory.get(s.now, func() profile.Memory {
		now := s.moments[s.now]
		m.Categories.Temporaries = now.timeline.Temporaries(now.position)
		m.Peak = sum(m.AlwaysLive, m.Categories.Temporaries)
		return m
	})
}

func sum(a, b []int) []int {
	total := slices.Clone(a)
	for i := range total {
		total[i] += b[i]
	}
	return total
}

// work is what the tiles do in one run of the chosen superstep, or in the whole run.
func (s *selection) work() viz.TileWork {
	if s.now == wholeRun {
		return s.memo.totalWork.get(true,
			func() viz.TileWork { return viz.WorkByTile(s.data.Schedule.Steps, s.target.Tiles) })
	}
	return s.memo.work.get(s.now,
		func() viz.TileWork { return viz.WorkByTile([]profile.Superstep{*s.step()}, s.target.Tiles) })
}

// levels is the chosen tile's bytes at each moment. A saved profile has none.
func (s *selection) levels() []int {
	if s.isSaved() {
		return nil
	}
	return s.memo.levels.get(s.tile, func() (levels []int) {
		for _, timeline := range s.data.Timelines {
			for _, temporaries := range timeline.Levels(s.tile) {
				levels = append(levels, s.data.Profile.Memory.AlwaysLive[s.tile]+temporaries)
			}
		}
		return levels
	})
}

// cyclesByMoment is each moment's time over all runs. A superstep that comes at several places shares its time among
// them, by the turns of the loops round each.
func (s *selection) cyclesByMoment() []int {
	return s.memo.cycles.get(true, func() []int {
		cycles := make([]int, len(s.moments))
		for step, places := range s.places {
			left, turnsLeft := viz.CyclesOf(s.data.Schedule.Steps[step:step+1]), 0.0
			for _, place := range places {
				turnsLeft += s.moments[place].turns()
			}
			for _, place := range places {
				turns := s.moments[place].turns()
				cycles[place] = int(math.Round(float64(left) * turns / max(turnsLeft, turns)))
				left, turnsLeft = left-cycles[place], turnsLeft-turns
			}
		}
		return cycles
	})
}

// addresses is the chosen tile's, in the program of the chosen moment.
func (s *selection) addresses() profile.TileMap {
	key, find := tileAndProgram{tile: s.tile}, s.data.Addresses
	if s.now != wholeRun {
		key.timeline = s.moments[s.now].timeline
		find = key.timeline.Addresses
	}
	return s.memo.addresses.get(key, func() profile.TileMap { return find(s.tile) })
}

// holdings is what the chosen tile holds at the chosen moment, or at its peak, which also has causes.
type holdings struct {
	shares []viz.Share
	causes []viz.Cause
}

func (s *selection) holdings() holdings {
	return s.memo.holdings.get(tileAndMoment{s.tile, s.now}, func() holdings {
		switch {
		case s.isSaved() && s.tile == largest(s.data.Profile.Memory.Peak):
			return holdings{causes: viz.SavedCauses(s.data.Profile)}
		case s.isSaved():
			return holdings{}
		case s.now == wholeRun:
			live := s.data.Liveness(s.tile)
			causes := viz.Causes(s.data.Profile, live)
			if m := s.data.Profile.Memory; m.Needed()[s.tile] > s.target.BytesPerTile {
				causes = viz.WithObstacle(causes, s.addresses(), m.Peak[s.tile])
			}
			return holdings{viz.SharesOf(live.Held), causes}
		}
		now := s.moments[s.now]
		return holdings{shares: viz.SharesOf(now.timeline.Held(s.tile, now.position))}
	})
}
