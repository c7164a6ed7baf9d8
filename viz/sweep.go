package viz

import (
	"slices"

	"github.com/dustin/go-humanize"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Trial is one setting of a sweep, and what the program came to under it.
type Trial struct {
	Setting string
	Failure string // why it could not run; if so, all that follows is empty

	Seconds                              float64
	Cycles, Fullest, Capacity, Exchanged int
	Close                                bool // the verdict is within the model's error
	Replicas                             int
	Rate                                 float64 // samples a second, or 0
}

// NewTrial takes a profile's headline figures, so that a sweep need not keep the profile.
func NewTrial(setting string, p *profile.Profile) Trial {
	return Trial{
		Setting: setting, Seconds: float64(p.Cycles.Total) / p.Target.ClockHz, Cycles: p.Cycles.Total,
		Fullest: spreadOf(p.Memory.Demand(p.Target.BytesPerTile)).most, Capacity: p.Target.BytesPerTile,
		Close: p.IsClose(), Exchanged: p.Exchange.Bytes, Replicas: p.Target.Replicas, Rate: p.Rate(),
	}
}

// speedUp is how many times as much work it does in a second as another trial. Each replica does its own.
func (t Trial) speedUp(over Trial) float64 {
	if t.Rate > 0 && over.Rate > 0 {
		return t.Rate / over.Rate
	}
	return over.Seconds / t.Seconds * float64(t.Replicas) / float64(over.Replicas)
}

// Sweep sets trials side by side in a table, and plots their time and memory.
func (s Screen) Sweep(flags string, trials []Trial) text.Page {
	out := s.page()
	table := text.Table{Columns: []text.Column{
		{Title: flags, Right: true, ShrinkTo: 8}, {Title: "fits"}, {Title: "fullest tile", Right: true},
		{Title: "exchanged", Right: true, Optional: 2}, {Title: "cycles", Right: true},
		{Title: "time", Right: true, Optional: 3}, {Title: "speed-up", Right: true, Optional: 1},
	}}
	counted := slices.ContainsFunc(trials, func(t Trial) bool { return t.Rate > 0 })
	if counted {
		table.Columns = append(table.Columns, text.Column{Title: "samples/s", Right: true})
	}
	var ran []Trial
	for _, t := range trials {
		if t.Failure != "" {
			table.Add(text.Strong.Line(t.Setting), text.Bad.Line("failed"))
			continue
		}
		ran = append(ran, t)
		fits := text.Good.Line("yes")
		switch over := t.Fullest > t.Capacity; {
		case over && t.Close:
			fits = text.Bad.Line("just over")
		case over:
			fits = text.Bad.Line("NO")
		case t.Close:
			fits = text.Warning.Line("narrowly")
		}
		var speedUp text.Line
		if t.Seconds > 0 {
			speedUp = text.Normal.Linef("%.2f×", t.speedUp(ran[0]))
		}
		cells := []text.Line{text.Strong.Line(t.Setting), fits, text.Normal.Line(units.Bytes(t.Fullest)),
			text.Normal.Line(units.Bytes(t.Exchanged)), text.Normal.Line(units.Exact(t.Cycles)),
			text.Normal.Line(humanize.SIWithDigits(t.Seconds, 2, "s")), speedUp}
		if counted {
			cells = append(cells, text.Normal.Line(units.Rate(t.Rate)))
		}
		table.Add(cells...)
	}
	out.Append(table.Layout(out.Width))
	if slices.ContainsFunc(ran, func(t Trial) bool { return t.Replicas != ran[0].Replicas }) {
		out.Say(text.Dim, "Memory and time are one replica's. The speed-up counts the work of all replicas.")
	}
	if len(ran) > 1 {
		out.Blank()
		out.sweepPlot(ran)
	}
	for _, t := range trials {
		if t.Failure != "" {
			out.Point(t.Setting + " failed: " + t.Failure)
		}
	}
	return out.Page()
}

// sweepPlot draws two bars for each trial. Time is compared, and not cycles, since targets differ in their clocks.
func (p *page) sweepPlot(trials []Trial) {
	labelWidth, slowest, fullest := 0, 0.0, 0
	for _, t := range trials {
		labelWidth = max(labelWidth, text.Normal.Line(t.Setting).Width())
		slowest = max(slowest, t.Seconds)
		fullest = max(fullest, t.Fullest)
	}
	width := max((p.Width-labelWidth-4)/2, 1)
	table := text.Table{Columns: []text.Column{{Right: true}, {Title: "time"}, {Title: "fullest tile"}}}
	for _, t := range trials {
		style := text.Accent
		if t.Fullest > t.Capacity {
			style = text.Bad
		}
		var time text.Line
		if slowest > 0 {
			time = Bar(computeStyle, int(million*t.Seconds/slowest), million, width)
		}
		table.Add(text.Dim.Line(t.Setting), time, Bar(style, t.Fullest, fullest, width))
	}
	p.Append(table.Layout(p.Width))
}
