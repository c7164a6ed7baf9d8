package viz

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// These are the parts of the views that have a row for each IPU of a replica.

// overlaps reports whether steps may have run at the same time.
func overlaps(schedule profile.Schedule) bool {
	return len(schedule.Lanes) > 1 || len(schedule.Lanes) == 1 && schedule.Lanes[0].Background > 0
}

// ipuName is "IPU 1", or in a pipeline "IPU 1 (stage 1)".
func ipuName(index int, chip profile.IPU) string {
	if len(chip.Stages) == 0 {
		return fmt.Sprintf("IPU %d", index)
	}
	return fmt.Sprintf("IPU %d (%s)", index, strings.Join(chip.Stages, ", "))
}

// slowestIPU names the IPU that sets the pace, and the one with the most time to spare. It is empty if all are alike.
// path is the critical path.
func slowestIPU(ipus []profile.IPU, path profile.Cycles) string {
	most, least := 0, 0
	for i, chip := range ipus {
		if chip.Busy > ipus[most].Busy {
			most = i
		}
		if chip.Busy < ipus[least].Busy {
			least = i
		}
	}
	if most == least {
		return ""
	}
	elapsed := ipus[most].Busy + ipus[most].Idle
	sentence := fmt.Sprintf("%s is the slowest: it is busy for %s of the time, and %s for %s.",
		ipuName(most, ipus[most]), units.Percent(ipus[most].Busy, elapsed),
		ipuName(least, ipus[least]), units.Percent(ipus[least].Busy, elapsed))
	if 50*(ipus[most].Busy-ipus[least].Busy) < elapsed {
		sentence = fmt.Sprintf("%s is the slowest, but only just: all are busy for about %s of the time.",
			ipuName(most, ipus[most]), units.Percent(ipus[most].Busy, elapsed))
	}
	waitsLong := 4*ipus[most].Idle > elapsed
	borrower := slices.IndexFunc(ipus, func(chip profile.IPU) bool { return chip.Borrows != "" })
	switch {
	case !isPipelined(ipus):
	case waitsLong && borrower >= 0:
		sentence += fmt.Sprintf(" The IPUs wait for each other, as IPU %d fetches %s from another for every micro batch. "+
			"Make it inside the stage, or put all the stages that use it on one IPU.", borrower, ipus[borrower].Borrows)
	case 3*path.Host > elapsed:
		sentence += fmt.Sprintf(" Transfers with the host take %s of the time: overlapIo hides those of streams, "+
			"and more micro batches shrink the share of remote state.", units.Percent(path.Host, elapsed))
	case waitsLong && ipus[most].Idle > ipus[most].Busy-ipus[least].Busy:
		sentence += " Even it waits for much of the time: more micro batches would shrink the fill and the drain."
	case 4*ipus[least].Busy < 3*ipus[most].Busy:
		sentence += " Move layers off it."
	}
	return sentence
}

func isPipelined(ipus []profile.IPU) bool {
	return slices.ContainsFunc(ipus, func(chip profile.IPU) bool { return len(chip.Stages) > 0 })
}

