package viz

import (
	"cmp"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// change is one figure on both sides of a comparison.
type change struct {
	name        string
	left, right int
}

// comparison is a table of changes, where less is better.
type comparison struct{ text.Table }

// Compare sets two profiles side by side, with the differences from left to right.
func (s Screen) Compare(leftName, rightName string, left, right *profile.Profile) text.Page {
	out := s.page()
	c := comparison{text.Table{Columns: []text.Column{
		{ShrinkTo: 9}, {Right: true, ShrinkTo: 8}, {Right: true, ShrinkTo: 8}, {Right: true},
		{Right: true, Optional: 1},
	}}}
	c.Add(nil, text.Strong.Line(text.CutStart(leftName, 18)), text.Strong.Line(text.CutStart(rightName, 18)),
		text.Dim.Line("change"))
	c.machines(left, right)

	leftPeak, rightPeak := spreadOf(left.Memory.Peak), spreadOf(right.Memory.Peak)
	c.Add(text.Normal.Line("fullest"), text.Normal.Linef("tile %d", leftPeak.fullest),
		text.Normal.Linef("tile %d", rightPeak.fullest))
	c.figure(text.Strong, change{"its peak", leftPeak.most, rightPeak.most}, units.Bytes)
	rightCategories := categoriesOf(right.Memory)
	for i, category := range categoriesOf(left.Memory) {
		c.detail(change{category.name, at(category.perTile, leftPeak.fullest),
			at(rightCategories[i].perTile, rightPeak.fullest)}, units.Bytes)
	}
	c.figure(text.Strong, change{"all tiles", leftPeak.total, rightPeak.total}, units.Bytes)
	c.figure(text.Strong, change{"exchanged", left.Exchange.Bytes, right.Exchange.Bytes}, units.Bytes)

	a, b := left.Cycles, right.Cycles
	c.figure(text.Strong, change{"cycles", a.Total, b.Total}, units.Brief)
	for _, kind := range []change{
		{"compute", a.Compute, b.Compute}, {"exchange", a.Exchange, b.Exchange}, {"sync", a.Sync, b.Sync},
		{"link", a.Link, b.Link}, {"host", a.Host, b.Host},
	} {
		c.detail(kind, units.Brief)
	}
	if left.Target.ClockHz != right.Target.ClockHz {
		c.Add(text.Strong.Line("time"), text.Normal.Line(units.Duration(a.Total, left.Target.ClockHz)),
			text.Normal.Line(units.Duration(b.Total, right.Target.ClockHz)))
	}
	c.rates(left.Rate(), right.Rate())

	below := s.page()
	for _, sentence := range useOfIPUs(left, right) {
		below.Point(sentence)
	}
	most := max((out.Height-c.Len()-len(below.Rows)-4)/2, 3)
	for _, ch := range c.largest("Ops, by change in cycles", changesBetween(opCycles(left), opCycles(right)), most) {
		c.detail(ch, units.Brief)
	}
	leftBytes, leftTiles := variableFigures(left)
	rightBytes, rightTiles := variableFigures(right)
	for _, ch := range c.largest("Variables, by change in bytes", changesBetween(leftBytes, rightBytes), most) {
		c.detail(ch, units.Bytes)
	}
	moved := slices.DeleteFunc(changesBetween(leftTiles, rightTiles), func(ch change) bool {
		return ch.left == 0 ||
			ch.right == 0
	})
	for _, ch := range c.largest("Variables, by change in tiles", moved, 3) {
		c.setting(change{"  " + ch.name, ch.left, ch.right}, units.Exact)
	}
	out.Append(c.Layout(out.Width))
	out.Append(below.Rows)
	out.Append(s.Uncounted(slices.Compact(slices.Concat(left.Uncounted, right.Uncounted))))
	return out.Page()
}

func (c *comparison) machines(left, right *profile.Profile) {
	a, b := left.Target, right.Target
	c.Add(text.Normal.Line("target"), text.Normal.Line(a.Name), text.Normal.Line(b.Name))
	c.setting(change{"tiles", a.Tiles, b.Tiles}, units.Exact)
	c.setting(change{"IPUs", a.IPUs, b.IPUs}, units.Exact)
	c.setting(change{"replicas", a.Replicas, b.Replicas}, units.Exact)
	c.setting(change{"capacity", a.BytesPerTile, b.BytesPerTile}, units.Bytes)
	fits := func(p *profile.Profile) text.Line {
		if tilesOver(p) > 0 {
			return text.Bad.Line("NO")
		}
		return text.Good.Line("yes")
	}
	c.Add(text.Normal.Line("fits"), fits(left), fits(right))
}

func (c *comparison) figure(name text.Style, ch change, format func(int) string) {
	difference := ch.right - ch.left
	style := text.Warning
	if difference < 0 {
		style = text.Good
	}
	amount, share := style.Line(units.Signed(difference, format)), style.Line("new")
	switch {
	case difference == 0:
		amount, share = text.Dim.Line("same"), nil
	case ch.left > 0 && abs(difference) < ch.left/1000:
		share = style.Line("<0.1%")
	case ch.left > 0:
		share = style.Line(units.Signed(difference, func(n int) string { return units.Percent(n, ch.left) }))
	}
	c.Add(name.Line(ch.name), text.Normal.Line(format(ch.left)), text.Normal.Line(format(ch.right)), amount, share)
}

// detail adds a part of the figure above, if it changed.
func (c *comparison) detail(ch change, format func(int) string) {
	if ch.left != ch.right {
		ch.name = "  " + ch.name
		c.figure(text.Normal, ch, format)
	}
}

// setting adds a figure that changed, where neither more nor less is better.
func (c *comparison) setting(ch change, format func(int) string) {
	if ch.left != ch.right {
		c.Add(text.Normal.Line(ch.name), text.Normal.Line(format(ch.left)), text.Normal.Line(format(ch.right)),
			text.Dim.Line(units.Signed(ch.right-ch.left, format)))
	}
}

// largest heads a list of changes, if there are any, and returns those that are to be shown.
func (c *comparison) largest(title string, changes []change, most int) []change {
	if len(changes) > most {
		c.Remark(text.Join(text.Strong.Line(title), text.Dim.Linef(" (%d of %s)", most, units.Exact(len(changes)))))
		return changes[:most]
	}
	if len(changes) > 0 {
		c.Remark(text.Strong.Line(title))
	}
	return changes
}

// changesBetween gives the names whose figures differ, the largest difference first.
func changesBetween(left, right map[string]int) []change {
	var changes []change
	for name, figure := range left {
		if figure != right[name] {
			changes = append(changes, change{name, figure, right[name]})
		}
	}
	for name, figure := range right {
		if _, both := left[name]; !both && figure != 0 {
			changes = append(changes, change{name, 0, figure})
		}
	}
	slices.SortFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(abs(b.right-b.left), abs(a.right-a.left)), cmp.Compare(a.name, b.name))
	})
	return changes
}

// opCycles goes by scope and op, not by source line, which any edit would shift.
func opCycles(p *profile.Profile) map[string]int {
	cycles := map[string]int{}
	for _, step := range p.Steps {
		name := step.Title()
		if step.Scope != "" {
			name = step.Scope + "/" + name
		}
		if step.Backward {
			name += " (backward)"
		}
		cycles[name] += step.Cycles
	}
	return cycles
}

func variableFigures(p *profile.Profile) (bytes, tiles map[string]int) {
	bytes, tiles = map[string]int{}, map[string]int{}
	for _, v := range p.Variables {
		bytes[v.Name] += v.Bytes
		tiles[v.Name] = v.Tiles
	}
	return bytes, tiles
}
