package viz

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

const noSteps = "The program is empty. Each op adds its steps to it: try fr.ones([64]) + 1"

// listing turns a program's entries into a table.
type listing struct {
	text.Table
	total      int
	quote      Quote // nil to quote no lines
	lastSource string
	folded     bool
	byKind     bool // there is room to split the cycles by kind
}

// Program draws programs as a tree, with each superstep's cycles on one row. A short program is
// shown whole, under its source lines; a long one is folded to a screenful, costliest parts open.
func (s Screen) Program(roots []profile.Node, quote Quote) text.Page {
	out := s.page()
	shareRuns(roots)
	top := make([]*entry, 0, len(roots))
	for _, root := range roots {
		top = append(top, entriesOf([]profile.Node{root})...)
	}
	root := parent(entry{role: roleGroup}, top)
	if !slices.ContainsFunc(top, func(e *entry) bool { return e.role == roleOp || len(e.children) > 0 || e.waiting }) {
		out.Say(text.Dim, noSteps)
		return out.Page()
	}

	l := listing{total: root.cost.total(), byKind: out.Width >= 72, Table: text.Table{Columns: []text.Column{
		{Title: "program", ShrinkTo: min(24, out.Width/2)}, {Title: "runs", Right: true, Optional: 2},
		{Title: "sync", Right: true, Optional: 5}, {Title: "exchange", Right: true, Optional: 4},
		{Title: "compute", Right: true, Optional: 3},
		{Title: "link", Right: true, Optional: 6}, {Title: "host", Right: true, Optional: 7},
		{Title: "cycles", Right: true}, {Optional: 8}, {Title: "source", Optional: 1},
	}}}
	below := s.page()
	below.Facts(costPhrases(root.cost)...)
	if rowsOf(root) <= out.Height*3/2 {
		l.quote = quote
		openAll(root)
	} else {
		below.costliestLines(root, quote)
		unfold(root, max(out.Height-len(below.Rows)-2, 6))
	}
	for _, e := range root.children {
		l.add(e, "", "")
	}
	out.Append(l.Layout(out.Width))
	out.Append(below.Rows)
	if l.folded {
		out.Add(text.Dim.Line("▸ stands for steps that are folded away"))
	}
	return out.Page()
}

func rowsOf(e *entry) int {
	rows := len(e.children)
	for _, child := range e.children {
		rows += rowsOf(child)
	}
	return rows
}

// costliestLines quotes the few source lines that took the most cycles.
func (p *page) costliestLines(root *entry, quote Quote) {
	cycles := map[string]int{}
	var walk func(*entry)
	walk = func(e *entry) {
		if e.role == roleOp {
			cycles[e.source] += e.cost.total()
			return
		}
		for _, child := range e.children {
			walk(child)
		}
	}
	walk(root)
	sources := slices.SortedFunc(maps.Keys(cycles),
		func(a, b string) int { return cmp.Or(cmp.Compare(cycles[b], cycles[a]), cmp.Compare(a, b)) })
	t := text.Table{Columns: []text.Column{{Right: true}, {}, {ShrinkTo: 8}}}
	for _, source := range sources[:min(len(sources), 3)] {
		if shown := quote.of(source); shown != "" && cycles[source] > 0 {
			t.Add(text.Normal.Line(units.Percent(cycles[source], root.cost.total())), SourceText(source),
				text.Dim.Line(shown))
		}
	}
	p.Append(t.Layout(p.Width))
}

// add lists an entry and what is open under it. lead starts its row, and indent those below.
func (l *listing) add(e *entry, lead, indent string) {
	isOpen := e.open && len(e.children) > 0
	source := e.source
	for inner := e; source == "" && !isOpen && len(inner.children) > 0; source = inner.source {
		inner = inner.children[0]
	}
	if source == l.lastSource {
		source = ""
	} else if source != "" {
		l.lastSource = source
	}
	if l.quote.of(source) != "" {
		above := strings.NewReplacer("├", "│", "└", "│").Replace(lead)
		l.RemarkFor(sourceID(source), text.Join(text.Dim.Line(above), l.quote.line(source)))
		source = ""
	}
	l.AddFor(stepID(profile.Place{Scope: e.scope, Op: e.name}),
		slices.Concat([]text.Line{text.Join(text.Dim.Line(lead), l.label(e))}, l.figures(e, isOpen),
			[]text.Line{SourceText(source)})...)

	if e.waiting && (!isOpen || !slices.ContainsFunc(e.children, func(child *entry) bool { return child.waiting })) {
		l.Remark(text.Join(text.Dim.Line(indent), text.Warning.Line("▲ main waits here for data")))
	}
	for i, child := range e.children {
		switch {
		case !isOpen:
		case i == len(e.children)-1:
			l.add(child, indent+"└ ", indent+"  ")
		default:
			l.add(child, indent+"├ ", indent+"│ ")
		}
	}
}

// figures are the cells between an entry's label and its source. An open entry has only its total,
// because the rest is on the rows below it.
func (l *listing) figures(e *entry, isOpen bool) []text.Line {
	kind := func(style text.Style, cycles int) text.Line {
		if cycles == 0 || isOpen || !l.byKind {
			return nil
		}
		return style.Line(units.Brief(cycles))
	}
	var runs, share text.Line
	total := text.Strong
	if !isOpen {
		total, share = text.Normal, Bar(text.Dim, e.cost.total(), l.total, 8)
		if e.role <= roleOp {
			runs = text.Dim.Line(units.Brief(e.runs))
		}
	}
	c := e.cost
	return []text.Line{
		runs, kind(syncStyle, c.sync), kind(exchangeStyle, c.exchange), kind(computeStyle, c.compute),
		kind(linkStyle, c.link), kind(hostStyle, c.host),
		total.Line(units.Brief(c.total())), share,
	}
}

func (l *listing) label(e *entry) text.Line {
	var label text.Line
	switch e.role {
	case roleHidden:
		return text.Dim.Linef("⋯ %s more, each smaller", units.Exact(e.runs))
	case roleStep:
		label = text.Normal.Line(e.name)
	case roleOp:
		label = text.Strong.Line(e.name)
	case roleScope:
		label = scopeStyle.Line(strings.TrimSuffix(e.name+"…"+e.lastName, "…") + "/")
	default:
		label = text.Style{Color: text.Violet, Bold: true}.Line(e.name)
	}
	if e.detail != "" {
		label = text.Join(label, text.Normal.Line(" "+e.detail))
	}
	if !e.open && len(e.children) > 0 {
		l.folded = true
		label = text.Join(label, text.Dim.Line(" ▸"))
	}
	return label
}
