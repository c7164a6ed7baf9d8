package viz

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// foldRepeats turns a stretch that is written out again and again, by a JavaScript loop or as the
// layers of a network, into one copy that carries the figures of all.
func foldRepeats(entries []*entry) []*entry {
	var folded []*entry
	for len(entries) > 0 {
		period, times := repetition(entries)
		if times == 1 {
			folded, entries = append(folded, entries[0]), entries[1:]
			continue
		}
		body := entries[:period]
		for i, e := range entries[period : period*times] {
			body[i%period].absorb(e)
		}
		e := body[0]
		if period > 1 {
			e = parent(entry{role: roleGroup, name: "unrolled"}, slices.Clone(body))
		}
		e.detail = strings.TrimSpace(e.detail + " ×" + strconv.Itoa(times))
		e.shape += uint64(times)
		folded, entries = append(folded, e), entries[period*times:]
	}
	return folded
}

// repetition finds the repeating stretch that covers the most at the start of entries.
func repetition(entries []*entry) (period, times int) {
	const longestPeriod = 64
	period, times = 1, 1
	for p := 1; p <= min(longestPeriod, len(entries)/2); p++ {
		end := p
		for end < len(entries) && entries[end].shape == entries[end-p].shape && !entries[end].waiting && !entries[end-p].waiting {
			end++
		}
		// Two like ops in a row are more often one line's `a + b + c` than a loop.
		enough := end/p >= 3 || end/p == 2 && (p > 2 || entries[0].role == roleScope)
		if enough && end/p*p > period*times {
			period, times = p, end/p
		}
	}
	return period, times
}

func (e *entry) absorb(twin *entry) {
	e.cost = e.cost.plus(twin.cost)
	e.runs += twin.runs
	if twin.name != e.name {
		e.lastName = cmp.Or(twin.lastName, twin.name)
	}
	for i := range min(len(e.children), len(twin.children)) {
		e.children[i].absorb(twin.children[i])
	}
}

// unfold opens entries until rows are used up: the way to where main waits first, then the costliest. The steps of
// an op are shown all or none, and only with rows to spare.
func unfold(root *entry, rows int) {
	shown := costliest(root, rows, func(e *entry) []*entry {
		if e.role == roleOp {
			return nil
		}
		return e.children
	}, byWeight)

	var ops []*entry
	var open func(*entry)
	open = func(e *entry) {
		kept, hidden := shown.split(e.children)
		if e.role == roleOp {
			ops = append(ops, e)
		}
		if len(kept) == 0 {
			return
		}
		for _, child := range kept {
			open(child)
		}
		if len(hidden) > 0 {
			rest := parent(entry{role: roleHidden}, hidden)
			rest.runs, rest.children = len(hidden), nil // here, runs is the number of entries
			kept = append(kept, rest)
		}
		e.open, e.children = true, kept
		rows -= len(kept)
	}
	open(root)

	slices.SortStableFunc(ops, byWeight)
	for _, op := range ops {
		if needed := rowsOf(op); needed <= rows {
			openAll(op)
			rows -= needed
		}
	}
}

func openAll(e *entry) {
	e.open = true
	for _, child := range e.children {
		openAll(child)
	}
}

func byWeight(a, b *entry) int {
	switch {
	case a.waiting == b.waiting:
		return cmp.Compare(b.cost.total(), a.cost.total())
	case a.waiting:
		return -1
	}
	return 1
}
