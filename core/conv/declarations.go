package conv

import (
	"frepl/core/api"
	"frepl/ipu/origin"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return api.Methods(
		api.Decl{
			Name: "fr.nn.conv", Params: "x, w, options?", Func: Conv, Role: origin.Product,
			Doc: "The convolution of x, a [N, C, …] with 1 to 3 spatial dimensions, with w, a [O, C / groups, …]. " +
				"A size is one number or one for each dimension; `padding` may also be [[before, after], " +
				"…] or \"same\". " +
				"A planner splits it, and each of its gradients, over the tiles. " +
				"`partials` and `availableMemoryProportion` are as for matMul.",
			Example: "fr.nn.conv(fr.ones([1, 2, 4, 4]), fr.ones([3, 2, 3, 3]), {padding: 1})",
		},
		api.Decl{
			Name: "fr.nn.convTranspose", Params: "x, w, options?", Func: Transposed, Role: origin.Product,
			Doc: "The transpose of conv, which spreads each pixel of x over a window. w is a [C, O / groups, …]. " +
				"`padding` trims the result, and `outputPadding` lengthens it at the end.",
			Example: "fr.nn.convTranspose(fr.ones([1, 2, 3, 3]), fr.ones([2, 1, 2, 2]), {stride: 2})",
		},
		api.Decl{
			Name: "fr.nn.maxPool", Params: "x, kernel, options?", Func: MaxPool,
			Doc: "The largest element of each window of x, a [N, C, …]. `stride` is the kernel's size by default. " +
				"`ceilMode` keeps a last window that sticks out. Of equal elements, the first gets the gradient.",
			Example: "fr.nn.maxPool(fr.arange(16).reshape([1, 1, 4, 4]).astype(\"float32\"), 2)",
		},
		api.Decl{
			Name: "fr.nn.avgPool", Params: "x, kernel, options?", Func: AvgPool,
			Doc: "The mean of each window, placed as for maxPool. Padding counts as zeros, " +
				"unless `countIncludePad` is false.",
			Example: "fr.nn.avgPool(fr.ones([1, 1, 4, 4]), 3, {stride: 1, padding: 1})",
		},
		api.Decl{
			Name: "fr.nn.adaptiveAvgPool", Params: "x, size", Func: AdaptiveAvgPool,
			Doc:     "The means of as many windows as give the spatial dimensions that size.",
			Example: "fr.nn.adaptiveAvgPool(fr.ones([1, 2, 7, 7]), 1)",
		},
		api.Decl{
			Name: "fr.nn.resize", Params: "x, size, options?", Func: Resize,
			Doc: "Gives the spatial dimensions of x, a [N, C, …], that size. " +
				"`mode` is \"nearest\", the default, or \"linear\". " +
				"With `alignCorners`, a linear resize keeps the corner pixels' values.",
			Example: "fr.nn.resize(fr.constant([[[1, 3]]]), 4, {mode: \"linear\"})",
		},
	)
}
