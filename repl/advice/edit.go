package advice

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"frepl/ipu/profile"
	"frepl/jsbind"
)

// patch replaces a stretch of a source. It adds no line, so every line keeps its number.
type patch struct {
	source     *source
	begin, end int
	text       string
}

// edit is one way to carry out a piece of advice. It is nil where there is none.
type edit []patch

// all joins the parts of an edit, and is nil unless each could be made.
func all(parts ...edit) edit {
	if slices.ContainsFunc(parts, func(part edit) bool { return part == nil }) {
		return nil
	}
	return slices.Concat(parts...)
}

func (s *source) insert(at int, text string) edit { return edit{{s, at, at, text}} }

func (n *node) replace(text string) edit { return n.replaceThrough(n, text) }

func (n *node) replaceThrough(last *node, text string) edit {
	begin, _, first := n.span()
	_, end, second := last.span()
	if !first || !second {
		return nil
	}
	return edit{{n.source, begin, end, text}}
}

func (n *node) surround(before, after string) edit {
	begin, end, ok := n.span()
	if !ok {
		return nil
	}
	return all(n.source.insert(begin, before), n.source.insert(end, after))
}

// chain calls a method on the value of an expression.
func (n *node) chain(method string) edit {
	if n.takesMethod() {
		return n.surround("", method)
	}
	return n.surround("(", ")"+method)
}

func (n *node) takesMethod() bool {
	switch n.Node.(type) {
	case *ast.Identifier, *ast.CallExpression, *ast.DotExpression, *ast.BracketExpression:
		return true
	}
	return false
}

// remove deletes a call that is a statement of its own in a block.
func (n *node) remove() edit {
	if as[ast.ExpressionStatement](n.parent) == nil || as[ast.BlockStatement](n.parent.parent) == nil {
		return nil
	}
	deletion := n.replace("")
	if deletion != nil && strings.HasPrefix(n.source.text[deletion[0].end:], ";") {
		deletion[0].end++
	}
	return deletion
}

// terminate ends a statement that an edit leaves ending in an expression, if what follows would go on with it.
func (s *source) terminate(at int) edit {
	rest := strings.TrimLeft(s.text[at:], " \t\r")
	next := strings.TrimLeft(rest, blanks)
	switch {
	case next == "" || strings.ContainsAny(next[:1], ";}") || strings.HasPrefix(next, "//"):
	case rest[0] != '\n' || strings.ContainsAny(next[:1], "([`+-/"):
		return s.insert(at, ";")
	}
	return edit{}
}

// setOption gives a key a value in the options of a call, which are its argument at index.
func (n *node) setOption(index int, key, value string) edit {
	args, entry := n.arguments(), key+": "+value
	switch {
	case len(args) == index:
		return n.source.insert(n.endOfLastItem(), ", {"+entry+"}")
	case len(args) != index+1:
		return nil
	}
	return args[index].setKey(key, value)
}

// setKey gives a key a value in an object.
func (n *node) setKey(key, value string) edit {
	entry := key + ": " + value
	switch old := n.property(key); {
	case as[ast.PropertyShort](old) != nil:
		return old.replace(entry)
	case old != nil:
		return old.replace(value)
	case as[ast.ObjectLiteral](n) == nil:
		return n.surround("{...", ", "+entry+"}")
	}
	if len(n.children) == 0 {
		return n.source.insert(offset(n.Idx0())+1, entry)
	}
	return n.source.insert(n.endOfLastItem(), ", "+entry)
}

// endOfLastItem is where the last argument of a call, or property of an object, ends, with its parentheses.
func (n *node) endOfLastItem() int {
	end, closing := offset(n.children[len(n.children)-1].Idx1()), offset(n.Idx1())-1
	// A type after the last item, as in x as T, is part of it.
	if gap := n.source.script[end:closing]; strings.TrimSpace(gap) == "" && gap != n.source.text[end:closing] {
		return len(strings.TrimRight(n.source.text[:closing], blanks+","))
	}
	for next := end; next >= 0 && next <= closing; next = parenthesisAfter(n.source.script, next) {
		end = next
	}
	return end
}

// revised is the text of each source that the edit touches. It fails if two patches overlap.
func (e edit) revised() (texts map[*source]string, ok bool) {
	bySource := map[*source]edit{}
	for _, p := range e {
		bySource[p.source] = append(bySource[p.source], p)
	}
	texts = map[*source]string{}
	for s, patches := range bySource {
		// A semicolon goes after whatever else closes at its place.
		slices.SortStableFunc(patches, func(a, b patch) int {
			return cmp.Or(a.begin-b.begin, a.end-b.end, strings.Count(a.text, ";")-strings.Count(b.text, ";"))
		})
		var text []byte
		done := 0
		for i, p := range patches {
			if p.begin < done {
				return nil, false
			}
			text = append(text, s.text[done:p.begin]...)
			if i > 0 && p.begin == done && strings.HasPrefix(p.text, ", {") && strings.HasPrefix(patches[i-1].text, ", {") {
				text, p.text = text[:len(text)-1], ", "+p.text[len(", {"):] // two new options share one object
			}
			lost := strings.Count(s.text[p.begin:p.end], "\n") - strings.Count(p.text, "\n")
			text, done = append(text, p.text+strings.Repeat("\n", max(lost, 0))...), p.end
		}
		texts[s] = string(text) + s.text[done:]
	}
	return texts, true
}

// reviser is the hook that makes the edit in a replay.
func reviser(texts map[*source]string) func(jsbind.Cell) string {
	return func(cell jsbind.Cell) string {
		for s, text := range texts {
			if s.cell == cell {
				return text
			}
		}
		return cell.Text
	}
}

// lines lists the lines that the edit changes, in a text that already has an earlier edit.
func (e edit) lines(earlier edit) []profile.EditedLine {
	before, _ := earlier.revised()
	texts, _ := slices.Concat(earlier, e).revised()
	var lines []profile.EditedLine
	for _, s := range slices.SortedFunc(maps.Keys(texts), func(a, b *source) int {
		return cmp.Or(cmp.Compare(a.cell.Name, b.cell.Name), a.firstLine()-b.firstLine())
	}) {
		edited := strings.Split(texts[s], "\n")
		for i, old := range strings.Split(cmp.Or(before[s], s.text), "\n") {
			if old != edited[i] {
				lines = append(lines, profile.EditedLine{
					File: s.cell.Name, Line: s.firstLine() + i, Old: strings.TrimSpace(old), New: strings.TrimSpace(edited[i]),
				})
			}
		}
	}
	return lines
}
