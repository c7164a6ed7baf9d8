package views

import (
	"slices"

	"frepl/ipu/key"
)

// concatenation is views side by side along one dimension.
type concatenation struct {
	parts []View
	ends  []int // of each part along dim
	dim   int
	shape []int
	slab  int // elements for each index of dim, within one index of the dimensions before it

	nesting
	contents *contents // nil until needed, so that joining takes no longer for what is already joined
}

// mostInlined is the number of parts up to which a concatenation's own parts go into a longer one.
const mostInlined = 32

// Concat joins views whose other dimensions are equal.
func Concat(list []View, dim int) View {
	var parts []View
	inlined := false
	for _, view := range list {
		if nested := view.joined(); nested != nil && nested.dim == dim && len(nested.parts) <= mostInlined {
			parts = append(parts, nested.parts...)
			inlined = true
		} else if view.Shape[dim] > 0 {
			parts = append(parts, view)
		}
	}
	if len(parts) == 0 {
		return list[0]
	}
	if inlined && len(parts) > mostInlined {
		parts = pairedUp(parts, dim)
	}
	return join(parts, dim).simplified()
}

// pairedUp joins neighbours of about the same size, as a binary counter carries. So a view that grows
// by a part at a time stays a balanced tree, and no turn of the loop lists all the parts.
func pairedUp(parts []View, dim int) []View {
	size := func(v View) int { return v.source.nested().leaves }
	var stack []View
	for _, part := range parts {
		for n := len(stack); n > 0; n-- {
			last := stack[n-1]
			// A small part between two larger ones would never find its like.
			trapped := n > 1 && size(last) < min(size(stack[n-2]), size(part))
			if !trapped && max(size(last), size(part)) >= 2*min(size(last), size(part)) {
				break
			}
			stack = stack[:n-1]
			if trapped && size(stack[n-2]) < size(part) {
				stack[n-2] = join([]View{stack[n-2], last}, dim)
			} else {
				part = join([]View{last, part}, dim)
			}
		}
		stack = append(stack, part)
	}
	return stack
}

// join is Concat for parts that are to be kept as they are.
func join(parts []View, dim int) View {
	if len(parts) == 1 {
		return parts[0]
	}
	c := &concatenation{parts: parts, dim: dim, shape: slices.Clone(parts[0].Shape), slab: 1}
	c.shape[dim] = 0
	for _, part := range parts {
		c.shape[dim] += part.Shape[dim]
		c.ends = append(c.ends, c.shape[dim])

		inner := part.source.nested()
		c.leaves = min(c.leaves+inner.leaves, mostRuns<<16)
		c.triedAt = max(c.triedAt, inner.triedAt)
		if nested := part.joined(); nested == nil || nested.dim != dim {
			inner.depth++
		}
		c.depth = max(c.depth, inner.depth)
	}
	for _, size := range c.shape[dim+1:] {
		c.slab *= size
	}
	return dense(c, parts[0].DType, c.shape)
}

// contents is what it takes a walk over all of a concatenation's parts to know.
type contents struct {
	variables []*Variable // each once, in the order in which they come
	repeats   bool
	form      key.Key // with the variables named by their places in that list
	ids       key.Key
}

func (c *concatenation) walked() *contents {
	if c.contents != nil {
		return c.contents
	}
	all := &contents{form: key.Of("concat").Int(c.dim, len(c.parts))}
	places := map[*Variable]int{}
	for _, part := range c.parts {
		all.repeats = all.repeats || part.MayRepeat()
		all.form = part.form(all.form)
		part.EachVariable(func(v *Variable) {
			place, seen := places[v]
			if seen {
				all.repeats = true
			} else {
				place = len(places)
				places[v] = place
				all.variables = append(all.variables, v)
				all.ids = all.ids.Int(v.ID)
			}
			all.form = all.form.Int(place)
		})
	}
	c.contents = all
	return all
}

func (c *concatenation) len() int               { return View{Shape: c.shape}.Len() }
func (c *concatenation) base() source           { return c }
func (c *concatenation) mayRepeat() bool        { return c.walked().repeats }
func (c *concatenation) form(k key.Key) key.Key { return k.With(c.walked().form) }

func (c *concatenation) runs(start, stride, count int, visit visitRun) {
	if stride != 1 {
		runsOneByOne(c, start, stride, count, visit)
		return
	}
	for count > 0 {
		part, at, left := c.locate(start)
		n := min(count, left)
		part.runsOf(at, n, visit)
		start, count = start+n, count-n
	}
}

// locate finds the part that has an element, and its index there. The next left elements are in that part too.
func (c *concatenation) locate(index int) (part *View, at, left int) {
	width := c.shape[c.dim] * c.slab
	row, col := index/width, index%width
	i, _ := slices.BinarySearch(c.ends, col/c.slab+1)
	left = c.ends[i]*c.slab - col
	return &c.parts[i], (row+1)*c.parts[i].Shape[c.dim]*c.slab - left, left
}

func (c *concatenation) slice(dim, begin, end int) View {
	var parts []View
	if dim != c.dim {
		for _, part := range c.parts {
			parts = append(parts, part.Slice(dim, begin, end))
		}
		return Concat(parts, c.dim)
	}
	for i, _ := slices.BinarySearch(c.ends, begin+1); begin < end; i++ {
		first, stop := c.ends[i]-c.parts[i].Shape[dim], min(end, c.ends[i])
		parts = append(parts, c.parts[i].Slice(dim, begin-first, stop-first))
		begin = stop
	}
	return Concat(parts, dim)
}
