// Package conv is the ops that slide a window over images: convolutions, pools and resizes.
//
// Users see an image as [batch, channels, spatial…]. Here it always has three spatial dimensions, and its
// channels last. Results lie in memory in that order too, as they do on the chip, and users get a view of them.
//
// Start at conv.go. A layer is the geometry of one convolution. Each of its three passes, the product and the two
// gradients, is a convolution with a plan of its own, which lower.go turns into steps: each tile fetches its
// block of the input with a halo, and convolves it (convolve_step.go); tiles that share a sum then add up their
// partials (reduce_step.go). Pools and resizes share one lowering, in pool_step.go.
package conv
