package viz

import (
	"fmt"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// activity is what a tile does with a cycle.
type activity int

const (
	computing activity = iota
	exchanging
	onLinks
	withHost
	waiting
)

// activityCycles is time by activity.
type activityCycles [waiting + 1]float64

var activities = [waiting + 1]struct {
	name, glyph string
	style       text.Style
}{{"compute", "█", computeStyle}, {"exchange", "▒", exchangeStyle}, {"link", "=", linkStyle}, {"host", "#", hostStyle},
	{"waiting", "·", syncStyle}}

var activityOf = map[profile.Kind]activity{
	profile.KindCompute: computing, profile.KindExchange: exchanging, profile.KindLink: onLinks,
	profile.KindHost: withHost, profile.KindSync: waiting,
}

func (p *page) activityMark(a activity) text.Line {
	if p.Color && a != waiting {
		return activities[a].style.Line("▆")
	}
	return activities[a].style.Line(activities[a].glyph)
}

// busyness is the cycles that each tile works in a phase. It stores only the tiles that the phase does, which may be
// one IPU's of many.
type busyness struct {
	profile.PerTile
	latency    int // the messages' time on their way, which counts for all who take part
	everywhere int // in a phase that takes all tiles alike
	involved   []profile.TileSpan
}

func busyIn(phase profile.Phase) busyness {
	if len(phase.Busy.Values) == 0 && phase.Kind != profile.KindCompute {
		return busyness{everywhere: phase.Cycles, involved: phase.Involved}
	}
	return busyness{PerTile: phase.Busy, latency: phase.Cycles - spreadOf(phase.Busy.Values).most}
}

// among counts the range's tiles that are in some spans. Nil spans have every tile.
func (r TileRange) among(spans []profile.TileSpan) int {
	if spans == nil {
		return r.Len()
	}
	return sumOf(spans, func(s profile.TileSpan) int { return max(0, min(s.End, r.End)-max(s.Begin, r.Begin)) })
}

func (b busyness) total(over TileRange) int {
	total := b.everywhere * over.among(b.involved)
	for i := max(0, over.Begin-b.First); i < min(len(b.Values), over.End-b.First); i++ {
		if b.Values[i] > 0 {
			total += b.Values[i] + b.latency
		}
	}
	return total
}

func (b busyness) mean(over TileRange) float64 {
	return float64(b.total(over)) / float64(over.End-over.Begin)
}

func (b busyness) slowest() int { return b.First + spreadOf(b.Values).fullest }

// timed is a superstep at one place in a timeline, where it stands for so many runs.
type timed struct {
	profile.Superstep
	runs float64
}

// lane is one band's row of a timeline.
type lane struct {
	TileRange
	columns []activityCycles
}

// spend spreads an activity over the columns that it falls in. Times are in columns.
func (l lane) spend(a activity, from, to float64) { l.spendShare(a, from, to, 1) }

// spendShare is spend, for an activity that takes only a share of that time.
func (l lane) spendShare(a activity, from, to, share float64) {
	for column := int(from); column < len(l.columns) && float64(column) < to; column++ {
		l.columns[column][a] += share * (min(to, float64(column+1)) - max(from, float64(column)))
	}
}

// draw gives each cell to the activity that is owed the most so far. So a lane keeps its proportions
// however many phases a cell covers, and a short phase that comes often is not lost.
func (l lane) draw(p *page) (cells text.Line, total activityCycles) {
	var owed activityCycles
	for _, column := range l.columns {
		chosen := activity(slices.Index(column[:], slices.Max(column[:])))
		for a, spent := range column {
			owed[a], total[a] = owed[a]+spent, total[a]+spent
		}
		for a, spent := range column {
			if spent > 0 && owed[a] > owed[chosen] {
				chosen = activity(a)
			}
		}
		owed[chosen]--
		cells = append(cells, p.activityMark(chosen)...)
	}
	return cells, total
}

// timeline draws what the tiles do in some supersteps, in at most so many lanes. Where a lane is
// several tiles, the first is the busiest tile alone, which a mean would hide.
func (p *page) timeline(steps []timed, target profile.Target, busiest, rows int) (names text.Line) {
	tiles := p.inView(target)
	bands := tiles.bands(target, rows)
	if len(bands) < tiles.Len() {
		bands = append([]TileRange{{busiest, busiest + 1}}, tiles.bands(target, rows-1)...)
	}
	const shareWidth = 6
	margin := max(len(bands[len(bands)-1].String()), len("tile ")+len(fmt.Sprint(busiest))) + 1
	width, cycles := max(p.Width-margin-shareWidth, 1), 0.0
	for _, s := range steps {
		cycles += s.runs * float64(s.Cycles)
	}
	lanes := make([]lane, len(bands))
	for i, b := range bands {
		lanes[i] = lane{b, make([]activityCycles, width)}
	}
	var stretches ruler
	means, now := map[*profile.Phase][]float64{}, 0.0
	for _, s := range steps {
		scale := s.runs * float64(width) / cycles
		stretches.add(s.Place, s.Runs, int(now), int(now+scale*float64(s.Cycles))+1)
		for i := range s.Phases {
			phase := &s.Phases[i]
			if means[phase] == nil {
				busy := busyIn(*phase)
				for _, b := range bands {
					means[phase] = append(means[phase], busy.mean(b))
				}
			}
			end := now + scale*float64(phase.Cycles)
			for j, mean := range means[phase] {
				lanes[j].spend(activityOf[phase.Kind], now, now+scale*mean)
				lanes[j].spend(waiting, now+scale*mean, end)
			}
			now = end
		}
	}
	for i, l := range lanes {
		label := text.Dim.Line(l.String())
		if i == 0 {
			label = text.Dim.Line("tile " + l.String())
		}
		cells, total := l.draw(p)
		p.Add(text.Join(label.PadLeft(margin-1), text.Spaces(1), cells,
			text.Dim.Line(units.Percent(fraction(float64(width)-total[waiting], width, 1),
				million)).PadLeft(shareWidth)))
	}
	return text.Join(text.Spaces(margin), stretches.line(width).PadRight(width),
		text.Dim.Line("busy").PadLeft(shareWidth))
}

// effort is where the tiles' cycles go in some supersteps.
type effort struct {
	mean    activityCycles // of the mean tile
	busiest int
}

func effortOf(steps []profile.Superstep, tiles TileRange) effort {
	var e effort
	perTile := make([]int, tiles.End)
	for _, s := range runsByWork(steps) {
		for _, phase := range s.Phases {
			// What all tiles do alike cannot change which is the busiest.
			busy := busyIn(phase)
			for i, cycles := range busy.Values {
				if cycles > 0 && busy.First+i < tiles.End {
					perTile[busy.First+i] += s.Runs * (cycles + busy.latency)
				}
			}
			mean := busy.mean(tiles)
			e.mean[activityOf[phase.Kind]] += float64(s.Runs) * mean
			e.mean[waiting] += float64(s.Runs) * (float64(phase.Cycles) - mean)
		}
	}
	e.busiest = fullestOf(perTile, tiles.Begin, tiles.End)
	return e
}

// activityKeys is the legend of a timeline, with each activity's share.
func (p *page) activityKeys(title string, mean activityCycles, cycles int) []text.Line {
	keys := []text.Line{text.Dim.Line(title)}
	for a, spent := range mean {
		if spent > 0 {
			keys = append(keys, text.Join(p.activityMark(activity(a)), text.Dim.Line(" "+activities[a].name+" "),
				text.Normal.Line(units.Percent(fraction(spent, cycles, 1), million))))
		}
	}
	return text.Flow(p.Width, text.Spaces(2), keys)
}
