package explorer

import (
	"cmp"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

// programPane is the program as a tree, whose cursor is the chosen moment.
type programPane struct {
	*selection
	byModule bool
	trees    [2][]*node // by scope and by module, each made when first shown
	words    []string   // of the last search

	list     list
	rows     []treeRow // that are not inside a closed node
	followed int       // the moment that the cursor was last brought to
}

type treeRow struct {
	*node
	depth int
}

func newProgramPane(s *selection) *programPane { return &programPane{selection: s, followed: wholeRun} }

func (p *programPane) name() string { return "Program" }

func (p *programPane) title() text.Line {
	if p.byModule {
		return text.Strong.Line("program by module, slowest first" + p.list.place())
	}
	return text.Strong.Line("program by scope, in order" + p.list.place())
}

func (p *programPane) keys() []binding {
	return append(p.list.moving(p.chooseRow),
		binding{keys("right", "l"), "←→", "fold", "close or open a row", func() { p.setOpen(true) }},
		binding{keys: keys("left", "h"), do: p.closeOrClimb},
		binding{keys("enter"), "Enter", "result", "choose the tensor that the row writes", p.chooseResult},
		binding{keys("m"), "m", "modules", "the tree by module, or by scope again", func() {
			p.byModule = !p.byModule
			p.list.cursor, p.followed = 0, wholeRun
			p.listRows()
		}},
	)
}

func (p *programPane) tree() []*node {
	if !p.byModule {
		if p.trees[0] == nil {
			p.trees[0] = p.scopeTree()
		}
		return p.trees[0]
	}
	if p.trees[1] == nil {
		p.trees[1] = p.moduleTree(viz.Modules(p.data.Schedule.Steps).Children)
	}
	return p.trees[1]
}

func (p *programPane) listRows() {
	p.rows = p.rows[:0]
	var add func(nodes []*node, depth int)
	add = func(nodes []*node, depth int) {
		for _, n := range nodes {
			p.rows = append(p.rows, treeRow{n, depth})
			if n.open {
				add(n.children, depth+1)
			}
		}
	}
	add(p.tree(), 0)
	p.list.count = len(p.rows)
	p.list.move(0)
}

// chooseRow goes to the slowest of the supersteps under the cursor.
func (p *programPane) chooseRow() {
	if len(p.rows) == 0 {
		return
	}
	cycles := p.cyclesByMoment()
	p.now = slices.MaxFunc(p.rows[p.list.cursor].moments,
		func(a, b int) int { return cmp.Compare(cycles[a], cycles[b]) })
	p.followed = p.now
}

func (p *programPane) setOpen(open bool) {
	if len(p.rows) > 0 {
		p.rows[p.list.cursor].open = open
		p.listRows()
	}
}

func (p *programPane) closeOrClimb() {
	if len(p.rows) == 0 {
		return
	}
	row := p.rows[p.list.cursor]
	if row.open && len(row.children) > 0 {
		p.setOpen(false)
		return
	}
	for row.depth > 0 && p.rows[p.list.cursor].depth >= row.depth {
		p.list.cursor--
	}
}

func (p *programPane) chooseResult() {
	if len(p.rows) == 0 || p.isSaved() {
		return
	}
	moments := p.rows[p.list.cursor].moments
	p.now = moments[len(moments)-1]
	p.followed = p.now
	for _, use := range p.step().Uses() {
		if use.Write {
			p.chooseTensor(use.ID)
		}
	}
}

func (p *programPane) click(_, _ int, row text.ID) {
	if row.Kind != text.Step {
		return
	}
	if row.Number == p.list.cursor { // a second click opens or closes
		p.setOpen(!p.rows[row.Number].open)
	}
	p.list.cursor = row.Number
	p.chooseRow()
}

// findNext goes to the next superstep that the search picks, as in :ops WORD, or else to one whose code has the words.
func (p *programPane) findNext() bool {
	phrase := strings.ToLower(strings.Join(p.words, " "))
	inCode := map[string]bool{}
	for i := range p.moments {
		next := (p.now + 1 + i) % len(p.moments)
		place := p.placeOf(next)
		if _, known := inCode[place.Source]; !known {
			inCode[place.Source] = strings.Contains(strings.ToLower(p.data.Quote(place.Source)), phrase)
		}
		if place.Matches(p.words) {
			p.now = next
			return true
		}
	}
	for i := range p.moments {
		if next := (p.now + 1 + i) % len(p.moments); inCode[p.placeOf(next).Source] {
			p.now = next
			return true
		}
	}
	return false
}

// follow opens the way to a moment that was chosen elsewhere, and puts the cursor on it.
func (p *programPane) follow() {
	var deepest *node
	for nodes := p.tree(); p.now != p.followed && len(nodes) > 0; nodes = deepest.children {
		at := slices.IndexFunc(nodes, func(n *node) bool { return n.has(p.now) })
		if at < 0 {
			break
		}
		deepest = nodes[at]
		deepest.open = true
	}
	p.followed = p.now
	p.listRows()
	if deepest != nil {
		p.list.cursor = slices.IndexFunc(p.rows, func(row treeRow) bool { return row.node == deepest })
	}
}

func (p *programPane) draw(screen viz.Screen) text.Page {
	out := builder(screen)
	p.follow()
	if len(p.rows) == 0 {
		out.Say(text.Dim, "The program is empty.")
		return out.Page()
	}
	const aboutRows = 4
	labelWidth := max(screen.Width-40, 24) // fixed, so that the figures stand still as the rows scroll
	table := text.Table{Columns: []text.Column{
		{ShrinkTo: 20}, {Title: "cycles", Right: true}, {Optional: 2}, {Title: "source", Optional: 1},
	}}
	first, end := p.list.window(len(p.rows), screen.Height-1-aboutRows)
	for i := first; i < end; i++ {
		row, total := p.rows[i], p.data.Profile.StepCycles()
		cycles, share := text.Normal.Line(units.Brief(row.cycles)), viz.Bar(text.Accent, row.cycles, total, 8)
		if row.cycles == 0 && row.once > 0 {
			cycles, share = text.Dim.Line(units.Brief(row.once)), text.Dim.Line("if run")
		}
		label := p.label(i).Cut(labelWidth).PadRight(labelWidth)
		table.AddFor(text.ID{Kind: text.Step, Number: i}, label, cycles, share.PadRight(8), viz.SourceText(row.source))
	}
	out.Append(table.Layout(screen.Width))
	for out.Room() > aboutRows {
		out.Blank()
	}
	p.addAbout(out)
	return out.Page()
}

func (p *programPane) label(index int) text.Line {
	row, fold := p.rows[index], "  "
	if len(row.children) > 0 && row.open {
		fold = "▾ "
	} else if len(row.children) > 0 {
		fold = "▸ "
	}
	label := text.Join(p.list.pointer(index), text.Spaces(2*row.depth), text.Dim.Line(fold), row.label)
	if p.tensor != nil && slices.ContainsFunc(row.moments, func(m int) bool { return p.uses(p.moments[m].step()) }) {
		label = text.Join(label, tensorMark.Line(" •"))
	}
	return label
}

// addAbout gives the chosen superstep's line, its time, and why its exchange is needed.
func (p *programPane) addAbout(out *text.Builder) {
	step := p.step()
	if step == nil {
		out.Facts(p.memo.totalCost.get(true, func() []text.Line { return viz.CostOf(p.data.Schedule.Steps) })...)
		out.Say(text.Dim, "Choose a row to see its line of code. w finds the slowest.")
		return
	}
	out.Add(p.quoted("", step.Source))
	out.Add(text.Dotted(out.Width, viz.CostOf([]profile.Superstep{*step}))[0])
	out.Facts(p.whyItMoves()...)
}
