package explorer

import (
	"fmt"
	"math"
	"slices"

	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// sliderMargin is the columns before the track, which hold the scale and the button.
const sliderMargin = 9

// slider is a chart over the moments, a track with the chosen one marked, and a line on that.
type slider struct {
	*selection
	columns int // as last drawn
}

// span is the moments that a column stands for. Where there are fewer moments than columns, they share one.
func (s *slider) span(column int) (first, end int) {
	first = column * len(s.moments) / s.columns
	return first, max((column+1)*len(s.moments)/s.columns, first+1)
}

func (s *slider) click(x int) {
	if column := x - sliderMargin; column < s.columns && len(s.moments) > 0 {
		first, end := s.span(column)
		s.goTo(first + largest(s.series().values[first:end])) // the moment that the column shows
	}
}

// series is a figure for each moment.
type series struct {
	name   string
	values []int
	limit  int // above which a value is an overflow
	format func(int) string
}

// series is what the chart shows: time where the chip is shaded by work, and otherwise the tile's memory.
func (s *slider) series() series {
	if s.isSaved() || s.shading == byCycles || s.shading == byWaiting || s.shading == byTraffic {
		return series{"cycles of all runs", s.cyclesByMoment(), math.MaxInt, units.Brief}
	}
	return series{fmt.Sprintf("memory of tile %d", s.tile), s.levels(), s.target.BytesPerTile, units.Bytes}
}

func (s *slider) draw(screen viz.Screen, playing bool) text.Page {
	out := builder(screen)
	if len(s.moments) == 0 {
		out.Say(text.Dim, "The program has no supersteps yet.")
		return out.Page()
	}
	s.columns = screen.Width - sliderMargin
	shown := s.series()
	scale := text.Dim.Line(shown.format(slices.Max(shown.values)) + " ")
	for _, row := range s.chart(shown.values, screen.Height-2, shown.limit) {
		out.Add(text.Join(scale.PadLeft(sliderMargin), row))
		scale = nil
	}
	button := text.Strong.Line(" ▶ play")
	if playing {
		button = text.Strong.Line(" ■ pause")
	}
	out.Add(text.Join(button.PadRight(sliderMargin), s.track()))
	out.Add(text.Dotted(screen.Width,
		append(s.phrases(), text.Dim.Line("above: "+shown.name)))[0].CutPath(screen.Width))
	return out.Page()
}

// chart draws the largest value of each column, to an eighth of a row. One above the limit is red.
func (s *slider) chart(values []int, height, limit int) []text.Line {
	top := max(slices.Max(values), 1)
	rows := make([]text.Line, height)
	for column := range s.columns {
		first, end := s.span(column)
		value := slices.Max(values[first:end])
		style := text.Accent
		if value > limit {
			style = text.Style{Color: text.Red}
		}
		eighths := int(math.Ceil(float64(value) / float64(top) * float64(8*height)))
		for row := range rows {
			glyph := " "
			if filled := min(eighths-8*(height-1-row), 8); filled > 0 {
				glyph = string('▁' + rune(filled-1))
			}
			rows[row] = append(rows[row], style.Glyph(glyph))
		}
	}
	return rows
}

// track marks the chosen moment, the uses of the chosen tensor, and where each program starts.
func (s *slider) track() (line text.Line) {
	marked := false
	for column := range s.columns {
		first, end := s.span(column)
		here := s.moments[first:end]
		isNew := column == 0 || first != (column-1)*len(s.moments)/s.columns
		switch {
		case first <= s.now && s.now < end && !marked:
			line = append(line, cursorStyle.Glyph("▲"))
			marked = true
		case isNew && s.tensor != nil && slices.ContainsFunc(here, func(m moment) bool { return s.uses(m.step()) }):
			line = append(line, tensorMark.Glyph("•"))
		case isNew && slices.ContainsFunc(here, func(m moment) bool { return m.position == 0 }):
			line = append(line, text.Dim.Glyph("├"))
		default:
			line = append(line, text.Dim.Glyph("─"))
		}
	}
	return line
}

func (s *slider) phrases() []text.Line {
	step := s.step()
	if step == nil {
		return []text.Line{
			text.Strong.Line("The whole run"), text.Normal.Line(units.Count(len(s.moments), "superstep")),
			text.Normal.Line(units.Count(s.data.Profile.Cycles.Total, "cycle")),
		}
	}
	runs := text.Dim.Line("not run")
	if count := s.data.Schedule.Steps[step.Index].Runs; count > 0 {
		runs = text.Dim.Line(units.Count(count, "run"))
	}
	number := text.Strong.Linef("%s/%s ", units.Exact(s.now+1), units.Exact(len(s.moments)))
	return []text.Line{
		text.Join(number, text.Normal.Line(step.Path())), viz.SourceText(step.Source),
		text.Normal.Line(units.Count(step.Cycles, "cycle")), runs,
		text.Dim.Line("in " + s.moments[s.now].timeline.Program),
	}
}
