package ops

import (
	"cmp"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
)

func arrangeDecls() []api.Decl {
	methods := api.Methods(
		api.Decl{
			Name: "fr.flip", Params: "t, dim", Func: Flip, Example: viewExample + ".flip(1)",
			Doc: "A view with one dimension in reverse order.",
		},
		api.Decl{
			Name: "fr.roll", Params: "t, shift, dim", Func: Roll, Example: "fr.arange(5).roll(2, 0)",
			Doc: "A view with each element moved shift places along a dimension, and round from its end to its start.",
		},
		api.Decl{
			Name: "fr.pad", Params: "t, widths, options?", Func: Pad, Example: viewExample + ".pad([[0, 0], [1, 2]])",
			Doc: "A view with a border: widths has [before, after] for each dimension, and a negative width crops. " +
				"`mode` is \"constant\" (with `value`, 0), \"reflect\", \"edge\" or \"wrap\".",
		},
	)
	return append(methods, api.Decl{
		Name: "fr.stack", Params: "tensors, dim", Func: Stack, Example: "fr.stack([fr.ones([2]), fr.zeros([2])], 0)",
		Doc: "A view of tensors of one shape, side by side along a new dimension.",
	})
}

func Stack(g *graph.Graph, tensors []*graph.Tensor, dim int) *graph.Tensor {
	parts := make([]*graph.Tensor, len(tensors))
	for i, t := range tensors {
		if !slices.Equal(t.Shape(), tensors[0].Shape()) {
			t.Blame(fault.New("the tensors must have one shape, but the first is %s and another is %s",
				host.FormatShape(tensors[0].Shape()), host.FormatShape(t.Shape()))).
				WithFix("fr.concat joins tensors along a dimension that they have").Throw()
		}
		parts[i] = ExpandDims(t, dim)
	}
	return Concat(g, parts, dim)
}

func Flip(t *graph.Tensor, dim int) *graph.Tensor {
	d := t.Axis(dim)
	out := t.UseForView().NewTensor(t.View.Reverse(d))
	return out.Derive(t, func(up *graph.Tensor) *graph.Tensor { return Flip(up, d) })
}

func Roll(t *graph.Tensor, shift, dim int) *graph.Tensor {
	size := t.Shape()[t.Axis(dim)]
	cut := 0 // where the result starts
	if size > 0 {
		cut = (size - shift%size) % size
	}
	return Concat(t.Graph, []*graph.Tensor{Slice(t, dim, cut, size), Slice(t, dim, 0, cut)}, dim)
}

// PadOptions say what a border holds.
type PadOptions struct {
	Mode  string   `json:"mode"`
	Value *float64 `json:"value"`
}

var padModes = []string{"constant", "reflect", "edge", "wrap"}

func Pad(t *graph.Tensor, widths [][]int, o PadOptions) *graph.Tensor {
	g, mode := t.UseForView(), cmp.Or(o.Mode, "constant")
	switch {
	case !slices.Contains(padModes, mode):
		fault.New(`mode must be "constant", "reflect", "edge" or "wrap", not %q`, mode).
			WithNearest(mode, padModes).Throw()
	case o.Value != nil && mode != "constant":
		fault.New(`a value is for the mode "constant", not %q`, mode).Throw()
	case len(widths) != t.Rank() || slices.ContainsFunc(widths, func(pair []int) bool { return len(pair) != 2 }):
		t.Blame(fault.New("needs a pair [before, after] for each of the %d dimensions of %s",
			t.Rank(), host.FormatShape(t.Shape()))).
			WithFix("list them from the first dimension on, with [0, 0] for one that stays as it is").Throw()
	}
	var value *graph.Tensor
	if mode == "constant" {
		value = g.ConstantOf(t.DType(), nil, []uint32{graph.WordOf(*cmp.Or(o.Value, new(0.0)), t.DType())})
	}
	for d, pair := range widths {
		t = padDim(t, d, pair[0], pair[1], mode, value)
	}
	return t
}

// padDim pads one dimension. As in PyTorch, a reflection may show what is cropped, and a wrap may not.
func padDim(t *graph.Tensor, d, before, after int, mode string, value *graph.Tensor) *graph.Tensor {
	begin, end := max(0, -before), t.Shape()[d]-max(0, -after)
	if begin > end {
		fault.New("[%d, %d] crops more than the %d elements of dimension %d", before, after, t.Shape()[d], d).Throw()
	}
	parts := []*graph.Tensor{Slice(t, d, begin, end)}
	if mode == "wrap" {
		t = parts[0]
	}
	size := t.Shape()[d]
	border := func(width int, atEnd bool) *graph.Tensor {
		shape := slices.Clone(t.Shape())
		shape[d] = width
		// near is some elements from this border's side of t, after skipping some.
		near := func(atEnd bool, skip, count int) *graph.Tensor {
			if skip+count > size {
				fault.New("a border of %d in the mode %q needs at least %d elements in dimension %d, but there are %d",
					width, mode, skip+count, d, size).Throw()
			}
			if atEnd {
				return Slice(t, d, size-skip-count, size-skip)
			}
			return Slice(t, d, skip, skip+count)
		}
		switch mode {
		case "reflect":
			return Flip(near(atEnd, 1, width), d)
		case "edge":
			return BroadcastTo(near(atEnd, 0, 1), shape)
		case "wrap":
			return near(!atEnd, 0, width)
		}
		return BroadcastTo(value, shape)
	}
	if before > 0 {
		parts = slices.Insert(parts, 0, border(before, false))
	}
	if after > 0 {
		parts = append(parts, border(after, true))
	}
	return Concat(t.Graph, parts, d)
}
