package explorer

import (
	"cmp"
	"fmt"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// tensorPane maps the chosen tensor's elements, or lists the tensors if none is chosen.
type tensorPane struct {
	*selection
	list   list
	sorted []profile.Stored

	shown   *profile.Explored // the tensor that the rest is about
	element int               // under the cursor
	zoom    int
	window  window // as last drawn
	marked  memo[markKey, marked]
}

func (p *tensorPane) name() string { return "Tensor" }

func (p *tensorPane) title() text.Line {
	if p.tensor == nil {
		return text.Strong.Line("tensors" + p.list.place())
	}
	title := text.Join(text.Strong.Line(p.tensor.Name), text.Normal.Linef(" %s %s", p.tensor.DType,
		units.Shape(p.tensor.Shape)))
	if w := p.window; w.cellRows*w.cellColumns > 1 {
		title = text.Join(title, text.Dim.Linef(" · a cell is %d×%d, coloured by its first", w.cellRows, w.cellColumns))
	}
	return title
}

func (p *tensorPane) keys() []binding {
	if p.tensor == nil {
		return append(p.list.keys(), binding{keys("enter"), "Enter", "choose",
			"choose the tensor, and map its elements", func() {
				if p.list.cursor < len(p.sorted) {
					p.chooseTensor(p.sorted[p.list.cursor].ID)
				}
			}})
	}
	return slices.Concat(
		arrows("move over the elements, and choose the tile that owns each", p.move),
		zooming("zoom, down to single values", func(by int) { p.zoom = max(p.zoom+by, 0) }),
		[]binding{{keys("esc", "backspace"), "Esc", "list", "back to the list of tensors", p.clearTensor}},
	)
}

func (p *tensorPane) hasMap() bool {
	return p.tensor != nil && p.tensor == p.shown && p.tensor.ElementsOn != nil && p.window.count > 0
}

func (p *tensorPane) move(dx, dy int) {
	if p.hasMap() {
		p.chooseElement(p.window.moved(p.element, dx, dy))
	}
}

func (p *tensorPane) chooseElement(element int) {
	p.element = element
	p.chooseTile(p.tensor.TileOf(element))
}

func (p *tensorPane) click(x, _ int, row text.ID) {
	switch {
	case row.Kind == text.Tensor:
		p.chooseTensor(row.Number)
	case row.Kind == text.Element && p.hasMap():
		if element, found := p.window.elementAt(row.Number, x); found {
			p.chooseElement(element)
		}
	}
}

func (p *tensorPane) draw(screen viz.Screen) text.Page {
	if p.tensor == nil {
		return p.drawList(screen)
	}
	t, out := p.tensor, builder(screen)
	if t != p.shown {
		p.shown, p.element, p.zoom, p.window = t, 0, 0, window{}
	}
	if t.Layout != "" {
		out.Add(text.Join(text.Normal.Line(units.Bytes(t.Bytes)+", "+t.Layout+" "), p.quoted("from ", t.LayoutSource)))
	}
	elements := 1
	for _, extent := range t.Shape {
		elements *= extent
	}
	if t.ElementsOn == nil || elements == 0 {
		out.Say(text.Dim, "It has no elements on the tiles that can be mapped.")
		return out.Page()
	}

	marks := p.marks()
	// The cursor follows a tile that was chosen elsewhere.
	if t.TileOf(p.element) != p.tile && len(marks.owns) > 0 {
		p.element = marks.owns[0].Begin
	}
	below := p.explanation(marks)
	p.window = newWindow(t.Shape, elements, screen.Width, max(out.Room()-len(below), 1), p.zoom, p.element)
	p.zoom = p.window.zoom
	out.Append(p.window.draw(t.Tensor, marks, p.element, screen.Color))
	out.Append(below)
	return out.Page()
}

// explanation is the legend of the map, and the element under the cursor.
func (p *tensorPane) explanation(m marked) text.Page {
	t := p.tensor
	key := func(mark mark, meaning string) text.Line {
		style := markStyle
		if mark == received {
			style = text.Strong
		}
		return text.Join(style.Line(markGlyphs[mark]), text.Dim.Line(" "+meaning+" "))
	}
	owns := text.Join(key(owned, fmt.Sprintf("tile %d owns", p.tile)), text.Normal.Line(viz.Elements(t.Shape, m.owns)))
	reads := text.Dim.Line("no superstep reads it")
	if m.step >= 0 {
		reads = text.Join(key(read, "reads"), text.Normal.Line(viz.Elements(t.Shape, m.reads)+"  "),
			key(received, "receives"), text.Normal.Line(units.Exact(count(m.receives))),
			text.Dim.Line(" in "+p.data.Schedule.Steps[m.step].Path()))
	}
	value := text.Dim.Line(" has no value here")
	if t.At != nil {
		value = text.Normal.Line(" is now " + viz.ScalarText(t.At(p.element), t.DType))
	}
	cursor := text.Join(cursorStyle.Line("╋"), text.Strong.Line(" "+units.Shape(viz.IndexOf(t.Shape, p.element))),
		value,
		text.Dim.Linef(", on tile %d", t.TileOf(p.element)))
	return text.Lines(owns, reads, cursor)
}

func (p *tensorPane) drawList(screen viz.Screen) text.Page {
	out := builder(screen)
	if p.sorted == nil {
		p.sorted = slices.Clone(p.data.Tensors)
		slices.SortStableFunc(p.sorted, func(a, b profile.Stored) int { return cmp.Compare(b.Bytes, a.Bytes) })
	}
	if len(p.sorted) == 0 {
		out.Say(text.Dim, "No tensor has a name and a layout. Choose one that a tile holds, in the Tile pane.")
		return out.Page()
	}
	p.list.cursor = min(p.list.cursor, len(p.sorted)-1)
	about := p.provenance(p.sorted[p.list.cursor])
	if p.isSaved() {
		about = append(about, text.Dim.Page("A saved profile has no map of a tensor's elements.")...)
	}
	table := text.Table{Columns: []text.Column{
		{Title: " name", Path: true, ShrinkTo: 16}, {Title: "shape", Optional: 2}, {Title: "bytes", Right: true},
		{Title: "tiles", Right: true}, {Title: "layout", ShrinkTo: 14, Optional: 1},
	}}
	first, end := p.list.window(len(p.sorted), screen.Height-1-len(about))
	for i := first; i < end; i++ {
		t := p.sorted[i]
		table.AddFor(tensorID(t), text.Join(p.list.pointer(i), text.Normal.Line(t.Name)),
			text.Dim.Line(units.Shape(t.Shape)),
			text.Normal.Line(units.Bytes(t.Bytes)), text.Normal.Line(units.Exact(t.Tiles)), viz.LayoutText(t))
	}
	out.Append(table.Layout(screen.Width))
	out.Append(about)
	return out.Page()
}
