package viz

import (
	"math"
	"strconv"

	"frepl/viz/text"
	"frepl/viz/units"
)

// heatGlyphs stand in for heatColors.
const heatGlyphs = "·░▒▓█"

// heat draws the last dimension across and the others down. A cell is the mean of its elements,
// so one NaN or infinity among them marks it.
func (p plot) heat() {
	columns := 1
	if dims := longDims(p.tensor.Shape); len(dims) > 0 {
		columns = min(dims[len(dims)-1], p.read)
	}
	rows := p.read / columns
	margin := len(strconv.Itoa(rows-1)) + 1
	room, height := max(p.Width-margin, 1), max(p.Room()-3, 4)
	perLine := 1 // rows of cells in a line of text
	if p.Color && rows > height {
		perLine = 2
	}
	across, down := min(columns, room), min(rows, height*perLine)
	pitch := min(room/across, 2/perLine)
	if rows <= 4 {
		pitch = min(room/across, 6)
	}
	means := p.cellMeans(rows, columns, down, across)

	p.Add(text.Join(text.Spaces(margin), ends("0", strconv.Itoa(columns-1), across*pitch)))
	for y := 0; y < down; y += perLine {
		cells := text.Dim.Linef("%*d ", margin-1, ceilDiv(y*rows, down))
		for x := range across {
			cells = append(cells, p.heatCell(means[y*across+x], means[min(y+perLine-1, down-1)*across+x], pitch)...)
		}
		p.Add(cells)
	}
	p.heatLegend(down < rows || across < columns)
}

func (p plot) cellMeans(rows, columns, down, across int) []float64 {
	sums, counts := make([]float64, down*across), make([]int, down*across)
	for row := range rows {
		first := row * down / rows * across
		for x := range across {
			begin, end := ceilDiv(x*columns, across), ceilDiv((x+1)*columns, across)
			for column := begin; column < end; column++ {
				value := p.tensor.At(row*columns + column)
				if math.IsInf(value, -1) {
					value = -value // opposite infinities must not add up to a NaN
				}
				sums[first+x] += value
			}
			counts[first+x] += end - begin
		}
	}
	for i, count := range counts {
		sums[i] /= float64(count)
	}
	return sums
}

func (p plot) heatCell(upper, lower float64, width int) text.Line {
	switch {
	case math.IsNaN(upper) || math.IsNaN(lower):
		return text.Alarm.Repeat("N", width)
	case !isFinite(upper) || !isFinite(lower):
		return text.Alarm.Repeat("I", width)
	case p.Color:
		return text.Style{Color: heatColors[p.bucket(upper, len(heatColors))],
			Background: heatColors[p.bucket(lower, len(heatColors))]}.Repeat("▀", width)
	}
	glyphs := []rune(heatGlyphs)
	return text.Normal.Repeat(string(glyphs[p.bucket(upper, len(glyphs))]), width)
}

func (p plot) heatLegend(averaged bool) {
	var keys []text.Line
	if p.finite > 0 {
		ramp := text.Normal.Line(heatGlyphs)
		if p.Color {
			ramp = nil
			for _, c := range heatColors {
				ramp = append(ramp, p.paint(fill{color: c}, 1)...)
			}
		}
		keys = append(keys, text.Join(text.Dim.Line(units.Number(p.least)+" "), ramp,
			text.Dim.Line(" "+units.Number(p.most))))
	}
	if p.nans > 0 {
		keys = append(keys, text.Join(text.Alarm.Line("N"), text.Dim.Line(" NaN")))
	}
	if p.infinite > 0 {
		keys = append(keys, text.Join(text.Alarm.Line("I"), text.Dim.Line(" infinite")))
	}
	if averaged {
		keys = append(keys, text.Dim.Line("a cell is the mean of its elements"))
	}
	p.Add(text.Flow(p.Width, text.Spaces(2), keys)...)
}