// ipuCycles draws what each IPU does as time passes. steps are all those that have run.
func (p *page) ipuCycles(target profile.Target, schedule profile.Schedule, steps []profile.Superstep) {
	elapsed := schedule.Elapsed
	phrases := costPhrases(cost{
		sync: elapsed.Sync, exchange: elapsed.Exchange, compute: elapsed.Compute, link: elapsed.Link, host: elapsed.Host,
	})
	phrases[1] = text.Join(text.Dim.Line("critical path: "), phrases[1])
	duration := text.Dim.Line(units.Duration(elapsed.Total, target.ClockHz))
	p.Facts(slices.Concat(phrases[:1], []text.Line{duration}, ratePhrase(schedule), phrases[1:],
		selection(schedule, nil, elapsed.Total))...)

	const shareWidth = 6
	margin := len(fmt.Sprint("IPU ", len(schedule.Lanes)-1)) + 1
	width := max(p.Width-margin-shareWidth, 1)
	var mean activityCycles
	var ipus []profile.IPU
	background := 0
	for i, recorded := range schedule.Lanes {
		cells, spent := laneOf(recorded, elapsed.Total, width).draw(p)
		share := text.Dim.Line(units.Percent(recorded.Busy, elapsed.Total)).PadLeft(shareWidth)
		p.Add(text.Join(text.Dim.Linef("IPU %d", i).PadRight(margin), cells, share))
		for a, columns := range spent {
			mean[a] += columns / float64(width*len(schedule.Lanes)) * float64(elapsed.Total)
		}
		ipus = append(ipus, recorded.IPU)
		background += recorded.Background
	}
	end := text.Dim.Line(units.Duration(elapsed.Total, target.ClockHz) + "╵")
	p.Add(text.Join(text.Spaces(margin), text.Dim.Line("╵0").PadRight(width-end.Width()), end,
		text.Dim.Line("busy").PadLeft(shareWidth)))
	p.Add(p.activityKeys("the mean IPU:", mean, elapsed.Total)...)
	if sentence := slowestIPU(ipus, elapsed); sentence != "" {
		p.Point(sentence)
	}
	if background > 0 {
		p.Say(text.Dim, units.Count(background, "cycle")+" of transfers ran in the background, and are not drawn.")
	}
	p.Append(p.waitsTable(steps, p.inView(target), elapsed.Total))
	p.Facts(text.Dim.Line("cells show proportions"), text.Dim.Line(":cycles WORD or tiles=A-B shows the tiles"))
}

// laneOf spreads an IPU's work over so many columns. Whatever is left of them is waiting.
func laneOf(recorded profile.Lane, elapsed, width int) lane {
	l := lane{columns: make([]activityCycles, width)}
	scale := float64(width) / float64(elapsed)
	var before profile.Sample
	for _, sample := range recorded.Samples {
		from, to := scale*float64(before.Time), scale*float64(sample.Time)
		busy := sample.Busy.Plus(before.Busy.Times(-1))
		byActivity := [...]int{
			computing: busy.Compute, exchanging: busy.Exchange + busy.Sync, onLinks: busy.Link, withHost: busy.Host,
		}
		for a, cycles := range byActivity {
			if cycles > 0 {
				l.spendShare(activity(a), from, to, float64(cycles)/float64(sample.Time-before.Time))
			}
		}
		before = sample
	}
	for i := range l.columns {
		left := 1.0
		for _, spent := range l.columns[i] {
			left -= spent
		}
		// Rounding must not make a full column look as if it had a bubble.
		if left > 1e-9 {
			l.columns[i][waiting] = left
		}
	}
	return l
}

// ipuMemory has a row for each IPU: its fullest tile against the capacity. If that takes more than room,
// it lists just the peaks, several to a row. If even they do not fit, it is empty.
func (p *page) ipuMemory(prof *profile.Profile, room int) text.Page {
	var peaks []text.Line
	t := text.Table{Columns: []text.Column{
		{}, {Title: "fullest", Right: true, Optional: 2}, {Title: "its peak", Right: true}, {Right: true}, {},
		{Title: "mean tile", Right: true, Optional: 1}, {Optional: 3},
	}}
	capacity, categories := prof.Target.BytesPerTile, categoriesOf(prof.Memory)
	scale := max(capacity, slices.Max(prof.Memory.Peak))
	for i, tiles := range p.inView(prof.Target).byIPU(prof.Target) {
		spread := spreadOf(prof.Memory.Peak[tiles.Begin:tiles.End])
		style := text.Normal
		if spread.most > capacity {
			style = text.Bad
		}
		var stages text.Line
		if i < len(prof.IPUs) {
			stages = text.Dim.Line(strings.Join(prof.IPUs[i].Stages, ", "))
		}
		fullest := tiles.Begin + spread.fullest
		t.Add(text.Normal.Linef("IPU %d", i), text.Dim.Linef("tile %d", fullest), style.Line(units.Bytes(spread.most)),
			style.Line(units.Percent(spread.most, capacity)), p.shortGauge(partsOn(categories, fullest), scale),
			text.Normal.Line(units.Bytes(spread.total/tiles.Len())), stages)
		peaks = append(peaks, text.Join(text.Dim.Linef("IPU %-2d", i), style.Line(units.Bytes(spread.most)).PadLeft(9)))
	}
	if rows := t.Layout(p.Width); len(rows) <= room {
		return rows
	}
	var brief text.Page
	for _, line := range text.Flow(p.Width, text.Spaces(3), peaks) {
		brief = append(brief, text.Row{Line: line})
	}
	if len(brief) > room {
		return nil
	}
	return brief
}

