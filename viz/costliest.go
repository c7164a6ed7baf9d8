package viz

import "slices"

// shownSet is the nodes of a tree that get a row.
type shownSet[Node comparable] map[Node]bool

// costliest chooses the nodes of a tree to show in so many rows, where the hidden children of a node share one row.
// It takes them in order of cost, so that nothing hidden costs more than what is shown.
func costliest[Node comparable](root Node, rows int, children func(Node) []Node,
	costlierFirst func(a, b Node) int) shownSet[Node] {
	type candidate struct{ node, parent Node }
	var queue []candidate
	offerChildren := func(parent Node) {
		for _, child := range children(parent) {
			queue = append(queue, candidate{child, parent})
		}
		slices.SortStableFunc(queue, func(a, b candidate) int { return costlierFirst(a.node, b.node) })
	}
	shown, shownUnder := shownSet[Node]{}, map[Node]int{}
	for offerChildren(root); len(queue) > 0; {
		next := queue[0]
		queue = queue[1:]
		siblings := len(children(next.parent))
		needed := 1
		if shownUnder[next.parent] == 0 {
			needed++ // for the row of those that are hidden
		}
		if shownUnder[next.parent] == siblings-1 {
			needed-- // none is hidden any more
		}
		if needed > rows && len(shown) > 0 {
			rows = 0 // what follows may only take the place of a row that says "1 more"
			continue
		}
		rows = max(rows-needed, 0)
		shown[next.node] = true
		shownUnder[next.parent]++
		if len(children(next.node)) > 0 {
			offerChildren(next.node)
		}
	}
	return shown
}

func (s shownSet[Node]) split(nodes []Node) (kept, hidden []Node) {
	for _, node := range nodes {
		if s[node] {
			kept = append(kept, node)
		} else {
			hidden = append(hidden, node)
		}
	}
	return kept, hidden
}
