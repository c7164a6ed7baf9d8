package viz

import (
	"hash/fnv"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// node is one row of a dataflow graph: a call of an op, or several that are drawn as one.
type node struct {
	ops    []int // its calls, and then those of its twins
	own    int   // how many of ops are not a twin's
	copies int
	hidden bool // it stands for the rows that there is no room for
}

// Dataflow draws calls of ops from the top down, with a line from each to those that read its result.
// What is too long for the screen is folded: first repeats, then each line of source, then each scope.
func (s Screen) Dataflow(of string, ops []profile.Operation) text.Page {
	out := s.page()
	if len(ops) == 0 {
		out.Say(text.Dim, "There is no op in "+of+" yet.")
		return out.Page()
	}
	out.Facts(text.Join(text.Strong.Line("Dataflow"), text.Normal.Line(" of "+of)),
		text.Normal.Line(units.Count(len(ops), "op")))
	nodes := make([]node, len(ops))
	for i := range nodes {
		nodes[i] = node{ops: []int{i}, own: 1, copies: 1}
	}
	note := []text.Line{text.Dim.Line("a result runs down; ○ reads no row above")}
	for _, grain := range grains {
		if len(nodes) > out.Room()-1-len(note) {
			nodes = foldNodes(ops, gather(ops, grain.key))
			note = text.Dotted(out.Width,
				[]text.Line{text.Dim.Line(grain.note), text.Dim.Line(":graph WORD opens a scope or line")})
		}
	}
	out.Append(drawNodes(ops, elide(nodes, max(out.Room()-len(note)-1, 3)), out.Width))
	out.Add(note...)
	return out.Page()
}

// grains are the ways to draw neighbouring calls as one, from the finest. Those with one key become one node.
var grains = []struct {
	note string
	key  func(profile.Place) profile.Place
}{
	{"repeats are drawn once", func(p profile.Place) profile.Place { return p }},
	{"a row is a line of source", func(p profile.Place) profile.Place {
		return profile.Place{Scope: p.Scope, Source: p.Source, Backward: p.Backward}
	}},
	{"a row is a scope or a line", func(p profile.Place) profile.Place {
		if frame, _, _ := strings.Cut(p.Scope, "/"); frame != "" {
			return profile.Place{Scope: frame, Backward: p.Backward}
		}
		return profile.Place{Source: p.Source, Backward: p.Backward}
	}},
}

func gather(ops []profile.Operation, key func(profile.Place) profile.Place) []node {
	var nodes []node
	for i, op := range ops {
		if i == 0 || key(op.Place) != key(ops[i-1].Place) {
			nodes = append(nodes, node{copies: 1})
		}
		last := &nodes[len(nodes)-1]
		last.ops, last.own = append(last.ops, i), last.own+1
	}
	return nodes
}

// foldNodes draws a stretch that is written out again and again only once.
func foldNodes(ops []profile.Operation, nodes []node) []node {
	shapes := make([]*entry, len(nodes))
	for i, n := range nodes {
		hash, first := fnv.New64a(), ops[n.ops[0]]
		_, _ = hash.Write([]byte(unnumbered(first.Scope) + "\x00" + first.Op + "\x00" + first.Source))
		for _, op := range n.ops { // layers of other sizes are no repeats
			_, _ = hash.Write([]byte(units.Shape(ops[op].Result.Shape)))
		}
		if shapes[i] = (&entry{shape: hash.Sum64()}); first.Backward {
			shapes[i].shape++
		}
	}
	var folded []node
	for at := 0; at < len(nodes); {
		period, times := repetition(shapes[at:])
		body := nodes[at : at+period]
		for i, twin := range nodes[at+period : at+period*times] {
			body[i%period].ops, body[i%period].copies = append(body[i%period].ops, twin.ops...), times
		}
		folded, at = append(folded, body...), at+period*times
	}
	return folded
}

// elide makes one node of those in the middle, to leave so many rows.
func elide(nodes []node, rows int) []node {
	if len(nodes) <= rows {
		return nodes
	}
	first, end := rows/2, len(nodes)-(rows-1-rows/2)
	middle := node{hidden: true}
	for _, n := range nodes[first:end] {
		middle.ops = append(middle.ops, n.ops...)
	}
	return slices.Concat(nodes[:first], []node{middle}, nodes[end:])
}

func drawNodes(ops []profile.Operation, nodes []node, width int) text.Page {
	nodeOf := make([]int, len(ops))
	for i, n := range nodes {
		for _, op := range n.ops {
			nodeOf[op] = i
		}
	}
	reads := make([][]int, len(nodes))
	for i, op := range ops {
		for _, in := range op.Inputs {
			if reader := nodeOf[i]; in.From >= 0 && nodeOf[in.From] < reader &&
				!slices.Contains(reads[reader], nodeOf[in.From]) {
				reads[reader] = append(reads[reader], nodeOf[in.From])
			}
		}
	}
	t := text.Table{Columns: []text.Column{
		{}, {Title: "op", Path: true, ShrinkTo: min(24, width/3)}, {Title: "reads", ShrinkTo: min(16, width/5)},
		{Title: "result", ShrinkTo: 20, Optional: 2}, {Optional: 3}, {Title: "source", Optional: 1},
	}}
	for i, wires := range drawWires(reads, max(width/8, 4)) {
		n := nodes[i]
		if n.hidden {
			t.Add(wires, text.Dim.Line("⋯ "+units.Count(len(n.ops), "more op")))
			continue
		}
		last := ops[n.ops[n.own-1]]
		t.AddFor(stepID(last.Place), wires, text.Join(text.Strong.Line(n.name(ops)), times(n.copies)),
			n.named(ops, nodeOf), resultText(last), text.Dim.Line(last.Result.DType), SourceText(ops[n.ops[0]].Source))
	}
	return t.Layout(width)
}

// name is a node's scope and op, or the ops of its line.
func (n node) name(ops []profile.Operation) string {
	first, last := ops[n.ops[0]], ops[n.ops[n.own-1]]
	own := n.ops[:n.own]
	oneLine := !slices.ContainsFunc(own, func(i int) bool {
		return ops[i].Source != first.Source ||
			ops[i].Scope != first.Scope
	})
	place := profile.Place{Scope: familyName(n.ops, func(i int) string {
		if frame, _, _ := strings.Cut(ops[i].Scope, "/"); !oneLine {
			return frame
		}
		return ops[i].Scope
	})}
	switch {
	case !oneLine:
	case n.own > 1 && !slices.ContainsFunc(own, func(i int) bool { return ops[i].Op != first.Op }):
		place.Op = first.Op + " ×" + units.Exact(n.own)
	case n.own > 2:
		place.Op = first.Op + "…" + last.Op
	case n.own == 2:
		place.Op = first.Op + "," + last.Op
	default:
		place.Op = first.Op
	}
	if first.Backward {
		place.Stage = "grad"
	}
	return place.Path()
}

// named lists the inputs that no wire brings, and those that the user has a name for.
func (n node) named(ops []profile.Operation, nodeOf []int) text.Line {
	var inputs []profile.Input
	for _, i := range n.ops {
		for _, in := range ops[i].Inputs {
			if in.From < 0 || hasOwnName(in.Stored) && nodeOf[in.From] != nodeOf[i] {
				inputs = append(inputs, in)
			}
		}
	}
	var names []string
	for _, family := range groupBy(inputs, func(in profile.Input) string {
		if n.copies == 1 && n.own == 1 {
			return in.Name
		}
		return unnumbered(in.Name) + units.Shape(in.Shape)
	}) {
		names = append(names,
			familyName(family, func(in profile.Input) string { return strings.TrimPrefix(in.Name, in.Scope+"/") }))
	}
	return text.Normal.Line(strings.Join(names, ", "))
}

// hasOwnName is false for a result that is only called after its op.
func hasOwnName(t profile.Stored) bool { return t.Name != t.Path() }

func resultText(op profile.Operation) text.Line {
	if op.Result.ID == 0 {
		return nil
	}
	shown := text.Dim.Line(units.Shape(op.Result.Shape))
	if hasOwnName(op.Result) {
		return text.Join(text.Normal.Line(op.Result.Name+" "), shown)
	}
	return shown
}
