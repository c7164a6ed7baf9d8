package viz

import (
	"math"
	"strconv"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// plot is a tensor with values, on its way to a page.
type plot struct {
	*page
	statistics
	tensor profile.Tensor
}

// Plot draws a tensor as a "line", a "histogram" or a "heat" map. Any other kind chooses: a line
// for a vector, a heat map for a matrix, and else a histogram. NaNs and infinities are always marked.
func (s Screen) Plot(label string, t profile.Tensor, kind string) text.Page {
	out := s.page()
	name := text.Join(text.Strong.Line(label).Cut(out.Width/2), text.Spaces(2), text.Normal.Line(typeText(t)))
	if t.Unavailable != "" || t.At == nil || elements(t.Shape) == 0 {
		out.Facts(name, text.Dim.Line("no values to plot"))
		if t.Unavailable != "" {
			out.Say(text.Warning, t.Unavailable)
		}
		return out.Page()
	}
	p := plot{out, statisticsOf(t), t}
	facts := append([]text.Line{name}, p.phrases(t.DType)...)
	if note := replicasDiffer(t); note != nil {
		facts = append(facts, note)
	}
	out.Facts(facts...)
	rank := len(longDims(t.Shape))
	switch {
	case kind == "line":
		p.line()
	case kind == "histogram":
		p.histogram()
	case kind == "heat" || rank == 2:
		p.heat()
	case rank < 2:
		p.line()
	default:
		p.histogram()
	}
	return out.Page()
}

// longDims is a shape without its dimensions of one element.
func longDims(shape []int) []int {
	var dims []int
	for _, extent := range shape {
		if extent > 1 {
			dims = append(dims, extent)
		}
	}
	return dims
}

func (p plot) chartRows() int { return min(max(p.Room()-4, 4), 12) }

// ends labels both ends of an axis.
func ends(first, last string, width int) text.Line {
	return text.Dim.Line(first).Place(width-len(last), text.Dim.Line(last), width)
}

// line joins the values in order, in Braille dots. A column of dots spans all the values that fall
// in it, so no spike is lost, and the line breaks at a value that is not finite.
func (p plot) line() {
	rows := p.chartRows()
	labels := map[int]text.Line{}
	if p.finite > 0 && p.least < p.most {
		labels[0], labels[rows-1] = text.Dim.Line(units.Number(p.most)), text.Dim.Line(units.Number(p.least))
	} else if p.finite > 0 {
		labels[(rows-1)/2] = text.Dim.Line(units.Number(p.most))
	}
	margin := max(len(units.Number(p.most)), len(units.Number(p.least)), len("NaN")) + 2
	width := max(p.Width-margin, 2)
	dots := newDots(width, rows)
	nans, infinities := make([]bool, width), make([]bool, width)
	lastX, lastY := -1, 0
	for i := range p.read {
		x, value := i*(2*width-1)/max(p.read-1, 1), p.tensor.At(i)
		if !isFinite(value) {
			lastX = -1
			if math.IsNaN(value) {
				nans[x/2] = true
			} else {
				infinities[x/2] = true
			}
			continue
		}
		y := 4*rows - 1 - p.bucket(value, 4*rows)
		if lastX < 0 {
			lastX, lastY = x, y
			if i == p.read-1 || !isFinite(p.tensor.At(i+1)) { // one dot alone is easily missed
				dots.stroke(x^1, y^1, x^1, y^1)
				dots.stroke(x^1, y, x^1, y)
				dots.stroke(x, y^1, x, y^1)
			}
		}
		dots.stroke(lastX, lastY, x, y)
		lastX, lastY = x, y
	}
	p.Add(axis(dots.lines(text.Accent), labels, margin, width)...)
	p.Add(text.Join(text.Spaces(margin), ends("0", strconv.Itoa(p.read-1), width)))
	p.markRow("NaN", nans, margin)
	p.markRow("Inf", infinities, margin)
}

// markRow points at the columns that hold values that cannot be drawn.
func (p plot) markRow(name string, columns []bool, margin int) {
	var marks text.Line
	for column, marked := range columns {
		if marked {
			marks = text.Join(marks.PadRight(column), text.Bad.Line("▲"))
		}
	}
	if len(marks) > 0 {
		p.Add(text.Join(text.Bad.Line(name+"  ").PadLeft(margin), marks))
	}
}

// histogram counts the values in equal bins. NaNs and infinities get columns of their own.
func (p plot) histogram() {
	const apart = 5 // the width of such a column, with the space before it
	margin := len(units.Exact(p.read)) + 2
	room := max(p.Width-margin-apart*(min(p.nans, 1)+min(p.infinite, 1)), 1)
	bins := min(room, max(2*int(math.Sqrt(float64(p.finite))), 1))
	if values := p.most - p.least + 1; p.least == p.most || !strings.HasPrefix(p.tensor.DType, "float") &&
		p.finite > 0 && values <= float64(room) {
		bins = int(values) // one for each value
	}
	counts := make([]int, bins)
	for i := range p.read {
		if value := p.tensor.At(i); isFinite(value) {
			counts[p.bucket(value, bins)]++
		}
	}
	chart := columnChart{rows: p.chartRows(), top: max(spreadOf(counts).most, p.nans, p.infinite),
		pitch: min(room/bins, 12)}
	for _, count := range counts {
		chart.columns = append(chart.columns, []part{{fill{text.Blue, "█"}, count}})
	}
	rows, width := chart.lines(p.page), bins*chart.pitch
	var ruler text.Line
	if p.finite > 0 {
		ruler = text.Dim.Line(units.Number(p.least))
	}
	if p.least < p.most {
		ruler = ends(units.Number(p.least), units.Number(p.most), width)
	}
	for i, count := range []int{p.nans, p.infinite} {
		if count == 0 {
			continue
		}
		chart.columns, chart.pitch = [][]part{{{fill{text.Red, "X"}, count}}}, apart-1
		for row, cells := range chart.lines(p.page) {
			rows[row] = text.Join(rows[row], text.Spaces(1), cells)
		}
		ruler = text.Join(ruler.PadRight(width+1), text.Bad.Line([]string{"NaN", "Inf"}[i]))
		width += apart
	}
	p.Add(axis(rows, map[int]text.Line{0: text.Dim.Line(units.Exact(chart.top))}, margin, width)...)
	p.Add(text.Join(text.Spaces(margin), ruler))
}

// dots is a canvas of Braille cells, each two dots wide and four high.
type dots struct {
	width int
	cells []rune
}

func newDots(width, rows int) dots { return dots{width, make([]rune, width*rows)} }

func (d dots) stroke(x0, y0, x1, y1 int) {
	bits := [2][4]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}
	steps := max(abs(x1-x0), abs(y1-y0), 1)
	for i := 1; i <= steps; i++ {
		x, y := (x0*(steps-i)+x1*i+steps/2)/steps, (y0*(steps-i)+y1*i+steps/2)/steps
		d.cells[y/4*d.width+x/2] |= bits[x%2][y%4]
	}
}

func (d dots) lines(style text.Style) []text.Line {
	lines := make([]text.Line, len(d.cells)/d.width)
	for i, bits := range d.cells {
		cell := text.Spaces(1)
		if bits != 0 {
			cell = style.Repeat(string('⠀'+bits), 1)
		}
		lines[i/d.width] = append(lines[i/d.width], cell...)
	}
	return lines
}