// shortGauge is a bar of parts, for a cell of a table. Its full length stands for whole.
func (p *page) shortGauge(parts []part, whole int) (bar text.Line) {
	width, sum := p.Width/4, 0
	for _, part := range parts {
		sum += part.amount
		for bar.Width() < (sum*width+whole/2)/whole {
			bar = append(bar, p.swatch(part.fill)...)
		}
	}
	return text.Join(bar, text.Dim.Line(strings.Repeat("·", width-bar.Width())))
}

// Overlap says, if steps ran at the same time, that their sum is not the time that passed.
func (s Screen) Overlap(figures profile.Summary, target profile.Target) text.Page {
	out := s.page()
	if figures.StepCycles > figures.Cycles {
		out.Say(text.Dim, fmt.Sprintf("Steps overlap, so all %s cycles pass in %s, or %s: see :cycles.",
			units.Brief(figures.StepCycles), units.Brief(figures.Cycles), units.Duration(figures.Cycles, target.ClockHz)))
	}
	return out.Page()
}

// IPULanes has a line for each IPU, with its lane, its busy share and its fullest tile, and then a key to the lanes.
// Without recorded lanes, as from a saved profile, a bar stands for the busy share.
func (s Screen) IPULanes(p *profile.Profile, recorded []profile.Lane) (rows []text.Line, below text.Page) {
	const shareWidth, peakWidth = 6, 10
	out, elapsed := s.page(), p.Cycles.Total
	margin := len(fmt.Sprint("IPU ", len(p.IPUs)-1)) + 1
	width := max(s.Width-margin-shareWidth-peakWidth, 1)
	var mean activityCycles
	for i, chip := range p.IPUs {
		cells := Bar(computeStyle, chip.Busy, elapsed, width).PadRight(width)
		if i < len(recorded) && elapsed > 0 {
			var spent activityCycles
			cells, spent = laneOf(recorded[i], elapsed, width).draw(out)
			for a, columns := range spent {
				mean[a] += columns / float64(width*len(recorded)) * float64(elapsed)
			}
		}
		peak, style := slices.Max(p.Memory.Peak[i*p.Target.TilesPerIPU:(i+1)*p.Target.TilesPerIPU]), text.Normal
		if peak > p.Target.BytesPerTile {
			style = text.Bad
		}
		rows = append(rows, text.Join(text.Dim.Linef("IPU %d", i).PadRight(margin), cells,
			text.Dim.Line(units.Percent(chip.Busy, elapsed)).PadLeft(shareWidth),
			style.Line(units.Bytes(peak)).PadLeft(peakWidth)))
	}
	end := text.Dim.Line(units.Duration(elapsed, p.Target.ClockHz) + "╵")
	out.Add(text.Join(end.PadLeft(margin+width), text.Dim.Line("busy").PadLeft(shareWidth),
		text.Dim.Line("fullest").PadLeft(peakWidth)))
	if len(recorded) > 0 && elapsed > 0 {
		out.Add(out.activityKeys("the mean IPU:", mean, elapsed)...)
	}
	if sentence := slowestIPU(p.IPUs, p.Cycles); sentence != "" {
		out.Point(sentence)
	}
	return rows, out.Page()
}

// LaneShares cuts each IPU's time into so many columns, and gives the share of each that went on each kind of work.
// Syncs count as exchange, and the rest of a column is waiting.
func LaneShares(recorded []profile.Lane, elapsed, columns int) (lanes [][]map[profile.Kind]float64) {
	if len(recorded) < 2 || elapsed == 0 {
		return nil
	}
	for _, one := range recorded {
		var drawn []map[profile.Kind]float64
		for _, column := range laneOf(one, elapsed, columns).columns {
			shares := map[profile.Kind]float64{}
			for _, kind := range []profile.Kind{profile.KindCompute, profile.KindExchange, profile.KindLink, profile.KindHost} {
				if share := math.Round(100*column[activityOf[kind]]) / 100; share > 0 {
					shares[kind] = share
				}
			}
			drawn = append(drawn, shares)
		}
		lanes = append(lanes, drawn)
	}
	return lanes
}
