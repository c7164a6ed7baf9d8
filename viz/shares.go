package viz

import (
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// shareRows is the rows that a share takes: on a narrow screen its values go under its name.
func (p *page) shareRows() int {
	if p.Width < 56 {
		return 2
	}
	return 1
}

func nameWidth(shares []profile.Share) int {
	widest := 0
	for _, s := range shares {
		widest = max(widest, text.Normal.Line(s.Name).Width())
	}
	return min(widest, 22)
}

// shares lists tensors' parts beside a word, each with as many of its values as fit.
func (p *page) shares(word string, shares []profile.Share, most, widest int) {
	const sizeWidth = 9
	shown, widest := rowsFor(len(shares), most), min(widest, max(p.Width-headingWidth-sizeWidth-2, 4))
	for _, s := range shares[:shown] {
		row := text.Join(heading(word), text.Strong.Line(text.CutStart(s.Name, widest)).PadRight(widest),
			text.Dim.Line(units.Bytes(s.Bytes)).PadLeft(sizeWidth), text.Spaces(2))
		if word = ""; p.shareRows() > 1 && s.Values != nil {
			p.Add(row)
			row = heading("")
		}
		if s.Values != nil {
			row = text.Join(row, valuesIn(s.Values(), s.DType, p.Width-row.Width()))
		}
		p.Add(row)
	}
	if rest := shares[shown:]; len(rest) > 0 {
		p.headed("", text.Dim.Linef("%s more, %s", units.Exact(len(rest)),
			units.Bytes(sumOf(rest, func(s profile.Share) int { return s.Bytes }))))
	}
}

// valuesIn gives the first values that fit a width. Those left out that are not finite are counted.
func valuesIn(values []float64, dtype string, width int) text.Line {
	var flaws text.Line
	figures := statisticsOf(profile.Tensor{Shape: []int{len(values)}, At: func(i int) float64 { return values[i] }})
	if figures.nans > 0 {
		flaws = text.Bad.Line(" " + units.Exact(figures.nans) + " NaN")
	}
	if figures.infinite > 0 {
		flaws = text.Join(flaws, text.Bad.Line(" "+units.Exact(figures.infinite)+" infinite"))
	}
	var row text.Line
	for i, value := range values {
		shown := units.Number(value)
		if len(values) == 1 || !strings.HasPrefix(dtype, "float") {
			shown = ScalarText(value, dtype)
		}
		if end := row.Width() + len(shown); end > width || i < len(values)-1 && end+2+flaws.Width() > width {
			return text.Join(row, text.Dim.Line("…"), flaws)
		}
		row = text.Join(row, valueStyle(value).Line(shown), text.Spaces(1))
	}
	return row
}
