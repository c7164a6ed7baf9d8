package viz

import (
	"cmp"
	"hash/fnv"
	"strings"
	"unicode"

	"frepl/ipu/profile"
)

// role is what an entry of a listing stands for.
type role int

const (
	roleStep    role = iota // one superstep
	roleOp                  // the supersteps of one call
	roleControl             // a program that holds others
	roleScope
	roleGroup  // a backward pass, or a stretch that was written out several times
	roleHidden // entries that there is no room for
)

// entry is a row of a program's listing: the tree regrouped by op, scope and repetition.
type entry struct {
	role     role
	name     string
	lastName string // of the last scope that was folded into this one
	detail   string
	source   string
	scope    string
	backward bool
	waiting  bool // main waits here, or somewhere inside
	runs     int
	cost     cost
	shape    uint64 // equal for entries that differ only in their figures and in the numbers in their scopes' names
	children []*entry
	open     bool
}

// parent makes an entry that sums up its children.
func parent(e entry, children []*entry) *entry {
	e.children = children
	name := e.name
	if e.role == roleScope {
		name = strings.TrimRightFunc(name, unicode.IsDigit)
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name + "\x00" + e.detail + "\x00" + e.source))
	e.shape = hash.Sum64()
	for _, child := range children {
		e.cost = e.cost.plus(child.cost)
		e.waiting = e.waiting || child.waiting
		e.shape = (e.shape ^ child.shape) * 0x100000001b3
		if e.role == roleOp {
			e.runs = max(e.runs, child.runs)
		}
	}
	return &e
}

func isSuperstep(n profile.Node) bool { return len(n.Steps) > 0 && len(n.Children) == 0 }

func stepEntry(n profile.Node) *entry {
	e := entry{name: cmp.Or(n.Label, strings.ToLower(n.Type)), source: n.Source, waiting: n.Waiting}
	for _, step := range n.Steps {
		e.runs = max(e.runs, step.Count)
		e.cost.add(step.Kind, step.Cycles)
	}
	return parent(e, nil)
}

// opEntry stands for the supersteps of one call. A lone superstep needs no row under its op.
func opEntry(nodes []profile.Node) *entry {
	first := nodes[0]
	stages := make([]*entry, len(nodes))
	for i, n := range nodes {
		stages[i] = stepEntry(n)
	}
	e := entry{role: roleOp, name: cmp.Or(first.Op, first.Type), source: first.Source, scope: first.Scope, backward: first.Backward}
	if len(nodes) > 1 {
		return parent(e, foldRepeats(stages))
	}
	if first.Label != e.name {
		e.detail = first.Label
	}
	e.runs, e.cost, e.waiting = stages[0].runs, stages[0].cost, first.Waiting
	return parent(e, nil)
}

func controlEntry(n profile.Node) *entry {
	e := entry{role: roleControl, name: n.Type, detail: n.Label, source: n.Source, scope: n.Scope, backward: n.Backward, waiting: n.Waiting}
	if n.Type == "Sequence" && n.Label != "" {
		e.name, e.detail = n.Label, ""
	}
	e.cost = stepEntry(n).cost
	body := n.Children
	if len(body) == 1 && body[0].Type == "Sequence" && body[0].Label == "" {
		body = body[0].Children
	}
	return parent(e, arrange(entriesOf(body), n.Scope, n.Backward))
}

func entriesOf(nodes []profile.Node) []*entry {
	var entries []*entry
	for i := 0; i < len(nodes); {
		n, end := nodes[i], i+1
		if isSuperstep(n) {
			for end < len(nodes) && isSuperstep(nodes[end]) && nodes[end].Call == n.Call && nodes[end].Op == n.Op &&
				nodes[end].Backward == n.Backward && nodes[end].Scope == n.Scope && nodes[end].Source == n.Source {
				end++
			}
			entries = append(entries, opEntry(nodes[i:end]))
		} else {
			entries = append(entries, controlEntry(n))
		}
		i = end
	}
	return entries
}

// arrange gathers neighbours into backward passes and scopes. They all lie within scope.
func arrange(entries []*entry, scope string, backward bool) []*entry {
	var arranged []*entry
	for i := 0; i < len(entries); {
		first, end := entries[i], i+1
		frame := nextFrame(first.scope, scope)
		switch {
		case first.backward && !backward:
			for end < len(entries) && entries[end].backward {
				end++
			}
			first = parent(entry{role: roleGroup, name: "backward"}, arrange(entries[i:end], scope, true))
		case frame != "":
			for end < len(entries) && entries[end].backward == first.backward && nextFrame(entries[end].scope, scope) == frame {
				end++
			}
			first = parent(entry{role: roleScope, name: frame}, arrange(entries[i:end], strings.TrimPrefix(scope+"/"+frame, "/"), backward))
		}
		arranged = append(arranged, first)
		i = end
	}
	return foldRepeats(arranged)
}

// nextFrame is the part of a scope's path that comes right after outer, or "".
// The code that equal modules share, "layer.*/up", lies inside each of them.
func nextFrame(scope, outer string) string {
	for name := range strings.FieldsFuncSeq(outer, func(c rune) bool { return c == '/' }) {
		var frame string
		frame, scope, _ = strings.Cut(scope, "/")
		if stem, isShared := strings.CutSuffix(frame, "*"); isShared && strings.HasPrefix(name, stem) {
			continue
		}
		if frame != name {
			return ""
		}
	}
	return FrameAt(scope, 0)
}
